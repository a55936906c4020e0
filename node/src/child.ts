// The engine as a child process. One serves all runs, and ends when its input is closed.
import { type ChildProcessByStdio, spawn } from "node:child_process";
import { setMaxListeners } from "node:events";
import { existsSync } from "node:fs";
import type { Socket } from "node:net";
import type { Readable, Writable } from "node:stream";
import { fileURLToPath } from "node:url";

import { type Bytes, ByteQueue, bytesOf, concat } from "./bytes.js";
import { HeadraceError } from "./errors.js";
import { type Frame, framePrefix, frameSizes, PREFIX_SIZE, Remote } from "./protocol.js";

/** Returns the path of the headrace command, or undefined where the package has none for this machine. */
export function binary(): string | undefined {
  const stated = process.env.HEADRACE_BINARY;
  if (stated) return stated === "wasm" ? undefined : stated;
  const name = process.platform === "win32" ? "headrace.exe" : "headrace";
  const path = fileURLToPath(new URL(`../bin/${process.platform}-${process.arch}/${name}`, import.meta.url));
  return existsSync(path) ? path : undefined;
}

export class Child extends Remote {
  private readonly process: ChildProcessByStdio<Writable, Readable, null>;
  private readonly received = new ByteQueue();
  private sizes?: [number, number];

  constructor(path: string) {
    super();
    setMaxListeners(0, this.lost);
    this.process = spawn(path, ["host"], { stdio: ["pipe", "pipe", "inherit"], windowsHide: true });
    this.process.on("error", (cause) => this.lose(new HeadraceError(`cannot start ${path}: ${cause.message}`, { cause })));
    this.process.on("close", (code, signal) => this.lose(new HeadraceError(`the engine's process ended with status ${signal ?? code}`)));
    // A write fails only because the process has ended, which is reported above.
    this.process.stdin.on("error", () => undefined);
    this.process.stdout.on("data", (data: Buffer) => this.read(bytesOf(data)));
    (this.process.stdin as Socket).unref();
  }

  protected send({ head, body }: Frame): void {
    this.process.stdin.write(concat([framePrefix(head, body), head]));
    if (body.length > 0) this.process.stdin.write(body);
  }

  protected hold(awaited: boolean): void {
    for (const handle of [this.process, this.process.stdout as Socket]) handle[awaited ? "ref" : "unref"]();
  }

  private read(data: Bytes): void {
    this.received.add(data);
    while (this.received.size >= (this.sizes ? this.sizes[0] + this.sizes[1] : PREFIX_SIZE)) {
      if (this.sizes) {
        this.receive({ head: this.received.take(this.sizes[0]), body: this.received.take(this.sizes[1]) });
        this.sizes = undefined;
      } else {
        this.sizes = frameSizes(this.received.take(PREFIX_SIZE));
      }
    }
  }
}
