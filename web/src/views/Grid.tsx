import type { JSX } from "preact";

import { type Cell, type Column, isNumeric } from "../engine/types";
import type { Live } from "../live";
import { counted, plural } from "../numbers";
import { type Figures, useScan } from "./further";
import { Histogram } from "./Histogram";

/** More would make the page slow to draw. */
const MOST_COLUMNS = 100;

export function Grid({ base }: { base: Live }): JSX.Element {
  const { columns, rows = [] } = base.preview.points[base.preview.shown];
  const drawn = (columns ?? []).slice(0, MOST_COLUMNS);
  const hidden = (columns?.length ?? 0) - drawn.length;
  return (
    <>
      <table class="grid" aria-label="Preview">
        <Head base={base} columns={drawn} />
        <tbody>
          {rows.map((row, i) => (
            <tr key={i}>
              <th>{i + 1}</th>
              {drawn.map((column, at) => cellOf(row[at], isNumeric(column)))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length === 0 && <p class="empty">No rows come out of this step.</p>}
      {hidden > 0 && <p class="empty">{plural(hidden, "more column")} are not drawn. Add a select step to see them.</p>}
    </>
  );
}

/** A text that may not fit is cut, and shown whole under the pointer. */
export function cellOf(cell: Cell, isNumber: boolean): JSX.Element {
  const isLong = cell !== null && cell.length > 24;
  return (
    <td class={[isNumber && "number", cell === null && "null", isLong && "long"].filter(Boolean).join(" ")} title={isLong ? cell : undefined}>
      {cell}
    </td>
  );
}

function Head({ base, columns }: { base: Live; columns: Column[] }): JSX.Element {
  const scan = useScan(base);
  return (
    <thead>
      <tr>
        <td />
        {columns.map((column) => (
          <th key={column.name} scope="col" class={isNumeric(column) ? "number" : undefined}>
            <strong title={column.name}>{column.name}</strong>
            <small class={`type ${column.type}`}>{column.type}</small>
            <div class="glance">{glance(scan.get(column.name))}</div>
          </th>
        ))}
      </tr>
    </thead>
  );
}

function glance(figures?: Figures): JSX.Element | undefined {
  return figures && (figures.hist ? <Histogram figures={figures} /> : <small>{counted(Number(figures.distinct))} distinct</small>);
}
