// The files that are open. One is the input, and the pipeline may name the others.
import { signal } from "@preact/signals";

import { sharedEngine } from "./engine/connect";
import { run } from "./engine/run";
import type { Input } from "./engine/types";
import { readAs } from "./pipeline/outline";
import { changeTab, text } from "./pipeline/tabs";
import { type Sample, samples } from "./samples";

export const input = signal<Input>();
/** The browser's files. */
export const opened = signal<Input[]>([]);

function keep(files: File[]): Input[] {
  const added = files.map((blob) => ({ name: blob.name, size: blob.size, blob }));
  opened.value = [...opened.value.filter(({ name }) => !added.some((file) => file.name === name)), ...added];
  return added;
}

let choosing = new AbortController();

export async function choose(file: Input): Promise<void> {
  choosing.abort();
  const { signal } = (choosing = new AbortController());
  const detected = await run(sharedEngine(), { pipeline: "", input: file, lookups: [], signal, preview: { sample: 1 } }).catch(() => undefined);
  if (signal.aborted) return;
  // A sample's steps would not fit another file.
  if (samples.some(({ pipeline, files }) => pipeline === text.value && files[0].name !== file.name)) changeTab({ dsl: "" });
  await readAs(String(detected?.preview?.facts?.format ?? "csv"));
  input.value = file;
}

export function openFiles(files: File[]): void {
  if (files.length > 0) void choose(keep(files)[0]);
}

export const addLookups = (files: File[]): void => void keep(files);

export function openSample({ files, pipeline }: Sample): void {
  const untouched = !text.value.includes("|") || samples.some((sample) => sample.pipeline === text.value);
  if (untouched) changeTab({ dsl: pipeline });
  openFiles(files.map(({ name, make }) => new File([make()], name)));
}
