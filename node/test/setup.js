import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach } from "node:test";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const PEOPLE = "name,age,zip\nAlice,30,007\nZoë,25,010\n";
export const OLDER = 'csv | filter "age > 25" | csv';
export const ALICE = "name,age,zip\nAlice,30,007\n";

/** Runs each test of the suite in an empty folder. */
export function inScratchFolders() {
  let folder;
  beforeEach(() => process.chdir((folder = mkdtempSync(join(tmpdir(), "headrace-")))));
  afterEach(() => {
    process.chdir(ROOT);
    rmSync(folder, { recursive: true });
  });
}

export function* endless() {
  for (;;) yield "row\n".repeat(4096);
}

/** Lists a page's JavaScript blocks, each with the output that is shown after it. */
export function examplesOf(path) {
  const page = readFileSync(join(ROOT, path), "utf8");
  const examples = [...page.matchAll(/```js\n(.*?)```\n\n```text\n(.*?)```/gs)].map(([, code, shown]) => ({ code, shown }));
  assert.equal(examples.length, page.split("```js\n").length - 1);
  return examples;
}
