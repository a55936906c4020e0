// What the engine offers. It is asked at run time, so that a new step needs no new bundle.
import type { Declarations, Recipe, StepDeclaration } from "@client/declarations";
import { signal } from "@preact/signals";

import { ask, request, served } from "./engine/connect";
import type { Input } from "./engine/types";
import { type isReader, wordOf } from "./pipeline/names";

export const declarations = signal<Declarations>({ codecs: [], steps: [], functions: [] });
export const recipes = signal<Recipe[]>([]);
export const folder = signal<Input[]>([]);
/** Why the engine could not be reached at the start. */
export const startFault = signal<string>();

export async function loadCatalog(): Promise<void> {
  try {
    [declarations.value, recipes.value] = await Promise.all([ask<Declarations>("declarations"), ask<Recipe[]>("recipes"), listFolder()]);
  } catch (error) {
    startFault.value = (error as Error).message;
  }
}

export async function listFolder(): Promise<void> {
  if (served) folder.value = ((await (await request("api/files")).json()) as { files: Input[] }).files;
}

export function declarationOf(op?: string): StepDeclaration | undefined {
  const { codecs, steps } = declarations.value;
  return [...steps, ...codecs].find(({ name, aliases }) => name === op || (op !== undefined && aliases?.includes(op)));
}

export function codecWords(direction: typeof isReader): string[] {
  return declarations.value.codecs.filter(({ name }) => direction(name)).map(({ name }) => wordOf(name));
}
