// The cases that cases_test.go exports, through Node.js, WebAssembly, and a worker in Chromium.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { pipeline } from "headrace";
import createHeadrace from "headrace/wasm";

import { openPage } from "../../node/test/chromium.js";
import { replay } from "./replay.js";

const cases = JSON.parse(readFileSync(join(process.env.HEADRACE_CASES, "cases.json")));
const portable = cases.filter(({ pipeline }) => !/(^|\|)\s*(arrow|parquet|xlsx|call)\b/.test(pipeline));
// Only a file system can say why a file does not open.
const needNoFolder = portable.filter(({ want }) => !/cannot open|spill folder/.test(want.said));

function compare(selected, results) {
  const wrong = selected.flatMap(({ name, want }, i) => (JSON.stringify(results[i]) === JSON.stringify(want) ? [] : [{ name, got: results[i], want }]));
  assert.deepEqual(wrong.slice(0, 10), []);
}

/** The files are read from each case's folder. */
async function check(selected, run) {
  const results = [];
  for (const each of selected) {
    process.chdir(each.folder);
    results.push(await replay((text, input, options) => run(text, input, { ...options, files: {}, allowFs: true, allowRulesFile: true }), each));
  }
  compare(selected, results);
}

test("Node.js", () => check(cases, (text, input, options) => pipeline(text).run({ input, ...options })));

test("WebAssembly", async () => {
  const engine = await createHeadrace();
  await check(portable, (...args) => engine.run(...args));
});

test("a worker in Chromium", async (t) => {
  const { page, close } = await openPage();
  t.after(close);
  const results = await page.evaluate(async (cases) => {
    const client = (await import("headrace/wasm/worker")).createWorkerClient();
    const { replay } = await import("/tests/hosts/replay.js");
    return Promise.all(cases.map((each) => replay((...args) => client.runChunks(...args), each)));
  }, needNoFolder);
  compare(needNoFolder, results);
});
