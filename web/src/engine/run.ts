import { type Bytes, bytesOf } from "@client/bytes";
import { complete, drive } from "@client/drive";
import type { HeadraceError, HeadraceWarning } from "@client/errors";
import type { Engine, Reply } from "@client/protocol";
import type { Progress } from "@client/result";
import { type CommonOptions, portable, Session } from "@client/session";

import { Records } from "./records";
import type { Input, Preview, PreviewRequest } from "./types";

export interface Job {
  pipeline: string;
  input: Input;
  /** The browser's files, which the pipeline may name. */
  lookups: Input[];
  signal: AbortSignal;
  preview?: PreviewRequest;
  onOutput?: (chunk: Bytes) => Promise<void>;
  onProgress?: (progress: Progress) => void;
}

/** All that a run had to say, whether it succeeded or not. */
export interface Outcome {
  preview?: Preview;
  warnings: HeadraceWarning[];
  records: Records;
  fault?: HeadraceError;
}

const CHUNK_SIZE = 1 << 20;

/** Runs to the end. Only a cancelled run throws. */
export async function run(connecting: Promise<Engine>, { pipeline, input, lookups, signal, preview, onOutput, onProgress }: Job): Promise<Outcome> {
  const outcome: Outcome = { warnings: [], records: new Records() };
  try {
    const engine = await connecting;
    const options: CommonOptions & { preview?: PreviewRequest; inputFiles?: string[] } = {
      signal,
      preview,
      onProgress,
      chunkSize: CHUNK_SIZE,
      allowBlocking: true,
      inputFiles: input.blob ? undefined : [input.name],
      files: await contentsOf(lookups.filter(({ name }) => pipeline.includes(name))),
      onChannel: (channel, chunk) => outcome.records.add(channel, chunk),
      onWarning: (warning) => outcome.warnings.push(warning),
    };
    const watched: Engine = {
      lost: engine.lost,
      async call<T>(method: string, params?: object, body?: Bytes): Promise<Reply<T>> {
        // The name helps to choose the codec, and shows in messages.
        const reply = await engine.call<T>(method, method === "step" ? { ...params, name: input.name } : params, body);
        outcome.preview ??= (reply.result as { preview?: Preview } | undefined)?.preview;
        return reply;
      },
    };
    await complete(drive(watched, new Session(pipeline, options, portable, false), slicesOf(input.blob)), { onOutput, signal });
  } catch (error) {
    signal.throwIfAborted();
    outcome.fault = error as HeadraceError;
  }
  return outcome;
}

async function contentsOf(files: Input[]): Promise<Record<string, Bytes>> {
  return Object.fromEntries(await Promise.all(files.map(async ({ name, blob }) => [name, bytesOf(await blob!.arrayBuffer())] as const)));
}

/** Blob.stream would read ahead of the engine. */
async function* slicesOf(blob = new Blob()): AsyncGenerator<ArrayBuffer> {
  for (let at = 0; at < blob.size; at += CHUNK_SIZE) yield await blob.slice(at, at + CHUNK_SIZE).arrayBuffer();
}
