// The run over the whole input.
import type { Progress } from "@client/result";
import { computed, signal } from "@preact/signals";

import { connect } from "../engine/connect";
import { type Outcome, run } from "../engine/run";
import type { Input } from "../engine/types";
import { nameable } from "../inputs";
import { live } from "../live";
import { plural } from "../numbers";
import { isWriter, wordOf } from "../pipeline/names";
import { completed, outline } from "../pipeline/outline";
import { text } from "../pipeline/tabs";
import { notice } from "../ui/Notice";
import { openSpool, save } from "./save";

/** The engine reports far more often than anyone can read. */
const PROGRESS_MILLISECONDS = 100;

export const chosenFormat = signal("csv");
/** The pipeline's own writer, which beats the choice. */
export const statedFormat = computed(() => {
  const op = outline.value.stages.at(-1)?.op;
  return isWriter(op) ? wordOf(op!) : undefined;
});

export const running = signal<{ input: Input; progress?: Progress; cancel(): void }>();
const finished = signal<Outcome & { input: Input; text: string }>();
/** What the last full run reported, while it still describes the pipeline and the input. */
export const fullRun = computed(() => (finished.value?.text === text.value && finished.value.input === live.value?.input ? finished.value : undefined));

export function outputName({ name }: Input): string {
  const format = statedFormat.value ?? chosenFormat.value;
  const extension = ["text", "table", "report"].includes(format) ? "txt" : format;
  // To the command, braces in an output's name stand for a column.
  return `${name.replace(/(\.\w+)?(\.gz|\.zst)?$/, "").replace(/[{}]/g, "_")}-result.${extension}`;
}

/** What the file does not show. */
function remarksOn({ warnings, records: { summary } }: Outcome): string[] {
  const told = (count: number, thing: string, fate: string): string[] => (count > 0 ? [`${plural(count, thing)} ${count === 1 ? "was" : "were"} ${fate}.`] : []);
  return [...told(Number(summary.rows_quarantined), "row", "quarantined"), ...told(Number(summary.rows_skipped), "row", "skipped"), ...told(warnings.length, "warning", "given")];
}

export async function download(input: Input): Promise<void> {
  const [work, written, name] = [new AbortController(), text.value, outputName(input)];
  running.value = { input, cancel: () => work.abort() };
  notice.value = undefined;
  // An engine of its own leaves the preview free, and gives its memory back at the end.
  const engine = connect();
  const spool = await openSpool();
  let progress: Progress | undefined;
  const showing = setInterval(() => (running.value = { ...running.value!, progress }), PROGRESS_MILLISECONDS);
  try {
    const outcome = await run(engine, {
      pipeline: await completed(written, chosenFormat.value),
      input,
      lookups: nameable.value,
      outputName: name,
      signal: work.signal,
      onOutput: spool.write,
      onProgress: (latest) => (progress = latest),
    });
    finished.value = { ...outcome, input, text: written };
    if (outcome.fault) throw outcome.fault;
    save(await spool.finish(), name);
    const remarks = remarksOn(outcome);
    notice.value = { text: [`Saved ${plural(progress?.rowsOut ?? 0, "row")} as ${name}.`, ...remarks].join(" "), stays: remarks.length > 0 };
  } catch (error) {
    await spool.discard();
    notice.value = work.signal.aborted ? { text: "Cancelled. Nothing was saved." } : { text: "The run failed, so nothing was saved.", error: error as Error };
  } finally {
    clearInterval(showing);
    running.value = undefined;
    engine.then((own) => own.dispose(), () => undefined);
  }
}
