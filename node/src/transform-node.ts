// Prepared transforms in Node.js. Their calls are synchronous, so they run on WebAssembly in this thread.
import { readFileSync } from "node:fs";

import { Instance } from "./instance.js";
import type * as transform from "./transform.js";
import { TransformHost } from "./transform.js";

let instance: Instance | undefined;

const host = new TransformHost(() => (instance ??= Instance.createSync(readFileSync(new URL("../headrace.wasm", import.meta.url)))), "cancelFlag");

export const { TransformRecipe, TransformPlan, safeTransformLimits } = host;
export type TransformRecipe = transform.TransformRecipe;
export type TransformPlan = transform.TransformPlan;
