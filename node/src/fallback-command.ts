// The command where the package has no binary: pipelines, with the flags that the library has options for.
import { readFile } from "node:fs/promises";
import { parseArgs } from "node:util";

import { compileDsl, HeadraceError, pipeline, PipelineError, recipes, type RunOptions, version } from "./api.js";

const FLAGS = {
  file: { type: "string", short: "f" },
  input: { type: "string", short: "i", multiple: true },
  output: { type: "string", short: "o" },
  memory: { type: "string" },
  "spill-dir": { type: "string" },
  "allow-blocking": { type: "boolean" },
  "fail-on-blocking": { type: "boolean" },
  strict: { type: "boolean" },
  follow: { type: "boolean" },
  quiet: { type: "boolean", short: "q" },
  json: { type: "boolean", short: "j" },
  recipes: { type: "boolean", short: "R" },
  version: { type: "boolean", short: "v" },
  help: { type: "boolean", short: "h" },
} as const;

const USAGE = `Usage: headrace [FLAGS] PIPELINE

This package has no binary for ${process.platform}-${process.arch}, so it runs WebAssembly, with only these flags:
${Object.keys(FLAGS).map((name) => `--${name}`).join(" ")}`;

/** Returns the exit code. */
export async function main(args: string[]): Promise<number> {
  try {
    await run(args);
    return 0;
  } catch (cause) {
    const error = cause as NodeJS.ErrnoException;
    if (error.code === "EPIPE") return 0;
    const wrongFlag = error.code?.startsWith("ERR_PARSE_ARGS");
    if (!wrongFlag && !error.syscall && !(error instanceof HeadraceError)) throw error;
    console.error(`headrace: ${error.message}${wrongFlag ? `\n${USAGE}` : ""}`);
    return wrongFlag || error instanceof PipelineError ? 2 : 1;
  }
}

async function run(args: string[]): Promise<void> {
  const { values: flags, positionals } = parseArgs({ args, options: FLAGS, allowPositionals: true });
  if (flags.help) return console.log(USAGE);
  if (flags.version) return console.log(`headrace ${version()}`);
  if (flags.recipes) return console.log((await recipes()).map(({ name, description }) => `${name}\t${description}`).join("\n"));
  if (positionals.length !== (flags.file ? 0 : 1)) throw new PipelineError(`give one pipeline\n${USAGE}`);
  const text = flags.file ? await readFile(flags.file, "utf8") : positionals[0];
  const plan = await compileDsl(text);
  if (flags.json) return console.log(plan);
  // The library takes its files from its caller, so a document's own paths would be passed over and its rejects lost.
  if ("document" in JSON.parse(plan)) {
    throw new PipelineError("without the binary, the command cannot run a pipeline document\n  Run it from a program, with inputFile, outputFile and quarantineFile.");
  }
  const options: RunOptions = {
    ...(flags.input && flags.input.join() !== "-" ? { inputFiles: flags.input } : { input: process.stdin }),
    memory: flags.memory,
    spillDir: flags["spill-dir"],
    allowBlocking: !flags["fail-on-blocking"],
    strict: flags.strict,
    follow: flags.follow,
    allowFs: true,
    allowRulesFile: true,
    onWarning: (warning) => console.error(`headrace: warning: ${warning.message}`),
    onChannel(channel, chunk) {
      if (channel === "errors" || (channel === "stats" && !flags.quiet)) process.stderr.write(chunk);
    },
  };
  if (flags.output && flags.output !== "-") await pipeline(text).run({ ...options, outputFile: flags.output });
  else await pipeline(text).writeTo(process.stdout, { ...options, end: false });
}
