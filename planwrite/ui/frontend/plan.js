// The plan: a storyline as a chain of words, or an outline as a list of sentences.

import { addAndFocus, moves, remove } from "./commands.js";
import { element, keyedList } from "./dom.js";
import { field } from "./field.js";
import { iconButton } from "./icons.js";
import { openMenu } from "./menu.js";
import { offerList } from "./offers.js";

export function planView(session, isOutline) {
  const noun = isOutline ? "part" : "word";
  const links = element("ol.links");
  const wordOffers = element("div");
  const list = keyedList(links, linkView);
  const append = iconButton("add", `Add a ${noun} at the end`, () => insert(""));
  const root = element(
    `section.plan.${isOutline ? "outline" : "storyline"}`,
    {},
    element("h2", {}, isOutline ? "Outline" : "Storyline"),
    element("div.chain", {}, links, append),
    wordOffers,
  );
  let dragged = null;

  function insert(before) {
    addAndFocus(session, root, { kind: "insert", before }, () => [...list.views.values()]);
  }

  function linkView(id) {
    let beat, position;
    // Half a keyword is not worth saving: it would mark the sentence out of date.
    const text = field(session, id, { savesWhileTyping: () => isOutline });
    const offers = offerList(session, id);
    const gap = iconButton("add", "", () => insert(id));
    const more = iconButton("more", "", () =>
      openMenu(more, [
        [isOutline ? "Suggest other parts" : "Suggest other words", () => session.generate("other_cues", id)],
        ["Replan from here on", () => session.generate("replan", id)],
        beat.offers.length > 0 && ["Show earlier ideas", offers.showAll],
        ...moves(session, id),
        [`Insert a ${noun} before`, () => insert(id)],
        ["Delete", () => remove(session, more, id, beat.sentences)],
      ]),
    );
    const grip = element("span.grip", { draggable: "true", title: "Drag to move", ondragstart });
    const chip = element("div.chip", {}, grip, text.root, more);
    const link = element("li", { ondragover: (e) => dragged && e.preventDefault(), ondrop }, gap, chip);
    gap.classList.add("gap");
    grip.addEventListener("dragend", () => (dragged = null));
    (isOutline ? link : wordOffers).append(offers.root);

    function ondragstart(event) {
      dragged = { id, position };
      event.dataTransfer.setData("application/x-planwrite", id);
      event.dataTransfer.setDragImage(chip, 12, 12);
    }

    function ondrop(event) {
      if (!dragged) return;
      event.preventDefault();
      const next = session.state.draft.beats[position + 1]?.id ?? "";
      session.send({ kind: "move", target: dragged.id, before: dragged.position < position ? next : id });
    }

    return {
      root: link,
      focus: text.focus,
      leave() {
        text.leave();
        offers.root.remove();
      },
      update(item, index, work) {
        [beat, position] = [item, index];
        const name = `${noun} ${index + 1}`;
        grip.textContent = index + 1;
        gap.title = gap.ariaLabel = `Insert before ${name}`;
        more.title = more.ariaLabel = `Options for ${name}`;
        chip.title = beat.idea && `The planner’s idea: ${beat.idea}`;
        chip.classList.toggle("busy", Boolean(work[id]));
        text.update({
          text: beat.cue,
          label: `${isOutline ? "Part" : "Word"} ${index + 1}`,
          placeholder: isOutline ? "What happens next?" : "word",
          ghost: work[id]?.partial,
        });
        offers.update(beat.offers, isOutline ? "" : `Word ${index + 1} · `);
      },
    };
  }

  return {
    root,
    focus: (beatId) => list.views.get(beatId).focus(),
    update: ({ draft, work }) => list.update(draft.beats, work),
  };
}
