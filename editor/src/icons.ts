import { element } from "./dom";

const STROKES = {
  undo: "M8 5 4 9l4 4M4 9h10a5 5 0 0 1 0 10h-3",
  redo: "m16 5 4 4-4 4M20 9H10a5 5 0 0 0 0 10h3",
  more: "M5.5 12h1M11.5 12h1M17.5 12h1",
  add: "M12 6v12M6 12h12",
  close: "m7 7 10 10M17 7 7 17",
  up: "m7 14 5-5 5 5",
  down: "m7 10 5 5 5-5",
};

export function iconButton(
  name: keyof typeof STROKES,
  label: string,
  onclick: () => unknown,
): HTMLButtonElement {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", STROKES[name]);
  svg.append(path);
  return element("button.icon", { type: "button", title: label, "aria-label": label, onclick }, svg);
}
