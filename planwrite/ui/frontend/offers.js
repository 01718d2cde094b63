// The texts on offer for one field: suggestions, earlier versions, and whatever collided.

import { button, element, highlighted, paint } from "./dom.js";
import { iconButton } from "./icons.js";

const HEADINGS = {
  suggested: "Suggestions",
  held_back: "Your text stays. The model had written:",
  collided: "This was also edited in another tab. The other text:",
};

export function offerList(session, target) {
  const root = element("div.offers");
  let showsAll = false;

  function setShowsAll(value) {
    showsAll = value;
    session.onChange();
  }

  function choice(offer) {
    const pick = () => {
      showsAll = false;
      session.send({ kind: "pick", offer: offer.id });
    };
    const note = offer.missed ? "missed its keyword" : offer.idea;
    const label = [highlighted(offer.text, offer.mark), note && element("small", {}, ` (${note})`)];
    return button(label.flat(), pick, ".offer");
  }

  function build(offers, subject) {
    const fresh = offers.filter((offer) => offer.fresh);
    const earlier = offers.filter((offer) => !offer.fresh);
    if (!fresh.length && !(showsAll && earlier.length)) return [];
    const close = () => {
      showsAll = false;
      session.send({ kind: "dismiss", target });
    };
    const groups = Object.entries(HEADINGS).map(([reason, heading]) => [
      heading,
      fresh.filter((offer) => offer.reason === reason),
    ]);
    if (showsAll) groups.push(["Earlier", earlier]);
    return [
      iconButton("close", "Close the suggestions", close),
      ...groups.flatMap(([heading, group]) =>
        group.length
          ? [element("p", {}, subject + heading), element("div.choices", {}, group.map(choice))]
          : [],
      ),
      !showsAll && earlier.length > 0 &&
        button(`Show ${earlier.length} earlier`, () => setShowsAll(true), ".link"),
    ];
  }

  return {
    root,
    showAll: () => setShowsAll(true),
    update(offers, subject = "") {
      paint(root, [offers, showsAll, subject], () => build(offers, subject));
    },
  };
}
