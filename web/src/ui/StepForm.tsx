import type { ParamDeclaration, StepDeclaration } from "@client/declarations";
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

import { codecWords } from "../catalog";
import type { Stage } from "../engine/types";
import { columnsAt, namesOf } from "../live";
import { type Draft, fitsForm, readDraft, type Value, writeDraft } from "../pipeline/draft";
import { isCodec, isReader, isWriter, wordOf } from "../pipeline/names";
import { changeFormat, type Outline, replaceStage } from "../pipeline/outline";
import { Select } from "./choices";
import { Field } from "./Field";

interface Props {
  declaration: StepDeclaration;
  stage: Outline["stages"][number];
  index: number;
  /** The point of the preview whose columns reach the step. */
  point: number;
}

/** A form made from a step's declaration. */
export function StepForm({ declaration, stage, index, point }: Props): JSX.Element {
  // A half-typed field is more than the text can hold, so the form keeps its own draft for as long as
  // the text is one that it wrote and has not yet seen replaced.
  const [edited, setEdited] = useState<{ changes: Draft; given: Stage["given"]; texts: string[] }>();
  const texts = edited?.texts.slice(Math.max(edited.texts.indexOf(stage.text), 0)) ?? [];
  const isOwn = edited !== undefined && texts.includes(stage.text);
  const { changes, given } = isOwn ? edited : { changes: {}, given: stage.given };
  const draft: Draft = { ...readDraft(declaration, given), ...changes };
  useEffect(() => setEdited((now) => (now?.texts.includes(stage.text) ? { ...now, texts: now.texts.slice(now.texts.lastIndexOf(stage.text)) } : undefined)), [stage.text]);

  function change(name: string, value: Value): void {
    const next = { ...changes, [name]: value };
    const text = writeDraft(declaration, next, given);
    setEdited({ changes: next, given, texts: [...(isOwn ? texts : [stage.text]), text] });
    replaceStage(index, text);
  }

  const form = useRef<HTMLDivElement>(null);
  useEffect(() => {
    form.current!.scrollIntoView({ block: "nearest" });
    if (stage.fault) form.current!.querySelector<HTMLElement>("input, select")?.focus();
  }, []);

  // Fields do not jump between the two lists while they are edited.
  const [isMain] = useState(() => ({ name, positional, required }: ParamDeclaration) => positional || required || name === "on" || name in stage.given);
  const params = declaration.params.filter(({ hidden }) => !hidden);
  const more = params.filter((param) => !isMain(param));
  const columns = namesOf(columnsAt(point));
  const field = (param: ParamDeclaration): JSX.Element => (
    <Field key={param.name} param={param} value={draft[param.name]} columns={columns} onChange={(value) => change(param.name, value)} />
  );
  if (!isOwn && !fitsForm(declaration, stage)) {
    return (
      <div class="form" ref={form}>
        <small>This step has words that its form cannot show. Change it in the text above.</small>
      </div>
    );
  }
  return (
    <div class="form" ref={form}>
      {isCodec(stage.op) && (
        <div class="field">
          <span>format</span>
          <Select label="format" choices={codecWords(isReader(stage.op) ? isReader : isWriter)} value={wordOf(stage.op!)} onChoose={(word) => changeFormat(index, word)} />
        </div>
      )}
      {params.filter(isMain).map(field)}
      {!isCodec(stage.op) && declaration.examples && (
        <small class="example">
          Example: <code>{declaration.examples[0].replace(/^csv \| | \| csv$/g, "")}</code>
        </small>
      )}
      {more.length > 0 && (
        <details>
          <summary>More options</summary>
          <div class="form">{more.map(field)}</div>
        </details>
      )}
    </div>
  );
}
