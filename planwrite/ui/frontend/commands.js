// Changes to the story's shape that both the plan and the sentences offer.

import { element } from "./dom.js";
import { openMenu } from "./menu.js";

export function remove(session, anchor, target, sentences) {
  const typed = sentences.some(({ author, locked }) => !locked && author && author !== "model");
  const send = () => session.send({ kind: "delete", target, confirmed: typed });
  if (!typed) return send();
  const choices = [["Keep it", () => {}], ["Delete it, with my text", send]];
  openMenu(anchor, choices, "This holds text that you wrote.");
}

export function moves(session, beatId) {
  const ids = session.state.draft.beats.map((beat) => beat.id);
  const at = ids.indexOf(beatId);
  const move = (before) => () => session.send({ kind: "move", target: beatId, before });
  return [
    at > 0 && ["Move earlier", move(ids[at - 1])],
    at < ids.length - 1 && ["Move later", move(ids[at + 2] ?? "")],
  ];
}

// Sends an action that adds to a keyed list, then puts the cursor in what it added.
export async function addAndFocus(session, root, action, currentViews) {
  const known = new Set(currentViews());
  // This catches what is typed before the new field exists.
  const typedAhead = element("input.typed-ahead", { "aria-label": "New text" });
  root.append(typedAhead);
  typedAhead.focus({ preventScroll: true });
  await session.send(action);
  session.onChange();
  currentViews().find((view) => !known.has(view))?.focus(typedAhead.value);
  typedAhead.remove();
}
