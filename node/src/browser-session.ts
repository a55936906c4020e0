import { pipelineText, type Steps } from "./builders/step.js";
import type { Bytes } from "./bytes.js";
import { PipelineError } from "./errors.js";
import { type CommonOptions, portable, Session } from "./session.js";

/** Starts a session under the browser's rules: nothing can spill, so a blocking step needs leave. */
export function browserSession(steps: Steps, options: CommonOptions, collects: boolean): Session<Bytes> {
  if ("spillDir" in options) throw new PipelineError("WebAssembly cannot spill, so it takes no spillDir");
  return new Session(pipelineText(steps), { ...options, allowBlocking: options.allowBlocking ?? false }, portable, collects);
}
