// The keys and commands that shape the text.

import { setBlockType, toggleMark } from "prosemirror-commands";
import { type Command, TextSelection } from "prosemirror-state";
import type { EditorView } from "prosemirror-view";
import { schema } from "./schema";
import { isBlank, tracking } from "./tracking";

const { heading, paragraph, sceneBreak, lineBreak } = schema.nodes;

export const toggleItalic = toggleMark(schema.marks.italic);
export const toggleBold = toggleMark(schema.marks.bold);

export const toggleHeading: Command = (state, dispatch) =>
  setBlockType(state.selection.$from.parent.type === heading ? paragraph : heading)(state, dispatch);

export const insertLineBreak: Command = (state, dispatch) => {
  dispatch?.(state.tr.replaceSelectionWith(lineBreak.create()).scrollIntoView());
  return true;
};

/** In an empty paragraph it goes before the cursor, and otherwise after the paragraph. */
export const insertSceneBreak: Command = (state, dispatch) => {
  const { $to } = state.selection;
  if (!$to.parent.isTextblock) return false;
  const transaction = state.tr;
  if ($to.parentOffset === 0) transaction.insert($to.before(), sceneBreak.create());
  else {
    const isLast = $to.after() === state.doc.content.size;
    transaction.insert($to.after(), [sceneBreak.create(), ...(isLast ? [paragraph.create()] : [])]);
    transaction.setSelection(TextSelection.near(transaction.doc.resolve($to.after() + 1)));
  }
  dispatch?.(transaction.scrollIntoView());
  return true;
};

/** A space after a full stop steps into the next keyword's place, which has its space already. */
export function stepIntoNextPlace(view: EditorView, from: number, to: number, text: string): boolean {
  const { state } = view;
  if (text !== " " || from !== to) return false;
  const isWaiting = tracking(state).sentences.some((each) => each.to === to + 1 && isBlank(state, each));
  const around = state.doc.textBetween(Math.max(0, from - 3), to + 1);
  if (!isWaiting || !/[.!?…]["'”’]? $/.test(around)) return false;
  view.dispatch(state.tr.setSelection(TextSelection.create(state.doc, to + 1)));
  return true;
}
