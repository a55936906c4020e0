import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { after, test } from "node:test";

import headrace from "headrace";
import createHeadrace from "headrace/wasm";
import { createWorkerClient } from "headrace/wasm/worker";

import { openPage } from "./chromium.js";
import { asClient, checkCalls, checkVectors, codeOf, UNCHANGED, X } from "./portable-transforms.js";
import { ROOT } from "./setup.js";

const path = join(ROOT, "../shared/spec/prepared-vectors.json");
const vectors = existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined;
const skip = !vectors && "prepared-vectors.json is absent";
const wasm = await createHeadrace();
const worker = createWorkerClient();
after(() => worker.dispose());
const ONE = { rows: 1, columns: [Float64Array.of(1)] };

for (const [name, client] of Object.entries({ "Node.js": asClient(headrace), WebAssembly: asClient(wasm), worker })) {
  test(`${name}: the vectors`, { skip }, () => checkVectors(client, vectors));
  test(`${name}: the known answer, views, text and faults`, () => checkCalls(client));
}

test("Chromium: the same, in the page and on a worker", async (t) => {
  const { page, close } = await openPage();
  t.after(close);
  await page.evaluate(async (vectors) => {
    const { asClient, checkCalls, checkVectors } = await import("/node/test/portable-transforms.js");
    const engine = await (await import("headrace/wasm")).default();
    for (const client of [asClient(engine), (await import("headrace/wasm/worker")).createWorkerClient()]) {
      await checkCalls(client);
      if (vectors) await checkVectors(client, vectors);
    }
  }, vectors);
});

test("a child outlives its parent, and a fault ends an object", () => {
  const recipe = createRequire(import.meta.url)("headrace").TransformRecipe.fromJSON(JSON.stringify(UNCHANGED));
  const analyzer = recipe.analyzer(X);
  recipe.close();
  const plan = analyzer.push(ONE).finalize();
  assert.match(plan.recipeSha256(), /^12d0bfe06b5ceb8c/);
  assert.deepEqual(JSON.parse(Buffer.from(plan.schemaJSON("input"))), [{ dtype: "float64", id: "x0", name: "x0" }]);
  const apply = plan.apply();
  plan.dispose();
  plan.dispose();
  assert.deepEqual(apply.run(ONE), { rows: 1, columns: 1, data: Float64Array.of(1) });
  assert.throws(() => apply.run({ rows: 1, columns: [Float64Array.of(Infinity)] }), { name: "HeadraceTransformError", code: 107, column: "x0" });
  for (const work of [() => apply.run(ONE), () => analyzer.finalize(), () => plan.toBytes(), () => recipe.analyzer(X)]) assert.throws(work, { code: 112 });
  assert.equal(headrace.safeTransformLimits({ maxSteps: 9 }).maxJsonDepth, 64);
});

test("each entry point has its own way to cancel", async () => {
  const cancelFlag = new Int32Array(new SharedArrayBuffer(8));
  const cancelToken = wasm.createTransformCancelToken();
  const analyzers = [headrace.TransformRecipe.fromJSON(UNCHANGED).analyzer(X, { cancelFlag }), wasm.TransformRecipe.fromJSON(UNCHANGED).analyzer(X, { cancelToken })];
  cancelFlag[0] = 1;
  cancelToken.request();
  for (const analyzer of analyzers) assert.deepEqual([await codeOf(() => analyzer.push(ONE)), await codeOf(() => analyzer.push(ONE))], [109, 112]);
  assert.ok(cancelFlag[1] > 0);
  assert.throws(() => headrace.TransformRecipe.fromJSON(UNCHANGED).analyzer(X, { cancelToken }), TypeError);
  assert.throws(() => wasm.TransformRecipe.fromJSON(UNCHANGED).analyzer(X, { cancelFlag }), TypeError);

  const control = new AbortController();
  function* until(cancel) {
    for (yield ONE, cancel(); ; ) yield ONE;
  }
  assert.equal(await codeOf(() => worker.analyzeTransform(UNCHANGED, X, until(() => control.abort()), { signal: control.signal })), 109);
  assert.equal(await codeOf(() => worker.analyzeTransform(UNCHANGED, X, until(() => worker.cancelAll()))), 109);
  assert.equal((await worker.analyzeTransform(UNCHANGED, X, [ONE])).length, 1032);
});
