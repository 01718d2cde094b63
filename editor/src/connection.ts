// The conversation with the server about one draft: one request at a time, in the writer's order.

import { type Entry, Outbox } from "./outbox";
import { changeBetween } from "./paragraphs";
import type { Action, Draft, Paragraph, Span, State } from "./types";

const BUSY_POLL_MS = 200;
const IDLE_POLL_MS = 1000;
const TIMEOUT_MS = 30000;
const TEXT_CHANGED = 409;
const WORTH_RESENDING = [403, 502, 503, 504];

export interface Surroundings {
  url: URL;
  storageKey: string;
  store: () => Storage;
  newId: () => string;
  /** The keys of outboxes that other tabs still look after. */
  inUse: string[];
  /** Called after each exchange. `refusal` is why the server would not take that action. */
  onAnswer: (action?: Action, refusal?: string) => void;
}

type Sent = Omit<Draft, "paragraphs" | "locks"> & { paragraphs: Paragraph[] | null };
type Reply = Omit<State, "draft"> & { draft: Sent | null; message?: string };

export class Connection {
  state: State | null = null;
  /** Why nothing gets through at present. */
  trouble = "";
  /** Why the page's text cannot be saved as it is. It is tried again when it changes. */
  textRefusal = "";
  readonly #around: Surroundings;
  /** The last is this page's own. */
  readonly #outboxes: Outbox[];
  #isOpen = true;
  #wake = () => {};

  constructor(around: Surroundings) {
    this.#around = around;
    const own = new Outbox(around.storageKey + around.newId(), around.store);
    const left = Outbox.leftovers(around.storageKey, around.store);
    this.#outboxes = [...left.filter(({ key }) => !around.inUse.includes(key)), own];
  }

  get #outbox(): Outbox | undefined {
    return this.#outboxes.find(({ entries }) => entries.length > 0);
  }

  get isSaving(): boolean {
    return this.#outbox !== undefined;
  }

  get isKept(): boolean {
    return this.#outboxes.every(({ isKept }) => isKept);
  }

  /** The text that the waiting actions lead to. */
  get unsavedText(): Paragraph[] | undefined {
    return this.#outbox?.entries.at(-1)?.after;
  }

  send(action: Action, before: Paragraph[], after = before): void {
    const entry = { id: this.#around.newId(), action, before, after };
    const outbox = this.#outbox;
    if (this.textRefusal && outbox && action.kind === "edit") {
      // The refused text was never saved, so the correction takes its place.
      const [refused] = outbox.entries;
      const corrected = { ...entry, before: refused?.before ?? before };
      outbox.replace([corrected, ...typedFields(outbox.entries, after)]);
      this.textRefusal = "";
    } else (this.textRefusal ? outbox : this.#outboxes.at(-1))?.add(entry);
    this.#wake();
  }

  /** Gives up the refused text, and returns the one before it. */
  withdrawText(): Paragraph[] {
    const outbox = this.#outbox;
    const before = outbox?.entries[0]?.before ?? [];
    outbox?.replace(typedFields(outbox.entries, before));
    this.textRefusal = "";
    this.#wake();
    return before;
  }

  close(): void {
    this.#isOpen = false;
  }

  async run(): Promise<void> {
    const running = this.#converse();
    for (const { key } of this.#outboxes) navigator.locks?.request(key, () => running);
    await running;
  }

  async #converse(): Promise<void> {
    while (this.#isOpen || (this.isSaving && !this.textRefusal && !this.trouble)) {
      await this.step();
      if (this.isSaving && !this.trouble && !this.textRefusal) continue;
      const isBusy = !this.trouble && Object.keys(this.state?.work ?? {}).length > 0;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
        setTimeout(resolve, isBusy ? BUSY_POLL_MS : IDLE_POLL_MS);
      });
    }
  }

  /** Sends the first waiting action, or else asks for news. */
  async step(): Promise<void> {
    const outbox = this.textRefusal ? undefined : this.#outbox;
    const entry = outbox?.entries[0];
    let [status, reply] = await this.#exchange(entry, this.#tokenOf(entry?.before));
    if (status === TEXT_CHANGED) [status, reply] = await this.#exchange(entry);
    const message = reply.message ?? "The server could not do that. Its terminal says why.";
    const isRefused = status !== 200;
    if (isRefused && (!entry || WORTH_RESENDING.includes(status))) {
      this.trouble = message;
      return this.#around.onAnswer();
    }
    this.trouble = "";
    if (!isRefused) this.#receive(reply as Reply, entry);
    if (isRefused && entry?.action.kind === "edit") {
      this.textRefusal = message;
      // What was typed meanwhile may already be the correction.
      const latest = outbox?.entries.findLast(({ action }) => action.kind === "edit");
      if (latest && latest !== entry) this.send(latest.action, latest.before, latest.after);
      return this.#around.onAnswer();
    }
    outbox?.replace(outbox.entries.slice(1));
    this.#around.onAnswer(entry?.action, isRefused ? message : "");
  }

  #tokenOf(text?: Paragraph[]): string | undefined {
    const known = this.state?.draft;
    return text && known && !changeBetween(known.paragraphs, text) ? known.token : undefined;
  }

  async #exchange(entry?: Entry, token?: string): Promise<[number, Partial<Reply>]> {
    const url = new URL(this.#around.url + (entry ? `/actions/${entry.id}` : ""));
    url.search = `version=${this.state?.version ?? ""}&token=${this.state?.draft.token ?? ""}`;
    const options = entry && { method: "POST", body: JSON.stringify(bodyOf(entry, token ?? entry.before)) };
    try {
      const response = await fetch(url, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
      return [response.status, await (response.ok ? response.json() : response.json().catch(() => ({})))];
    } catch {
      return [503, { message: "PlanWrite is not answering. What you write is kept here until it is back." }];
    }
  }

  #receive({ draft: sent, ...news }: Reply, entry?: Entry): void {
    let draft = this.state?.draft;
    if (sent) {
      // The server leaves out a text that the page has: the one that it last gave, or was just sent.
      const paragraphs =
        sent.paragraphs ?? (sent.token === draft?.token ? draft.paragraphs : entry?.after) ?? [];
      const locked = sent.beats.flatMap((beat) => beat.sentences.filter((sentence) => sentence.locked));
      draft = { ...sent, paragraphs, locks: locked.map(({ start, end }): Span => [start, end]) };
    }
    if (draft) this.state = { ...this.state, ...news, draft };
  }
}

function typedFields(entries: Entry[], text: Paragraph[]): Entry[] {
  return entries
    .filter(({ action }) => action.kind === "type")
    .map((entry) => ({ ...entry, before: text, after: text }));
}

function bodyOf({ action, before, after }: Entry, seen: string | Paragraph[]): object {
  if (action.kind === "edit") {
    const change = changeBetween(before, after) ?? { first: 0, stop: 0, paragraphs: [] };
    return { kind: "edit", burst: action.burst, rewrite: { seen, cursor: action.cursor, ...change } };
  }
  if (!("span" in action && Array.isArray(action.span))) return action;
  const { span, ...rest } = action;
  return { ...rest, selection: { seen, start: span[0], end: span[1] } };
}
