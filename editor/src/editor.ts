// The editor for one draft.

import { dockView } from "./dock";
import { attach, element } from "./dom";
import { box, field } from "./field";
import { marginView } from "./margin";
import { Session } from "./session";
import { toolbarView } from "./toolbar";
import type { View } from "./types";

const CLEARANCE = 24;

export async function mount(parent: HTMLElement, { draft: draftId }: { draft: string }): Promise<() => void> {
  const [waiting, paper] = [element("p.working"), element("div.paper")];
  const root = element("div.editor", {}, waiting, paper);
  const { held = [] } = (await navigator.locks?.query()) ?? {};
  const session = new Session(
    draftId,
    paper,
    render,
    held.map(({ name }) => name ?? ""),
  );
  const listening = new AbortController();
  const { signal } = listening;
  let views: View[] | null = null;
  let isPressing = false;
  let isDue = false;

  function render(): void {
    if (isDue) return;
    isDue = true;
    queueMicrotask(() => {
      isDue = false;
      // Leaving a field saves it. If the answer moved the page mid-click, the click would miss.
      if (isPressing || signal.aborted) return;
      if (!session.isOpen) waiting.textContent = session.connection.trouble;
      else {
        views ??= build(session, root, paper, signal);
        waiting.remove();
        for (const view of views) view.update();
      }
    });
  }

  function release(): void {
    isPressing = false;
    setTimeout(render);
  }

  root.addEventListener("pointerdown", (event) => {
    isPressing = event.button === 0;
  });
  for (const type of ["pointerup", "pointercancel", "blur"]) addEventListener(type, release, { signal });
  for (const type of ["pagehide", "visibilitychange"])
    addEventListener(type, () => session.flush(), { signal });
  addEventListener("beforeunload", (event) => session.connection.isKept || event.preventDefault(), {
    signal,
  });

  const detach = await attach(parent, root, "editor.css");
  session.connection.run();
  return () => {
    session.flush();
    session.connection.close();
    listening.abort();
    detach();
  };
}

function build(session: Session, root: HTMLElement, paper: HTMLElement, signal: AbortSignal): View[] {
  const { page } = session;
  const [toolbar, title, margin, dock] = [
    toolbarView(session),
    titleView(session),
    marginView(session),
    dockView(session),
  ];
  paper.before(toolbar.root, title.root, margin.root);
  paper.after(dock.root);

  // The cursor must never be behind a bar.
  const bars = new ResizeObserver(() => {
    const hasGrown = dock.root.offsetHeight + CLEARANCE > page.covered.bottom;
    page.covered.top =
      Number.parseFloat(getComputedStyle(toolbar.root).top) + toolbar.root.offsetHeight + CLEARANCE;
    page.covered.bottom = dock.root.offsetHeight + CLEARANCE;
    root.style.setProperty("--covered", `${page.covered.top - CLEARANCE}px`);
    if (hasGrown && page.view.hasFocus()) page.view.dispatch(page.state.tr.scrollIntoView());
  });
  for (const bar of [toolbar, dock]) bars.observe(bar.root);
  signal.addEventListener("abort", () => bars.disconnect());

  const onKey = (event: KeyboardEvent) => {
    const isInField = (event.composedPath()[0] as Element).matches?.("textarea, input");
    const shortcuts: Record<string, (() => void) | false> = {
      z: !isInField && (() => session.step(event.shiftKey ? "redo" : "undo")),
      y: !isInField && (() => session.step("redo")),
      f: toolbar.find,
      enter: !isInField && dock.goOn,
    };
    const shortcut = (event.ctrlKey || event.metaKey) && !event.altKey && shortcuts[event.key?.toLowerCase()];
    if (!shortcut) return;
    event.preventDefault();
    shortcut();
  };
  addEventListener("keydown", onKey, { signal });
  // A phone's own undo, and the one in the browser's menu.
  paper.addEventListener("beforeinput", (event) => {
    const kind = ({ historyUndo: "undo", historyRedo: "redo" } as const)[event.inputType];
    if (!kind) return;
    event.preventDefault();
    session.step(kind);
  });
  // Streamlit would take a typed "r" or "c" for one of its shortcuts.
  for (const type of ["keydown", "keyup"]) {
    root.addEventListener(type, (event) => {
      const { ctrlKey, metaKey } = event as KeyboardEvent;
      if (!ctrlKey && !metaKey) event.stopPropagation();
    });
  }
  return [toolbar, title, margin, dock];
}

function titleView(session: Session): View {
  const text = field(session, "title", box("Title", "Title"), (typed) => typed.trim() !== "");
  const root = element("header.title", {}, text.root);
  const update = () => {
    root.classList.toggle("long", session.draft.title.length > 70);
    text.show(session.draft.title);
  };
  return { root, update };
}
