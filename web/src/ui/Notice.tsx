import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";

import { IconButton } from "./Icon";
import { Problem } from "./Problem";

/** The outcome of the last action. One with an error stays until it is closed. */
export const notice = signal<{ text: string; error?: Error; stays?: boolean }>();

export function Notice(): JSX.Element | null {
  const shown = notice.value;
  useEffect(() => {
    if (!shown || shown.error || shown.stays) return;
    const timer = setTimeout(() => (notice.value = undefined), 6000);
    return () => clearTimeout(timer);
  }, [shown]);
  if (!shown) return null;
  return (
    <div class="notice" role="status">
      <p>
        {shown.text}
        <IconButton icon="close" label="Dismiss" onClick={() => (notice.value = undefined)} />
      </p>
      {shown.error && <Problem error={shown.error} />}
    </div>
  );
}

export async function copyText(text: string, done: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    notice.value = { text: done };
  } catch {
    notice.value = { text: `The browser refused the clipboard. Copy this by hand: ${text}`, stays: true };
  }
}
