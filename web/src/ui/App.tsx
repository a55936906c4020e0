import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { startFault } from "../catalog";
import { input, openFiles } from "../inputs";
import { tabs } from "../pipeline/tabs";
import { Results } from "../views/Results";
import { Files } from "./Files";
import { Header } from "./Header";
import { Notice } from "./Notice";
import { PipelinePanel } from "./PipelinePanel";
import { Problem } from "./Problem";

export function App(): JSX.Element {
  const [dropping, setDropping] = useState(false);
  const overFiles = (then: (files: File[]) => void) => (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    // The editor would paste the file's text.
    event.stopPropagation();
    event.preventDefault();
    setDropping(event.type === "dragover");
    then([...event.dataTransfer.files]);
  };
  return (
    <div class={dropping ? "app dropping" : "app"} onDragOverCapture={overFiles(() => {})} onDragLeave={() => setDropping(false)} onDropCapture={overFiles(openFiles)}>
      <Header />
      <main>
        {(input.value || tabs.value.some(({ dsl }) => dsl)) && <PipelinePanel />}
        {input.value ? <Results /> : <Welcome />}
      </main>
      <Notice />
    </div>
  );
}

function Welcome(): JSX.Element {
  return (
    <section class="welcome">
      <h1>Clean a file. Leave with a command.</h1>
      <p class="lead">Add steps and watch the data change. Your file never leaves this computer.</p>
      {startFault.value ? <Problem error={{ message: startFault.value }} /> : <Files />}
    </section>
  );
}
