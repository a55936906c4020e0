// What a run said beside its rows.
import type { JSX } from "preact";

import { served } from "../engine/connect";
import type { Entry } from "../engine/records";
import type { Outcome } from "../engine/run";
import { bytes, counted } from "../numbers";
import { wordOf } from "../pipeline/names";
import { Problem } from "../ui/Problem";
import { BADGES } from "../ui/Steps";
import { cellOf } from "./Grid";

export function Warnings({ outcome }: { outcome: Outcome }): JSX.Element {
  if (outcome.warnings.length === 0) return <p class="empty">No warnings: nothing was dropped or changed that the steps did not ask for.</p>;
  return (
    <div class="padded stack">
      {outcome.warnings.map((warning, i) => (
        <Problem key={i} kind="warning" error={warning} />
      ))}
    </div>
  );
}

const spelled = (value: unknown): string => (typeof value === "object" && value !== null ? JSON.stringify(value) : String(value ?? ""));

function Table({ label, names, rows }: { label: string; names: string[]; rows: unknown[][] }): JSX.Element {
  const isNumber = (at: number): boolean => typeof rows[0]?.[at] === "number";
  return (
    <table class="grid" aria-label={label}>
      <thead>
        <tr>
          {names.map((name, at) => (
            <th key={at} scope="col" class={isNumber(at) ? "number" : undefined}>
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, i) => (
          <tr key={i}>{row.map((cell, at) => cellOf(typeof cell === "number" ? counted(cell) : spelled(cell), isNumber(at)))}</tr>
        ))}
      </tbody>
    </table>
  );
}

export function SetAside({ outcome: { records } }: { outcome: Outcome }): JSX.Element {
  if (records.count === 0) return <p class="empty">No row was set aside. Steps such as quarantine, assert and schema list their rows here.</p>;
  const cellsOf = (entry: Entry): Entry => (entry.data as Entry | undefined) ?? (entry.raw === undefined ? {} : { raw: entry.raw });
  const names = [...new Set(records.rows.flatMap((entry) => Object.keys(cellsOf(entry))))].slice(0, 100);
  const rows = records.rows.map((entry) => [
    wordOf(spelled(entry.op)),
    spelled(entry.action ?? entry.event ?? entry.type).replaceAll("_", " "),
    entry.line ? `line ${spelled(entry.line)}` : entry.row && `row ${spelled(entry.row)}`,
    entry.message ?? entry.expr ?? entry.rule ?? entry.reason,
    ...names.map((name) => cellsOf(entry)[name]),
  ]);
  return (
    <>
      {served && names.length === 0 && <p class="hint">The server leaves the cells out. Add audit_include_row=true to the step to see them.</p>}
      <Table label="Rows set aside" names={["step", "action", "where", "why", ...names]} rows={rows} />
      {records.count > rows.length && <p class="empty">These are the first {rows.length} of {counted(records.count)}. The command's --errors flag writes them all.</p>}
    </>
  );
}

export function Statistics({ outcome: { records, preview } }: { outcome: Outcome }): JSX.Element {
  // A preview's first step only cuts its sample.
  const [sampling, ...rest] = records.steps;
  const steps = preview ? rest : records.steps;
  const unsampled = preview && sampling ? Number(sampling.rows_in) - Number(sampling.rows_out) : 0;
  const figure = (name: string): number => Number(records.summary[name] ?? 0);
  const totals = {
    "rows read": counted(figure("rows_in") - unsampled),
    written: counted(figure("rows_out")),
    dropped: counted(figure("rows_dropped") - unsampled),
    added: counted(figure("rows_added")),
    quarantined: counted(figure("rows_quarantined")),
    skipped: counted(figure("rows_skipped")),
    ...(!preview && { "bytes read": bytes(figure("bytes_in")), "bytes written": bytes(figure("bytes_out")) }),
  };
  const rows = steps.map((step) => {
    const own = Object.entries(step).filter(([name, value]) => typeof value === "number" && value > 0 && !/^(index|rows_(in|out|quarantined)|batches_|state_bytes)/.test(name));
    const details = own.map(([name, value]) => `${name.replaceAll("_", " ")} ${(name.endsWith("bytes") ? bytes : counted)(value as number)}`);
    return [step.op, step.rows_in, step.rows_out, BADGES[step.memory_class as keyof typeof BADGES]?.[0], details.join(", ")];
  });
  if (!("rows_in" in records.summary)) return <p class="empty">A run that fails has no statistics.</p>;
  return (
    <>
      <dl class="totals">
        {Object.entries(totals).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {rows.length > 0 && <Table label="Statistics of the steps" names={["step", "rows in", "rows out", "memory", "details"]} rows={rows} />}
    </>
  );
}
