import type { ParamDeclaration } from "@client/declarations";
import { computed } from "@preact/signals";
import type { JSX } from "preact";

import { declarationOf } from "../catalog";
import { fault, live } from "../live";
import { counted, plural } from "../numbers";
import { isCodec, isReader, isWriter, wordOf } from "../pipeline/names";
import { insertStage, moveStage, type Outline, outline, placesOf, pointAfter, removeStage } from "../pipeline/outline";
import { activeId, selected } from "../pipeline/tabs";
import { IconButton } from "./Icon";
import { StepForm } from "./StepForm";

export const BADGES = {
  row_local: ["streams", "Looks at one row at a time, in flat memory."],
  bounded_state: ["bounded", "Keeps a fixed amount, whatever the input's size."],
  key_state: ["per key", "Keeps something for each different key."],
  blocking: ["all rows", "Needs every row before it gives one."],
};

const DRAGGED_STAGE = "application/x-headrace-stage";

export function Steps(): JSX.Element {
  return (
    <ol class="steps" aria-label="Steps">
      {outline.value.stages.map((_, index) => (
        <Block key={`${activeId.value} ${index}`} now={outline.value} index={index} />
      ))}
    </ol>
  );
}

/** Says how many rows reach and leave a stage, if the last good preview still holds up to it. */
function flowOf(now: Outline, index: number): string | undefined {
  const known = live.value;
  if (!known || known.fault || now.stages.slice(0, index + 1).some(({ text }, i) => text !== known.outline.stages[i]?.text)) return undefined;
  const point = pointAfter(now, index);
  const [before, after] = [known.preview.points[point - 1], known.preview.points[point]];
  return isCodec(now.stages[index].op) ? plural(after.count, "row") : `${counted(before.count)} → ${counted(after.count)}`;
}

/** Whether all that is wrong is a field of the open form that is still empty. That is no mistake yet. */
export const awaitsForm = computed(() => {
  const { stages } = outline.value;
  const open = stages[selected.value ?? -1];
  const lacks = ({ name }: ParamDeclaration): boolean => open.fault?.reason === `${name.toUpperCase()} is missing`;
  return (declarationOf(open?.op)?.params.some(lacks) ?? false) && stages.every((stage) => stage === open || !stage.fault);
});

function isWrong({ text, stages }: Outline, index: number): boolean {
  const span = fault.value?.text === text ? fault.value.error.span : undefined;
  const at = span ? placesOf(text, span)[0] : -1;
  return stages[index].fault !== undefined || (at >= stages[index].span[0] && at <= stages[index].span[1]);
}

function Block({ now, index }: { now: Outline; index: number }): JSX.Element {
  const stage = now.stages[index];
  const [name] = stage.text.split(/\s/);
  const declaration = declarationOf(stage.op);
  const isOpen = selected.value === index;
  const isStep = (at: number): boolean => at in now.stages && !isCodec(now.stages[at].op);
  function drop({ dataTransfer }: DragEvent): void {
    const from = dataTransfer!.getData(DRAGGED_STAGE);
    if (from) moveStage(Number(from), index);
  }
  return (
    <li
      class={["block", isOpen && "open", isWrong(now, index) && !awaitsForm.value && "failing", isCodec(stage.op) && "codec"].filter(Boolean).join(" ")}
      onDragOver={(event) => isStep(index) && event.dataTransfer!.types.includes(DRAGGED_STAGE) && event.preventDefault()}
      onDrop={drop}
    >
      <div draggable={isStep(index)} onDragStart={({ dataTransfer }) => dataTransfer!.setData(DRAGGED_STAGE, String(index))}>
        <button class="block-head" aria-expanded={isOpen} onClick={() => (selected.value = isOpen ? undefined : index)}>
          <strong>{isCodec(stage.op) ? `${isWriter(stage.op) ? "Write" : "Read"} ${wordOf(stage.op!)}` : name}</strong>
          <code>{stage.text.slice(name.length)}</code>
          <small class="flow" title="Rows in and out">
            {flowOf(now, index)}
          </small>
          {stage.memory && (
            <small class={`badge ${stage.memory}`} title={BADGES[stage.memory][1]}>
              {BADGES[stage.memory][0]}
            </small>
          )}
        </button>
      </div>
      {isOpen && (
        <div class="block-body">
          <div class="block-tools">
            <p>{declaration?.summary ?? "Correct the name in the text, or remove the step."}</p>
            {isStep(index) && (
              <>
                <IconButton icon="up" label="Move up" disabled={!isStep(index - 1)} onClick={() => moveStage(index, index - 1)} />
                <IconButton icon="down" label="Move down" disabled={!isStep(index + 1)} onClick={() => moveStage(index, index + 1)} />
                <IconButton icon="copy" label="Duplicate" onClick={() => insertStage(stage.text, index)} />
              </>
            )}
            {!isReader(stage.op) && <IconButton icon="close" label="Remove" onClick={() => removeStage(index)} />}
          </div>
          {declaration && <StepForm key={stage.op} declaration={declaration} stage={stage} index={index} point={pointAfter(now, index - 1)} />}
        </div>
      )}
    </li>
  );
}
