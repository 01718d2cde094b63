// The idea in one picture: a title becomes a plan, and each word of the plan a sentence.

import { planOf, proseOf } from "./card.js";
import { attach, element } from "./dom.js";

export function mount(parent, { card, label }) {
  const step = (name, ...content) => element("li", {}, element("h2", {}, name), ...content);
  const steps = element("ol.steps", {},
    step("You give a title", element("p.given", {}, card.title)),
    step("The model plans, and you change any word", planOf(card)),
    step("Each sentence keeps its word", proseOf(card)),
  );
  const root = element("figure.idea", {}, steps, element("figcaption.about", {}, label));
  return attach(parent, root, "card.css");
}
