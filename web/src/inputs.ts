// The files that are open. One is the input, and the pipeline may name the others.
import { computed, signal } from "@preact/signals";

import { codecWords, folder } from "./catalog";
import { sharedEngine } from "./engine/connect";
import { run } from "./engine/run";
import type { Input } from "./engine/types";
import { isReader } from "./pipeline/names";
import { readAs } from "./pipeline/outline";
import { changeTab, tabs, text } from "./pipeline/tabs";
import { type Sample, samples } from "./samples";

export const input = signal<Input>();
/** The browser's files. */
export const opened = signal<Input[]>([]);

/** What a pipeline may name. Of two files with one name, the one from the input's own place counts, as it does for the command. */
export const nameable = computed(() => {
  const { blob, sampleFiles = [] } = input.value ?? {};
  const all = blob ? [...sampleFiles, ...opened.value, ...folder.value] : [...folder.value, ...opened.value];
  return [...Map.groupBy(all, ({ name }) => name).values()].map(([first]) => first);
});

const inputOf = (blob: File): Input => ({ name: blob.name, size: blob.size, blob });

function keep(files: File[]): Input[] {
  const added = files.map(inputOf);
  opened.value = [...opened.value.filter(({ name }) => !added.some((file) => file.name === name)), ...added];
  return added;
}

const isOfSample = (dsl: string): boolean => samples.some(({ pipeline }) => pipeline === dsl);

let choosing = new AbortController();

export async function choose(file: Input): Promise<void> {
  choosing.abort();
  const { signal } = (choosing = new AbortController());
  const detected = await run(sharedEngine(), { pipeline: "", input: file, lookups: [], signal, preview: { sample: 1 } }).catch(() => undefined);
  if (signal.aborted) return;
  // A sample's steps would not fit another file.
  if (isOfSample(text.value) && !file.sampleFiles) changeTab({ dsl: "" });
  const format = String(detected?.preview?.facts?.format ?? "csv");
  await Promise.all(tabs.value.map(({ id }) => readAs(format, id)));
  input.value = file;
}

export function openFiles(files: File[]): void {
  if (files.length > 0) void choose(keep(files)[0]);
}

export const addLookups = (files: File[]): void => void keep(files);

export function openSample({ files, pipeline }: Sample): void {
  if (["", ...codecWords(isReader)].includes(text.value.trim()) || isOfSample(text.value)) changeTab({ dsl: pipeline });
  const [first, ...others] = files.map(({ name, make }) => inputOf(new File([make()], name)));
  void choose({ ...first, sampleFiles: [first, ...others] });
}
