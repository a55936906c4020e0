import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { after, test } from "node:test";
import { Worker } from "node:worker_threads";

import createHeadrace from "headrace/wasm";
import { createWorkerClient } from "headrace/wasm/worker";

import { checks } from "./portable.js";
import { ALICE, OLDER, PEOPLE } from "./setup.js";

const hosts = { engine: await createHeadrace(), client: createWorkerClient(), createWorkerClient, absent: "./absent.js" };
after(() => hosts.client.dispose());

for (const [name, check] of Object.entries(checks)) test(name, () => check(hosts));

test("CommonJS, with the module's bytes and a worker of one's own", async () => {
  const require = createRequire(import.meta.url);
  const engine = await require("headrace/wasm")({ wasm: readFileSync(require.resolve("headrace/headrace.wasm")) });
  assert.equal(engine.run(OLDER, PEOPLE).outputText, ALICE);
  const worker = new Worker(`require(${JSON.stringify(require.resolve("headrace/wasm/worker"))}).runWorkerServer()`, { eval: true });
  const client = require("headrace/wasm/worker").createWorkerClient(worker);
  assert.equal((await client.run(OLDER, PEOPLE)).outputText, ALICE);
  client.dispose();
});
