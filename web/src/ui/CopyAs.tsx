import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

import type { Input } from "../engine/types";
import { chosenFormat, outputName } from "../output/download";
import { snippets } from "../output/snippets";
import { completed, namedFiles } from "../pipeline/outline";
import { text } from "../pipeline/tabs";
import { Switch } from "./choices";
import { Dialog } from "./Dialog";
import { Icon } from "./Icon";
import { copyText } from "./Notice";
import { Problem } from "./Problem";

async function write(language: string, file: Input): Promise<string> {
  const readsFiles = namedFiles.value.length > 0;
  return snippets[language]({ pipeline: await completed(text.value, chosenFormat.value), input: file.name, output: outputName(file), readsFiles });
}

function adviceFor(language: string, { sampleFiles }: Input): string {
  if (language === "SQL") return "The query is for DuckDB, and reads a table named input_data.";
  return sampleFiles ? "The sample exists only in this page. Put in the names of your own files." : "Run it in the file's folder. It writes the same bytes as the download.";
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
        <small>{adviceFor(language, file)}</small>
        <button class="primary" disabled={typeof code !== "string"} onClick={() => copyText(code as string, "Copied.").then(onClose)}>
          <Icon name="copy" />
          Copy
        </button>
      </footer>
    </Dialog>
  );
}
