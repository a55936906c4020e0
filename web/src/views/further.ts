// Figures about the shown rows. The engine computes them, as further steps.
import { useEffect, useState } from "preact/hooks";

import type { Outcome } from "../engine/run";
import type { Cell, PreviewRequest } from "../engine/types";
import { type Live, previewFurther } from "../live";

export type Figures = Record<string, Cell>;

/** Returns the outcome of a request, once it is there. */
export function useFurther(base: Live, request: PreviewRequest): Outcome | undefined {
  const key = JSON.stringify(request);
  const [last, setLast] = useState<{ base: Live; key: string; outcome: Outcome }>();
  useEffect(() => {
    const work = new AbortController();
    previewFurther(base, request, work.signal).then(
      (outcome) => setLast({ base, key, outcome }),
      () => undefined, // cancelled
    );
    return () => work.abort();
  }, [base, key]);
  return last?.base === base && last.key === key ? last.outcome : undefined;
}

export function rowsOf(outcome?: Outcome): Figures[] {
  const point = outcome?.preview?.points[outcome.preview.shown];
  return point?.rows?.map((row) => Object.fromEntries(row.map((cell, i) => [point.columns![i].name, cell]))) ?? [];
}

/** Returns the row of `scan` for each column. */
export function useScan(base: Live): Map<Cell, Figures> {
  return new Map(rowsOf(useFurther(base, { then: "scan", rows: 1000 })).map((figures) => [figures.column, figures]));
}
