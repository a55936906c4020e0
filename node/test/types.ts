// Compiled against the installed package, as an ES module and as CommonJS.
import { codec, ops, pipeline } from "headrace";
import { createHeadrace } from "headrace/wasm";
import { createWorkerClient } from "headrace/wasm/worker";

export async function outputs(): Promise<string[]> {
  const steps = [codec.csv({ delimiter: ";" }), ops.top(3, "age"), ops.sort(["-age"]), codec.csvEncode()];
  // @ts-expect-error: a count is a number
  ops.head("ten");
  // @ts-expect-error: there is no such option
  await pipeline(steps).run({ inputPath: "a.csv" });
  const output: Buffer = (await pipeline(steps).run({ inputFile: "a.csv" })).output;
  return [output.toString(), (await createHeadrace()).run(steps, "").outputText, (await createWorkerClient().run(steps, "")).outputText];
}
