// A draft's history, played back: what the person and the model each wrote.

import { planOf, proseOf } from "../../planwrite/ui/frontend/card.js";
import { button, element } from "./dom";

const STEP_MS = 1100;

export function openReplay(parent: Element, draftUrl: URL): void {
  const slider = element("input", {
    type: "range",
    min: 0,
    max: 0,
    value: 0,
    "aria-label": "Step",
    oninput: seek,
  });
  const play = button("Pause", () => (isPlaying ? pause() : resume()));
  const [status, stage] = [element("p.about", { role: "status" }), element("div")];
  const key = [
    element("span.by-person", {}, "Written by you"),
    " · ",
    element("span.by-model", {}, "Written by the model"),
  ];
  const controls = element(
    "div.bar",
    {},
    play,
    slider,
    button("Close", () => dialog.close()),
  );
  const dialog: HTMLDialogElement = element(
    "dialog.replay",
    { "aria-label": "Replay", onclose },
    controls,
    status,
    element("p.about", {}, key),
    stage,
  );
  play.dataset.repeats = "";
  let isPlaying = true;
  let latest = 0;
  let timer = 0;

  async function show(wanted: number): Promise<void> {
    const turn = ++latest;
    const response = await fetch(`${draftUrl}/history/${wanted}`).catch(() => null);
    const frame = response?.ok && (await response.json());
    if (turn !== latest) return;
    if (!frame) {
      status.textContent = "PlanWrite is not answering.";
      return pause();
    }
    const { step, steps, label, card } = frame;
    Object.assign(slider, { max: steps - 1, value: step });
    status.textContent = `Step ${step + 1} of ${steps}: ${label}`;
    const cue = (part: { text: string; by_person: boolean }) =>
      element(`span.part.${part.by_person ? "by-person" : "by-model"}`, {}, part.text);
    stage.replaceChildren(
      element(
        "div",
        {},
        element("p.given", {}, card.title),
        planOf(card, cue),
        proseOf(card, { authors: true }),
      ),
    );
    if (step === steps - 1) pause();
    else if (isPlaying) timer = setTimeout(() => show(step + 1), STEP_MS);
  }

  function pause(): void {
    clearTimeout(timer);
    [isPlaying, play.textContent] = [false, "Play"];
  }

  function resume(): void {
    [isPlaying, play.textContent] = [true, "Pause"];
    show(slider.value === slider.max ? 0 : slider.valueAsNumber + 1);
  }

  function seek(): void {
    pause();
    show(slider.valueAsNumber);
  }

  function onclose(): void {
    pause();
    dialog.remove();
  }

  parent.append(dialog);
  dialog.showModal();
  show(0);
}
