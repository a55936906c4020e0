import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { declarations, recipes } from "../catalog";
import { Editor } from "../editor/Editor";
import { fault, live, unreadable } from "../live";
import { isReader } from "../pipeline/names";
import { insertStage, outline } from "../pipeline/outline";
import { activeTab, addTab, changeTab, closeTab, selected, showTab, tabs } from "../pipeline/tabs";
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
  if (outline.value.stages.length > 1) addTab(adapted, name);
  else changeTab({ dsl: adapted });
}

export function PipelinePanel(): JSX.Element {
  const [picking, setPicking] = useState<"step" | "recipe">();
  const close = (): void => setPicking(undefined);
  return (
    <section class="pipeline" aria-label="Pipeline">
      <Tabs />
      <div class="pipeline-body">
        <Editor key={activeTab.value} />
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
      {fault.value && !unreadable.value && !awaitsForm.value && <Problem error={fault.value.error} />}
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

function Tabs(): JSX.Element {
  function rename(index: number): void {
    const name = prompt("Name of the pipeline", tabs.value[index].name)?.trim();
    if (name) changeTab({ name }, index);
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
