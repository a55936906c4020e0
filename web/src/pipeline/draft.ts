// A step's arguments as a form shows them, read from its words and written back to words.
import type { ParamDeclaration, StepDeclaration } from "@client/declarations";

import { wordOf } from "./names";
import { asWord, quote, split, unquote } from "./words";

/** A field is text, or rows of parts for a list of NAME=VALUE or FUNCTION:COLUMN:NAME. */
export type Value = string | string[][];
export type Draft = Record<string, Value>;

export function hasRows({ kind, positional }: ParamDeclaration): boolean {
  return kind === "aggregates" || (positional === true && (kind === "mapping" || kind === "definitions"));
}

/** In a list of columns a blank is part of a name. In any other list it parts words. */
const isList = ({ kind }: ParamDeclaration): boolean => kind === "columns" || kind === "sort_keys";

export function readDraft({ params }: StepDeclaration, given: Record<string, string[]>): Draft {
  return Object.fromEntries(params.map((param) => [param.name, readValue(param, given[param.name] ?? [])]));
}

function readValue(param: ParamDeclaration, words: string[]): Value {
  if (param.kind === "aggregates") return words.flatMap((word) => split(word, ",")).map((item) => split(item, ":").map(unquote));
  if (hasRows(param)) return words.flatMap(pairsOf).map((pair) => readPair(param, pair));
  if (param.variadic) return words.join(isList(param) ? "," : " ");
  return unquote(words[0] ?? "");
}

/** Commas part pairs only where every part is one. */
function pairsOf(word: string): string[] {
  const items = split(word, ",");
  return items.every((item) => split(item, "=").length > 1) ? items : [split(word, "=").length > 1 ? word : unquote(word)];
}

function readPair({ kind }: ParamDeclaration, pair: string): string[] {
  const [name] = split(pair, "=");
  const value = pair.slice(name.length + 1);
  // Single quotes make an expression a text literal.
  return [unquote(name), kind === "definitions" && value.startsWith("'") ? value : unquote(value)];
}

export function writeDraft({ name, params }: StepDeclaration, draft: Draft): string {
  const words = [wordOf(name)];
  const last = params.findLast(({ positional }) => positional);
  let byPosition = true;
  for (const param of params.toSorted((a, b) => Number(b.positional ?? false) - Number(a.positional ?? false))) {
    const own = writeValue(param, draft[param.name]);
    // An empty field after filled ones is the empty text, as in replacing with nothing.
    if (own.length === 0 && param === last && param.required && param.kind === "string" && !param.enum && byPosition && words.length > 2) own.push('""');
    const bare = hasRows(param) || (param.positional && byPosition);
    words.push(...own.map((word) => (bare ? word : `${param.name}=${word}`)));
    if (param.positional) byPosition &&= own.length > 0 && !param.variadic;
  }
  return words.join(" ");
}

function writeValue(param: ParamDeclaration, value: Value): string[] {
  if (typeof value !== "string") {
    if (param.kind === "aggregates") return value.filter(([name, column]) => name && column).map((parts) => parts.filter(Boolean).map(quotePart).join(":"));
    return value.filter(([name]) => name).map(([name, text = ""]) => `${quote(name)}=${quote(text)}`);
  }
  if (!param.variadic) return value === "" ? [] : [quote(value)];
  if (isList(param)) return [itemsOf(value).join(",")].filter(Boolean);
  return itemsOf(split(value, ",").map((item) => item.trim()).join(","), " ");
}

const quotePart = (part: string): string => (part.includes(":") ? `"${part}"` : quote(part));

export function itemsOf(list: string, separator = ","): string[] {
  return split(list, separator)
    .map((item) => item.trim())
    .filter(Boolean)
    .map(asWord);
}

/** Spells one aggregate of group-agg. */
export const aggregate = (...parts: string[]): string => parts.map(quotePart).join(":");
