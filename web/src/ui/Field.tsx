import type { ParamDeclaration } from "@client/declarations";
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";

import { addLookups, nameable } from "../inputs";
import { counted } from "../numbers";
import { itemsOf, takesTypes, type Value } from "../pipeline/draft";
import { inExpression, quote, sortKey, unquote } from "../pipeline/words";
import { Select } from "./choices";
import { FileInput } from "./Files";
import { Icon, IconButton } from "./Icon";

interface Props<V> {
  param: ParamDeclaration;
  value: V;
  columns: string[];
  onChange(value: V): void;
}

const AGGREGATES = ["sum", "avg", "count", "min", "max", "median", "p90", "std", "n_unique", "first", "last", "list"];
const TYPES = ["int", "float", "string", "bool", "date", "timestamp"];
/** How many of a wide table's columns are offered at first. */
const MOST_CHIPS = 60;

const SPELLED_OUT: Record<string, string> = { expr: "expression", aggs: "aggregates" };

const labelOf = ({ name }: ParamDeclaration): string => SPELLED_OUT[name] ?? name.replaceAll("_", " ");

/** The control that suits an argument's kind. A kind that it does not know is edited as text. */
export function Field(props: Props<Value>): JSX.Element {
  const { param, value, onChange } = props;
  if (param.kind === "bool") {
    const byDefault = param.default === "true";
    return (
      <label class="check">
        <input
          type="checkbox"
          checked={value === "" ? byDefault : /^(true|1|yes)$/i.test(value as string)}
          onChange={({ currentTarget: { checked } }) => onChange(checked === byDefault ? "" : String(checked))}
        />
        <span>{labelOf(param)}</span>
        <small>{param.help}</small>
      </label>
    );
  }
  return (
    <div class="field">
      <span>{labelOf(param)}</span>
      {typeof value === "string" ? <Control {...props} value={value} /> : <Rows {...props} value={value} />}
      {typeof value === "string" && <small>{param.help}</small>}
    </div>
  );
}

function Control(props: Props<string>): JSX.Element {
  const { param, value, columns, onChange } = props;
  const select = (choices: string[]): JSX.Element => (
    <Select label={labelOf(param)} choices={choices} value={value} blank={param.default ? `${param.default} (default)` : "–"} onChoose={onChange} />
  );
  if (param.kind === "column") return select(columns);
  if (param.kind === "expr") return <Expression {...props} />;
  if (param.kind === "columns" || param.kind === "sort_keys" || param.name === "on") return <List {...props} />;
  if (param.enum) return param.variadic ? <List {...props} columns={param.enum} /> : select(param.enum);
  if (param.kind !== "file") return <Text label={labelOf(param)} value={value} hint={param.default} onChange={onChange} />;
  function add(files: File[]): void {
    addLookups(files);
    onChange(files[0]?.name ?? value);
  }
  return (
    <div class="parts">
      {select(nameable.value.map(({ name }) => name))}
      <label class="button">
        Open…
        <FileInput label="Open a lookup file" onFiles={add} />
      </label>
    </div>
  );
}

function Text({ label, value, hint, onChange }: { label: string; value: string; hint?: string; onChange(value: string): void }): JSX.Element {
  return <input aria-label={label} value={value} placeholder={hint} spellcheck={false} autocomplete="off" onInput={(event) => onChange(event.currentTarget.value)} />;
}

function Chips({ names, stateOf, onPick }: { names: string[]; stateOf?(name: string): string | undefined; onPick(name: string): void }): JSX.Element {
  const [shown, setShown] = useState(MOST_CHIPS);
  const chips = (
    <div class="chips">
      {names.slice(0, shown).map((name) => (
        <button key={name} aria-pressed={stateOf && stateOf(name) !== undefined} onClick={() => onPick(name)}>
          {name}
          {stateOf?.(name)}
        </button>
      ))}
    </div>
  );
  return (
    <>
      {chips}
      {names.length > shown && (
        <button class="quiet another" onClick={() => setShown(names.length)}>
          Show all {counted(names.length)} columns
        </button>
      )}
    </>
  );
}

/** A click on a column puts its name at the cursor. */
function Expression({ param, value, columns, onChange }: Props<string>): JSX.Element {
  const holder = useRef<HTMLDivElement>(null);
  function insert(name: string): void {
    const field = holder.current!.querySelector("input")!;
    field.setRangeText(inExpression(name), field.selectionStart!, field.selectionEnd!, "end");
    field.focus();
    onChange(field.value);
  }
  return (
    <div class="stack" ref={holder}>
      <Text label={labelOf(param)} value={value} onChange={onChange} />
      <Chips names={columns} onPick={insert} />
    </div>
  );
}

/** A click on a name adds or removes it. A sort key goes from rising to falling first. */
function List({ param, value, columns, onChange }: Props<string>): JSX.Element {
  const items = itemsOf(value);
  const sorts = param.kind === "sort_keys";
  const formsOf = (name: string): string[] => (sorts ? [sortKey(name), sortKey(name, true)] : [quote(name)]);
  const isSameAs = (form: string) => (item: string) => unquote(item) === unquote(form);
  const formOf = (name: string): number => formsOf(name).findIndex((form) => items.some(isSameAs(form)));
  function cycle(name: string): void {
    const [forms, form] = [formsOf(name), formOf(name)];
    const at = form < 0 ? items.length : items.findIndex(isSameAs(forms[form]));
    onChange(items.toSpliced(at, 1, ...forms.slice(form + 1, form + 2)).join(","));
  }
  return (
    <div class="stack">
      <Text label={labelOf(param)} value={value} hint={param.default} onChange={onChange} />
      <Chips names={columns} stateOf={(name) => (sorts ? [" ↑", " ↓"] : [""])[formOf(name)]} onPick={cycle} />
    </div>
  );
}

function Rows({ param, value, columns, onChange }: Props<string[][]>): JSX.Element {
  const blank = param.kind === "aggregates" ? ["sum", "", ""] : ["", ""];
  const rows = value.length > 0 ? value : [blank];
  function parts(row: string[], index: number): JSX.Element[] {
    const set = (at: number) => (part: string) => onChange(rows.with(index, blank.map((_, i) => (i === at ? part : (row[i] ?? "")))));
    const text = (at: number, label: string): JSX.Element => <Text key={at} label={label} hint={label} value={row[at] ?? ""} onChange={set(at)} />;
    const select = (at: number, label: string, choices: string[]): JSX.Element => (
      <Select key={at} label={label} choices={choices} value={row[at] ?? ""} blank={`${label}…`} onChoose={set(at)} />
    );
    if (param.kind === "aggregates") return [select(0, "function", AGGREGATES), select(1, "column", row[0] === "count" ? ["*", ...columns] : columns), text(2, "name")];
    if (param.kind === "definitions") return [text(0, "name"), text(1, "expression")];
    return [select(0, "column", columns), takesTypes(param) ? select(1, "type", TYPES) : text(1, "value")];
  }
  return (
    <div class="stack">
      {rows.map((row, index) => (
        <div key={index} class={`parts ${param.kind}`}>
          {parts(row, index)}
          <IconButton icon="close" label="Remove this line" onClick={() => onChange(rows.toSpliced(index, 1))} />
        </div>
      ))}
      <button class="quiet another" onClick={() => onChange([...rows, blank])}>
        <Icon name="plus" />
        Add another
      </button>
    </div>
  );
}
