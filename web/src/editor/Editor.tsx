import { acceptCompletion, autocompletion, closeBrackets, closeBracketsKeymap, closeCompletion, moveCompletionSelection } from "@codemirror/autocomplete";
import { history, historyKeymap, standardKeymap } from "@codemirror/commands";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap, placeholder, tooltips } from "@codemirror/view";
import { batch, effect } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import { fault } from "../live";
import { placesOf } from "../pipeline/outline";
import { changeTab, selected, tabOf } from "../pipeline/tabs";
import { complete } from "./complete";
import { colours, underline, underlined } from "./marks";

/** The text and the undo history of the tabs that are not shown. */
const resting = new Map<number, EditorState>();

const acceptOrFirst = (view: EditorView): boolean => acceptCompletion(view) || (moveCompletionSelection(true)(view) && acceptCompletion(view));

function createState(id: number): EditorState {
  return EditorState.create({
    doc: tabOf(id)!.dsl,
    extensions: [
      history(),
      closeBrackets(),
      // The list opens unasked, so Enter stays a new line until an arrow key has chosen.
      autocompletion({ override: [complete], interactionDelay: 0, selectOnOpen: false }),
      tooltips({ parent: document.body }),
      keymap.of([{ key: "Tab", run: acceptOrFirst }, ...closeBracketsKeymap, ...standardKeymap, ...historyKeymap]),
      placeholder('csv | filter "qty > 5" | sort -price'),
      colours,
      underlined,
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Pipeline text" }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (!docChanged || state.doc.toString() === tabOf(id)?.dsl) return;
        batch(() => {
          changeTab({ dsl: state.doc.toString() }, id);
          selected.value = undefined;
        });
      }),
    ],
  });
}

/** A tab's pipeline as text. Edits made in the blocks arrive here too, so undo covers both. */
export function Editor({ id }: { id: number }): JSX.Element {
  const parent = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const view = new EditorView({ parent: parent.current!, state: resting.get(id) ?? createState(id) });
    const stop = effect(() => {
      const [wanted, wrong] = [tabOf(id)?.dsl, fault.value];
      // The view may be in the middle of the update that changed the text.
      queueMicrotask(() => {
        if (wanted === undefined || wanted !== tabOf(id)?.dsl) return;
        if (wanted !== view.state.doc.toString()) view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: wanted } });
        if (wrong && wrong.text !== wanted) return;
        view.dispatch({ effects: underline.of(wrong?.error.span && { span: placesOf(wanted, wrong.error.span), message: wrong.error.reason ?? "" }) });
      });
    });
    return () => {
      stop();
      closeCompletion(view);
      resting.set(id, view.state);
      for (const known of resting.keys()) if (!tabOf(known)) resting.delete(known);
      view.destroy();
    };
  }, []);
  return <div class="editor" ref={parent} />;
}
