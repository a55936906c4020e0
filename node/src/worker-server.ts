// The worker's side: it answers the host protocol, one message for each frame.
import { Instance, type WasmSource } from "./instance.js";
import { builtin, inNode } from "./platform.js";
import type { Frame } from "./protocol.js";

/** A frame, or else why the engine can answer no more. */
export type Message = { headrace: Frame | { stopped: string } };

/** Either end of a worker's channel, in a browser or in Node.js. */
export interface Port {
  postMessage(message: unknown, transfer: ArrayBuffer[]): void;
  addEventListener?(type: string, listener: (event: unknown) => void): void;
  on?(type: string, listener: (value: unknown) => void): unknown;
}

/** Hears Headrace's messages, and leaves any others to the program. */
export function listen(port: Port, hear: (content: Message["headrace"]) => void): void {
  function filter(message: unknown): void {
    const content = (message as Partial<Message> | null)?.headrace;
    if (content) hear(content);
  }
  if (port.on) port.on("message", filter);
  else port.addEventListener?.("message", (event) => filter((event as MessageEvent).data));
}

/** Serves the client of this worker. Call it before the worker's first await, so that no message is missed. */
export function runWorkerServer({ wasm }: { wasm?: WasmSource } = {}): void {
  if (inNode) void builtin<{ parentPort: Port }>("node:worker_threads").then(({ parentPort }) => serve(parentPort, wasm));
  else serve(globalThis as unknown as Port, wasm);
}

function serve(port: Port, wasm?: WasmSource): void {
  const instance = Instance.create(wasm);
  const stop = (error: Error): void => port.postMessage({ headrace: { stopped: error.message } } satisfies Message, []);
  instance.catch(stop);
  listen(port, (request) => {
    instance
      .then((engine) => engine.answer(request as Frame))
      .then((reply) => port.postMessage({ headrace: reply } satisfies Message, [reply.body.buffer]), stop);
  });
}
