// The pipelines that are open. The address holds them, so a reload keeps them and a link carries them.
import { batch, computed, effect, signal } from "@preact/signals";

export interface Tab {
  /** Stays the same when other tabs close. */
  id: number;
  name: string;
  dsl: string;
  /** The readers and writers that gave way to another format, with their options, by their names in a plan. */
  shelved?: Record<string, string>;
}

let lastId = 0;
const newTab = (name: string, dsl: string): Tab => ({ id: ++lastId, name, dsl });

export const tabs = signal([newTab("Pipeline 1", "")]);
export const activeTab = signal(0);
export const activeId = computed(() => tabs.value[activeTab.value].id);
export const text = computed(() => tabs.value[activeTab.value].dsl);
/** The stage whose output is shown; the last if undefined. */
export const selected = signal<number>();

export const tabOf = (id: number): Tab | undefined => tabs.value.find((tab) => tab.id === id);

export function changeTab(change: Partial<Tab>, id = activeId.value): void {
  tabs.value = tabs.value.map((tab) => (tab.id === id ? { ...tab, ...change } : tab));
}

export function showTab(index: number, all = tabs.value): void {
  batch(() => {
    tabs.value = all;
    activeTab.value = index;
    selected.value = undefined;
  });
}

export function addTab(dsl: string, name?: string): void {
  let number = tabs.value.length + 1;
  while (tabs.value.some((tab) => tab.name === `Pipeline ${number}`)) number++;
  showTab(tabs.value.length, [...tabs.value, newTab(name ?? `Pipeline ${number}`, dsl)]);
}

export function closeTab(index: number): void {
  showTab(Math.max(activeTab.value - (index <= activeTab.value ? 1 : 0), 0), tabs.value.toSpliced(index, 1));
}

export function fragment(): string {
  const all = tabs.value.map(({ name, dsl }) => ({ name, dsl }));
  return all.length === 1 ? `#dsl=${encodeURIComponent(all[0].dsl.toWellFormed())}` : `#tabs=${encodeURIComponent(JSON.stringify(all))}`;
}

/** A link that was cut or edited opens no tabs. */
function readFragment(hash: string): Pick<Tab, "name" | "dsl">[] {
  try {
    const [, kind, value] = /^#(dsl|tabs)=(.*)$/s.exec(hash)!;
    if (kind === "dsl") return [{ name: "Pipeline 1", dsl: decodeURIComponent(value) }];
    return (JSON.parse(decodeURIComponent(value)) as Tab[]).filter(({ name, dsl }) => typeof name === "string" && typeof dsl === "string");
  } catch {
    return [];
  }
}

export function followLink(): void {
  function open(): void {
    const linked = readFragment(location.hash || (document.querySelector<HTMLMetaElement>("meta[itemprop=link]")?.content ?? ""));
    // The editor counts a CRLF as one character, which would shift every underline.
    if (linked.length > 0) showTab(0, linked.map(({ name, dsl }) => newTab(name, dsl.replace(/\r\n?/g, "\n"))));
  }
  open();
  addEventListener("hashchange", open);
  effect(() => {
    const hash = fragment();
    // Browsers limit how often the address may change.
    const timer = setTimeout(() => history.replaceState(null, "", hash === "#dsl=" ? location.pathname : hash), 400);
    return () => clearTimeout(timer);
  });
}
