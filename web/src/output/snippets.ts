// The pipeline as code that gives the same file as the download.
import { ask } from "../engine/connect";

export interface Task {
  pipeline: string;
  input: string;
  output: string;
  /** Whether the pipeline names other files, which the packages allow only on request. */
  readsFiles: boolean;
}

function forShell(word: string): string {
  return /^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** A string literal of both Python and JavaScript. */
function literal(text: string): string {
  return /^[^'\\\p{Cc}]*"[^'\\\p{Cc}]*$/u.test(text) ? `'${text}'` : JSON.stringify(text);
}

export const snippets: Record<string, (task: Task) => string | Promise<string>> = {
  Command: ({ pipeline, input, output }) => `headrace ${forShell(pipeline)} -i ${forShell(input)} -o ${forShell(output)}`,

  Python: ({ pipeline, input, output, readsFiles }) => `import headrace

headrace.pipeline(
    ${literal(pipeline)}
).run(input_file=${literal(input)}, output_file=${literal(output)}${readsFiles ? ", allow_fs=True, allow_rules_file=True" : ""})`,

  "Node.js": ({ pipeline, input, output, readsFiles }) => `import { pipeline } from "headrace";

await pipeline(
  ${literal(pipeline)},
).run({ inputFile: ${literal(input)}, outputFile: ${literal(output)}${readsFiles ? ", allowFs: true, allowRulesFile: true" : ""} });`,

  SQL: ({ pipeline }) => ask<string>("sql", { pipeline }),
};
