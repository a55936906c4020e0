import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { examplesOf, inScratchFolders, ROOT } from "./setup.js";

inScratchFolders();

for (const { code, shown } of ["docs/node.md", "docs/prepared.md"].flatMap(examplesOf)) {
  test(`the manual's example that prints ${JSON.stringify(shown.slice(0, 30))}`, () => {
    fs.cpSync(join(ROOT, "examples"), ".", { recursive: true });
    fs.mkdirSync("node_modules");
    fs.symlinkSync(ROOT, "node_modules/headrace");
    fs.writeFileSync("example.mjs", code);
    assert.equal(execFileSync(process.execPath, ["example.mjs"], { encoding: "utf8" }), shown);
  });
}
