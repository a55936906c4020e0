import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

import { declarationOf } from "../catalog";
import type { Input } from "../engine/types";
import { chosenFormat, outputName } from "../output/download";
import { snippets } from "../output/snippets";
import { completed, outline } from "../pipeline/outline";
import { text } from "../pipeline/tabs";
import { Switch } from "./choices";
import { Dialog } from "./Dialog";
import { Icon } from "./Icon";
import { copyText } from "./Notice";
import { Problem } from "./Problem";

async function write(language: string, file: Input): Promise<string> {
  const readsFiles = outline.value.stages.some(({ op, given }) => declarationOf(op)?.params.some(({ kind, name }) => kind === "file" && name in given));
  return snippets[language]({ pipeline: await completed(text.value, chosenFormat.value), input: file.name, output: outputName(file), readsFiles });
}

export function CopyAs({ file, onClose }: { file: Input; onClose(): void }): JSX.Element {
  const [language, setLanguage] = useState("Command");
  const [written, setWritten] = useState<{ language: string; code: string | Error }>();
  useEffect(() => {
    const show = (code: string | Error): void => setWritten({ language, code });
    write(language, file).then(show, show);
  }, [language]);
  const code = written?.language === language ? written.code : undefined;
  return (
    <Dialog title="Copy as code" onClose={onClose}>
      <Switch label="Language" choices={Object.keys(snippets)} chosen={language} onChoose={setLanguage} />
      <div class="code">{typeof code === "string" ? <pre>{code}</pre> : code && <Problem error={code} />}</div>
      <footer>
        <small>{language === "SQL" ? "The query is for DuckDB, and reads a table named input_data." : "Run it in the file's folder. It writes the same bytes as the download."}</small>
        <button class="primary" disabled={typeof code !== "string"} onClick={() => copyText(code as string, "Copied.").then(onClose)}>
          <Icon name="copy" />
          Copy
        </button>
      </footer>
    </Dialog>
  );
}
