import type { JSX } from "preact";

import type { Figures } from "./further";

/** Draws the `hist` figure, which is LOW:HIGH:COUNT,COUNT,... */
export function Histogram({ figures }: { figures?: Figures }): JSX.Element | null {
  if (!figures?.hist) return null;
  let counts = figures.hist.slice(figures.hist.lastIndexOf(":") + 1).split(",").map(Number);
  // Neighbouring whole numbers would otherwise stand apart like a comb.
  const spread = Number(figures.max) - Number(figures.min);
  if (Number.isInteger(spread) && spread + 1 === Number(figures.distinct) && spread > 3) counts = counts.filter(Boolean);
  const most = Math.max(...counts);
  return (
    <svg class="histogram" viewBox={`0 0 ${counts.length} 1`} preserveAspectRatio="none" role="img" aria-label="Histogram">
      {counts.map((count, i) => {
        const height = count && Math.max(count / most, 0.05);
        return <rect key={i} x={i + 0.08} y={1 - height} width={0.84} height={height} />;
      })}
    </svg>
  );
}
