import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";

import { declarationOf, declarations } from "../catalog";
import { nameable } from "../inputs";
import { columnsAt } from "../live";
import { isCodec, isReader, isWriter, wordOf } from "../pipeline/names";
import { inExpression, masked, quote, sortKey } from "../pipeline/words";

export function complete(context: CompletionContext): CompletionResult | null {
  const before = context.state.sliceDoc(0, context.pos);
  const open = masked(before);
  // A quote that is still open starts the expression that is being typed.
  const quoteAt = open.indexOf('"');
  const stages = open.slice(0, quoteAt < 0 ? undefined : quoteAt).split("|");
  const [name, ...words] = stages.at(-1)!.trimStart().split(/\s+/);
  const typed = (words.length === 0 ? /[\w-]*$/ : /[\p{L}\p{N}_.]*$/u).exec(before)![0];
  if (/^\s*#[^\n]*$/.test(before.slice(before.lastIndexOf("\n") + 1)) || (!typed && !context.explicit && !/(\| |\w=)$/.test(open))) return null;

  const isFirst = stages.length === 1;
  const point = stages.length - (declarationOf(`codec.${stages[0].trim().split(/\s/)[0]}.decode`) ? 2 : 1);
  let options: Completion[];
  if (words.length === 0) options = stepNames(isFirst);
  else if (quoteAt >= 0) options = inExpressions(point, before.slice(quoteAt));
  else options = forArgument(declarationOf(name)?.name ?? `codec.${name}.${isFirst ? "decode" : "encode"}`, words.at(-1)!, point);
  return { from: context.pos - typed.length, options };
}

function stepNames(isFirst: boolean): Completion[] {
  const { codecs, steps } = declarations.value;
  return [...steps, ...codecs.filter(({ name }) => (isFirst ? isReader : isWriter)(name))].map(({ name, summary }, i) => ({
    label: wordOf(name),
    detail: summary,
    type: isCodec(name) ? "codec" : "step",
    boost: -i / 100,
  }));
}

function columns(point: number, spell: (name: string) => string): Completion[] {
  return columnsAt(Math.max(point, 0)).flatMap(({ name, type, paths = [] }) => [
    { label: name, apply: spell(name), detail: type, type: "column", boost: 2 },
    ...paths.map((path) => ({ label: path, apply: spell(path), type: "column", boost: 1 })),
  ]);
}

function inExpressions(point: number, expression: string): Completion[] {
  const inText = expression.split("'").length % 2 === 0;
  const functions = declarations.value.functions.map(({ name, usage, summary }) => ({ label: name, apply: `${name}(`, detail: usage, info: summary, type: "function" }));
  return inText ? [] : [...columns(point, inExpression), ...functions];
}

function forArgument(op: string, word: string, point: number): Completion[] {
  const params = declarationOf(op)?.params.filter(({ hidden }) => !hidden) ?? [];
  const named = params.find(({ name }) => word.startsWith(`${name}=`));
  const wanted = named ? [named] : params.filter(({ positional }) => positional);
  const values = wanted.flatMap(({ enum: choices = [], kind }) => {
    if (kind === "file") return nameable.value.map(({ name }) => ({ label: name, apply: quote(name), type: "value" }));
    return (kind === "bool" ? ["true", "false"] : choices).map((label) => ({ label, type: "value" }));
  });
  if (named && values.length > 0) return values;
  const spell = wanted[0]?.kind === "sort_keys" && !/[-+][^,]*$/.test(word) ? sortKey : quote;
  const options = /[=,:]/.test(word) ? [] : params.filter(({ positional }) => !positional);
  return [...values, ...columns(point, spell), ...options.map(({ name, help }) => ({ label: `${name}=`, detail: help, type: "option" }))];
}
