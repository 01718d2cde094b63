// The bar for finding and replacing.

import { TextSelection } from "prosemirror-state";
import { button, counted, element } from "./dom";
import { findKey, replacing } from "./finding";
import { iconButton } from "./icons";
import { askForNewName } from "./notes";
import type { Session } from "./session";
import type { View } from "./types";

export function findBar(session: Session): View & { open(): void } {
  const { page } = session;
  const sought = element("input", { "aria-label": "Find", placeholder: "Find", oninput: search });
  const replacement = element("input", { "aria-label": "Replace with", placeholder: "Replace with" });
  const checkbox = () => element("input", { type: "checkbox", onchange: search });
  const [matchesCase, isWholeWord] = [checkbox(), checkbox()];
  const count = element("span.working", { role: "status" });
  const rename: HTMLElement = button(
    "Rename a character",
    () => askForNewName(session, rename, /^\p{Lu}/u.test(sought.value) ? sought.value : ""),
    ".link",
  );
  const repeating = [
    iconButton("up", "Previous", () => step(-1)),
    iconButton("down", "Next", () => step(1)),
    button("Replace", replaceOne, ".quiet"),
  ];
  for (const control of repeating) control.dataset.repeats = "";
  const root = element(
    "div.find",
    { role: "search", hidden: true, onkeydown },
    [sought, count, ...repeating.slice(0, 2), replacement, ...repeating.slice(2)],
    button("Replace all", () => replace(matches()), ".quiet"),
    element("label", {}, matchesCase, "Match case"),
    element("label", {}, isWholeWord, "Whole words"),
    rename,
    iconButton("close", "Close", close),
  );

  function matches() {
    return findKey.getState(page.state)?.matches ?? [];
  }

  function selected(): number {
    const { from, to } = page.state.selection;
    return matches().findIndex((match) => match.from === from && match.to === to);
  }

  function search(): void {
    const query = { text: sought.value, matchesCase: matchesCase.checked, isWholeWord: isWholeWord.checked };
    page.view.dispatch(page.state.tr.setMeta(findKey, query));
    step(0);
  }

  function step(direction: number): void {
    const { from } = page.state.selection;
    const all = matches();
    const next =
      direction < 0 ? all.findLast((m) => m.from < from) : all.find((m) => m.from >= from + direction);
    const match = next ?? all.at(direction < 0 ? -1 : 0);
    if (!match) return;
    page.showing.hand = true;
    page.view.dispatch(
      page.state.tr.setSelection(TextSelection.create(page.state.doc, match.from, match.to)),
    );
    page.view.dom.querySelector(".at-hand")?.scrollIntoView({ block: "center" });
  }

  function replace(chosen: ReturnType<typeof matches>): void {
    const [transaction, locked] = replacing(page.state, chosen, replacement.value);
    page.endBurst();
    page.view.dispatch(transaction);
    page.endBurst();
    if (locked) session.refuse(`${counted(locked, "place")} in locked text stayed as before.`);
  }

  function replaceOne(): void {
    const index = selected();
    if (index >= 0) replace(matches().slice(index, index + 1));
    step(index >= 0 ? 1 : 0);
  }

  function close(): void {
    root.hidden = true;
    page.view.dispatch(page.state.tr.setMeta(findKey, null));
    page.view.focus();
  }

  function onkeydown(event: KeyboardEvent): void {
    if (event.key === "Escape") close();
    else if (event.key === "Enter" && event.target === sought) step(event.shiftKey ? -1 : 1);
    else if (event.key === "Enter" && event.target === replacement) replaceOne();
  }

  return {
    root,
    open() {
      const { from, to, $from, $to } = page.state.selection;
      if (from < to && $from.sameParent($to)) sought.value = page.state.doc.textBetween(from, to);
      root.hidden = false;
      sought.focus();
      sought.select();
      search();
    },
    update() {
      if (root.hidden) return;
      const [index, total] = [selected(), matches().length];
      count.textContent = sought.value && (index < 0 ? `${total} found` : `${index + 1} of ${total}`);
    },
  };
}
