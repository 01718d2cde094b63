// A text that is edited in place. A mirror beneath the textarea sizes it and shows the highlight.

import { element, highlighted, paint, randomId } from "./dom.js";

const SAVE_EVERY_MS = 400;
const tidy = (text) => text.normalize().replace(/\s+/g, " ").trim();

// `savesWhileTyping` says which texts are worth saving before the writer leaves the field.
export function field(session, target, { savesWhileTyping = () => true, onEnter } = {}) {
  const mirror = element("div.mirror", { "aria-hidden": "true" });
  const input = element("textarea", { rows: 1, cols: 1, oninput, onkeydown, onblur });
  const root = element("div.field", {}, mirror, input);
  let shown = { text: "" };
  let base = "";
  let burst = randomId();
  let timer = null;

  function oninput() {
    session.unsent.add(save);
    timer ??= setTimeout(() => {
      timer = null;
      if (savesWhileTyping(input.value)) save();
    }, SAVE_EVERY_MS);
    session.onChange();
    reflect();
  }

  function onkeydown(event) {
    if (event.isComposing) return;
    if (event.key === "Enter") {
      event.preventDefault();
      onblur();
      onEnter?.();
    } else if (event.key === "Escape") {
      session.unsent.delete(save);
      input.blur();
      session.discard(target);
    }
  }

  function onblur() {
    save();
    burst = randomId();
  }

  async function save() {
    if (!session.unsent.delete(save)) return;
    const [text, seen] = [input.value, base];
    base = text;
    if (!(await session.send({ kind: "type", target, text, base: seen, burst }))) base = seen;
  }

  function reflect() {
    const { mark, ghost, placeholder } = shown;
    paint(mirror, [input.value, mark, ghost, placeholder], () =>
      input.value
        ? [...highlighted(input.value, mark), "\u200b"]
        : element(ghost ? "span.ghost" : "span.placeholder", {}, ghost || placeholder),
    );
  }

  return {
    root,
    leave: save,
    focus(typedAhead = "") {
      input.focus();
      if (!typedAhead) return;
      input.value += typedAhead;
      oninput();
    },
    update(next) {
      shown = next;
      const refused = session.refused[target];
      // Text that is unsent or on its way must not be painted over.
      if (!session.unsent.has(save) && !session.isSaving(target)) {
        const text = refused?.text ?? next.text;
        const sameText = tidy(input.value) === text && input.matches(":focus");
        if (!sameText && input.value !== text) {
          input.value = text;
          burst = randomId();
        }
        base = next.text;
      }
      input.readOnly = Boolean(next.locked);
      input.setAttribute("aria-label", next.label);
      input.setAttribute("aria-invalid", Boolean(refused));
      reflect();
    },
  };
}
