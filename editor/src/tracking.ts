// Where the draft's sentences and locks are in the text, as it is typed in.

import { type EditorState, Plugin, PluginKey, type Transaction } from "prosemirror-state";
import { Places, toParagraphs } from "./schema";
import type { Beat, Draft, Sentence, Span } from "./types";

export interface Range {
  from: number;
  to: number;
}

export interface Tracked extends Range {
  beat: Beat;
  sentence: Sentence;
}

interface Tracking {
  /** As it was last shown. Its offsets are from then. */
  draft: Draft;
  sentences: Tracked[];
  locks: Range[];
}

/** A transaction that shows a draft has it as this plugin's meta value. */
export const trackingKey = new PluginKey<Tracking>("tracking");

const SENTENCES = new Intl.Segmenter("en", { granularity: "sentence" });

export function tracking(state: EditorState): Tracking {
  return trackingKey.getState(state) as Tracking;
}

export function trackingPlugin(first: Draft, onLocked: () => void): Plugin<Tracking> {
  return new Plugin({
    key: trackingKey,
    state: {
      init: (_, { doc }) => placed(first, new Places(doc)),
      apply(transaction, old) {
        const shown: Draft | undefined = transaction.getMeta(trackingKey);
        if (shown) return placed(shown, new Places(transaction.doc));
        return transaction.docChanged ? mapped(old, transaction) : old;
      },
    },
    filterTransaction(transaction, state) {
      const isAllowed = transaction.getMeta(trackingKey) || !changesAny(transaction, tracking(state).locks);
      if (!isAllowed) onLocked();
      return Boolean(isAllowed);
    },
  });
}

function placed(draft: Draft, places: Places): Tracking {
  const range = (start: number, end: number) => ({ from: places.position(start), to: places.position(end) });
  const sentences = draft.beats.flatMap((beat) =>
    beat.sentences.map((sentence) => ({ beat, sentence, ...range(sentence.start, sentence.end) })),
  );
  return { draft, sentences, locks: draft.locks.map(([start, end]) => range(start, end)) };
}

/** What is typed at a sentence's edge counts as part of it until the server has split it. */
function mapped({ draft, sentences, locks }: Tracking, { mapping }: Transaction): Tracking {
  let done = 0;
  return {
    draft,
    sentences: sentences.map((old) => {
      const from = Math.max(done, mapping.map(old.from, -1));
      done = Math.max(from, mapping.map(old.to, 1));
      return from === old.from && done === old.to ? old : { ...old, from, to: done };
    }),
    locks: locks.map(({ from, to }) => ({ from: mapping.map(from, 1), to: mapping.map(to, -1) })),
  };
}

function changesAny({ mapping }: Transaction, ranges: Range[]): boolean {
  return ranges.some(({ from, to }) => {
    let isChanged = false;
    for (const map of mapping.maps) {
      map.forEach((start, end) => {
        isChanged ||= start < to && from < end;
      });
      [from, to] = [map.map(from, 1), map.map(to, -1)];
    }
    return isChanged;
  });
}

/** The draft with the page's own text, and offsets to match. */
export function draftOf(state: EditorState): Draft {
  const { draft, sentences, locks } = tracking(state);
  const places = new Places(state.doc);
  const spanOf = ({ from, to }: Range): Span => [places.offset(from), places.offset(to)];
  const current = new Map(
    sentences.map((tracked): [string, Sentence] => {
      const { sentence } = tracked;
      const [start, end] = spanOf(tracked);
      const shift = start - sentence.start;
      const mark = isIntact(tracked) ? sentence.mark?.map((at) => at + shift) : undefined;
      return [sentence.id, { ...sentence, start, end, mark: mark as Span | undefined }];
    }),
  );
  const beats = draft.beats.map((beat) => ({
    ...beat,
    sentences: beat.sentences.map((sentence) => current.get(sentence.id) ?? sentence),
  }));
  return { ...draft, beats, locks: locks.map(spanOf), paragraphs: toParagraphs(state.doc) };
}

export function isIntact({ from, to, sentence }: Tracked): boolean {
  return to - from === sentence.end - sentence.start;
}

export function isBlank(state: EditorState, { from, to, sentence }: Tracked): boolean {
  return !sentence.author && (from === to || !state.doc.textBetween(from, to).trim());
}

export interface AtHand extends Range {
  /** The sentence that it is, or begins in. */
  tracked?: Tracked;
  isSelected: boolean;
  isLocked: boolean;
}

/** The selection, or else the sentence at the cursor. */
export function atHand(state: EditorState): AtHand {
  const { sentences, locks } = tracking(state);
  const { from, to, empty, $from } = state.selection;
  const tracked =
    sentences.find((each) => each.from <= from && from < each.to + Number(empty)) ??
    sentences.findLast((each) => $from.start() <= each.from && each.to <= from);
  let range: Range = { from, to };
  if (empty && tracked && isIntact(tracked)) range = { from: tracked.from, to: tracked.to };
  else if (empty && $from.parent.isTextblock) {
    const text = $from.parent.textBetween(0, $from.parent.content.size, "", " ");
    const found = SENTENCES.segment(text).containing(Math.max(0, $from.parentOffset - 1));
    const start = $from.start() + (found?.index ?? 0);
    range = { from: start, to: start + (found?.segment.trimEnd().length ?? 0) };
  }
  const isLocked = locks.some((lock) => lock.from < range.to && range.from < lock.to);
  return { ...range, tracked, isSelected: !empty, isLocked };
}

/** Whether the cursor ends words that do not yet make a sentence. A new one may be typed before another. */
export function isMidSentence({ selection: { $from, empty } }: EditorState, hasJustTyped: boolean): boolean {
  if (!empty || $from.parent.type.name !== "paragraph") return false;
  const before = $from.parent.textBetween(0, $from.parentOffset, "", " ").trim();
  const after = $from.parent.textBetween($from.parentOffset, $from.parent.content.size, "", " ").trim();
  const isAtItsEnd = after === "" || (hasJustTyped && /^["“]?\p{Lu}/u.test(after));
  return isAtItsEnd && before !== "" && !/([.!?…]["'”’)]*|—["”])$/.test(before);
}
