import type { HeadraceError } from "@client/errors";
import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { served } from "../engine/connect";
import { FileChanged } from "../engine/run";
import { input } from "../inputs";
import { busy, fault, type Live, live, SAMPLE_ROWS, shownRows, unreadable } from "../live";
import { counted, plural } from "../numbers";
import { fullRun } from "../output/download";
import { readAs } from "../pipeline/outline";
import { selected } from "../pipeline/tabs";
import { Select, Switch } from "../ui/choices";
import { Problem } from "../ui/Problem";
import { awaitsForm } from "../ui/Steps";
import { Chart } from "./Chart";
import { Grid } from "./Grid";
import { Profile } from "./Profile";
import { SetAside, Statistics, Warnings } from "./reports";

const OF_ROWS = { Data: Grid, Profile, Chart };
const OF_RUN = { Warnings, Quarantine: SetAside, Statistics };

export function Results(): JSX.Element {
  const [view, setView] = useState("Data");
  const base = live.value;
  if (!base) return <section class="results">{unreadable.value ? <NotATable cause={unreadable.value} /> : <p class="empty">Reading…</p>}</section>;

  const outcome = fullRun.value ?? base;
  const counts: Record<string, number> = { Warnings: outcome.warnings.length, Quarantine: outcome.records.count };
  const [RowsView, RunView] = [OF_ROWS[view as keyof typeof OF_ROWS], OF_RUN[view as keyof typeof OF_RUN]];
  return (
    <section class="results" aria-label="Results">
      <Switch
        label="Views"
        choices={Object.keys({ ...OF_ROWS, ...OF_RUN })}
        chosen={view}
        onChoose={setView}
        after={(name) => counts[name] > 0 && <small class="count">{counted(counts[name])}</small>}
      />
      <Where base={base} />
      <div class="view" tabIndex={0}>
        {RowsView ? <RowsView base={base} /> : <RunView outcome={outcome} />}
      </div>
      <Status base={base} ofFullRun={!RowsView && outcome !== base} />
    </section>
  );
}

/** Says so where the rows are not the result of the whole pipeline as it stands. */
function Where({ base: { preview } }: { base: Live }): JSX.Element | null {
  if (awaitsForm.value) return <p class="hint">Fill in the step to see what it does.</p>;
  if (fault.value) return <p class="hint stale">This is the last good preview.</p>;
  if (preview.shown === preview.points.length - 1) return null;
  return (
    <p class="hint">
      {preview.shown === 0 ? "The file as it is read, before any step." : `The data after step ${preview.shown} of ${preview.points.length - 1}.`}
      <button class="quiet" onClick={() => (selected.value = undefined)}>
        Show the result
      </button>
    </p>
  );
}

const SEPARATORS: Record<string, string> = { ",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars" };

function detected({ format, delimiter, encoding, compression }: Record<string, unknown>): string {
  const names = [format, encoding].map((name) => String(name ?? "").toUpperCase());
  return [names[0], SEPARATORS[String(delimiter)] ?? delimiter, names[1], compression].filter(Boolean).join(" · ");
}

function Status({ base: { preview }, ofFullRun }: { base: Live; ofFullRun: boolean }): JSX.Element {
  const { count, columns } = preview.points[preview.shown];
  const isSample = preview.points[0].count >= SAMPLE_ROWS && !ofFullRun;
  return (
    <footer class="status" aria-busy={busy.value}>
      <span class="size">{ofFullRun ? "From the last full run" : `${plural(count, "row")} × ${plural(columns?.length ?? 0, "column")}`}</span>
      {isSample && <span class="notable">from the file's first {counted(SAMPLE_ROWS)} rows; a download takes all</span>}
      <span class="detected" title="What was detected in the file">
        {detected(preview.facts ?? {})}
      </span>
      <label>
        Show
        <Select label="Rows shown" choices={["50", "200", "1000"]} value={String(shownRows.value)} onChoose={(rows) => (shownRows.value = Number(rows))} />
      </label>
    </footer>
  );
}

function NotATable({ cause }: { cause: HeadraceError | "not a table" }): JSX.Element {
  const { name, size } = input.value!;
  if (cause instanceof FileChanged) {
    return (
      <div class="not-a-table">
        <Problem error={cause} />
      </div>
    );
  }
  if (!served && size > 0 && /\.(parquet|xlsx|arrows?|feather)$/i.test(name)) {
    return (
      <div class="not-a-table">
        <h2>{name} needs the served app</h2>
        <p>
          This page cannot read workbooks, Parquet or Arrow. Run <code>headrace serve</code>, and open the file there.
        </p>
      </div>
    );
  }
  return (
    <div class="not-a-table">
      <h2>{size === 0 ? `${name} is empty` : `${name} does not look like a table`}</h2>
      <p>Headrace reads rows and columns, such as CSV and JSON, and lines of text.</p>
      {cause !== "not a table" && <Problem error={cause} />}
      {size > 0 && <button onClick={() => readAs("text")}>Read it as lines of text</button>}
    </div>
  );
}
