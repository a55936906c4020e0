export type Bytes = Uint8Array<ArrayBuffer>;

/** Text, which is sent as UTF-8, or bytes. */
export type Data = string | ArrayBuffer | ArrayBufferView;

export const EMPTY: Bytes = new Uint8Array(0);

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export function textOf(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

export function isData(value: unknown): value is Data {
  return typeof value === "string" || value instanceof ArrayBuffer || ArrayBuffer.isView(value);
}

export function bytesOf(data: Data): Bytes {
  if (!isData(data)) throw new TypeError(`the input must be text or bytes, and is ${Object.prototype.toString.call(data)}`);
  if (typeof data === "string") return encoder.encode(data);
  return (ArrayBuffer.isView(data) ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength) : new Uint8Array(data)) as Bytes;
}

/** Like bytesOf, but refuses arrays of wider numbers, whose memory is no file, and text that UTF-8 cannot hold. */
export function inputOf(data: Data): Bytes {
  if (typeof data === "string" && /\p{Surrogate}/u.test(data)) throw new TypeError("the text has half of a surrogate pair, which is no character");
  if (((data as Partial<Uint8Array> | null)?.BYTES_PER_ELEMENT ?? 1) > 1) throw new TypeError(`the input must be text or bytes, and is a ${data.constructor.name}`);
  return bytesOf(data);
}

export function concat(parts: readonly Uint8Array[]): Bytes {
  const whole = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

/** Bytes that arrive in parts and leave in others. */
export class ByteQueue {
  private parts: Bytes[] = [];
  size = 0;

  add(part: Bytes): void {
    this.parts.push(part);
    this.size += part.length;
  }

  /** Removes up to `most` bytes. */
  take(most = Infinity): Bytes {
    const size = Math.min(most, this.size);
    let count = 0;
    let covered = 0;
    while (covered < size) covered += this.parts[count++].length;
    const taken = this.parts.splice(0, count);
    if (covered > size) {
      const last = taken[count - 1];
      this.parts.unshift(last.subarray(size - covered));
      taken[count - 1] = last.subarray(0, size - covered);
    }
    this.size -= size;
    return count === 1 ? taken[0] : concat(taken);
  }
}
