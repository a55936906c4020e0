// Node's part of hosts.py: makes one measurement, and prints it as JSON.
// @ts-check
import assert from "node:assert/strict";
import { Writable } from "node:stream";

import { pipeline } from "headrace";

/**
 * @param {() => Promise<unknown>} work
 * @param {number} runs
 */
async function timed(work, runs) {
  const seconds = [];
  while (seconds.length < runs) {
    const start = performance.now();
    await work();
    seconds.push((performance.now() - start) / 1000);
  }
  return seconds.sort((a, b) => a - b);
}

/** @type {Record<string, (...args: string[]) => Promise<Record<string, number>>>} */
const measurements = {
  async file(job, inputFile, outputFile, runs) {
    return { seconds: (await timed(() => pipeline(job).run({ inputFile, outputFile }), Number(runs)))[0] };
  },

  async tiny(job) {
    const run = async () => assert.equal((await pipeline(job).run({ input: "qty,price\n60,0.5\n1,2\n" })).outputText, "qty,price,total\n60,0.5,30\n");
    return { seconds: (await timed(run, 301))[150] };
  },

  async stream(megabytes) {
    const input = Array(Number(megabytes)).fill(Buffer.from("12345,some text,2.5\n".repeat(50_000)));
    let bytes = 0;
    const counter = new Writable({
      write(chunk, _encoding, done) {
        bytes += chunk.length;
        setImmediate(done);
      },
    });
    const [seconds] = await timed(() => pipeline("csv header=false | csv header=false").writeTo(counter, { input }), 1);
    return { seconds, bytes, peak_mb: process.resourceUsage().maxRSS / 1024 };
  },
};

console.log(JSON.stringify(await measurements[process.argv[2]](...process.argv.slice(3))));
