// headrace/wasm/worker: the WebAssembly engine on a thread of its own.
import { browserSession } from "./browser-session.js";
import { pipelineText, type Steps } from "./builders/step.js";
import type { Data } from "./bytes.js";
import type { Declarations, Recipe } from "./declarations.js";
import { complete, drive, type Source } from "./drive.js";
import type { Result } from "./result.js";
import type { CommonOptions } from "./session.js";
import { type ClientOptions, type WorkerLike, WorkerLink } from "./worker-link.js";

export type * from "./declarations.js";
export { DataError, HeadraceError, HeadraceWarning, PipelineError } from "./errors.js";
export type { Progress, Result } from "./result.js";
export type { CommonOptions as RunOptions } from "./session.js";
export { runWorkerServer } from "./worker-server.js";
export type { ClientOptions, WorkerClient };

class WorkerClient {
  readonly #engine: WorkerLink;
  readonly #runs = new Set<AbortController>();

  /** @internal */
  constructor(engine: WorkerLink) {
    this.#engine = engine;
  }

  run(steps: Steps, input: Data, options?: CommonOptions): Promise<Result> {
    return this.runChunks(steps, input, options);
  }

  /** Streams a File or Blob, which is never held whole. */
  runFile(steps: Steps, file: Blob, options?: CommonOptions): Promise<Result> {
    return this.runChunks(steps, file, options);
  }

  /** Streams an iterable or a ReadableStream. */
  async runChunks(steps: Steps, chunks: Source, options: CommonOptions = {}): Promise<Result> {
    options.signal?.throwIfAborted();
    const run = new AbortController();
    const cancel = (): void => run.abort(options.signal?.reason);
    options.signal?.addEventListener("abort", cancel);
    this.#runs.add(run);
    try {
      const session = browserSession(steps, { ...options, signal: run.signal }, true);
      return await complete(drive(this.#engine, session, chunks), options.onOutput);
    } finally {
      this.#runs.delete(run);
      options.signal?.removeEventListener("abort", cancel);
    }
  }

  /** Checks a pipeline, and returns its JSON plan. */
  async compileDsl(steps: Steps): Promise<string> {
    return (await this.#engine.call<{ plan: string }>("compile", { pipeline: pipelineText(steps) })).result.plan;
  }

  /** Checks a pipeline, and returns it in the pipe language. */
  async formatDsl(steps: Steps): Promise<string> {
    return (await this.#engine.call<{ text: string }>("compile", { pipeline: pipelineText(steps) })).result.text;
  }

  async recipes(): Promise<Recipe[]> {
    return (await this.#engine.call<Recipe[]>("recipes")).result;
  }

  async declarations(): Promise<Declarations> {
    return (await this.#engine.call<Declarations>("declarations")).result;
  }

  /** Makes every run under way fail with an AbortError. The client stays usable. */
  cancelAll(): void {
    for (const run of this.#runs) run.abort();
  }

  /** Cancels all runs, and ends the worker. */
  dispose(): void {
    this.cancelAll();
    this.#engine.dispose();
  }
}

/** Connects to a worker that calls runWorkerServer, or starts one: from an address, or by default the package's own. */
export function createWorkerClient(worker?: WorkerLike | string | URL, options: ClientOptions = {}): WorkerClient {
  return new WorkerClient(new WorkerLink(worker, options));
}
