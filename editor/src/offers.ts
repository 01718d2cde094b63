// The texts on offer: suggestions, revisions, and whatever collided.

import { button, type Child, element, literally, paint } from "./dom";
import { iconButton } from "./icons";
import { openMenu } from "./menu";
import type { Session } from "./session";
import type { Offer, View } from "./types";

const HEADINGS = {
  suggested: "Suggestions",
  revised: "Revision",
  held_back: "Your text stays. The model had written:",
  collided: "This was also edited in another tab. The other text:",
  earlier: "Earlier",
};

export function offersView(session: Session): View {
  const root = element("div.offers");

  function answer(action: Parameters<Session["send"]>[0], isInText: boolean): void {
    session.send(action);
    if (isInText) session.page.view.focus();
  }

  function group(offers: Offer[]): HTMLElement {
    const [{ target, reason, difference, id }] = offers as [Offer];
    const { beats, schema } = session.draft;
    const number = beats.findIndex((beat) => beat.id === target) + 1;
    const subject = number ? `${schema === "outline" ? "Part" : "Word"} ${number} · ` : "";
    const close = () => answer({ kind: "dismiss", target }, !number);
    const pick = (offer: number) => () => answer({ kind: "pick", offer }, !number);
    const heading = element("p", {}, subject + HEADINGS[reason]);
    if (difference) {
      const tags = { same: "span", gone: "del", new: "ins" };
      const pieces = difference.map(([kind, text]) => element(tags[kind], {}, text));
      const choices = [button("Accept", pick(id), ".primary"), button("Refuse", close)];
      return element(
        "section",
        {},
        heading,
        element("div.difference", {}, pieces),
        element("div.actions", {}, choices),
      );
    }
    const choices = offers.map((offer) => button(labelOf(offer), pick(offer.id), ".offer"));
    const isWords = number > 0 && schema !== "outline";
    const list = element(isWords ? "div.choices.words" : "div.choices", {}, choices);
    return element("section", {}, iconButton("close", "Close the suggestions", close), heading, list);
  }

  function update(): void {
    const { offers } = session.draft;
    paint(root, offers, () => {
      const keyOf = ({ target, reason }: Offer) => `${target} ${reason}`;
      return [...new Set(offers.map(keyOf))].map((key) =>
        group(offers.filter((offer) => keyOf(offer) === key)),
      );
    });
  }

  return { root, update };
}

function labelOf({ text, mark, missed, idea }: Offer): Child[] {
  const at = mark
    ? text.search(new RegExp(`(?<![\\p{L}\\p{N}])${literally(mark)}(?![\\p{L}\\p{N}])`, "u"))
    : -1;
  const marked =
    at < 0 ? [text] : [text.slice(0, at), element("mark", {}, mark), text.slice(at + mark.length)];
  const note = missed ? "missed its keyword" : idea;
  return [...marked, note && element("small", {}, ` (${note})`)];
}

export async function showEarlier(session: Session, anchor: HTMLElement, target: string): Promise<void> {
  if (!(await session.saved())) return;
  const response = await fetch(`${session.url}/offers/${target}`).catch(() => null);
  const offers: Offer[] = response?.ok ? await response.json() : [];
  const heading = element(
    "p",
    {},
    offers.length > 0 ? HEADINGS.earlier : "There has been nothing else here.",
  );
  openMenu(
    anchor,
    offers.map(({ text, id }) => [text, () => session.send({ kind: "pick", offer: id })]),
    heading,
  );
}
