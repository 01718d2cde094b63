// Find text, and replace it.

import type { Node } from "prosemirror-model";
import { type EditorState, Plugin, PluginKey, type Transaction } from "prosemirror-state";
import { Decoration, DecorationSet } from "prosemirror-view";
import { literally } from "./dom";
import { type Range, tracking } from "./tracking";

export interface Query {
  text: string;
  matchesCase: boolean;
  isWholeWord: boolean;
}

interface Finding {
  query: Query | null;
  matches: Range[];
  marks: DecorationSet;
}

const MOST_MARKED = 300;
export const findKey = new PluginKey<Finding>("find");

export function matchesIn(doc: Node, { text, matchesCase, isWholeWord }: Query): Range[] {
  const sought = literally(text).replace(/['’]/g, "['’]").replace(/["“”]/g, '["“”]');
  const edges = isWholeWord ? ["(?<![\\p{L}\\p{N}])", "(?![\\p{L}\\p{N}])"] : ["", ""];
  const pattern = new RegExp(edges.join(sought), matchesCase ? "gu" : "giu");
  const matches: Range[] = [];
  doc.forEach((paragraph, position) => {
    for (const match of text
      ? paragraph.textBetween(0, paragraph.content.size, "", " ").matchAll(pattern)
      : []) {
      const from = position + 1 + match.index;
      matches.push({ from, to: from + match[0].length });
    }
  });
  return matches;
}

export const findPlugin = new Plugin<Finding>({
  key: findKey,
  state: {
    init: () => ({ query: null, matches: [], marks: DecorationSet.empty }),
    apply(transaction, old) {
      const asked: Query | null | undefined = transaction.getMeta(findKey);
      if (asked === undefined && !(old.query && (transaction.docChanged || transaction.selectionSet)))
        return old;
      const query = asked === undefined ? old.query : asked;
      const matches = query ? matchesIn(transaction.doc, query) : [];
      const here = matches.findLastIndex(({ from }) => from <= transaction.selection.from);
      const near = matches.slice(Math.max(0, here - MOST_MARKED / 2)).slice(0, MOST_MARKED);
      const marks = near.map(({ from, to }) => Decoration.inline(from, to, { class: "found" }));
      return { query, matches, marks: DecorationSet.create(transaction.doc, marks) };
    },
  },
  props: { decorations: (state) => findKey.getState(state)?.marks },
});

/** Also gives the number of matches that it left alone, in locked sentences. */
export function replacing(state: EditorState, matches: Range[], text: string): [Transaction, number] {
  const { locks } = tracking(state);
  const free = matches.filter(({ from, to }) => !locks.some((lock) => lock.from < to && from < lock.to));
  const transaction = state.tr;
  for (const { from, to } of free.toReversed()) {
    // "dog" becomes "wolf", and "Dog" becomes "Wolf".
    const isCapital = /^\p{Lu}/u.test(state.doc.textBetween(from, to)) && text === text.toLowerCase();
    const isSoughtSmall = /^\p{Ll}/u.test(findKey.getState(state)?.query?.text ?? "");
    const next = isCapital && isSoughtSmall ? text.replace(/^./u, (a) => a.toUpperCase()) : text;
    // Words that stay are left alone, so that they keep their italics.
    const kept = sharedWords(state.doc.textBetween(from, to, "", " "), next).length;
    transaction.insertText(next.slice(kept), from + kept, to);
  }
  return [transaction, matches.length - free.length];
}

/** The words that both begin with, each with the space after it. */
function sharedWords(first: string, second: string): string {
  let end = first.lastIndexOf(" ") + 1;
  while (end > 0 && !second.startsWith(first.slice(0, end)))
    end = first.slice(0, end - 1).lastIndexOf(" ") + 1;
  return first.slice(0, end);
}
