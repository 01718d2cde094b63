// The margin, which shows the plan or the notes.

import { button, element } from "./dom";
import { notesView } from "./notes";
import { planView } from "./plan";
import type { Session } from "./session";
import type { View } from "./types";

const NARROW = "(max-width: 860px)";

export function marginView(session: Session): View {
  const { schema, writesProse, words, beats } = session.draft;
  const panels: [string, View][] = [["Notes", notesView(session)]];
  if (schema !== "direct") panels.unshift([schema === "outline" ? "Outline" : "Keywords", planView(session)]);
  // On a phone the margin stands above the story, which a long plan would push out of sight.
  const isSpare = words > 0 && (writesProse || beats.every(({ cue }) => !cue));
  const startsClosed = schema === "direct" || (isSpare && matchMedia(NARROW).matches);
  let open = startsClosed ? -1 : 0;
  const tabs = panels.map(([label], index) =>
    button(label, () => {
      open = open === index ? -1 : index;
      update();
    }),
  );

  function update(): void {
    panels.forEach(([, view], index) => {
      tabs[index]?.setAttribute("aria-expanded", String(index === open));
      view.root.hidden = index !== open;
    });
    panels[open]?.[1].update();
  }

  const bodies = panels.map(([, view]) => view.root);
  return {
    root: element("aside.margin", { "aria-label": "Plan and notes" }, element("div.tabs", {}, tabs), bodies),
    update,
  };
}
