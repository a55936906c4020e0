// Tables for prepared transforms, cut into the parts that the engine is sent.
import { type Bytes, bytesOf, concat } from "./bytes.js";

export interface Field {
  id: string;
  dtype: "float32" | "float64" | "string";
  /** Default: the id. */
  name?: string;
}

type Numbers = Float32Array | Float64Array;

export interface ColumnView {
  data: Numbers;
  /** The distance from one row's value to the next. */
  strideBytes?: number;
  /** A bit for each row, lowest first, that is 0 where the value is missing. */
  validity?: Uint8Array | null;
  validityBitOffset?: number;
  validityBitStride?: number;
}

/** A NaN or a null is missing. */
export type Column = Numbers | ColumnView | readonly (string | null | undefined)[];

export interface Table {
  rows: number;
  columns: readonly Column[];
}

export interface Part {
  params: { rows: number; columns: object[] };
  body: Bytes;
}

/** Gives a column's cells from one row up to another. Those of text are indexes into words. */
type Cut = (start: number, stop: number) => { cells: ArrayBufferView; words?: string[] };

const PART_CELLS = 1 << 16;

export function refuseUnknownKeys(given: object, known: readonly string[], what: string): void {
  const unknown = Object.keys(given).find((key) => !known.includes(key));
  if (unknown !== undefined) throw new TypeError(`unknown ${what} ${JSON.stringify(unknown)}; there are ${known.join(", ")}`);
}

export function checkedSchema(schema: readonly Field[]): Required<Field>[] {
  if (!Array.isArray(schema) || schema.length === 0) throw new TypeError("the schema must be an array of fields, and not empty");
  return schema.map(({ id, dtype, name = id }: Field) => {
    if (![id, name].every((text) => typeof text === "string" && text !== "")) throw new TypeError("a field's id and name must be text that is not empty");
    if (!["float32", "float64", "string"].includes(dtype)) throw new TypeError(`the dtype of ${name} must be float32, float64 or string`);
    return { id, name, dtype };
  });
}

/** Checks a table at once, and returns at least one part. */
export function partsOf(table: Table, schema: readonly Required<Field>[], outputWidth = 0): Iterable<Part> {
  const { rows, columns } = table;
  if (!Number.isSafeInteger(rows) || rows < 0 || !Array.isArray(columns)) throw new TypeError("a table needs rows, an integer that is not negative, and columns, an array");
  if (columns.length !== schema.length) throw new RangeError(`the table has ${columns.length} columns, and the schema ${schema.length}`);
  const cuts = schema.map((field, i) => (field.dtype === "string" ? cutText : cutNumbers)(columns[i] as Column, field, rows));
  const size = Math.ceil(PART_CELLS / Math.max(schema.length, outputWidth));
  return (function* () {
    for (let start = 0; start === 0 || start < rows; start += size) {
      const stop = Math.min(start + size, rows);
      const pieces = cuts.map((cut) => cut(start, stop));
      let end = 0;
      const described = pieces.map(({ cells, words }) => ({ at: (end += cells.byteLength) - cells.byteLength, words }));
      yield { params: { rows: stop - start, columns: described }, body: concat(pieces.map(({ cells }) => bytesOf(cells))) };
    }
  })();
}

function cutText(column: Column, { name }: Field, rows: number): Cut {
  if (!Array.isArray(column) || column.some((cell) => cell != null && typeof cell !== "string")) throw new TypeError(`the column ${name} must be an array of strings and nulls`);
  if (column.length < rows) throw new RangeError(`the column ${name} must have ${rows} values`);
  return (start, stop) => {
    const seen = new Map<string, number>();
    const index = (cell?: string | null): number => (cell == null ? -1 : (seen.get(cell) ?? seen.set(cell, seen.size).size - 1));
    return { cells: Int32Array.from(column.slice(start, stop) as string[], index), words: [...seen.keys()] };
  };
}

function cutNumbers(column: Column, { name, dtype }: Field, rows: number): Cut {
  const Kind = dtype === "float32" ? Float32Array : Float64Array;
  const view = (ArrayBuffer.isView(column) ? { data: column } : column) as ColumnView;
  if (!ArrayBuffer.isView(view?.data) || view.data[Symbol.toStringTag] !== Kind.name) throw new TypeError(`the column ${name} must be a ${Kind.name}`);
  refuseUnknownKeys(view, ["data", "strideBytes", "validity", "validityBitOffset", "validityBitStride"], "column key");
  const { data, validity, strideBytes = Kind.BYTES_PER_ELEMENT, validityBitOffset: offset = 0, validityBitStride: bitStride = 1 } = view;
  const stride = strideBytes / Kind.BYTES_PER_ELEMENT;
  const reaches = (length: number, first: number, step: number): boolean =>
    Number.isSafeInteger(first) && Number.isSafeInteger(step) && first >= 0 && step >= 1 && (rows === 0 || first + (rows - 1) * step < length);
  if (!reaches(data.length, 0, stride)) throw new RangeError(`the column ${name} must have ${rows} values, a whole number of values apart`);
  if (validity && !(validity instanceof Uint8Array)) throw new TypeError(`the validity of the column ${name} must be a Uint8Array`);
  if (validity && !reaches(8 * validity.length, offset, bitStride)) throw new RangeError(`the validity of the column ${name} must have a bit for each of ${rows} rows`);
  return (start, stop) => {
    if (stride === 1 && !validity) return { cells: data.subarray(start, stop) };
    const cells = new Kind(stop - start);
    for (let row = start, bit = offset + start * bitStride; row < stop; row++, bit += bitStride) {
      cells[row - start] = validity && !((validity[Math.floor(bit / 8)] >> bit % 8) & 1) ? NaN : data[row * stride];
    }
    return { cells };
  };
}
