// The system calls of WASI preview 1 that the engine makes. Node's own WASI is experimental, and browsers have none.
import { type Bytes, bytesOf, concat, textOf } from "./bytes.js";

export const errno = { EBADF: 8, EIO: 29, ENOSYS: 52 };

/** A system call. It returns an error's number, or nothing. 64-bit arguments come as bigint. */
export type SystemCall = (...args: never[]) => number | void;

/** The module's memory. It may grow during any call into the module, which detaches older views. */
export class Memory {
  exported!: WebAssembly.Memory;

  get view(): DataView {
    return new DataView(this.exported.buffer);
  }

  bytes(at: number, size: number): Bytes {
    return new Uint8Array(this.exported.buffer, at >>> 0, size >>> 0);
  }

  setSize(at: number, value: number): void {
    this.view.setUint32(at >>> 0, value, true);
  }

  setLong(at: number, value: number | bigint): void {
    this.view.setBigUint64(at >>> 0, BigInt(value), true);
  }

  vectors(at: number, count: number): Bytes[] {
    const word = (i: number): number => this.view.getUint32((at >>> 0) + 4 * i, true);
    return Array.from({ length: count }, (_, i) => this.bytes(word(2 * i), word(2 * i + 1)));
  }
}

/** What a platform adds to the calls that need no files. */
export interface Surroundings {
  environment: string[];
  calls: Record<string, SystemCall>;
}

export function systemCalls(memory: Memory, { environment, calls }: Surroundings): Record<string, SystemCall> {
  const variables = environment.map((variable) => bytesOf(`${variable}\0`));
  let printed = "";
  return {
    args_get() {},
    args_sizes_get(count: number, size: number) {
      memory.setSize(count, 0);
      memory.setSize(size, 0);
    },
    environ_sizes_get(count: number, size: number) {
      memory.setSize(count, variables.length);
      memory.setSize(size, concat(variables).length);
    },
    environ_get(pointers: number, at: number) {
      variables.forEach((variable, i) => {
        memory.setSize(pointers + 4 * i, at);
        memory.bytes(at, variable.length).set(variable);
        at += variable.length;
      });
    },
    clock_time_get(clock: number, _precision: bigint, at: number) {
      const milliseconds = clock === 0 ? Date.now() : 1 + performance.now();
      memory.setLong(at, Math.round(milliseconds * 1e6));
    },
    random_get(at: number, size: number) {
      const most = 65536;
      for (let done = 0; done < size; done += most) crypto.getRandomValues(memory.bytes(at + done, Math.min(most, size - done)));
    },
    sched_yield() {},
    // Nothing outside can wake the engine, so a wait ends at once.
    poll_oneoff(_subscriptions: number, _events: number, _count: number, happened: number) {
      memory.setSize(happened, 0);
    },
    proc_exit() {
      throw new Error(printed.split("\n").find((line) => line.startsWith("fatal error")) ?? printed.split("\n")[0]);
    },
    fd_prestat_get: () => errno.EBADF,
    ...calls,
    fd_write(fd: number, vectors: number, count: number, written: number) {
      if (fd > 2) return calls.fd_write(...([fd, vectors, count, written] as never[]));
      // Only Go's runtime prints, as it fails.
      const bytes = concat(memory.vectors(vectors, count));
      printed += textOf(bytes);
      memory.setSize(written, bytes.length);
    },
  };
}
