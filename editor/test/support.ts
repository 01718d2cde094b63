import { fromLetters, type Letter } from "../src/paragraphs";
import type { Draft, Paragraph } from "../src/types";

/** From a text in which each paragraph begins with "\n". */
export function paragraphsOf(text: string): Paragraph[] {
  return fromLetters(text.split("").map((character): Letter => [character, " "]));
}

/** With a beat for each of the sentences, which are named by their text. */
export function draftWith(text: string, sentences: string[], schema = "static"): Draft {
  const beats = sentences.map((id) => {
    const start = text.indexOf(id);
    return { id, cue: id, sentences: [{ id, start, end: start + id.length, author: "person" }] };
  });
  return {
    schema,
    paragraphs: paragraphsOf(text),
    beats,
    locks: [],
    offers: [],
    scenes: [],
  } as unknown as Draft;
}

export function memoryStore(): Storage {
  const items = new Map<string, string>();
  return {
    get length() {
      return items.size;
    },
    key: (index) => [...items.keys()][index] ?? null,
    getItem: (key) => items.get(key) ?? null,
    setItem: (key, value) => void items.set(key, value),
    removeItem: (key) => void items.delete(key),
    clear: () => items.clear(),
  };
}
