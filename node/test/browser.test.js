import assert from "node:assert/strict";
import { after, test } from "node:test";

import { openPage } from "./chromium.js";
import { checks } from "./portable.js";
import { examplesOf } from "./setup.js";

const { page, close } = await openPage();
after(close);

await page.evaluate(async () => {
  const { default: createHeadrace } = await import("headrace/wasm");
  const { createWorkerClient } = await import("headrace/wasm/worker");
  globalThis.hosts = { engine: await createHeadrace(), client: createWorkerClient(), createWorkerClient, absent: "/absent.js" };
});

for (const name of Object.keys(checks)) {
  test(`Chromium: ${name}`, () => page.evaluate(async (name) => (await import("/node/test/portable.js")).checks[name](globalThis.hosts), name));
}

test("Chromium: a run that passes its memory fails, and the next one works", async () => {
  const [message, next] = await page.evaluate(async () => {
    const { client } = globalThis.hosts;
    const rows = Array(40).fill(`${"x".repeat(999)}\n`.repeat(1000));
    const failed = await client.runChunks("text | sort _line | text", rows, { allowBlocking: true, memory: "32MB" }).catch(String);
    return [failed, (await client.run("text | text", "a\n")).outputText];
  });
  assert.match(message, /a browser cannot spill/);
  assert.equal(next, "a\n");
});

test("Chromium: the manual's examples", async () => {
  for (const { code, shown } of examplesOf("docs/node.md").filter(({ code }) => code.includes('"headrace/wasm'))) {
    const printed = await page.evaluate(async (code) => {
      let lines = "";
      console.log = (line) => (lines += `${line}\n`);
      await import(URL.createObjectURL(new Blob([code], { type: "text/javascript" })));
      return lines;
    }, code);
    assert.equal(printed, shown);
  }
});
