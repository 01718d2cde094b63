// A text that is edited in place. A mirror beneath the textarea sizes it and shows the highlight.

import { element, highlighted, paint, randomId } from "./dom.js";

const SAVE_EVERY_MS = 400;
const tidy = (text) => text.normalize().replace(/\s+/g, " ").trim();

// `savesWhileTyping` says which texts are worth saving before the writer leaves the field.
export function field(session, target, savesWhileTyping = () => true) {
  const mirror = element("div.mirror", { "aria-hidden": "true" });
  const input = element("textarea", { rows: 1, cols: 1, oninput, onkeydown, onblur });
  const root = element("div.field", {}, mirror, input);
  let shown = { text: "" };
  let base = "";
  let burst = randomId();
  let refused = false;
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
    } else if (event.key === "Escape") {
      session.unsent.delete(save);
      refused = false;
      session.refusal = "";
      input.blur();
      session.onChange();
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
    refused = !(await session.send({ kind: "type", target, text, base: seen, burst }));
    if (refused) base = seen;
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
    focus: () => input.focus(),
    update(next) {
      shown = next;
      // Text that is unsent, on its way or refused exists only here, and must not be painted over.
      if (!session.unsent.has(save) && !session.isSaving(target) && !refused) {
        const sameText = tidy(input.value) === next.text && input.matches(":focus");
        if (!sameText && input.value !== next.text) {
          input.value = next.text;
          burst = randomId();
        }
        base = next.text;
      }
      input.readOnly = Boolean(next.locked);
      input.setAttribute("aria-label", next.label);
      input.setAttribute("aria-invalid", refused);
      reflect();
    },
  };
}
