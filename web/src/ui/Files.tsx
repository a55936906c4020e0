import type { JSX } from "preact";
import { useEffect } from "preact/hooks";

import { folder, listFolder } from "../catalog";
import type { Input } from "../engine/types";
import { choose, opened, openFiles, openSample } from "../inputs";
import { bytes } from "../numbers";
import { samples } from "../samples";
import { Icon } from "./Icon";

export function FileInput({ label, onFiles }: { label: string; onFiles(files: File[]): void }): JSX.Element {
  function take({ currentTarget }: { currentTarget: HTMLInputElement }): void {
    onFiles([...currentTarget.files!]);
    // The same file may be picked again once it has changed.
    currentTarget.value = "";
  }
  return <input type="file" class="unseen" multiple aria-label={label} onChange={take} />;
}

/** Every way to choose an input. */
export function Files({ onChosen }: { onChosen?(): void }): JSX.Element {
  useEffect(() => void listFolder().catch(() => undefined), []);
  function chosen<T>(open: (what: T) => unknown, what: T): void {
    open(what);
    onChosen?.();
  }
  const list = (title: string, files: Input[]): JSX.Element | false =>
    files.length > 0 && (
      <section>
        <h3>{title}</h3>
        <div class="file-list">
          {files.map((file) => (
            <button key={file.name} onClick={() => chosen(choose, file)}>
              <Icon name="file" />
              <span>{file.name}</span>
              <small>{bytes(file.size)}</small>
            </button>
          ))}
        </div>
      </section>
    );
  return (
    <div class="files">
      <label class="drop">
        <Icon name="upload" />
        <strong>
          Drop a file here, or <u>choose one</u>
        </strong>
        <small>CSV, TSV, JSON, logs and more, also compressed</small>
        <FileInput label="Choose a file" onFiles={(files) => chosen(openFiles, files)} />
      </label>
      {list("Opened here", opened.value)}
      {list("In the served folder", folder.value)}
      <section>
        <h3>Or try a sample</h3>
        <div class="choices">
          {samples.map((sample) => (
            <button key={sample.title} onClick={() => chosen(openSample, sample)}>
              <strong>{sample.title}</strong>
              <small>{sample.about}</small>
            </button>
          ))}
        </div>
      </section>
    </div>
  );
}
