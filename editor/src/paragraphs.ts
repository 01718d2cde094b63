// The manuscript as plain data: how two versions differ, and where a cursor goes between them.

import type { Kind, Look, Paragraph } from "./types";

/** The paragraphs from `first` up to `stop` are replaced. */
export interface Change {
  first: number;
  stop: number;
  paragraphs: Paragraph[];
}

/** A character with its look, or the "\n" that opens a paragraph with its kind. */
export type Letter = [character: string, look: Look | Kind];

const CONTEXT = 30;
const signatures = new WeakMap<Paragraph, string>();

function signature(paragraph: Paragraph): string {
  const known = signatures.get(paragraph) ?? paragraph.kind + JSON.stringify(paragraph.runs);
  signatures.set(paragraph, known);
  return known;
}

function sharedLength(most: number, isSame: (index: number) => boolean): number {
  let length = 0;
  while (length < most && isSame(length)) length++;
  return length;
}

export function changeBetween(old: Paragraph[], next: Paragraph[]): Change | null {
  const same = (a?: Paragraph, b?: Paragraph) => a === b || (!!a && !!b && signature(a) === signature(b));
  const most = Math.min(old.length, next.length);
  const first = sharedLength(most, (index) => same(old[index], next[index]));
  if (first === most && old.length === next.length) return null;
  const last = sharedLength(most - first, (index) => same(old.at(-1 - index), next.at(-1 - index)));
  return { first, stop: old.length - last, paragraphs: next.slice(first, next.length - last) };
}

export function applied(old: Paragraph[], change: Change | null): Paragraph[] {
  return change ? [...old.slice(0, change.first), ...change.paragraphs, ...old.slice(change.stop)] : old;
}

export function textOf(paragraphs: Paragraph[]): string {
  return paragraphs.map(({ runs }) => `\n${runs.map(([text]) => text).join("")}`).join("");
}

export function addRun(runs: Paragraph["runs"], text: string, look: Look): void {
  const last = runs.at(-1);
  if (last?.[1] === look) last[0] += text;
  else runs.push([text, look]);
}

export function toLetters(paragraphs: Paragraph[]): Letter[] {
  return paragraphs.flatMap(({ kind, runs }): Letter[] => [
    ["\n", kind],
    ...runs.flatMap(([text, look]) => text.split("").map((character): Letter => [character, look])),
  ]);
}

export function fromLetters(letters: Letter[]): Paragraph[] {
  const paragraphs: Paragraph[] = [];
  for (const [character, look] of letters) {
    if (character === "\n") paragraphs.push({ kind: look as Kind, runs: [] });
    else addRun(paragraphs.at(-1)?.runs ?? [], character, look as Look);
  }
  return paragraphs;
}

/** A cursor that `follows` goes to the end of text that is put in at it. */
export function cursorAfter(old: string, next: string, cursor: number, follows: boolean): number {
  const keepsStart = next.startsWith(old.slice(0, cursor));
  if (next.endsWith(old.slice(cursor)) && (follows || !keepsStart)) return next.length - old.length + cursor;
  if (keepsStart) return cursor;
  const before = old.slice(Math.max(0, cursor - CONTEXT), cursor);
  const found = next.indexOf(before);
  return found < 0 ? Math.min(cursor, next.length) : found + before.length;
}

export function endOfChange(old: string, next: string): number {
  const most = Math.min(old.length, next.length);
  const start = sharedLength(most, (index) => old[index] === next[index]);
  return next.length - sharedLength(most - start, (index) => old.at(-1 - index) === next.at(-1 - index));
}
