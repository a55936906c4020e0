import { acceptCompletion, autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { history, historyKeymap, standardKeymap } from "@codemirror/commands";
import { EditorView, keymap, placeholder, tooltips } from "@codemirror/view";
import { batch, effect } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";

import { fault } from "../live";
import { placesOf } from "../pipeline/outline";
import { changeTab, selected, text } from "../pipeline/tabs";
import { complete } from "./complete";
import { colours, underline, underlined } from "./marks";

function createView(parent: HTMLElement): EditorView {
  return new EditorView({
    parent,
    doc: text.peek(),
    extensions: [
      history(),
      closeBrackets(),
      autocompletion({ override: [complete], interactionDelay: 0 }),
      tooltips({ parent: document.body }),
      keymap.of([{ key: "Tab", run: acceptCompletion }, ...closeBracketsKeymap, ...standardKeymap, ...historyKeymap]),
      placeholder('csv | filter "qty > 5" | sort -price'),
      colours,
      underlined,
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Pipeline text" }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (!docChanged || state.doc.toString() === text.peek()) return;
        batch(() => {
          changeTab({ dsl: state.doc.toString() });
          selected.value = undefined;
        });
      }),
    ],
  });
}

/** The pipeline as text. Edits made in the blocks arrive here too, so undo covers both. */
export function Editor(): JSX.Element {
  const parent = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const view = createView(parent.current!);
    const stop = effect(() => {
      const [wanted, wrong] = [text.value, fault.value];
      // The view may be in the middle of the update that changed the text.
      queueMicrotask(() => {
        if (wanted !== text.peek()) return;
        if (wanted !== view.state.doc.toString()) view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: wanted } });
        if (wrong && wrong.text !== wanted) return;
        view.dispatch({ effects: underline.of(wrong?.error.span && { span: placesOf(wanted, wrong.error.span), message: wrong.error.reason ?? "" }) });
      });
    });
    return () => {
      stop();
      view.destroy();
    };
  }, []);
  return <div class="editor" ref={parent} />;
}
