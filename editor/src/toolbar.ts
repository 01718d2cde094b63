// Always in view above the story: undo and redo, whether all is saved, and the ways out.

import { button, counted, element, paint } from "./dom";
import { openExports } from "./exporting";
import { findBar } from "./find-bar";
import { iconButton } from "./icons";
import { openMenu } from "./menu";
import { openReplay } from "./replay";
import type { Session } from "./session";
import { openSettings } from "./settings";
import { draftOf } from "./tracking";
import type { View } from "./types";

const NOTICE_MS = 2000;

export function toolbarView(session: Session): View & { find(): void } {
  const { page, connection, history } = session;
  const undo = iconButton("undo", "Undo", () => session.step("undo"));
  const redo = iconButton("redo", "Redo", () => session.step("redo"));
  for (const stepper of [undo, redo]) stepper.dataset.repeats = "";
  const [saved, summary] = [element("span.saved"), element("span.summary")];
  const find = findBar(session);
  const key = element(
    "p.key",
    { hidden: true },
    element("span.by-person", {}, "Yours"),
    element("span.by-edited", {}, "Yours and the model’s"),
    element("span.by-model", {}, "The model’s"),
  );
  let notice = "";

  const rarer: [string, (anchor: HTMLElement) => unknown][] = [
    ["Who wrote what", showAuthors],
    ["Replay", async () => (await session.saved()) && openReplay(root.parentElement ?? root, session.url)],
    ["Settings", (anchor) => openSettings(session, anchor)],
    ["New story", () => location.assign("./")],
  ];
  const spelledOut = rarer.map(([label, action]) => {
    const control: HTMLElement = button(label, () => action(control), ".quiet.when-wide");
    return control;
  });
  const folded: HTMLElement = iconButton("more", "More about this story", () =>
    openMenu(
      folded,
      rarer.map(([label, action]) => [label, () => action(folded)]),
    ),
  );
  folded.classList.add("when-narrow");
  const exports: HTMLElement = button(
    "Export",
    () => openExports(session, exports, () => notify("Copied")),
    ".quiet",
  );
  const row = [
    undo,
    redo,
    saved,
    summary,
    button("Find", find.open, ".quiet"),
    ...spelledOut,
    exports,
    folded,
  ];
  const root = element("div.top-bar", {}, element("div.toolbar", {}, row), find.root, key);

  function showAuthors(): void {
    session.flush();
    page.showing.authors = !page.showing.authors;
    key.hidden = !page.showing.authors;
    page.show(draftOf(page.state));
  }

  function notify(text: string): void {
    notice = text;
    session.onChange();
    if (text) setTimeout(() => notify(""), NOTICE_MS);
  }

  function update(): void {
    const { draft, isSaving } = session;
    undo.disabled = !(draft.undo || isSaving);
    redo.disabled = isSaving ? !history.canRedo : !draft.redo;
    undo.title = `Undo ${draft.undo}`;
    redo.title = `Redo ${draft.redo}`;
    const isStuck = !session.refused.isEmpty || connection.textRefusal || (isSaving && connection.trouble);
    const state = notice || (isStuck ? "Not saved yet" : isSaving ? "Saving…" : "Saved");
    const words =
      counted(draft.words, "word") + (draft.length ? ` of ${draft.length.toLocaleString("en")}` : "");
    paint(saved, state, () => state);
    paint(summary, words, () => words);
    find.update();
  }

  return { root, update, find: find.open };
}
