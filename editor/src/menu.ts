// A panel that opens beside a button, and closes on Escape or a click elsewhere.

import { button, type Child, element } from "./dom";

export type MenuEntry = [label: string, action: () => unknown] | false;

export function openPanel(anchor: HTMLElement, ...children: (Child | Child[])[]): HTMLElement {
  const panel = element("div.panel", { popover: "auto" }, ...children);
  panel.addEventListener("toggle", (event) => (event as ToggleEvent).newState === "closed" && panel.remove());
  anchor.closest(".editor")?.append(panel);
  panel.showPopover();
  // Pressing the button again closes the panel, so the click that follows must open it again.
  anchor.dataset.repeats = "";
  const box = anchor.getBoundingClientRect();
  const fitsBelow = box.bottom + panel.offsetHeight + 8 < innerHeight;
  panel.style.top = `${Math.max(8, fitsBelow ? box.bottom + 4 : box.top - panel.offsetHeight - 4)}px`;
  panel.style.left = `${Math.max(8, Math.min(box.left, innerWidth - panel.offsetWidth - 8))}px`;
  panel.querySelector<HTMLElement>("button, input")?.focus({ preventScroll: true });
  return panel;
}

export function openMenu(
  anchor: HTMLElement,
  entries: MenuEntry[],
  before?: Child,
  after?: Child[],
): HTMLElement {
  const choose = (action: () => unknown) => () => {
    panel.hidePopover();
    anchor.focus({ preventScroll: true });
    action();
  };
  const items = entries.flatMap((entry) => (entry ? [button(entry[0], choose(entry[1]), ".item")] : []));
  const panel = openPanel(anchor, before, items, after);
  panel.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    items.at((items.indexOf(event.target as HTMLButtonElement) + step) % items.length)?.focus();
  });
  return panel;
}

export function labelled(label: string, input: HTMLElement, hint = ""): HTMLElement {
  input.ariaLabel = label;
  return element("label", {}, element("span", {}, label), input, hint && element("small", {}, hint));
}

/** A panel that asks for a value or two, and closes when they are given. */
export function openForm(
  anchor: HTMLElement,
  fields: HTMLElement[],
  verb: string,
  submit: () => void,
): HTMLElement {
  const onsubmit = (event: Event) => {
    event.preventDefault();
    panel.hidePopover();
    submit();
  };
  const panel = openPanel(anchor, element("form", { onsubmit }, fields, element("button.primary", {}, verb)));
  return panel;
}
