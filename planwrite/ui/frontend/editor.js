// The editor for one draft.

import { dockView } from "./dock.js";
import { attach, element } from "./dom.js";
import { field } from "./field.js";
import { offerList } from "./offers.js";
import { planView } from "./plan.js";
import { Session } from "./session.js";
import { storyView } from "./story.js";
import { toolbarView } from "./toolbar.js";

export async function mount(parent, { draft: draftId }) {
  const root = element("div.editor");
  const session = new Session(draftId, render);
  const listening = new AbortController();
  const listen = (type, handler) => addEventListener(type, handler, { signal: listening.signal });
  let views = null;
  let pressing = false;
  let rendering = false;

  function render() {
    // Leaving a field saves it. If the answer moved the page mid-click, the click would miss.
    if (pressing || rendering) return;
    if (!session.state) {
      root.textContent = session.trouble;
      return;
    }
    rendering = true;
    try {
      views ??= build(session, root);
      for (const view of views) view.update(session.state);
    } finally {
      rendering = false;
    }
  }

  function release() {
    pressing = false;
    setTimeout(render);
  }

  root.addEventListener("pointerdown", (event) => (pressing = event.button === 0));
  for (const type of ["pointerup", "pointercancel", "blur"]) listen(type, release);
  listen("pagehide", () => session.flush());
  listen("keydown", (event) => {
    const key = event.key?.toLowerCase();
    const typing = event.composedPath()[0].matches?.("textarea, input");
    if (typing || !(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key)) return;
    event.preventDefault();
    session.send({ kind: key === "y" || event.shiftKey ? "redo" : "undo" });
  });

  const detach = await attach(parent, root, "editor.css");
  session.run();
  return () => {
    session.close();
    listening.abort();
    detach();
  };
}

function build(session, root) {
  const { schema } = session.state.draft;
  const plan = schema === "direct" ? null : planView(session, schema === "outline");
  const views = [toolbarView(session), titleView(session), plan, storyView(session, plan?.focus), dockView(session)].filter(Boolean);
  root.classList.add(`schema-${schema}`);
  root.replaceChildren(...views.map((view) => view.root));
  return views;
}

function titleView(session) {
  const text = field(session, "title", { savesWhileTyping: (typed) => typed.trim() !== "" });
  const offers = offerList(session, "title");
  const root = element("header.title", {}, text.root, offers.root);
  return {
    root,
    update({ draft }) {
      root.classList.toggle("long", draft.title.length > 70);
      text.update({ text: draft.title, label: "Title", placeholder: "Title" });
      offers.update(draft.titleOffers);
    },
  };
}
