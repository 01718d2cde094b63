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

// Keeps one view for each item, by id. A view is { root, update(item, ...), leave?() }.
export function keyedList(container, makeView) {
  const views = new Map();
  return {
    views,
    update(items, ...context) {
      for (const [id, view] of views) {
        if (items.some((item) => item.id === id)) continue;
        view.leave?.();
        view.root.remove();
        views.delete(id);
      }
      items.forEach((item, index) => {
        if (!views.has(item.id)) views.set(item.id, makeView(item.id));
        const view = views.get(item.id);
        const occupant = container.children[index];
        if (occupant !== view.root) container.insertBefore(view.root, occupant ?? null);
        view.update(item, index, ...context);
      });
    },
  };
}

export function highlighted(text, mark) {
  if (!mark) return [text];
  const literal = mark.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  const at = text.search(new RegExp(`(?<![\\p{L}\\p{N}])${literal}(?![\\p{L}\\p{N}])`, "u"));
  if (at < 0) return [text];
  return [text.slice(0, at), element("mark", {}, mark), text.slice(at + mark.length)];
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
