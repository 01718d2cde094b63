// One title under several systems, side by side.

import { heading, planOf, proseOf } from "./card.js";
import { apiUrl, attach, button, element, paint } from "./dom.js";

const BUSY_POLL_MS = 250;
const IDLE_POLL_MS = 2000;
const EQUAL = -1;

export async function mount(parent, { comparison }) {
  const url = (path = "") => apiUrl(`comparisons/${encodeURIComponent(comparison)}${path}`);
  const [top, columns, actions] = [element("header"), element("div.columns"), element("div.bar")];
  const alert = element("p.alert", { role: "alert" });
  let state, timer;
  let refusal = "";
  let latest = 0;
  let open = true;

  async function ask(action) {
    clearTimeout(timer);
    const turn = ++latest;
    const options = action && { method: "POST", body: JSON.stringify(action) };
    const response = await fetch(url(action && "/actions"), options).catch(() => null);
    const body = await response?.json().catch(() => null);
    const trouble = response?.ok && body ? "" : (body?.message ?? "PlanWrite is not answering.");
    if (action) refusal = trouble;
    if (body?.draft) return location.assign(`./?draft=${body.draft}`);
    if (turn !== latest || !open) return;
    if (!trouble) render((state = body));
    const failure = state?.error && [element("span", {}, state.error), button("Try again", () => ask({ kind: "retry" }), ".link")];
    paint(alert, [trouble, refusal, state?.error], () => trouble || refusal || failure);
    timer = setTimeout(ask, state?.busy ? BUSY_POLL_MS : IDLE_POLL_MS);
  }

  function render({ title, hidden, busy, written: [done, total], verdict }) {
    const ready = done === total;
    const hint = hidden
      ? ready ? "Which is the best story? The systems are shown once you vote." : `Writing, out of sight: ${done} of ${total} sentences.`
      : busy ? "Writing, live." : "Click any part of a plan to change it, and see what changes in the story.";
    paint(top, [title, hint, verdict], () => [
      element("h1", {}, title),
      element("p.hint", { role: "status" }, verdict && element("strong", {}, `${verdict} `), hint),
    ]);
    while (columns.children.length < state.columns.length) columns.append(element("article"));
    state.columns.forEach((column, index) =>
      paint(columns.children[index], [column, hidden, hidden && ready], () => columnView(column, index, hidden, ready)),
    );
    paint(actions, [hidden, ready, busy], () => [
      hidden && ready && button("They are equal", () => ask({ kind: "vote", column: EQUAL })),
      !hidden && ready && !busy && element("a.button", { href: url("/export"), download: true }, "Export as a web page"),
      element("a.button", { href: "./compare" }, "New comparison"),
    ]);
  }

  function columnView(column, index, hidden, ready) {
    const { name, about, card, editable, preferred } = column;
    const send = (kind, more) => ask({ kind, column: index, ...more });
    if (hidden) return [...heading(name), ...proseOf(card), ready && button(`Vote for ${name}`, () => send("vote"), ".primary")];
    const cue = editable ? (part, at) => cueButton(part.text, (text) => send("change", { part: at, text })) : undefined;
    return [
      ...heading(preferred ? `${name} · your vote` : name, about),
      planOf(card, cue),
      ...proseOf(card, column),
      editable ? button("Open as a draft", () => send("open")) : element("p.about", {}, "Writing…"),
    ];
  }

  const detach = await attach(parent, element("div.compare", {}, element("div.top", {}, top, actions), alert, columns), "card.css");
  ask();
  return () => {
    open = false;
    clearTimeout(timer);
    detach();
  };
}

// A part of the plan, which turns into a field. Enter sends the change, and Escape drops it.
function cueButton(text, change) {
  const shown = button(text, edit, ".part");
  function edit() {
    const input = element("input", { value: text, size: Math.max(12, text.length), "aria-label": `Replace ${text}`, enterkeyhint: "go" });
    const form = element("form", { onsubmit }, input, element("button.primary", {}, "Change"));
    function close() {
      form.replaceWith(shown);
      shown.focus();
    }
    function onsubmit(event) {
      event.preventDefault();
      close();
      if (input.value !== text) change(input.value);
    }
    input.addEventListener("keydown", (event) => event.key === "Escape" && close());
    shown.replaceWith(form);
    input.select();
  }
  return shown;
}
