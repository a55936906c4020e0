import type { Bytes } from "@client/bytes";

export type Entry = Record<string, unknown>;

/** How many records about single rows are kept, so that a long run stays in flat memory. */
export const MOST_RECORDS = 200;

/** The side channels of one run. */
export class Records {
  /** Quarantined rows, failed checks, audit records and samples. */
  readonly rows: Entry[] = [];
  count = 0;
  summary: Entry = {};
  steps: Entry[] = [];

  private readonly readers = new Map<string, { decoder: TextDecoder; rest: string }>();

  add(channel: string, chunk: Bytes): void {
    const reader = this.readers.get(channel) ?? { decoder: new TextDecoder(), rest: "" };
    this.readers.set(channel, reader);
    const lines = (reader.rest + reader.decoder.decode(chunk, { stream: true })).split("\n");
    reader.rest = lines.pop()!;
    for (const line of lines) {
      if (channel === "stats" && !line.startsWith('{"type":"audit"')) this.addStatistics(JSON.parse(line) as Entry);
      else if (this.count++ < MOST_RECORDS) this.rows.push(JSON.parse(line, asWritten) as Entry);
    }
  }

  private addStatistics(entry: Entry): void {
    if (entry.type === "step_stats") this.steps = (entry.steps as Entry[]).filter((step) => step.op !== "preview");
    else if ("bytes_in" in entry) this.summary = entry;
  }
}

/** Keeps the spelling of 1.50 and of long ids, in the browsers that offer it. */
function asWritten(_key: string, value: unknown, context?: { source?: string }): unknown {
  return typeof value === "number" ? (context?.source ?? value) : value;
}
