import { signal } from "@preact/signals";
import type { JSX } from "preact";

import { isNumeric } from "../engine/types";
import type { Live } from "../live";
import { counted, percent, rounded, tickLabels } from "../numbers";
import { aggregate } from "../pipeline/draft";
import { quoteAlways } from "../pipeline/words";
import { Select } from "../ui/choices";
import { Problem } from "../ui/Problem";
import { type Figures, rowsOf, useFurther, useScan } from "./further";

const MOST_GROUPS = 30;
const KINDS = { "Bars: sum": "sum", "Bars: mean": "avg", "Bars: count": "count", "Box plot": "box" };
const QUARTILES = ["p0", "p25", "p50", "p75", "p100"];

const wishes = signal<{ kind: string; value?: string; by?: string }>({ kind: "Bars: sum" });

export function Chart({ base }: { base: Live }): JSX.Element {
  const columns = base.preview.points[base.preview.shown].columns ?? [];
  const names = columns.map(({ name }) => name);
  const numbers = columns.filter(isNumeric).map(({ name }) => name);
  const scan = useScan(base);
  const groupsOf = (name: string): number => Number(scan.get(name)?.distinct);
  const labels = names.filter((name) => !numbers.includes(name));

  const wished = wishes.value;
  const wish = (change: Partial<typeof wished>): unknown => (wishes.value = { ...wished, ...change });
  const kind = numbers.length > 0 ? wished.kind : "Bars: count";
  const value = numbers.find((name) => name === wished.value) ?? numbers.at(-1) ?? "*";
  const by = ["", ...names].find((name) => name === wished.by) ?? labels.find((name) => groupsOf(name) > 1 && groupsOf(name) <= MOST_GROUPS) ?? labels[0] ?? "";
  const work = KINDS[kind as keyof typeof KINDS];
  return (
    <div class="chart">
      <div class="chart-choices">
        <Select label="Kind of chart" choices={numbers.length > 0 ? Object.keys(KINDS) : []} value={kind} onChoose={(kind) => wish({ kind })} />
        {work !== "count" && "of"}
        {work !== "count" && <Select label="Values" choices={numbers} value={value} onChoose={(value) => wish({ value })} />}
        by
        <Select label="Groups" choices={names} value={by} blank="all rows" onChoose={(by) => wish({ by })} />
      </div>
      <Plot base={base} work={work} value={work === "count" ? "*" : value} by={by} />
    </div>
  );
}

function Plot({ base, work, value, by }: { base: Live; work: string; value: string; by: string }): JSX.Element | null {
  const isBox = work === "box";
  const figures = isBox ? QUARTILES : [work];
  const main = isBox ? "p50" : work;
  // The figures' names start with a mark so that none is also the key's.
  const steps = `group-agg ${by && quoteAlways(by)} ${figures.map((name) => aggregate(name, value, `~${name}`)).join(" ")} | sort -~${main}`;
  const outcome = useFurther(base, { then: steps, rows: MOST_GROUPS });
  if (!outcome) return null;
  if (outcome.fault) return <Problem error={outcome.fault} />;

  const groups = rowsOf(outcome);
  const figureOf = (group: Figures, name: string): number => Number(group[`~${name}`] ?? NaN);
  const all = groups.flatMap((group) => figures.map((name) => figureOf(group, name))).filter(Number.isFinite);
  if (all.length === 0) return <p class="empty">There are no values to draw.</p>;
  const ticks = ticksOver(isBox ? all : [0, ...all]);
  const place = (number: number): number => (number - ticks[0]) / (ticks.at(-1)! - ticks[0]);
  const stretch = (from: number, to: number): { left: string; width: string } => ({ left: percent(place(Math.min(from, to))), width: percent(Math.abs(place(to) - place(from))) });
  const total = outcome.preview!.points.at(-1)!.count;
  return (
    <figure class="plot" aria-label={isBox ? "Box plot" : "Bar chart"} style={{ "--gaps": ticks.length - 1 }}>
      {groups.map((group, i) => {
        const [low, lower, median, upper, high] = figures.map((name) => figureOf(group, name));
        const label = by ? (group[by] ?? "(missing)") : "All rows";
        return (
          <div key={i} class="plot-row" title={figures.map((name) => `${name} ${rounded(group[`~${name}`])}`).join(", ")}>
            <span title={label}>{label}</span>
            <div class="track">
              {Number.isFinite(low) && !isBox && <i class="bar" style={stretch(0, low)} />}
              {Number.isFinite(low) && isBox && [["whisker", low, high] as const, ["box", lower, upper] as const, ["median", median, median] as const].map(([part, from, to]) => <i key={part} class={part} style={stretch(from, to)} />)}
            </div>
            <small>{rounded(group[`~${main}`])}</small>
          </div>
        );
      })}
      <div class="axis">
        {tickLabels(ticks).map((label, i) => (
          <small key={i} style={{ left: percent(place(ticks[i])) }}>
            {label}
          </small>
        ))}
      </div>
      <figcaption>
        {isBox && "Each box spans the middle half, with a line at the median; the whiskers reach the least and the greatest value. "}
        {total > groups.length && `The ${groups.length} largest of ${counted(total)} groups.`}
      </figcaption>
    </figure>
  );
}

/** Returns a few round numbers that span the given ones. */
function ticksOver(numbers: number[]): number[] {
  const [low, high] = [Math.min(...numbers), Math.max(...numbers)];
  const rough = (high - low || Math.abs(high) || 1) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.max(Math.ceil(high / step) - first, 1) + 1 }, (_, i) => (first + i) * step);
}
