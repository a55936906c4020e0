// Takes a file through the static site in Chromium, for app.py, and prints a line of JSON after each stage.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { chromium } from "playwright-core";

import { startSite, User } from "../web/test/setup.js";

const [executablePath, input, pipeline, output] = process.argv.slice(2);
// A private window would keep the download in memory.
const profile = mkdtempSync(join(tmpdir(), "headrace-"));
const site = await startSite();
const browser = await chromium.launchPersistentContext(profile, { executablePath, args: ["--disable-gpu", "--disable-quic"] });
try {
  await browser.addInitScript(() => {
    let last = performance.now();
    setInterval(() => {
      window.stall = Math.max(window.stall ?? 0, performance.now() - last);
      last = performance.now();
    }, 5);
  });
  const user = await User.open(browser, "about:blank");
  const { page } = user;

  async function stage(name, work) {
    await page.evaluate(() => (window.stall = 0));
    const start = performance.now();
    const result = await work();
    const seconds = (performance.now() - start) / 1000;
    // The timer has to see the stall of the last drawing too.
    await page.waitForTimeout(100);
    console.log(JSON.stringify({ name, seconds, stall: await page.evaluate(() => window.stall) }));
    return result;
  }
  async function shown(selector) {
    await page.waitForFunction((wanted) => document.querySelector(wanted) !== null, selector, { polling: 10 });
    await page.evaluate(() => new Promise((painted) => requestAnimationFrame(() => setTimeout(painted))));
  }

  // The linked pipeline's block appears once the engine has answered.
  await stage("Loading the page and its engine", () => page.goto(`${site.address}#dsl=csv`).then(() => shown(".block")));
  await stage("First preview", () => user.field("Choose a file").setInputFiles(input).then(() => shown("tbody tr")));
  await stage("Preview of a typed pipeline", () => user.write(pipeline).then(() => shown('thead [title="total"]')));
  const download = await stage("Full run, to a download", async () => {
    const [started] = await Promise.all([page.waitForEvent("download"), page.locator(".download button").click()]);
    await started.path();
    return started;
  });
  await download.saveAs(output);
} finally {
  await browser.close();
  site.stop();
  rmSync(profile, { recursive: true });
}
