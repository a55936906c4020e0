import type { JSX } from "preact";

import type { Column } from "../engine/types";
import type { Live } from "../live";
import { counted, percent, rounded } from "../numbers";
import { quoteAlways } from "../pipeline/words";
import { Problem } from "../ui/Problem";
import { type Figures, useFurther, useScan } from "./further";
import { Histogram } from "./Histogram";

const MEASURED = ["int", "float", "date", "timestamp"];

export function Profile({ base }: { base: Live }): JSX.Element {
  const scan = useScan(base);
  const { points, shown } = useFurther(base, { top: true })?.preview ?? base.preview;
  return (
    <div class="cards">
      {points[shown].columns?.slice(0, 1000).map((column) => (
        <Card key={column.name} base={base} column={column} figures={scan.get(column.name)} />
      ))}
    </div>
  );
}

function Card({ base, column, figures = {} }: { base: Live; column: Column; figures?: Figures }): JSX.Element {
  const count = Number(figures.count);
  const facts = [["values", "count"], ["missing", "missing"], ["distinct", "distinct"], ["mean", "avg"], ["median", "median"], ["std dev", "stddev"]];
  const repeats = column.top?.filter((top) => top.count > 1 || !figures.hist) ?? [];
  return (
    <article class="card" aria-label={column.name}>
      <header>
        <strong title={column.name}>{column.name}</strong>
        <small class={`type ${column.type}`}>{column.type}</small>
      </header>
      <dl>
        {facts.map(
          ([label, name]) =>
            figures[name] && (
              <div key={name} class={name === "missing" && figures.missing !== "0" ? "notable" : undefined}>
                <dt>{label}</dt>
                <dd title={figures[name]}>{["count", "missing", "distinct"].includes(name) ? counted(Number(figures[name])) : rounded(figures[name])}</dd>
              </div>
            ),
        )}
      </dl>
      {MEASURED.includes(column.type) && count > 0 && figures.min === null && <Misfit base={base} column={column} />}
      {figures.hist && <Spread figures={figures} />}
      <ul class="top-values" aria-label="Most frequent values">
        {repeats.slice(0, figures.hist ? 3 : 5).map((top) => (
          <li key={top.value} style={{ "--share": percent(top.count / count) }}>
            <span title={top.value}>{top.value}</span>
            <small>{counted(top.count)}</small>
          </li>
        ))}
      </ul>
    </article>
  );
}

/** Says why a column of numbers or dates has only counts. */
function Misfit({ base, column: { name, type } }: { base: Live; column: Column }): JSX.Element {
  const cast = `cast ${quoteAlways(name)}=${type}`;
  const { value, line } = useFurther(base, { then: `${cast} on_error=fail` })?.fault ?? {};
  const cell = value === undefined ? "A cell" : `“${value}”${line ? ` on line ${counted(line)}` : ""}`;
  return <Problem kind="warning" error={{ reason: `${cell} is no ${type}, so there is no mean or histogram.`, fix: `To count such cells as missing, add: ${cast} on_error=null` }} />;
}

/** The histogram, with a dot for each sampled value below it. */
function Spread({ figures }: { figures: Figures }): JSX.Element {
  const scalar = (figure: string | null): number => (Number.isNaN(Number(figure)) ? Date.parse(figure!) : Number(figure));
  const [low, high] = [scalar(figures.min), scalar(figures.max)];
  return (
    <div class="spread">
      <Histogram figures={figures} />
      <div class="dots">
        {figures.sample?.split(",").map((value, i) => (
          <i key={i} title={value} style={{ left: percent((scalar(value) - low) / (high - low)) }} />
        ))}
      </div>
      <div class="ends">
        <small>{rounded(figures.min)}</small>
        <small>{rounded(figures.max)}</small>
      </div>
    </div>
  );
}
