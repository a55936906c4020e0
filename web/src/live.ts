// The preview that follows the text, the input and the selected step.
import { DataError, type HeadraceError } from "@client/errors";
import { batch, effect, signal } from "@preact/signals";

import { sharedEngine } from "./engine/connect";
import { type Outcome, run } from "./engine/run";
import type { Column, Input, Preview, PreviewRequest } from "./engine/types";
import { input, nameable, opened } from "./inputs";
import { type Outline, outline, outlineOf, pointAfter } from "./pipeline/outline";
import { selected, text } from "./pipeline/tabs";

/** How many of the input's rows a preview reads. */
export const SAMPLE_ROWS = 20_000;
const TYPING_PAUSE = 120;

export interface Live extends Outcome {
  preview: Preview;
  input: Input;
  outline: Outline;
}

export const shownRows = signal(200);
/** The last good preview of the input. */
export const live = signal<Live>();
/** What is wrong with a text. */
export const fault = signal<{ text: string; error: HeadraceError; mayBeTheSample: boolean }>();
/** Why the input gives no rows at all. */
export const unreadable = signal<HeadraceError | "not a table">();
export const busy = signal(false);

export function followEdits(): void {
  effect(() => {
    const pipeline = text.value;
    outlineOf(pipeline).then(
      (fresh) => text.value === pipeline && (outline.value = fresh),
      () => undefined, // the preview reports it
    );
  });
  effect(() => {
    const [pipeline, file, stage, rows] = [text.value, input.value, selected.value, shownRows.value, opened.value];
    if (!file) return;
    const work = new AbortController();
    const pause = live.peek()?.input === file && live.peek()?.outline.text !== pipeline ? TYPING_PAUSE : 0;
    const timer = setTimeout(() => refresh(pipeline, file, stage, rows, work.signal).catch(() => undefined), pause);
    busy.value = true;
    return () => {
      clearTimeout(timer);
      work.abort();
    };
  });
}

/** Reads on past a head, to count and show the rows before it. What goes wrong only out there is left out, as a run would never meet it. */
async function preview(pipeline: string, file: Input, request: PreviewRequest, signal: AbortSignal): Promise<Outcome> {
  const read = (whole: boolean): Promise<Outcome> =>
    run(sharedEngine(), { pipeline, input: file, lookups: nameable.peek(), signal, preview: { sample: SAMPLE_ROWS, whole, ...request } });
  const all = await read(true);
  const metTrouble = all.fault ? all.fault instanceof DataError : !request.then && !request.top && all.warnings.length + all.records.count > 0;
  if (!metTrouble) return all;
  const asRun = await read(false);
  return all.fault ? asRun : { ...asRun, preview: all.preview };
}

async function refresh(pipeline: string, file: Input, stage: number | undefined, rows: number, signal: AbortSignal): Promise<void> {
  let cut = await outlineOf(pipeline).catch((): Outline => ({ text: pipeline, stages: [] }));
  let outcome = await preview(pipeline, file, { rows, steps: stage === undefined ? undefined : pointAfter(cut, stage) }, signal);
  const error = outcome.fault;
  // Such as a check of a sum, or a column of a pivot, that later rows may set right.
  const mayBeTheSample = outcome.preview?.partial === true && !error?.line;
  const keepsLast = error !== undefined && live.value?.input === file;
  if (error && !keepsLast && !hasRows(outcome)) {
    // With no preview of this file to keep, its own rows stand in.
    cut = { text: "", stages: [] };
    outcome = await preview("", file, { rows }, signal);
  }
  signal.throwIfAborted();
  const isTable = looksLikeTable(outcome);
  batch(() => {
    busy.value = false;
    fault.value = error && { text: pipeline, error, mayBeTheSample };
    if (keepsLast) return;
    unreadable.value = isTable ? undefined : (outcome.fault ?? "not a table");
    live.value = isTable ? { ...outcome, preview: outcome.preview!, input: file, outline: cut } : undefined;
  });
}

const hasRows = ({ preview }: Outcome): boolean => preview?.points[preview.shown].rows !== undefined;

/** Almost any bytes can be read as CSV, but a table has few control characters, where a picture has one in ten. */
function looksLikeTable(outcome: Outcome): boolean {
  const { points = [], shown = 0 } = outcome.preview ?? {};
  const names = points[0]?.columns?.map(({ name }) => name) ?? [];
  const sample = [names, ...(points[shown]?.rows ?? [])].flat().join("");
  // Logs have escapes for their colours.
  const controls = (sample.match(/[^\P{Cc}\t\r\n]/gu) ?? []).filter((control) => control !== "\x1b").length;
  return names.length > 0 && controls <= 1 + sample.length / 50 && !names[0].startsWith("%PDF-") && (!outcome.fault || hasRows(outcome));
}

/** Previews more steps after the shown ones. */
export function previewFurther(base: Live, request: PreviewRequest, signal: AbortSignal): Promise<Outcome> {
  return preview(base.outline.text, base.input, { steps: base.preview.shown, ...request }, signal);
}

/** Returns the columns that reach a step, as far as the last good preview knows them. */
export function columnsAt(point: number): Column[] {
  const points = live.value?.preview.points ?? [];
  return points.slice(0, point + 1).findLast(({ columns }) => columns)?.columns ?? [];
}

export const namesOf = (columns: Column[]): string[] => columns.flatMap(({ name, paths = [] }) => [name, ...paths]);
