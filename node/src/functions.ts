// Plain functions as steps: the batches that one takes, and the text that its results become.
import { randomUUID } from "node:crypto";

import { DataError } from "./errors.js";

/** A row as JSON has it. An integer that a number would round is a bigint, and such a decimal is a string. */
export type Row = Record<string, unknown>;

type Rows = Iterable<Row> | null | undefined;

/** Takes a batch of rows, and gives the rows that replace them. */
export type BatchFunction = (rows: Row[]) => Rows | Promise<Rows>;

const BATCH_ROWS = 2048;

/** Turns JSON Lines into those of a function's results. */
export async function* applied(name: string, call: BatchFunction, chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  const mark = randomUUID(); // JSON has no bigint, so each goes through a marked string
  for await (const lines of batchesOf(chunks)) {
    const rows = lines.map((line) => parse(line, mark));
    const order = orderOf(rows[0], lines[0]);
    let text = "";
    try {
      for (const row of (await call(rows)) ?? []) text += `${spell(row, order, mark)}\n`;
    } catch (cause) {
      throw Object.assign(new DataError(`function ${name}: ${String(cause)}`, { cause }), { step: name });
    }
    if (text) yield text.replaceAll(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1");
  }
}

/** Cuts by count, so that what a function sees does not depend on timing. */
async function* batchesOf(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string[]> {
  const decoder = new TextDecoder();
  let lines: string[] = [];
  let unfinished = "";
  for await (const chunk of chunks) {
    const more = decoder.decode(chunk, { stream: true }).split("\n");
    more[0] = unfinished + more[0];
    unfinished = more.pop() ?? "";
    for (const line of more) {
      if (lines.push(line) === BATCH_ROWS) {
        yield lines;
        lines = [];
      }
    }
  }
  if (lines.length > 0) yield lines;
}

/** The digits of a number without its outer zeros, which are the same in all its spellings. */
const digitsOf = (number: string): string => number.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");

function parse(line: string, mark: string): Row {
  if (!/[\d.]{16}|\d[eE][+-]?\d{3}/.test(line)) return JSON.parse(line) as Row;
  const guarded = line.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g, (token) => {
    if (token.startsWith('"')) return token;
    if (/^-?\d+$/.test(token)) return Number.isSafeInteger(Number(token)) ? token : `"${mark}${token}"`;
    return digitsOf(String(Number(token))) === digitsOf(token) ? token : `"${token}"`;
  });
  return JSON.parse(guarded, (_, value: unknown) =>
    typeof value === "string" && value.startsWith(mark) ? BigInt(value.slice(mark.length)) : value,
  ) as Row;
}

/** An object lists keys such as "2024" first, so a table that has any keeps the order of its own columns. */
function orderOf(row: Row, line: string): string[] | undefined {
  const names = Object.keys(row);
  const at = (name: string): number => line.indexOf(`${JSON.stringify(name)}:`);
  return /^\d+$/.test(names[0] ?? "") ? names.sort((a, b) => at(a) - at(b)) : undefined;
}

function spell(row: Row, order: string[] | undefined, mark: string): string {
  if (Object.prototype.toString.call(row) !== "[object Object]") {
    throw new TypeError(`the result must be a list of objects, and has ${Object.prototype.toString.call(row)} in it`);
  }
  function plain(this: Row, key: string, value: unknown): unknown {
    // JSON would make each of these a null or an empty object.
    const given = this[key];
    const invalid = (typeof given === "number" || given instanceof Date) && !Number.isFinite(Number(given));
    if (invalid || given instanceof Map || given instanceof Set || given instanceof Promise || typeof given === "function") {
      throw new TypeError(`${key} is ${String(given)}, which a cell cannot hold`);
    }
    return typeof value === "bigint" ? `${mark}${value}` : (value ?? null);
  }
  if (!order) return JSON.stringify(row, plain);
  const names = new Set([...order.filter((name) => Object.hasOwn(row, name)), ...Object.keys(row)]);
  return `{${[...names].map((name) => JSON.stringify({ [name]: row[name] }, plain).slice(1, -1)).join(",")}}`;
}
