// What a run can read, and how to let go of it.
import { type Data, isData } from "./bytes.js";

export type Source = Data | Blob | Iterable<Data> | AsyncIterable<Data> | ReadableStream<Data>;

/** A locked stream can be cancelled only through its reader. */
const readers = new WeakMap<ReadableStream<Data>, ReadableStreamDefaultReader<Data>>();

export function piecesOf(source: Source): Iterable<Data> | AsyncIterable<Data> {
  if (isData(source)) return [source];
  if (source instanceof Blob) return readsOf(source.stream());
  if (source instanceof ReadableStream) return readsOf(source);
  if (Symbol.iterator in Object(source) || Symbol.asyncIterator in Object(source)) return source;
  throw new TypeError("the input must be text, bytes, a Blob, a stream or an iterable");
}

/** Safari cannot iterate over a stream. */
async function* readsOf(stream: ReadableStream<Data>): AsyncGenerator<Data> {
  const reader = stream.getReader();
  readers.set(stream, reader);
  try {
    for (let read = await reader.read(); !read.done; read = await reader.read()) yield read.value;
  } finally {
    await reader.cancel();
  }
}

/** Ends a stream at once. An iterator's return would wait behind a stalled read. */
export function discard(source: unknown): void {
  if (source instanceof ReadableStream) (readers.get(source) ?? source).cancel().catch(() => undefined);
  else (source as { destroy?(): void } | undefined)?.destroy?.();
}
