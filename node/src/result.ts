import { type Bytes, textOf } from "./bytes.js";
import { type HeadraceWarning, PipelineError } from "./errors.js";

export const CHANNELS = ["main", "errors", "stats", "samples", "quarantine"] as const;

export type Channel = (typeof CHANNELS)[number];

/** How far a run has come. */
export interface Progress {
  phase: "start" | "push" | "pull" | "finish" | "done";
  rowsIn: number;
  rowsOut: number;
  bytesIn: number;
  bytesOut: number;
  chunksIn: number;
  chunksOut: number;
  finished: boolean;
}

/** @internal */
export const NO_PROGRESS: Progress = { phase: "start", rowsIn: 0, rowsOut: 0, bytesIn: 0, bytesOut: 0, chunksIn: 0, chunksOut: 0, finished: false };

/** A run's output, and its side channels as JSON Lines. */
export class Result<B extends Uint8Array = Bytes> {
  readonly output: B;
  readonly errors: B;
  readonly stats: B;
  readonly samples: B;
  readonly quarantine: B;
  readonly rowsIn: number;
  readonly rowsOut: number;

  /** @internal */
  constructor(
    channels: B[],
    progress: Progress,
    readonly warnings: HeadraceWarning[],
  ) {
    [this.output, this.errors, this.stats, this.samples, this.quarantine] = channels;
    this.rowsIn = progress.rowsIn;
    this.rowsOut = progress.rowsOut;
  }

  get outputText(): string {
    try {
      return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(this.output);
    } catch (error) {
      if (!(error instanceof TypeError)) throw error;
      const fix = "End the pipeline with a text codec such as csv, or take the bytes from output.";
      throw new PipelineError(`the output is not text, but a format such as Arrow, which a table gives by default\n  ${fix}`, { cause: error });
    }
  }

  get statsText(): string {
    return textOf(this.stats);
  }
}
