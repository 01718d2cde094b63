// A short text beside the story, edited in place: the title, a part of the plan, or a note.

import { element, randomId } from "./dom";
import type { Session } from "./session";

const SAVE_EVERY_MS = 400;
const squeezed = (text: string) => text.normalize().replace(/\s+/g, "");

export interface Box {
  root: HTMLElement;
  input: HTMLTextAreaElement;
  /** Leaves the writer's own spacing alone while they are in it. */
  show(text: string): void;
}

/** A text area that grows with its text, by way of an invisible copy. */
export function box(label: string, placeholder: string, hasLines = false): Box {
  const input = element("textarea", { rows: 1, cols: 1, placeholder, "aria-label": label });
  const root = element("div.field", {}, input);
  const resize = () => {
    root.dataset.text = input.value || input.placeholder;
  };
  input.addEventListener("input", resize);
  input.addEventListener("keydown", (event) => {
    if (event.isComposing || !(event.key === "Escape" || (event.key === "Enter" && !hasLines))) return;
    event.preventDefault();
    input.dispatchEvent(new Event("finish"));
  });
  input.addEventListener("blur", () => input.dispatchEvent(new Event("finish")));
  const show = (text: string) => {
    const isSame = input.matches(":focus") && squeezed(input.value) === squeezed(text);
    if (!isSame && input.value !== text) input.value = text;
    if (root.dataset.text !== (input.value || input.placeholder)) resize();
  };
  return { root, input, show };
}

export interface Saver {
  watch(input: HTMLTextAreaElement): void;
  save(): void;
  /** The text to show, or null while typing is unsent. */
  shown(saved: string): string | null;
}

/** `savesWhileTyping` says which texts are worth saving before the writer leaves the field. */
export function saver(
  session: Session,
  target: string,
  read: () => string,
  savesWhileTyping: (text: string) => boolean = () => true,
): Saver {
  let base = "";
  let burst = randomId();
  let timer = 0;

  function save(): void {
    if (!session.unsent.delete(save)) return;
    const [text, seen] = [read(), base];
    base = text;
    session.refused.set(target, null);
    session.send({ kind: "type", target, text, base: seen, burst });
  }

  function onInput(): void {
    session.unsent.add(save);
    if (!timer)
      timer = setTimeout(() => {
        timer = 0;
        if (savesWhileTyping(read())) save();
      }, SAVE_EVERY_MS);
    session.onChange();
  }

  return {
    save,
    watch(input) {
      input.addEventListener("input", onInput);
      input.addEventListener("finish", () => {
        save();
        burst = randomId();
      });
    },
    shown(saved) {
      if (session.unsent.has(save)) return null;
      base = saved;
      return session.refused.byTarget[target]?.text ?? saved;
    },
  };
}

export interface Field extends Box {
  save(): void;
}

export function field(
  session: Session,
  target: string,
  own: Box,
  savesWhileTyping?: (text: string) => boolean,
): Field {
  const saving = saver(session, target, () => own.input.value, savesWhileTyping);
  saving.watch(own.input);
  const show = (saved: string) => {
    const text = saving.shown(saved);
    if (text !== null) own.show(text);
    own.input.ariaInvalid = String(target in session.refused.byTarget);
  };
  return { ...own, show, save: saving.save };
}
