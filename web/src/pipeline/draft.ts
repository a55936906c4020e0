// A step's arguments as a form shows them, read from its words and written back to words.
import type { ParamDeclaration, StepDeclaration } from "@client/declarations";

import type { Stage } from "../engine/types";
import { wordOf } from "./names";
import { asWord, quote, quoteAlways, split, unquote } from "./words";

/** A field is text, or rows of parts for a list of NAME=VALUE or FUNCTION:COLUMN:NAME. */
export type Value = string | string[][];
export type Draft = Record<string, Value>;

type Given = Stage["given"];

export function hasRows({ kind, positional }: ParamDeclaration): boolean {
  return kind === "aggregates" || (positional === true && (kind === "mapping" || kind === "definitions"));
}

export const takesTypes = ({ help }: ParamDeclaration): boolean => help.includes("COLUMN=TYPE");

/** In a list of columns a blank is part of a name. In any other list it parts words. */
const isList = ({ kind }: ParamDeclaration): boolean => kind === "columns" || kind === "sort_keys";

export function readDraft({ params }: StepDeclaration, given: Given): Draft {
  return Object.fromEntries(params.map((param) => [param.name, readValue(param, given[param.name] ?? [])]));
}

function readValue(param: ParamDeclaration, words: string[]): Value {
  if (param.kind === "aggregates") return words.flatMap((word) => split(word, ",")).filter(Boolean).map(partsOf);
  if (hasRows(param)) return words.flatMap(pairsOf).map((pair) => readPair(param, pair));
  if (param.variadic) return words.join(isList(param) ? "," : " ");
  return unquote(words[0] ?? "");
}

/** A word that is quoted as a whole is cut inside its quotes. */
function partsOf(word: string): string[] {
  return split(split(word, ":").length > 1 ? word : unquote(word), ":").map(unquote);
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

/** Writes the fields of a draft. Those that it lacks keep their given words. */
export function writeDraft({ name, params }: StepDeclaration, draft: Draft, given: Given = {}): string {
  const words = [wordOf(name)];
  const last = params.findLast(({ positional }) => positional);
  let byPosition = true;
  for (const param of params.toSorted((a, b) => Number(b.positional ?? false) - Number(a.positional ?? false))) {
    const own = param.name in draft ? writeValue(param, draft[param.name], params) : [...(given[param.name] ?? [])];
    // An empty field after filled ones is the empty text, as in replacing with nothing.
    if (own.length === 0 && param === last && param.required && param.kind === "string" && !param.enum && byPosition && words.length > 2) own.push('""');
    const bare = hasRows(param) || (param.positional && byPosition);
    words.push(...own.map((word) => (bare ? notAFlag(word, param, params) : `${param.name}=${word}`)));
    if (param.positional) byPosition &&= own.length > 0 && !param.variadic;
  }
  return words.join(" ");
}

/** Quotes a word that stands alone and could be read as a flag or an option. */
function notAFlag(word: string, param: ParamDeclaration, params: ParamDeclaration[]): string {
  if (hasRows(param)) return word;
  const namesSwitch = params.some(({ kind, name }) => kind === "bool" && name === word.replaceAll("-", "_"));
  // In a list one dash excludes or reverses, and no step with a list has such a flag.
  if (!namesSwitch && !(param.variadic ? /^--/ : /^-[^\d.]|^[\w-]+=/).test(word)) return word;
  const [first, ...others] = param.variadic ? split(word, ",") : [word];
  return [quoteAlways(first), ...others].join(",");
}

/** Whether a form has a place for all that a stage says, so that an edit loses none of it. */
export function fitsForm(declaration: StepDeclaration, { text, given, fault }: Stage & { text: string }): boolean {
  const words = Object.values(given).flat();
  // A field is one line, and a comment has no field.
  if (/\n\s*#/.test(text) || words.some((word) => word.includes("\n"))) return false;
  const piecesOf = (part: string): string[] => part.match(/[^\s"',:=]+/g) ?? [];
  const kept = piecesOf(writeDraft(declaration, readDraft(declaration, given))).slice(1);
  // The engine stops at the first wrong word, so a wrong stage may have more than it was given.
  const isName = (piece: string): boolean => declaration.params.some(({ name }) => name === piece && name in given);
  const wanted = fault ? piecesOf(text).slice(1) : words.flatMap(piecesOf);
  return wanted.every((piece) => (kept.includes(piece) ? kept.splice(kept.indexOf(piece), 1) : isName(piece)));
}

function writeValue(param: ParamDeclaration, value: Value, params: ParamDeclaration[]): string[] {
  if (typeof value !== "string") {
    if (param.kind === "aggregates") return value.filter(([name, column]) => name && column).map((parts) => parts.filter(Boolean).map(quotePart).join(":"));
    // A column with an option's name is told from it by quotes.
    const spell = (name: string): string => (params.some((other) => !hasRows(other) && [other.name, ...(other.aliases ?? [])].includes(name.replace(/^--/, "").replaceAll("-", "_"))) ? quoteAlways : quote)(name);
    return value.filter(([name, text]) => name && (text || !takesTypes(param))).map(([name, text = ""]) => `${spell(name)}=${quote(text)}`);
  }
  if (!param.variadic) return value === "" ? [] : [quote(value)];
  if (isList(param)) return [itemsOf(value).join(",")].filter(Boolean);
  return itemsOf(split(value, ",").map((item) => item.trim()).join(","), " ");
}

const quotePart = (part: string): string => (part.includes(":") ? quoteAlways(part) : quote(part));

export function itemsOf(list: string, separator = ","): string[] {
  return split(list, separator)
    .map((item) => item.trim())
    .filter(Boolean)
    .map(asWord);
}

/** Spells one aggregate of group-agg. */
export const aggregate = (...parts: string[]): string => parts.map(quotePart).join(":");
