// The file calls of WASI preview 1, over Node's file system. The module gets the root folder; the engine's policy limits it.
import type * as FileSystem from "node:fs";

import { bytesOf, concat, textOf } from "./bytes.js";
import { errno, type Memory, type SystemCall } from "./wasi.js";

const ROOT = 3;
const ERRORS: Record<string, number | undefined> = {
  EACCES: 2, EBADF: 8, EDQUOT: 19, EEXIST: 20, EFBIG: 22, EINVAL: 28, EISDIR: 31, ELOOP: 32, EMFILE: 33, ENAMETOOLONG: 37,
  ENOENT: 44, ENOSPC: 51, ENOTDIR: 54, ENOTEMPTY: 55, EPERM: 63, EPIPE: 64, EROFS: 69, ESPIPE: 70, EXDEV: 75,
};
const FOLLOW_LINKS = 1;
const [CREATE, DIRECTORY, EXCLUSIVE, TRUNCATE] = [1, 2, 4, 8];
const [MAY_READ, MAY_WRITE] = [1n << 1n, 1n << 6n];

interface OpenFile {
  fd: number;
  path: string;
  /** Node cannot seek, so the position of a regular file is kept here. */
  position: number | null;
}

function typeOf(entry: FileSystem.BigIntStats | FileSystem.Dirent): number {
  return entry.isFile() ? 4 : entry.isDirectory() ? 3 : entry.isSymbolicLink() ? 7 : 2;
}

export function fileCalls(memory: Memory, fs: typeof FileSystem): Record<string, SystemCall> {
  const files = new Map<number, OpenFile>([[ROOT, { fd: -1, path: "", position: null }]]);
  let lastNumber = ROOT;

  function file(number: number): OpenFile {
    const open = files.get(number);
    if (!open) throw Object.assign(new Error("the file is not open"), { code: "EBADF" });
    return open;
  }

  const pathOf = (folder: number, at: number, size: number): string => `${file(folder).path}/${textOf(memory.bytes(at, size))}`;

  function describe(stats: FileSystem.BigIntStats, at: number): void {
    const fields = [stats.dev, stats.ino, typeOf(stats), stats.nlink, stats.size, stats.atimeNs, stats.mtimeNs, stats.ctimeNs];
    fields.forEach((field, i) => memory.setLong(at + 8 * i, field));
  }

  /** Reads or writes at an offset, or else at the file's position. Go passes one vector. */
  function move(how: "readSync" | "writeSync", number: number, vectors: number, offset: bigint | null, moved: number): void {
    const open = file(number);
    const [bytes] = memory.vectors(vectors, 1);
    const count = (fs[how] as typeof fs.readSync)(open.fd, bytes, 0, bytes.length, offset === null ? open.position : Number(offset));
    if (offset === null && open.position !== null) open.position += count;
    memory.setSize(moved, count);
  }

  const calls: Record<string, SystemCall> = {
    fd_prestat_get(number: number, at: number) {
      if (number !== ROOT) return errno.EBADF;
      memory.setSize(at, 0);
      memory.setSize(at + 4, "/".length);
    },
    fd_prestat_dir_name: (_: number, at: number) => memory.bytes(at, 1).set(bytesOf("/")),
    path_open(folder: number, lookup: number, at: number, size: number, how: number, rights: bigint, _: bigint, _flags: number, opened: number) {
      const { O_RDONLY, O_WRONLY, O_RDWR, O_CREAT, O_DIRECTORY, O_EXCL, O_TRUNC, O_NOFOLLOW } = fs.constants;
      const access = rights & MAY_WRITE ? (rights & MAY_READ ? O_RDWR : O_WRONLY) : O_RDONLY;
      const flags = (how & CREATE && O_CREAT) | (how & DIRECTORY && O_DIRECTORY) | (how & EXCLUSIVE && O_EXCL) | (how & TRUNCATE && O_TRUNC);
      const path = pathOf(folder, at, size);
      // WASI has no permissions. What the engine reads back is temporary, and so private.
      const fd = fs.openSync(path, access | flags | (lookup & FOLLOW_LINKS ? 0 : O_NOFOLLOW), access === O_RDWR ? 0o600 : 0o666);
      files.set(++lastNumber, { fd, path, position: fs.fstatSync(fd).isFile() ? 0 : null });
      memory.setSize(opened, lastNumber);
    },
    fd_close(number: number) {
      const { fd } = file(number);
      files.delete(number);
      fs.closeSync(fd);
    },
    fd_read: (number: number, vectors: number, _: number, moved: number) => move("readSync", number, vectors, null, moved),
    fd_write: (number: number, vectors: number, _: number, moved: number) => move("writeSync", number, vectors, null, moved),
    fd_pread: (number: number, vectors: number, _: number, offset: bigint, moved: number) => move("readSync", number, vectors, offset, moved),
    fd_pwrite: (number: number, vectors: number, _: number, offset: bigint, moved: number) => move("writeSync", number, vectors, offset, moved),
    fd_seek(number: number, offset: bigint, whence: number, at: number) {
      const open = file(number);
      if (open.position === null) return ERRORS.ESPIPE;
      open.position = Number(offset) + [0, open.position, fs.fstatSync(open.fd).size][whence];
      memory.setLong(at, open.position);
    },
    fd_sync: (number: number) => fs.fsyncSync(file(number).fd),
    fd_filestat_get: (number: number, at: number) => describe(fs.fstatSync(file(number).fd, { bigint: true }), at),
    fd_filestat_set_size: (number: number, size: bigint) => fs.ftruncateSync(file(number).fd, Number(size)),
    fd_readdir(number: number, at: number, size: number, first: bigint, used: number) {
      const entries = fs.readdirSync(`${file(number).path}/`, { withFileTypes: true }).flatMap((entry, i) => {
        if (i < first) return [];
        const name = bytesOf(entry.name);
        const head = new DataView(new ArrayBuffer(24));
        head.setBigUint64(0, BigInt(i + 1), true);
        head.setBigUint64(8, 1n, true);
        head.setUint32(16, name.length, true);
        head.setUint8(20, typeOf(entry));
        return [bytesOf(head), name];
      });
      const listing = concat(entries).subarray(0, size);
      memory.bytes(at, size).set(listing);
      memory.setSize(used, listing.length);
    },
    path_filestat_get(folder: number, lookup: number, at: number, size: number, into: number) {
      describe(fs[lookup & FOLLOW_LINKS ? "statSync" : "lstatSync"](pathOf(folder, at, size), { bigint: true }), into);
    },
    path_readlink(folder: number, at: number, size: number, into: number, room: number, used: number) {
      const target = fs.readlinkSync(pathOf(folder, at, size), "buffer").subarray(0, room);
      memory.bytes(into, room).set(target);
      memory.setSize(used, target.length);
    },
    path_rename(folder: number, at: number, size: number, newFolder: number, newAt: number, newSize: number) {
      const [from, to] = [pathOf(folder, at, size), pathOf(newFolder, newAt, newSize)];
      // The engine renames to replace an output, whose permissions it cannot pass on from inside WASI.
      const replaced = fs.statSync(to, { throwIfNoEntry: false });
      if (replaced) fs.chmodSync(from, replaced.mode);
      fs.renameSync(from, to);
    },
    path_unlink_file: (folder: number, at: number, size: number) => fs.unlinkSync(pathOf(folder, at, size)),
    path_create_directory: (folder: number, at: number, size: number) => fs.mkdirSync(pathOf(folder, at, size)),
    path_remove_directory: (folder: number, at: number, size: number) => fs.rmdirSync(pathOf(folder, at, size)),
  };
  return Object.fromEntries(Object.entries(calls).map(([name, call]) => [name, numberingErrors(call)]));
}

function numberingErrors(call: SystemCall): SystemCall {
  return (...args) => {
    try {
      return call(...args);
    } catch (error) {
      return ERRORS[(error as NodeJS.ErrnoException).code ?? ""] ?? errno.EIO;
    }
  };
}
