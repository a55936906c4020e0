// Tables of apache-arrow, to and from its stream format. The package is imported only when it is used.
import { HeadraceError } from "./errors.js";

/** A Table of apache-arrow, whose types this package does not depend on. */
export interface ArrowTable {
  readonly numRows: number;
  readonly batches: readonly unknown[];
}

export function isTable(value: unknown): value is ArrowTable {
  const table = value as Partial<ArrowTable> | null | undefined;
  return typeof table?.numRows === "number" && Array.isArray(table.batches);
}

async function library() {
  try {
    return await import("apache-arrow");
  } catch (cause) {
    throw new HeadraceError("this needs the package apache-arrow: install it with npm", { cause });
  }
}

export async function* streamOf(table: ArrowTable): AsyncGenerator<Uint8Array> {
  const { tableToIPC } = await library();
  yield tableToIPC(table as Parameters<typeof tableToIPC>[0], "stream");
}

export async function tableOf<Table>(stream: Uint8Array): Promise<Table> {
  return (await library()).tableFromIPC(stream) as Table;
}
