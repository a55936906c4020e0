// A form must not change a step by merely reading and writing it, whatever steps the engine declares.
import assert from "node:assert/strict";
import { test } from "node:test";

import { call } from "../../node/dist/esm/engine.js";
import { pipeline as build } from "../../node/dist/esm/index.js";
import { source } from "./setup.js";

const { fitsForm, readDraft, writeDraft } = await source("pipeline/draft.ts");
const { inExpression, quote, sortKey } = await source("pipeline/words.ts");

const { codecs, steps } = await call("declarations");
const declared = [...codecs, ...steps];
const declarationOf = (op) => declared.find(({ name }) => name === op);
const planOf = (pipeline) => call("compile", { pipeline }).then(({ plan }) => plan, String);

async function stagesOf(pipeline) {
  const stages = await call("outline", { pipeline });
  return stages.map((stage) => ({ ...stage, text: Buffer.from(pipeline).subarray(...stage.span).toString(), declaration: declarationOf(stage.op) }));
}

const AWKWARD = [
  `csv delimiter="|" types="a b":string,c:int nulls="n/a, really",- | select "a b","c,d",starts_with(x) | csv`,
  `csv | derive a='x' "b c"="concat(a, '|')" | rename "it's"=its "a=b"=c | fill-null a="" b="x y" | csv`,
  `csv | filter 'a == "x"' audit | sort "-a b" c | group-agg "a b" sum:"c:d":"e f" count:* | csv`,
  `csv | join "a b.csv" on "k 1"=k2,k3 --left | grep -rv "a=b" c | replace a " " "" | csv`,
  `csv | validate rule=a:x>0 rule=b:y>0 | csv`,
  `csv | group-agg city "sum:price:total sum" count:*:n | replace a x "-r" | grep "regex" a | sort "--x",+-y | csv`,
  `csv | cast "on_error"=int on_error=null | replace a pattern=b=c replacement=-r | csv`,
];

test("every example survives its form", async () => {
  const changed = [];
  for (const pipeline of [...declared.flatMap(({ examples = [] }) => examples), ...AWKWARD]) {
    const [stages, wanted] = [await stagesOf(pipeline), await planOf(pipeline)];
    const rewritten = stages.map(({ declaration, given }) => writeDraft(declaration, readDraft(declaration, given))).join(" | ");
    const untouched = stages.map(({ declaration, given }) => writeDraft(declaration, {}, given)).join(" | ");
    for (const text of new Set([rewritten, untouched])) if (!wanted.startsWith("{") || (await planOf(text)) !== wanted) changed.push(`${pipeline} => ${text}`);
    changed.push(...stages.filter((stage) => !fitsForm(stage.declaration, stage)).map(({ text }) => `${text} has no form`));
  }
  assert.deepEqual(changed, []);
});

test("an edit leaves the other fields' words as they are", async () => {
  const [{ declaration, given }] = await stagesOf(`csv nulls="" types='a b':int`);
  assert.deepEqual(writeDraft(declaration, { delimiter: ";" }, given).split(/ (?!b)/).sort(), ["csv", "delimiter=;", 'nulls=""', "types='a b':int"]);
});

test("cast waits for a column's type", () => {
  assert.equal(writeDraft(declarationOf("cast"), { mapping: [["a", "int"], ["b", ""]] }), "cast a=int");
});

test("a step has a form only if that holds all its words", async () => {
  const fitting = ["filter", "join a.csv", "join a.csv how=left", 'filter "qty >"', "head many", "cast a=intt", "cast a=int on_error=never"];
  const others = ["filter qty > 5", "derive x = qty + 1", "head 1 1", "head 1 colour=red", "head n=1 n=2", "cast a b=int", "select a\n# why\nb", 'filter "a\nor b"'];
  for (const text of [...fitting, ...others]) {
    const [stage] = await stagesOf(text);
    assert.equal(fitsForm(stage.declaration, stage), fitting.includes(text), text);
  }
});

test("a chip names its column, whatever that is called", async () => {
  const names = ["-x", "+x", "--x", "a`b", "it's `a`", "a,b", "a=b", "a:b", "'q'", "audit", "not", "2024"];
  for (const name of names) {
    const write = (op, draft) => writeDraft(declarationOf(op), draft);
    const list = (op) => declarationOf(op).params[0].name;
    const pipeline = [
      write("filter", { expr: `${inExpression(name)} > 1` }),
      write("sort", { [list("sort")]: sortKey(name, true) }),
      "head 2",
      write("sort", { [list("sort")]: sortKey(name) }),
      write("select", { [list("select")]: quote(name) }),
    ].join(" | ");
    const input = [3, 1, 4, 2].map((number) => JSON.stringify({ x: 0, [name]: number })).join("\n");
    const result = await build(`jsonl | ${pipeline} | jsonl`).run({ input });
    assert.equal(result.outputText, [3, 4].map((number) => `${JSON.stringify({ [name]: number })}\n`).join(""), pipeline);
  }
});
