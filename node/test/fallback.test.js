import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

process.env.HEADRACE_BINARY = "wasm";
await import("./library.js");

test("the command refuses a document, whose paths it would not follow", () => {
  const document = JSON.stringify({ version: 1, source: { path: "in.csv" }, operations: [], sink: { path: "out.csv" } });
  const command = fileURLToPath(new URL("../dist/esm/command.js", import.meta.url));
  const { status, stdout, stderr } = spawnSync(process.execPath, [command, document], { input: "a\n1\n", encoding: "utf8" });
  assert.deepEqual([status, stdout], [2, ""]);
  assert.match(stderr, /cannot run a pipeline document/);
});
