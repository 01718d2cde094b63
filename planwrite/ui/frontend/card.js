// A story for reading: its plan, and its sentences with the plan's words marked.

import { attach, element } from "./dom.js";

function run({ text, is_planned, by_person, look }, authors) {
  const node = element(is_planned ? "mark" : "span", { "data-look": look.trim() || null }, text);
  if (authors) node.classList.add(by_person ? "by-person" : "by-model");
  return node;
}

// `cue(part, index)` makes what stands in each place of the plan.
export function planOf(card, cue = (part) => element("span.part", {}, part.text)) {
  const parts = card.plan.map((part, index) => part.text && element("li", {}, cue(part, index))).filter(Boolean);
  return parts.length > 0 && element(`ol.parts.${card.schema}`, { "aria-label": "Plan" }, parts);
}

// `writing` and `changed` have an entry for each sentence.
export function proseOf(card, { authors = false, writing = [], changed = [] } = {}) {
  let number = -1;
  return card.paragraphs.map((paragraph, index) =>
    element("p.prose", { "data-kind": card.kinds[index]?.trim() || null }, paragraph.flatMap((runs) => {
      const partial = writing[++number];
      if (partial != null) return partial ? [element("span.arriving", {}, partial), " "] : [];
      return [element(changed[number] ? "span.changed" : "span", {}, runs.map((own) => run(own, authors))), " "];
    })),
  );
}

export function heading(name, about) {
  return [element("h2", {}, name), about && element("p.about", {}, about)];
}

// A saved story on its own, for the gallery.
export function mount(parent, { name, about, card, label }) {
  const root = element("article", {}, heading(name, about), planOf(card), proseOf(card), element("p.about", {}, label));
  return attach(parent, root, "card.css");
}
