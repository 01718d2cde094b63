// Building and updating elements. Strings only ever become text nodes.

export function element(tagAndClasses, attributes = {}, ...children) {
  const [tag, ...classes] = tagAndClasses.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

export function button(label, onclick, classes = "") {
  return element(`button${classes}`, { type: "button", onclick }, label);
}

// Rebuilds the children only when `state` has changed, so that focus and hover survive a poll.
export function paint(node, state, build) {
  const signature = JSON.stringify(state);
  if (node.signature === signature) return;
  node.signature = signature;
  node.replaceChildren(...[build()].flat().filter(Boolean));
}

export async function attach(parent, root, stylesheet = "base.css") {
  root.classList.add("planwrite");
  const href = new URL(stylesheet, import.meta.url);
  const style = element("link", { rel: "stylesheet", href });
  parent.append(style);
  await new Promise((resolve) => (style.onload = style.onerror = resolve));
  parent.append(root);
  return () => [style, root].forEach((node) => node.remove());
}

export function apiUrl(path) {
  return new URL(`../api/${path}`, import.meta.url);
}

export function randomId() {
  const bytes = crypto.getRandomValues(new Uint8Array(12));
  return [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}
