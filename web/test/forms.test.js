// A form must not change a step by merely reading and writing it, whatever steps the engine declares.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { buildSync } from "esbuild";

import { call } from "../../node/dist/esm/engine.js";
import { ROOT } from "./setup.js";

const [bundle] = buildSync({ entryPoints: [join(ROOT, "web/src/pipeline/draft.ts")], bundle: true, format: "esm", write: false }).outputFiles;
const { readDraft, writeDraft } = await import(`data:text/javascript,${encodeURIComponent(bundle.text)}`);

const AWKWARD = [
  `csv delimiter="|" types="a b":string,c:int nulls="n/a, really",- | select "a b","c,d",starts_with(x) | csv`,
  `csv | derive a='x' "b c"="concat(a, '|')" | rename "it's"=its "a=b"=c | fill-null a="" b="x y" | csv`,
  `csv | filter 'a == "x"' audit | sort "-a b" c | group-agg "a b" sum:"c:d":"e f" count:* | csv`,
  `csv | join "a b.csv" on "k 1"=k2,k3 --left | grep -rv "a=b" c | replace a " " "" | csv`,
  `csv | validate rule=a:x>0 rule=b:y>0 | csv`,
];

test("every example survives its form", async () => {
  const { codecs, steps } = await call("declarations");
  const declared = [...codecs, ...steps];
  const planOf = (pipeline) => call("compile", { pipeline }).then(({ plan }) => plan, String);
  const changed = [];
  for (const pipeline of [...declared.flatMap(({ examples = [] }) => examples), ...AWKWARD]) {
    const stages = (await call("outline", { pipeline })).map(({ op, given }) => {
      const declaration = declared.find(({ name }) => name === op);
      return writeDraft(declaration, readDraft(declaration, given));
    });
    const wanted = await planOf(pipeline);
    if (!wanted.startsWith("{") || (await planOf(stages.join(" | "))) !== wanted) changed.push(`${pipeline} => ${stages.join(" | ")}`);
  }
  assert.deepEqual(changed, []);
});
