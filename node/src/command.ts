#!/usr/bin/env node
// The headrace command: the binary, or else the part of it that WebAssembly can do.
import { spawn } from "node:child_process";

import { binary } from "./child.js";

const path = binary();
if (path === undefined) {
  const { main } = await import("./fallback-command.js");
  process.exitCode = await main(process.argv.slice(2));
} else {
  // Node cannot replace its process, so the command is told to end with it.
  const env = { ...process.env, HEADRACE_LAUNCHER: String(process.pid) };
  const command = spawn(path, process.argv.slice(2), { stdio: "inherit", env });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => command.kill(signal));
  command.on("error", (error) => {
    console.error(`headrace: cannot start ${path}: ${error.message}`);
    process.exitCode = 1;
  });
  command.on("exit", (code) => (process.exitCode = code ?? 1));
}
