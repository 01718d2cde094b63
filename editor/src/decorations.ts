// What is drawn over the text: keywords, locks, places still to be written, and the model at work.

import { type EditorState, Plugin, TextSelection } from "prosemirror-state";
import { Decoration, DecorationSet, type EditorView } from "prosemirror-view";
import { element } from "./dom";
import { atHand, isBlank, type Tracked, tracking, trackingKey } from "./tracking";
import type { Work } from "./types";

export interface Showing {
  authors: boolean;
  /** Whether the writer has been in the text, so that there is a sentence at hand. */
  hand: boolean;
  work: Record<string, Work>;
}

/** These change only when a draft is shown, so a keystroke merely shifts them. */
export function lastingDecorations(showing: Showing): Plugin<DecorationSet> {
  return new Plugin({
    state: {
      init: (_, state) => marks(state, showing),
      apply: (transaction, old, _, state) =>
        transaction.getMeta(trackingKey)
          ? marks(state, showing)
          : old.map(transaction.mapping, transaction.doc),
    },
    props: {
      decorations(state) {
        return this.getState(state);
      },
    },
  });
}

function marks(state: EditorState, showing: Showing): DecorationSet {
  const { draft, sentences, locks } = tracking(state);
  const offered = new Set(draft.offers.map(({ target }) => target));
  const found = locks.map(({ from, to }) =>
    Decoration.inline(from, to, { class: "locked", title: "Locked" }),
  );
  for (const { sentence, from, to } of sentences) {
    const { mark, start, stale, missed, author, id } = sentence;
    const classes = [
      (stale || missed) && "stale",
      offered.has(id) && "offered",
      showing.authors && `by-${author}`,
    ];
    if (classes.some(Boolean))
      found.push(Decoration.inline(from, to, { class: classes.filter(Boolean).join(" ") }));
    if (mark)
      found.push(Decoration.inline(from + mark[0] - start, from + mark[1] - start, { nodeName: "mark" }));
  }
  return DecorationSet.create(state.doc, found);
}

export function passingDecorations(showing: Showing): Plugin {
  const decorations = (state: EditorState) => {
    const { from, to } = atHand(state);
    const found = showing.hand ? [Decoration.inline(from, to, { class: "at-hand" })] : [];
    let labelled: Tracked | undefined;
    for (const tracked of tracking(state).sentences) {
      const work = showing.work[tracked.sentence.id];
      if (work?.kind === "continue") {
        const at = Math.min(tracked.from + work.offset, state.doc.content.size - 1);
        found.push(widget(at, "ghost", work.partial || " "));
      } else if (!isBlank(state, tracked)) {
        if (work && work.kind !== "summarise")
          found.push(Decoration.inline(tracked.from, tracked.to, { class: "busy" }));
      } else if (work?.running && !work.suggesting) {
        found.push(widget(tracked.to, "ghost", ` ${work.partial.trim()}`));
        labelled = tracked;
      } else if (labelled?.beat !== tracked.beat && (tracked.beat.cue || labelled?.to !== tracked.to)) {
        const label = placeholder(state, tracked);
        if (label) found.push(widget(tracked.to, "blank", label));
        labelled = tracked;
      }
    }
    return DecorationSet.create(state.doc, found);
  };
  return new Plugin({ props: { decorations } });
}

function placeholder(state: EditorState, { beat, sentence, to }: Tracked): string {
  const isBegun = beat.sentences[0] !== sentence;
  if (beat.cue) return isBegun ? "…" : beat.cue;
  if (to === 1) return "Write here, or let the model begin";
  return state.doc.resolve(to).parent.content.size === 0 && !isBegun ? "…" : "";
}

function widget(at: number, kind: "blank" | "ghost", text: string): Decoration {
  const draw = (view: EditorView, position: () => number | undefined) => {
    const onmousedown = (event: Event) => {
      event.preventDefault();
      const $place = view.state.doc.resolve(position() ?? at);
      view.dispatch(view.state.tr.setSelection(TextSelection.near($place)));
      view.focus();
    };
    return element(`span.${kind}`, { onmousedown }, text);
  };
  return Decoration.widget(at, draw, { key: kind + text, side: 1, marks: [], stopEvent: () => true });
}
