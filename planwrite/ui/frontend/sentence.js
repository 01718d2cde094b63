// One sentence, with its tools, its notes and its suggestions.

import { moves, remove } from "./commands.js";
import { button, element, paint } from "./dom.js";
import { field } from "./field.js";
import { icon, iconButton } from "./icons.js";
import { openMenu } from "./menu.js";
import { offerList } from "./offers.js";

const AUTHORS = { person: "You", model: "Model", edited: "Model, edited" };

export function sentenceView(session, id, { addAfter, goPast }) {
  let sentence, beat;
  const text = field(session, id, { onEnter: () => goPast(id) });
  const offers = offerList(session, id);
  const author = element("span.author");
  const stream = element("div.stream");
  const note = element("div.note");
  const rewrite = iconButton("rewrite", "", () => session.generate("rewrite", id));
  const suggest = iconButton("suggest", "Suggest three", () => session.generate("suggest", id));
  const lock = iconButton("unlocked", "Lock", () =>
    session.send({ kind: sentence.locked ? "unlock" : "lock", target: id }),
  );
  const more = iconButton("more", "More", () =>
    openMenu(more, [
      ["Rewrite from here on", () => session.generate("rewrite_onward", id)],
      sentence.offers.length > 0 && ["Show earlier versions", offers.showAll],
      ...(session.state.draft.schema === "outline" ? [] : moves(session, beat.id)),
      ["Add a sentence after", () => addAfter(id)],
      ["Delete", () => remove(session, more, id, [sentence])],
    ]),
  );
  const root = element(
    "div.sentence",
    { role: "group" },
    element("div.body", {}, text.root, stream, note, offers.root),
    element("div.side", {}, author, element("div.tools", {}, rewrite, suggest, lock, more)),
  );

  function buildNote() {
    if (sentence.unknown) {
      return element("span.out-of-date", {}, `This model does not know “${beat.cue}”`);
    }
    if (sentence.stale || sentence.missed) {
      return [
        element("span.out-of-date", {}, sentence.stale ? "Out of date" : "Missed its keyword"),
        !sentence.locked && button("Rewrite it", () => session.generate("rewrite", id), ".link"),
        button("Keep it", () => session.send({ kind: "keep", target: id }), ".link"),
      ];
    }
    if (!sentence.betterCue) return [];
    const adopt = { kind: "type", target: beat.id, text: sentence.betterCue, base: beat.cue };
    return button(`Make “${sentence.betterCue}” its keyword`, () => session.send(adopt), ".link");
  }

  return {
    root,
    focus: text.focus,
    leave: text.leave,
    update(item, index, itsBeat, firstNumber, allWork) {
      [sentence, beat] = [item, itsBeat];
      const work = allWork[id];
      const label = `Sentence ${firstNumber + index}`;
      const ghost = work && (work.partial || (work.running ? "Thinking…" : "Waiting…"));
      const placeholder = "Type a sentence, or let the model write it";
      text.update({ ...sentence, label, placeholder, ghost });
      stream.textContent = sentence.text && work ? ghost : "";
      author.textContent = AUTHORS[sentence.author] ?? "";
      root.ariaLabel = `${label} and its tools`;
      root.classList.toggle("stale", sentence.stale);
      root.classList.toggle("locked", sentence.locked);
      rewrite.title = rewrite.ariaLabel = sentence.text ? "Rewrite" : "Write";
      rewrite.disabled = suggest.disabled = sentence.locked;
      lock.ariaPressed = sentence.locked;
      lock.title = sentence.locked ? "Locked: click to unlock" : "Lock";
      paint(lock, sentence.locked, () => icon(sentence.locked ? "locked" : "unlocked"));
      const { stale, missed, unknown, locked, betterCue } = sentence;
      paint(note, [stale, missed, unknown, locked, betterCue, beat.cue], buildNote);
      offers.update(sentence.offers);
    },
  };
}
