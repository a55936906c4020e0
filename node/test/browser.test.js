import { after, test } from "node:test";

import { openPage } from "./chromium.js";
import { checks } from "./portable.js";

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
