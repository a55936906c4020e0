import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { declarations, folder, recipes } from "../catalog";
import { Editor } from "../editor/Editor";
import { input, nameable, opened } from "../inputs";
import { fault, live, SAMPLE_ROWS, unreadable } from "../live";
import { counted } from "../numbers";
import { isReader } from "../pipeline/names";
import { insertStage, namedFiles, outline } from "../pipeline/outline";
import { activeId, activeTab, addTab, changeTab, closeTab, selected, showTab, tabs, text } from "../pipeline/tabs";
import { Icon, IconButton } from "./Icon";
import { Picker } from "./Picker";
import { Problem } from "./Problem";
import { awaitsForm, Steps } from "./Steps";

/** The stage that reads the input, with the options that the user gave it. */
function reader(): string {
  const [first] = outline.value.stages;
  return isReader(first?.op) ? first.text : String(live.value?.preview.facts?.format ?? "csv");
}

/** A recipe opens in a tab of its own, unless this one has no steps yet. */
function openRecipe(name: string): void {
  const { dsl } = recipes.value.find((recipe) => recipe.name === name)!;
  const adapted = dsl.replace(/ \| csv$/, "").replace(/^csv(?= \||$)/, reader).replaceAll(" | ", "\n| ");
  if (["", reader()].includes(text.value.trim())) changeTab({ dsl: adapted });
  else addTab(adapted, name);
}

export function PipelinePanel(): JSX.Element {
  const [picking, setPicking] = useState<"step" | "recipe">();
  const close = (): void => setPicking(undefined);
  return (
    <section class="pipeline" aria-label="Pipeline">
      <Tabs />
      <div class="pipeline-body">
        <Editor key={activeId.value} id={activeId.value} />
        <Steps />
        <div class="adders">
          <button class="add" onClick={() => setPicking("step")}>
            <Icon name="plus" />
            Add step
          </button>
          <button onClick={() => setPicking("recipe")}>
            <Icon name="book" />
            Recipes
          </button>
        </div>
      </div>
      <Namesake />
      <Fault />
      {picking === "step" && (
        <Picker
          title="Add a step"
          choices={declarations.value.steps.map(({ name, summary, family = "", aliases }) => ({ name, about: summary, group: family, keywords: aliases?.join(" ") }))}
          onPick={(name) => insertStage(name, selected.value)}
          onClose={close}
        />
      )}
      {picking === "recipe" && (
        <Picker title="Recipes" choices={recipes.value.map(({ name, description }) => ({ name, about: description, group: "Whole pipelines" }))} onPick={openRecipe} onClose={close} />
      )}
    </section>
  );
}

function Fault(): JSX.Element | null {
  if (!fault.value || unreadable.value || awaitsForm.value) return null;
  const { error, mayBeTheSample } = fault.value;
  const doubt = `The preview reads only the first ${counted(SAMPLE_ROWS)} rows. A download takes the whole file, and may succeed.`;
  return <Problem error={error} note={mayBeTheSample ? doubt : undefined} />;
}

/** Says which file is read, where one that the user opened has the name of another. */
function Namesake(): JSX.Element | null {
  const count = (name: string): number => [...(input.value?.sampleFiles ?? []), ...opened.value, ...folder.value].filter((file) => file.name === name).length;
  const rival = opened.value.find(({ name }) => namedFiles.value.includes(name) && count(name) > 1);
  if (!rival) return null;
  const used = nameable.value.find(({ name }) => name === rival.name)!;
  const place = used === rival ? "that was opened here" : used.blob ? "of the sample" : "in the served folder";
  return <Problem kind="warning" error={{ reason: `Two files are named ${used.name}. The pipeline reads the one ${place}.`, fix: "To use the other, rename it." }} />;
}

function Tabs(): JSX.Element {
  function rename(index: number): void {
    const name = prompt("Name of the pipeline", tabs.value[index].name)?.trim();
    if (name) changeTab({ name }, tabs.value[index].id);
  }
  return (
    <div class="switch" role="tablist" aria-label="Pipelines">
      {tabs.value.map(({ name }, i) => (
        <span key={i} class="closable">
          <button role="tab" aria-selected={i === activeTab.value} title="Double-click to rename" onClick={() => showTab(i)} onDblClick={() => rename(i)}>
            {name}
          </button>
          {tabs.value.length > 1 && <IconButton icon="close" label={`Close ${name}`} onClick={() => closeTab(i)} />}
        </span>
      ))}
      <IconButton icon="plus" label="New pipeline" onClick={() => addTab(reader())} />
    </div>
  );
}
