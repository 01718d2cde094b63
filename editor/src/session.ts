// One open draft: what the page shows, what the writer does, and when the two meet the server.

import type { EditorState } from "prosemirror-state";
import { Connection } from "./connection";
import { apiUrl, randomId } from "./dom";
import { foresee } from "./foresee";
import { History } from "./history";
import { Page } from "./page";
import { changeBetween } from "./paragraphs";
import { RefusedTexts } from "./refused";
import { toParagraphs } from "./schema";
import { atHand, draftOf } from "./tracking";
import type { Action, Draft, Request, State } from "./types";

const LEAVE_HISTORY_ALONE = ["dismiss", "stop", "retry", "restore"];
const FIRST_CORRECT = "First correct the text that is not saved.";
const AT_THE_CURSOR = ["complete", "sentence", "paragraph"];

export class Session {
  readonly connection: Connection;
  readonly history = new History<EditorState>();
  readonly refused: RefusedTexts;
  /** One function for each field that holds typing, which sends it. */
  readonly unsent = new Set<() => void>();
  /** Why the last action could not be done. */
  refusal = "";
  readonly url: URL;
  readonly onChange: () => void;
  readonly #paper: HTMLElement;
  #page: Page | null = null;
  #shown: Draft | null = null;

  constructor(draftId: string, paper: HTMLElement, onChange: () => void, inUse: string[]) {
    this.url = apiUrl(`drafts/${draftId}`);
    this.onChange = onChange;
    this.refused = new RefusedTexts(`planwrite-refused:${draftId}`);
    this.#paper = paper;
    this.connection = new Connection({
      url: this.url,
      storageKey: `planwrite-outbox:${draftId}:`,
      store: () => localStorage,
      newId: randomId,
      inUse,
      onAnswer: (action, refusal) => this.#onAnswer(action, refusal),
    });
  }

  get isOpen(): boolean {
    return this.#page !== null;
  }

  get page(): Page {
    return this.#page as Page;
  }

  get state(): State {
    return this.connection.state as State;
  }

  get draft(): Draft {
    return this.page.draft;
  }

  get isSaving(): boolean {
    return this.connection.isSaving || this.unsent.size > 0 || this.page.isTyping;
  }

  send(action: Action): void {
    if (action.kind !== "type") this.flush();
    this.page.endBurst();
    this.refusal = "";
    if (this.connection.textRefusal && action.kind !== "type") this.refuse(FIRST_CORRECT);
    else this.#queue(action, this.#foresee(action));
  }

  step(kind: "undo" | "redo"): void {
    const { connection, history, page } = this;
    this.flush();
    page.endBurst();
    this.refusal = "";
    if (connection.textRefusal) {
      if (kind === "undo") page.show({ ...this.state.draft, paragraphs: connection.withdrawText() });
      this.onChange();
    } else if (connection.trouble && !(kind === "undo" ? history.canUndo : history.canRedo)) {
      // It would show nothing now, and take text away later.
      this.refuse(`To ${kind} further, PlanWrite has to be back.`);
    } else {
      const step = history.step(kind, page.state);
      page.cursor = "goes to the change";
      this.#queue({ kind, burst: step?.burst ?? "" }, step ? draftOf(step.snapshot) : null);
    }
  }

  generate(request: Request, target = ""): void {
    if (!this.#isHeldUp()) this.send({ kind: "generate", request, target });
  }

  /** For the selection, the sentence at hand, or the cursor. */
  generateHere(request: Request, instruction = ""): void {
    if (this.#isHeldUp()) return;
    const { page } = this;
    const isAtCursor = AT_THE_CURSOR.includes(request);
    const span = page.spanOf(isAtCursor ? page.state.selection : atHand(page.state));
    this.send({ kind: "generate", request, span, instruction });
    page.cursor = isAtCursor ? "follows" : "stays";
  }

  refuse(message: string): void {
    this.refusal = message;
    this.onChange();
  }

  flush(): void {
    for (const save of [...this.unsent]) save();
    this.#page?.flush();
  }

  /** Resolves to whether the server has the draft as the page shows it. */
  async saved(): Promise<boolean> {
    const { connection } = this;
    this.flush();
    while (connection.isSaving && !connection.trouble && !connection.textRefusal) {
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
    if (connection.trouble) this.refuse("That has to wait for PlanWrite. Copy story works without it.");
    return !connection.trouble && !this.#isHeldUp();
  }

  /** The page shows a refused text while the draft holds another, which is the one that would be used. */
  #isHeldUp(): boolean {
    this.flush();
    const isHeldUp =
      this.connection.textRefusal !== "" || (!this.refused.isEmpty && !this.connection.isSaving);
    if (isHeldUp) this.refuse(FIRST_CORRECT);
    return isHeldUp;
  }

  #queue(action: Action, foreseen: Draft | null): void {
    const before = toParagraphs(this.page.state.doc);
    if (foreseen) {
      this.page.show(foreseen);
      this.#shown = null;
    }
    this.connection.send(action, before, toParagraphs(this.page.state.doc));
    this.onChange();
  }

  #foresee(action: Action): Draft | null {
    const foreseen = foresee(draftOf(this.page.state), action);
    this.page.cursor = "stays";
    if (foreseen) this.history.record(this.page.state, action.kind === "type" ? action.burst : "");
    else if (!LEAVE_HISTORY_ALONE.includes(action.kind)) this.history.forget();
    return foreseen;
  }

  #onTyped(before: EditorState, after: EditorState, burst: string): void {
    const [old, typed] = [toParagraphs(before.doc), toParagraphs(after.doc)];
    this.#shown = null;
    if (changeBetween(old, typed)) {
      this.history.record(before, burst);
      const [cursor] = this.page.spanOf(after.selection);
      this.connection.send({ kind: "edit", cursor, burst }, old, typed);
    }
    this.onChange();
  }

  #onAnswer(action?: Action, refusal = ""): void {
    if (action?.kind === "type")
      this.refused.set(action.target, refusal ? { text: action.text, message: refusal } : null);
    else if (refusal) this.refusal = refusal;
    const { state, isSaving, textRefusal, unsavedText } = this.connection;
    if (refusal || textRefusal) this.history.forget();
    if (state && !this.#page && (!isSaving || textRefusal)) {
      this.#open({ ...state.draft, paragraphs: unsavedText ?? state.draft.paragraphs });
    }
    if (state && this.#page) {
      const isWorkChanged = JSON.stringify(state.work) !== JSON.stringify(this.#page.showing.work);
      this.#page.showing.work = state.work;
      // The server's draft lacks whatever is still on its way, so it is shown only in a pause.
      if (!isSaving && !this.#page.isTyping && state.draft !== this.#shown) this.#adopt(state.draft);
      else if (isWorkChanged) this.#page.redraw();
    }
    this.onChange();
  }

  #adopt(draft: Draft): void {
    this.#shown = draft;
    if (this.page.show(draft) || draft.undo.startsWith("the model")) this.history.forget();
    if (this.page.cursor === "goes to the change") this.page.cursor = "stays";
  }

  #open(draft: Draft): void {
    this.#page = new Page(this.#paper, draft, {
      onTyped: (before, after, burst) => this.#onTyped(before, after, burst),
      onLocked: () => this.refuse("That sentence is locked. Unlock it to change it."),
      onChange: this.onChange,
    });
  }
}
