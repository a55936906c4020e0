import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { Dialog } from "./Dialog";

export interface Choice {
  name: string;
  about: string;
  group: string;
  /** Other words that find it. */
  keywords?: string;
}

/** A searchable list. Enter takes the best match. */
export function Picker({ title, choices, onPick, onClose }: { title: string; choices: Choice[]; onPick(name: string): void; onClose(): void }): JSX.Element {
  const [query, setQuery] = useState("");
  const wanted = query.trim().toLowerCase();
  const rank = ({ name }: Choice): number => [name === wanted, name.startsWith(wanted), name.includes(wanted), true].indexOf(true);
  const found = choices.filter(({ name, about, keywords }) => `${name} ${about} ${keywords ?? ""}`.toLowerCase().includes(wanted));
  const groups = wanted ? new Map([["Matches", found.sort((a, b) => rank(a) - rank(b))]]) : Map.groupBy(found, ({ group }) => group);
  function pick(name: string): void {
    onPick(name);
    onClose();
  }
  return (
    <Dialog title={title} onClose={onClose}>
      <input
        type="search"
        class="search"
        autofocus
        aria-label="Search"
        placeholder="Search…"
        onInput={(event) => setQuery(event.currentTarget.value)}
        onKeyDown={(event) => event.key === "Enter" && found[0] && (event.preventDefault(), pick(found[0].name))}
      />
      <div class="picker">
        {[...groups].map(([group, members]) => (
          <section key={group}>
            <h3>{members.length > 0 ? group : "Nothing matches"}</h3>
            <div class="choices">
              {members.map(({ name, about }) => (
                <button key={name} aria-label={name} onClick={() => pick(name)}>
                  <code>{name}</code>
                  <small>{about}</small>
                </button>
              ))}
            </div>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
