export const counted = (count: number): string => count.toLocaleString("en-US");

export const plural = (count: number, thing: string): string => `${counted(count)} ${thing}${count === 1 ? "" : "s"}`;

export function bytes(size: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(size, 1)) / 3), 4);
  const scaled = size / 1000 ** power;
  return `${scaled.toFixed(power > 0 && scaled < 10 ? 1 : 0)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

/** Shortens a figure of a profile or a chart, and leaves a date as it is. */
export function rounded(figure: string | null | undefined): string {
  if (!figure || Number.isNaN(Number(figure))) return figure ?? "–";
  const number = Number(figure);
  return number.toLocaleString("en-US", Math.abs(number) < 1 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 2 });
}

export const percent = (share: number): string => `${(100 * (Number.isFinite(share) ? share : 0)).toFixed(2)}%`;
