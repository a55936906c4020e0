// Checks of prepared transforms, which run in Node.js and in Chromium. They import nothing.
const cell = new DataView(new ArrayBuffer(8));
const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
const bitsOf = (data) => Array.from(new BigUint64Array(data.buffer), (bits) => bits.toString(16).padStart(16, "0"));

function fromHex(text) {
  if (text === null) return NaN;
  cell.setBigUint64(0, BigInt(`0x${text}`));
  return cell.getFloat64(0);
}

function same(got, want, what = "") {
  if (JSON.stringify(got) !== JSON.stringify(want)) throw new Error(`${what}: got ${JSON.stringify(got)}, want ${JSON.stringify(want)}`);
}

/** Returns the code that some work fails with, or else the error's name, or 0. */
export async function codeOf(work) {
  try {
    await work();
  } catch (error) {
    return error.code ?? error.name;
  }
  return 0;
}

function tableOf(rows, dtype) {
  return { rows: rows.length, columns: [(dtype === "float32" ? Float32Array : Float64Array).from(rows, ([text]) => fromHex(text))] };
}

export const X = [{ id: "x0", dtype: "float64" }];
const NO_IMPUTE = { op: "none", constant: null, allMissing: null };

function recipeOf(value, branch) {
  const column = { sourceId: "x0", kind: { op: "declared", value, rule: null, maxCategories: null }, numeric: null, categorical: null, [value]: branch };
  const semanticLimits = { maxOutputColumns: 65536, maxOutputElementsPerApply: 134217728 };
  return { format: "tranfi.transform-recipe", version: 1, policyVersion: 1, outputDtype: "float64", semanticLimits, columns: [column] };
}

export const UNCHANGED = recipeOf("numeric", { impute: NO_IMPUTE, normalize: { op: "none", ddof: null } });
export const LABELS = recipeOf("categorical", { impute: NO_IMPUTE, encode: { op: "label", categories: "discover", unknown: "other", sentinelLabel: null } });

/** Gives the classes the two calls of a worker's client. */
export function asClient({ TransformRecipe, TransformPlan }) {
  return {
    analyzeTransform(recipe, schema, tables, options) {
      const analyzer = TransformRecipe.fromJSON(recipe).analyzer(schema, options);
      for (const table of tables) analyzer.push(table);
      return analyzer.finalize().toBytes();
    },
    applyTransform: (bytes, schema, table, options) => TransformPlan.fromBytes(bytes).apply(schema, options).run(table),
  };
}

function factsOf(bytes) {
  const { outputSchema, steps } = JSON.parse(new TextDecoder().decode(bytes.subarray(52)));
  const { kind, numeric, categorical } = steps[0];
  const learned = numeric ? { location: numeric.normalize.location.v, scale: numeric.normalize.scale.v } : { ...categorical.encode, categories: categorical.categories.map(({ v }) => v) };
  return { ...learned, kind, impute: (numeric ?? categorical).impute.value?.v ?? null, outputIds: outputSchema.map(({ id }) => id) };
}

export async function checkVectors(client, { recipes, semanticCases, validationCases }) {
  for (const { id, recipe, inputDtype = "float64", analyze, apply, expectedPlan = {}, expectedError } of semanticCases) {
    const schema = [{ id: "x0", dtype: inputDtype }];
    for (const split of analyze.chunkSplits) {
      const rows = [...analyze.rows];
      const code = await codeOf(async () => {
        const bytes = await client.analyzeTransform(recipes[recipe], schema, split.map((size) => tableOf(rows.splice(0, size), inputDtype)));
        for (const [key, want] of Object.entries(expectedPlan)) same(factsOf(bytes)[key] ?? null, want, `${id} ${key}`);
        const result = await client.applyTransform(bytes, schema, tableOf(apply.rows, inputDtype));
        same(bitsOf(result.data), apply.expectedRows.flat().map((text) => text ?? "7ff8000000000000"), id);
      });
      same(code, expectedError?.code ?? 0, id);
    }
  }
  for (const { id, mutation, recipe = mutation.recipe, rows = [], phase, expectedCode } of validationCases) {
    const changed = structuredClone(recipes[recipe]);
    const keys = mutation?.path.split("/").slice(1);
    if (keys) keys.slice(0, -1).reduce((part, key) => part[key], changed)[keys.at(-1)] = mutation.value;
    same(await codeOf(() => client.analyzeTransform(changed, X, [tableOf(phase === "recipe" ? [["0"]] : rows)])), expectedCode, id);
  }
}

export async function checkCalls(client) {
  const known = await client.analyzeTransform(UNCHANGED, X, []);
  same(hex(known.subarray(0, 52)), "544654520100000034000000d403000000000000b11e01f8a0152e7d64b623a728bb04e0d2edb22a1f98f3601b3bda44a70f9d1e");
  same(hex(new Uint8Array(await crypto.subtle.digest("SHA-256", known.subarray(52)))), hex(known.subarray(20, 52)));

  const rows = 70_001;
  const data = Float64Array.from({ length: 2 * rows }, (_, i) => i);
  const strided = { rows, columns: [{ data, strideBytes: 16, validity: new Uint8Array(rows).fill(0b0110_1010), validityBitOffset: 1, validityBitStride: 2 }] };
  const result = await client.applyTransform(known, X, strided);
  same([result.rows, result.columns, [...result.data.subarray(69_996)]], [rows, 1, [139_992, 139_994, 139_996, NaN, 140_000]]);

  const text = [{ id: "x0", dtype: "string" }];
  const labels = await client.analyzeTransform(LABELS, text, [{ rows: 3, columns: [["Oslo", null, "Lima"]] }]);
  same([...(await client.applyTransform(labels, text, { rows: 3, columns: [["Oslo", "Lima", "Zürich"]] })).data], [1, 0, 2]);

  same(await codeOf(() => client.applyTransform(known.subarray(0, 900), X, strided)), 106);
  same(await codeOf(() => client.applyTransform(known, text, { rows: 0, columns: [[]] })), 102);
  same(await codeOf(() => client.applyTransform(known, X, strided, { limits: { maxOutputElementsPerCall: 70_000 } })), 104);
  same(await codeOf(() => client.applyTransform(known, X, strided, { limits: { maxApplyRows: 0 } })), 100);
  same(await codeOf(() => client.applyTransform(known, X, strided, { spillDir: "spill" })), 113);
  same(await codeOf(() => client.applyTransform(known, X, strided, { limit: {} })), "TypeError");
  same(await codeOf(() => client.applyTransform(known, X, { rows: 1, columns: [new Float32Array(1)] })), "TypeError");
  same(await codeOf(() => client.applyTransform(known, X, { rows: 2, columns: [new Float64Array(1)] })), "RangeError");
}
