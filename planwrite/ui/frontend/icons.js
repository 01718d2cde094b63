import { element } from "./dom.js";

const STROKES = {
  undo: "M8 5 4 9l4 4M4 9h10a5 5 0 0 1 0 10h-3",
  redo: "m16 5 4 4-4 4M20 9H10a5 5 0 0 0 0 10h3",
  rewrite: "M19 12a7 7 0 1 1-2.2-5.1L19 9M19 4v5h-5",
  suggest: "M9 7h11M9 12h11M9 17h11M4 7h1M4 12h1M4 17h1",
  locked: "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
  unlocked: "M6 11h12v9H6zM8.5 11V7a3.5 3.5 0 0 1 6.8-1",
  more: "M5.5 12h1M11.5 12h1M17.5 12h1",
  add: "M12 6v12M6 12h12",
  close: "m7 7 10 10M17 7 7 17",
};

export function icon(name) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const path = document.createElementNS(svg.namespaceURI, "path");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", STROKES[name]);
  svg.append(path);
  return svg;
}

export function iconButton(name, label, onclick) {
  const attributes = { type: "button", title: label, "aria-label": label, onclick };
  return element("button.icon", attributes, icon(name));
}
