import type { HeadraceError } from "@client/errors";
import type { JSX } from "preact";

import { counted } from "../numbers";

interface Props {
  error: Partial<HeadraceError> & { count?: number };
  kind?: "error" | "warning";
  note?: string;
}

/** An error or a warning: where, what, and the fix. */
export function Problem({ error, kind = "error", note }: Props): JSX.Element {
  const { step, file, line, column, value, reason, message, fix, count = 1 } = error;
  const place = [step, line && `${file ?? "input"}, line ${counted(line)}`, column && `column ${column}`, count > 1 && `${counted(count)} times`].filter(Boolean);
  const what = `${value === undefined ? "" : `“${value}” `}${reason ?? message}`;
  return (
    <div class={`problem ${kind}`} role={kind === "error" ? "alert" : undefined}>
      {place.length > 0 && <small>{place.join(" · ")}</small>}
      <strong>{what.replace(/^[a-z]+ /, (first) => first[0].toUpperCase() + first.slice(1))}</strong>
      {fix && <span>{fix}</span>}
      {note && <span>{note}</span>}
    </div>
  );
}
