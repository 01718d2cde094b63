// What the server has yet to save. It waits in the browser's storage, so a reload cannot lose it.

import { applied, type Change, changeBetween } from "./paragraphs";
import type { Action, Paragraph } from "./types";

export interface Entry {
  id: string;
  action: Action;
  /** The page's text before the action, and after it. */
  before: Paragraph[];
  after: Paragraph[];
}

interface Stored {
  at: number;
  start: Paragraph[];
  entries: { id: string; action: Action; change: Change | null }[];
}

type Store = Pick<Storage, "getItem" | "setItem" | "removeItem" | "key" | "length">;

export class Outbox {
  entries: Entry[] = [];
  /** False while the browser refuses to store what is waiting. */
  isKept = true;
  readonly key: string;
  readonly #store: () => Store;

  constructor(key: string, store: () => Store) {
    this.key = key;
    this.#store = store;
  }

  /** Those that this draft's pages have left behind, oldest first. */
  static leftovers(prefix: string, store: () => Store): Outbox[] {
    try {
      const keys = Array.from({ length: store().length }, (_, index) => store().key(index) ?? "");
      return keys
        .filter((key) => key.startsWith(prefix))
        .map((key): [string, Stored] => [key, JSON.parse(store().getItem(key) ?? "")])
        .sort(([, first], [, second]) => first.at - second.at)
        .map(([key, { start, entries }]) => {
          const outbox = new Outbox(key, store);
          for (const { id, action, change } of entries) {
            const before = outbox.entries.at(-1)?.after ?? start;
            outbox.entries.push({ id, action, before, after: applied(before, change) });
          }
          return outbox;
        });
    } catch {
      return [];
    }
  }

  /** One spell of typing stays one entry, unless its beginning may already have been sent. */
  add(entry: Entry): void {
    const last = this.entries.length > 1 ? this.entries.at(-1) : undefined;
    const { action } = entry;
    if (last?.action.kind === "edit" && action.kind === "edit" && last.action.burst === action.burst) {
      this.replace([...this.entries.slice(0, -1), { ...entry, before: last.before }]);
    } else this.replace([...this.entries, entry]);
  }

  replace(entries: Entry[]): void {
    this.entries = entries;
    try {
      const [first] = entries;
      if (first) this.#store().setItem(this.key, JSON.stringify(stored(first.before, entries)));
      else this.#store().removeItem(this.key);
      this.isKept = true;
    } catch {
      this.isKept = entries.length === 0;
    }
  }
}

function stored(start: Paragraph[], entries: Entry[]): Stored {
  const brief = ({ id, action, before, after }: Entry) => ({
    id,
    action,
    change: changeBetween(before, after),
  });
  return { at: Date.now(), start, entries: entries.map(brief) };
}
