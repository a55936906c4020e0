// The engine that Node.js uses: the binary, or else WebAssembly with the machine's files.
import { setMaxListeners } from "node:events";
import { setImmediate } from "node:timers/promises";

import type { Bytes } from "./bytes.js";
import { binary, Child } from "./child.js";
import { Instance } from "./instance.js";
import type { Engine } from "./protocol.js";

let current: Promise<Engine> | undefined;

/** Returns the engine, which is started at the first call, and again if it was lost. */
export async function engine(): Promise<Engine> {
  const known = (current ??= start());
  const running = await known.catch((error: unknown) => {
    current = undefined;
    throw error;
  });
  if (!running.lost.aborted) return running;
  if (current === known) current = undefined;
  return (current ??= start());
}

async function start(): Promise<Engine> {
  const path = binary();
  if (path) return new Child(path);
  const instance = await Instance.create();
  setMaxListeners(0, instance.lost);
  return {
    lost: instance.lost,
    async call<T>(method: string, params?: object, body?: Bytes) {
      await setImmediate(); // lets timers and other runs have a turn
      return instance.callSync<T>(method, params, body);
    },
  };
}

/** Returns the result of a call that keeps nothing. */
export async function call<T>(method: string, params?: object): Promise<T> {
  return (await (await engine()).call<T>(method, params)).result;
}
