// The flowing text: a ProseMirror view that reports typing, and can be shown another draft.

import { baseKeymap } from "prosemirror-commands";
import { keymap } from "prosemirror-keymap";
import { type Command, EditorState, TextSelection, type Transaction } from "prosemirror-state";
import { EditorView } from "prosemirror-view";
import { lastingDecorations, passingDecorations, type Showing } from "./decorations";
import { randomId } from "./dom";
import { findPlugin } from "./finding";
import { insertLineBreak, stepIntoNextPlace, toggleBold, toggleItalic } from "./formatting";
import { changeBetween, cursorAfter, endOfChange, textOf } from "./paragraphs";
import { Places, toDocument, toNode, toParagraphs } from "./schema";
import { isMidSentence, type Range, tracking, trackingKey, trackingPlugin } from "./tracking";
import type { Draft, Span } from "./types";

/** Saving waits for a gap between keys, so that it does not hold one up. */
const SAVE_AFTER_PAUSE_MS = 250;
const SAVE_AT_LATEST_MS = 2000;
const CLICK_MS = 50;
const PAUSE_THAT_ENDS_A_BURST_MS = 2000;

export interface PageListener {
  onTyped(before: EditorState, after: EditorState, burst: string): void;
  onLocked(): void;
  onChange(): void;
}

export class Page {
  readonly view: EditorView;
  readonly showing: Showing = { authors: false, hand: false, work: {} };
  /** What the cursor does when a draft with other text is next shown. */
  cursor: "stays" | "follows" | "goes to the change" = "stays";
  /** The bars above and below hide this much of the text. */
  readonly covered = { top: 0, bottom: 0, left: 0, right: 0 };
  readonly #listener: PageListener;
  #beforeTyping: EditorState | null = null;
  #burst = { id: "", at: 0, head: -1, isDeleting: false };
  #typedAt = -1;
  #timer = 0;
  #saveBy = 0;

  constructor(parent: HTMLElement, draft: Draft, listener: PageListener) {
    this.#listener = listener;
    const plugins = [
      trackingPlugin(draft, () => listener.onLocked()),
      lastingDecorations(this.showing),
      passingDecorations(this.showing),
      findPlugin,
      keymap({
        "Mod-i": toggleItalic,
        "Mod-b": toggleBold,
        "Shift-Enter": insertLineBreak,
        "Mod-Enter": () => true,
      }),
      keymap(baseKeymap),
    ];
    this.view = new EditorView(parent, {
      state: EditorState.create({ doc: toDocument(draft.paragraphs), plugins }),
      attributes: { role: "textbox", "aria-label": "Story", "aria-multiline": "true" },
      scrollThreshold: this.covered,
      scrollMargin: this.covered,
      handleTextInput: stepIntoNextPlace,
      handleDOMEvents: { focus: () => this.#takeInHand() },
      dispatchTransaction: (transaction) => this.#dispatch(transaction),
    });
  }

  get state(): EditorState {
    return this.view.state;
  }

  get draft(): Draft {
    return tracking(this.state).draft;
  }

  get isTyping(): boolean {
    return this.#beforeTyping !== null || this.view.composing;
  }

  get isMidSentence(): boolean {
    return isMidSentence(this.state, this.#typedAt === this.state.selection.head);
  }

  spanOf({ from, to }: Range): Span {
    const places = new Places(this.state.doc);
    return [places.offset(from), places.offset(to)];
  }

  run(command: Command): void {
    command(this.state, this.view.dispatch, this.view);
    this.view.focus();
  }

  goTo(position: number): void {
    this.view.focus();
    const selection = TextSelection.near(this.state.doc.resolve(position));
    this.view.dispatch(this.state.tr.setSelection(selection).scrollIntoView());
  }

  redraw(): void {
    this.#catchUpWithCursor();
    if (!this.view.composing) this.view.updateState(this.state.apply(this.state.tr));
  }

  /** Report what has been typed, now. */
  flush(): void {
    clearTimeout(this.#timer);
    const before = this.#beforeTyping;
    this.#beforeTyping = null;
    if (before) this.#listener.onTyped(before, this.state, this.#burst.id);
  }

  endBurst(): void {
    this.flush();
    this.#burst.head = -1;
  }

  /** Returns whether the text changed. */
  show(draft: Draft): boolean {
    this.#catchUpWithCursor();
    const { doc, tr: transaction, selection } = this.state;
    const [old, places] = [toParagraphs(doc), new Places(doc)];
    const change = changeBetween(old, draft.paragraphs);
    if (change) {
      const [from, to] = [places.startOfParagraph(change.first), places.startOfParagraph(change.stop)];
      transaction.replaceWith(from, to, change.paragraphs.map(toNode));
      const [then, now, next] = [textOf(old), textOf(draft.paragraphs), new Places(transaction.doc)];
      const moved = (position: number) => {
        const isSought = this.cursor === "goes to the change";
        const offset = cursorAfter(then, now, places.offset(position), this.cursor === "follows");
        return transaction.doc.resolve(next.position(isSought ? endOfChange(then, now) : offset));
      };
      transaction.setSelection(TextSelection.between(moved(selection.anchor), moved(selection.head)));
      if (this.cursor !== "stays") transaction.scrollIntoView();
      this.#burst.head = -1;
    }
    this.view.updateState(this.state.apply(transaction.setMeta(trackingKey, draft)));
    return change !== null;
  }

  /** The browser reports a moved cursor a moment late, and drawing before that would put it back. */
  #catchUpWithCursor(): void {
    document.dispatchEvent(new Event("selectionchange"));
  }

  #takeInHand(): boolean {
    // Redrawing now would spoil the click that is placing the cursor.
    this.showing.hand = true;
    setTimeout(() => {
      this.redraw();
      this.#listener.onChange();
    }, CLICK_MS);
    return false;
  }

  #dispatch(transaction: Transaction): void {
    const before = this.state;
    const after = before.apply(transaction);
    const typesOn = this.isTyping && after.doc !== before.doc;
    if (after.doc !== before.doc) this.#noteTyping(before, after, transaction);
    if (!after.selection.eq(before.selection)) this.cursor = "stays";
    this.view.updateState(after);
    // In a run of keys, the bars can wait until the letter has been drawn.
    if (typesOn) requestAnimationFrame(() => setTimeout(this.#listener.onChange));
    else this.#listener.onChange();
  }

  /** A burst is one run of typing or deleting in one place. Anything larger is a step of its own. */
  #noteTyping(before: EditorState, after: EditorState, transaction: Transaction): void {
    const growth = after.doc.content.size - before.doc.content.size;
    const isKeystroke = transaction.steps.length === 1 && (Math.abs(growth) === 1 || this.view.composing);
    const { at, head, isDeleting } = this.#burst;
    const goesOn = isKeystroke && head === before.selection.head && isDeleting === growth < 0;
    const isNew = !goesOn || Date.now() - at > PAUSE_THAT_ENDS_A_BURST_MS;
    if (isNew) this.flush();
    this.#typedAt = after.selection.head;
    const isOpen = isKeystroke || !before.selection.empty;
    const id = isNew ? randomId() : this.#burst.id;
    this.#burst = {
      id,
      at: Date.now(),
      head: isOpen ? after.selection.head : -1,
      isDeleting: isKeystroke && growth < 0,
    };
    if (!this.#beforeTyping) [this.#beforeTyping, this.#saveBy] = [before, Date.now() + SAVE_AT_LATEST_MS];
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.flush(), Math.min(SAVE_AFTER_PAUSE_MS, this.#saveBy - Date.now()));
  }
}
