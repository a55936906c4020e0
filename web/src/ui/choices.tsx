import type { ComponentChildren, JSX } from "preact";

interface Props {
  label: string;
  choices: string[];
  chosen: string;
  onChoose(choice: string): void;
  after?(choice: string): ComponentChildren;
}

/** A row of tabs. */
export function Switch({ label, choices, chosen, onChoose, after }: Props): JSX.Element {
  return (
    <div class="switch" role="tablist" aria-label={label}>
      {choices.map((choice) => (
        <button key={choice} role="tab" aria-selected={choice === chosen} onClick={() => onChoose(choice)}>
          {choice}
          {after?.(choice)}
        </button>
      ))}
    </div>
  );
}

/** A drop-down list, which also holds the current value if that is none of its choices. */
export function Select({ label, choices, value, blank, onChoose }: { label: string; choices: string[]; value: string; blank?: string; onChoose(value: string): void }): JSX.Element {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChoose(event.currentTarget.value)}>
      {blank !== undefined && <option value="">{blank}</option>}
      {[...new Set([...choices, value])].filter(Boolean).map((choice) => (
        <option key={choice} value={choice}>
          {choice}
        </option>
      ))}
    </select>
  );
}
