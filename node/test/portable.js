// Checks of headrace/wasm and its worker, which run in Node.js and in Chromium. They import nothing.
const PEOPLE = "name,age,zip\nAlice,30,007\nZoë,25,010\n";
const OLDER = 'csv | filter "age > 25" | csv';
const ALICE = "name,age,zip\nAlice,30,007\n";

const text = (...chunks) => chunks.map((chunk) => new TextDecoder().decode(chunk)).join("");

function same(got, want) {
  if (JSON.stringify(got) !== JSON.stringify(want)) throw new Error(`got ${JSON.stringify(got)}, want ${JSON.stringify(want)}`);
}

async function failure(work) {
  try {
    await work();
  } catch (error) {
    return error;
  }
  throw new Error("it did not fail");
}

function* endless() {
  for (;;) yield "row\n".repeat(4096);
}

export const checks = {
  "run and iterChunks"({ engine }) {
    same(engine.run(OLDER, PEOPLE).outputText, ALICE);
    const seen = [];
    const result = engine.run(OLDER, new TextEncoder().encode(PEOPLE), { onOutput: (chunk) => seen.push(chunk), collectOutput: false });
    same([text(...seen), result.output.length, result.rowsIn], [ALICE, 0, 2]);
    same(text(...engine.iterChunks("text | head 2 | text", endless())), "row\nrow\n");
    same(engine.run(engine.compileDsl(OLDER), PEOPLE).outputText, ALICE);
  },

  async "push and pull"({ engine }) {
    const handle = engine.createPipeline(engine.compileDsl("text | source-name | csv"));
    engine.setSourceName(handle, "a");
    engine.push(handle, "one\ntw");
    same([text(engine.pullChunk(handle, 0, 5)), text(engine.pull(handle, 0))], ["_line", ",_source\none,a\n"]);
    engine.flushInput(handle);
    engine.setSourceName(handle, "b");
    engine.push(handle, "three");
    while (!engine.finishStep(handle));
    same(text(engine.pull(handle, 0)), "tw,a\nthree,b\n");
    same(text(engine.pull(handle, 2)).includes('"rows_in":3'), true);
    engine.free(handle);
    same((await failure(() => engine.push(handle, "x"))).name, "PipelineError");
  },

  async errors({ engine, client }) {
    for (const host of [engine, client]) {
      const error = await failure(() => host.run("csv | derive y=x*2 | csv", "x\n1\n2\noops\n"));
      same([error.name, error.line, error.column, error.step], ["DataError", 4, "x", "derive"]);
      same((await failure(() => host.run(OLDER, PEOPLE, { spillDir: "." }))).name, "PipelineError");
    }
  },

  async "blocking steps need leave"({ engine, client }) {
    const youngest = "csv | sort age | csv";
    for (const host of [engine, client]) {
      same((await failure(() => host.run(youngest, PEOPLE))).fix.includes("allowBlocking"), true);
      same((await host.run(youngest, PEOPLE, { allowBlocking: true })).outputText, "name,age,zip\nZoë,25,010\nAlice,30,007\n");
    }
  },

  async "a worker streams chunks and files, with progress"({ client }) {
    const bytes = new TextEncoder().encode(PEOPLE);
    const phases = new Set();
    let last;
    const result = await client.run(OLDER, bytes, { chunkSize: 7, onProgress: (progress) => phases.add((last = progress).phase) });
    same([last.chunksIn, last.chunksOut > 0, last.finished], [Math.ceil(bytes.length / 7), true, true]);
    phases.delete("pull");
    same([result.outputText, bytes.length > 0, [...phases]], [ALICE, true, ["start", "push", "finish", "done"]]);
    same((await client.runChunks(OLDER, [...PEOPLE])).outputText, ALICE);
    const large = new Blob(["name,age,zip\n", "Zoë,25,010\n".repeat(200_000), "Alice,30,007\n"]);
    same((await client.runFile(OLDER, large)).outputText, ALICE);
    const packed = new Blob([PEOPLE]).stream().pipeThrough(new CompressionStream("gzip"));
    same((await client.runChunks(OLDER, packed)).outputText, ALICE);
  },

  async "a worker's runs can be cancelled"({ client }) {
    const stop = new AbortController();
    for (const options of [{ signal: stop.signal, onOutput: () => stop.abort() }, { onOutput: () => client.cancelAll() }]) {
      same((await failure(() => client.runChunks("text | text", endless(), options))).name, "AbortError");
    }
    same((await client.run(OLDER, PEOPLE)).outputText, ALICE);
  },

  async "a worker that cannot start, or is disposed, fails its runs"({ createWorkerClient, absent }) {
    const broken = createWorkerClient(absent);
    same((await failure(() => broken.run(OLDER, PEOPLE))).name, "HeadraceError");
    broken.dispose();
    const disposed = createWorkerClient();
    const run = failure(() => disposed.runChunks("text | text", endless()));
    disposed.dispose();
    await run;
    same((await failure(() => disposed.run(OLDER, PEOPLE))).name, "HeadraceError");
  },
};
