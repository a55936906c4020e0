// Real Chromium, on a page that can import the built package and these tests.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";

import { chromium } from "playwright-core";

import { ROOT } from "./setup.js";

const IMPORTS = { "headrace/wasm": "/node/dist/esm/wasm.js", "headrace/wasm/worker": "/node/dist/esm/worker.js" };
const PAGE = `<!doctype html><script type="importmap">${JSON.stringify({ imports: IMPORTS })}</script>`;
const TYPES = { ".js": "text/javascript", ".wasm": "application/wasm", "": "text/html" };

export function launchChromium() {
  const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

export async function openPage() {
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    const content = pathname === "/" ? PAGE : await readFile(join(ROOT, pathname)).catch(() => undefined);
    response.writeHead(content ? 200 : 404, { "content-type": TYPES[extname(pathname)] ?? "text/plain" }).end(content);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const browser = await launchChromium();
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}/`, { timeout: 120_000 });
  return { page, close: () => browser.close() };
}
