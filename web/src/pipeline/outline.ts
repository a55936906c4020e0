// The text is the pipeline. The blocks are the engine's outline of it, and change it through edits.
import { bytesOf, textOf } from "@client/bytes";
import { batch, computed, signal } from "@preact/signals";

import { declarationOf } from "../catalog";
import { ask } from "../engine/connect";
import type { Stage } from "../engine/types";
import { isCodec, isReader, isWriter, wordOf } from "./names";
import { activeId, changeTab, selected, type Tab, tabOf } from "./tabs";
import { unquote } from "./words";

export interface Outline {
  text: string;
  stages: (Stage & { text: string })[];
}

/** The last text that could be cut into stages. */
export const outline = signal<Outline>({ text: "", stages: [] });

/** The lookup and rules files in it. */
export const namedFiles = computed(() =>
  outline.value.stages.flatMap(({ op, given }) => declarationOf(op)?.params.flatMap(({ kind, name }) => (kind === "file" ? (given[name] ?? []) : [])) ?? []).map(unquote),
);

export function placesOf(pipeline: string, [start, end]: [number, number]): [number, number] {
  const bytes = bytesOf(pipeline);
  return [textOf(bytes.subarray(0, start)).length, textOf(bytes.subarray(0, end)).length];
}

export async function outlineOf(pipeline: string): Promise<Outline> {
  const stages = (await ask<Stage[]>("outline", { pipeline })).map((stage) => {
    const span = placesOf(pipeline, stage.span);
    return { ...stage, span, text: pipeline.slice(...span) };
  });
  return { text: pipeline, stages };
}

/** Counts the steps in the stages up to and with one, which numbers the preview's point after it. */
export function pointAfter({ stages }: Outline, index: number): number {
  return stages.slice(0, index + 1).filter(({ op }) => !isCodec(op)).length;
}

let edits = Promise.resolve();

type Edit = Pick<Tab, "dsl" | "shelved"> & { select: number | undefined };

/** Edits wait for each other, so that each sees the outline of the text that it changes. */
function edit(change: (now: Outline, tab: Tab) => Edit, id = activeId.value): Promise<void> {
  edits = edits
    .then(async () => {
      let now: Outline;
      do now = await outlineOf(tabOf(id)!.dsl);
      while (now.text !== tabOf(id)!.dsl);
      const { select, ...changed } = change(now, tabOf(id)!);
      batch(() => {
        changeTab(changed, id);
        if (id === activeId.value) selected.value = select;
      });
    })
    // Text that cannot be cut into stages already shows its error.
    .catch(() => undefined);
  return edits;
}

const spliced = (whole: string, [start, end]: [number, number], part: string): string => whole.slice(0, start) + part + whole.slice(end);

export function replaceStage(index: number, stage: string): void {
  void edit((now) => ({ dsl: spliced(now.text, now.stages[index].span, stage), select: selected.value }));
}

/** Adds a stage after the given one, or else as the last step. */
export function insertStage(stage: string, after?: number): void {
  void edit(({ text: whole, stages }) => {
    const last = stages.length - (isWriter(stages.at(-1)?.op) ? 2 : 1);
    const index = Math.min(after ?? last, last);
    if (index < 0) return { dsl: whole.trim() ? `${whole} | ${stage}` : stage, select: 0 };
    const end = stages[index].span[1];
    return { dsl: spliced(whole, [end, end], `\n| ${stage}`), select: index + 1 };
  });
}

export function removeStage(index: number): void {
  void edit(({ text: whole, stages }) => {
    const [start, end] = stages[index].span;
    const gone: [number, number] = index > 0 ? [stages[index - 1].span[1], end] : [start, stages[1]?.span[0] ?? end];
    return { dsl: spliced(whole, gone, ""), select: undefined };
  });
}

export function moveStage(from: number, to: number): void {
  void edit(({ text: whole, stages }) => {
    const order = stages.toSpliced(from, 1).toSpliced(to, 0, stages[from]);
    return { dsl: stages.reduceRight((dsl, { span }, i) => spliced(dsl, span, order[i].text), whole), select: selected.value === undefined ? undefined : to };
  });
}

/** Puts another format in a codec's place, with the options that it last had there. */
function withFormat({ text: whole, stages }: Outline, index: number, format: string, { shelved = {} }: Tab): Pick<Tab, "dsl" | "shelved"> {
  const { op, span, text: written } = stages[index];
  const all = { ...shelved, [op!]: written };
  return { dsl: spliced(whole, span, all[op!.replace(`.${wordOf(op!)}.`, `.${format}.`)] ?? format), shelved: all };
}

export function changeFormat(index: number, format: string): void {
  void edit((now, tab) => ({ ...withFormat(now, index, format, tab), select: selected.value }));
}

/** Makes a tab's pipeline read a format, unless it leaves the format to be detected. */
export function readAs(format: string, id?: number): Promise<void> {
  return edit((now, tab) => {
    const changed = isReader(now.stages[0]?.op) ? withFormat(now, 0, format, tab) : { dsl: now.text.trim() ? now.text : format };
    return { ...changed, select: undefined };
  }, id);
}

/** Returns the pipeline on one line and with its writer, as a download runs it and the copied code does. */
export async function completed(pipeline: string, format: string): Promise<string> {
  const { stages } = await outlineOf(pipeline);
  if (stages.length === 0) return pipeline.trim() || format;
  return [...stages.map((stage) => stage.text), ...(isWriter(stages.at(-1)!.op) ? [] : [format])].join(" | ");
}
