// Colours for the pipe language, and the underline of an error.
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

const TOKENS = new RegExp(
  [
    /(?<comment>^[ \t]*#.*)/,
    /(?<text>"[^"]*"?|(?<![\w])'[^']*')/,
    /(?<bar>\|)/,
    /(?<option>[\w-]+(?==))/,
    /(?<number>(?<![\w.])\d+(?:\.\d+)?(?![\w.]))/,
    /(?<word>[\w.-]+)/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gm",
);

export const colours = EditorView.decorations.compute(["doc"], (state) => {
  let startsStage = true;
  const marks = Array.from(state.doc.toString().matchAll(TOKENS), (match) => {
    const kind = Object.keys(match.groups!).find((name) => match.groups![name] !== undefined);
    const mark = Decoration.mark({ class: `token-${kind === "word" && startsStage ? "step" : kind}` });
    startsStage = kind === "bar" || (startsStage && kind === "comment");
    return mark.range(match.index, match.index + match[0].length);
  });
  return Decoration.set(marks);
});

export const underline = StateEffect.define<{ span: [number, number]; message: string } | undefined>();

export const underlined = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { effects, changes, newDoc }) {
    const change = effects.find((effect) => effect.is(underline));
    if (!change) return marks.map(changes);
    if (!change.value || newDoc.length === 0) return Decoration.none;
    // An error at the very end takes the last character.
    const start = Math.min(change.value.span[0], newDoc.length - 1);
    const end = Math.min(Math.max(change.value.span[1], start + 1), newDoc.length);
    return Decoration.set(Decoration.mark({ class: "wrong", attributes: { title: change.value.message } }).range(start, end));
  },
  provide: (field) => EditorView.decorations.from(field),
});
