// What is true in the story: its premise, characters and notes, and the summaries of its scenes.

import { button, element, keyedList } from "./dom";
import { type Box, box, field, saver } from "./field";
import { SUMMARY } from "./foresee";
import { labelled, openForm } from "./menu";
import type { Session } from "./session";
import type { Scene, View } from "./types";

const CHOICES = {
  point_of_view: ["First person", "Second person", "Third person"],
  tense: ["Past", "Present"],
};

export function notesView(session: Session): View {
  const premise = field(session, "premise", box("Premise", "What is it about?"));
  const notes = field(session, "notes", box("Notes", "Places, rules, what has happened…", true));
  const parts = [castView(session), voiceView(session), summariesView(session)];
  const [cast, voice, summaries] = parts.map(({ root }) => root);
  return {
    root: element(
      "div.notes",
      {},
      heading("Premise"),
      premise.root,
      cast,
      heading("Notes"),
      notes.root,
      voice,
      summaries,
    ),
    update() {
      premise.show(session.draft.style.premise);
      notes.show(session.draft.style.notes);
      for (const part of parts) part.update();
    },
  };
}

function heading(text: string): HTMLElement {
  return element("h2", {}, text);
}

export function askForNewName(session: Session, anchor: HTMLElement, name = ""): void {
  const [old, next] = [
    element("input", { required: true, value: name }),
    element("input", { required: true }),
  ];
  const fields = [
    labelled("Name now", old),
    labelled("New name", next, "It changes in the story, the plan and the notes."),
  ];
  openForm(anchor, fields, "Rename", () => session.send({ kind: "rename", old: old.value, new: next.value }));
}

/** A box for each character, and an empty one for the next. They are saved as one text. */
function castView(session: Session): View {
  const boxes: Box[] = [];
  const list = element("div");
  const entries = () => boxes.map(({ input }) => input.value.replace(/\s+/g, " ").trim());
  const saving = saver(session, "characters", () => entries().filter(Boolean).join("\n"));
  const rename: HTMLElement = button("Rename a character", () => askForNewName(session, rename), ".link");

  function update(): void {
    const saved = saving.shown(session.draft.style.characters.join("\n"));
    // A box that is being emptied or filled keeps its place until the writer leaves the list.
    const texts = saved === null || list.matches(":focus-within") ? null : saved.split("\n").filter(Boolean);
    const count = texts ? texts.length + 1 : entries().findLastIndex(Boolean) + 2;
    while (boxes.length < count) {
      const added = box(`Character ${boxes.length + 1}`, "A name, and a few lines");
      saving.watch(added.input);
      added.show("");
      boxes.push(added);
      list.append(added.root);
    }
    if (!texts) return;
    for (const spare of boxes.splice(count)) spare.root.remove();
    for (const [index, each] of boxes.entries()) each.show(texts[index] ?? "");
  }

  return { root: element("div", {}, heading("Characters"), list, rename), update };
}

function voiceView(session: Session): View {
  const choice = (name: keyof typeof CHOICES) => {
    const options = CHOICES[name].map((text) => element("option", { value: text.toLowerCase() }, text));
    return element("select", { name }, element("option", { value: "" }, "As written"), options);
  };
  const inputs = {
    point_of_view: choice("point_of_view"),
    tense: choice("tense"),
    tone: element("input", { placeholder: "gothic horror" }),
    avoid: element("input", { placeholder: "suddenly, magical" }),
  };
  for (const [name, input] of Object.entries(inputs)) {
    input.addEventListener("change", () => session.send({ kind: "configure", [name]: input.value }));
  }
  const length = element("input", { type: "number", min: 20, max: 20000 });
  length.addEventListener("change", () =>
    session.send({ kind: "length", target: "", words: length.valueAsNumber || 0 }),
  );
  const { schema } = session.draft;
  const root = element(
    "div.voice",
    {},
    labelled("Point of view", inputs.point_of_view),
    labelled("Tense", inputs.tense),
    labelled("Tone or genre", inputs.tone),
    labelled("Words to avoid", inputs.avoid),
    (schema === "outline" || schema === "direct") && labelled("Length in words", length),
  );
  const show = (input: HTMLInputElement | HTMLSelectElement, value: string) => {
    if (!input.matches(":focus") && !session.connection.isSaving && !session.refusal) input.value = value;
  };
  const update = () => {
    const { style } = session.draft;
    for (const name of ["point_of_view", "tense", "tone"] as const) show(inputs[name], style[name]);
    show(inputs.avoid, style.avoid.join(", "));
    show(length, String(session.draft.length || ""));
  };
  return { root, update };
}

function summariesView(session: Session): View {
  const scenes = element("div");
  const list = keyedList<Scene, ReturnType<typeof sceneView>>(scenes, sceneView);
  const rest = button("Sum up the rest now", () => session.generate("summarise"), ".link");
  const about = element(
    "small",
    {},
    "This is what the model remembers of them. Correct anything that is wrong.",
  );
  const root = element("div", {}, heading("Earlier scenes"), about, scenes, rest);

  function sceneView(id: string) {
    const opening = element("small.opening");
    const text = field(session, SUMMARY + id, box("", "Not summed up yet"));
    return {
      root: element("div", {}, opening, text.root),
      leave: text.save,
      update(scene: Scene, index: number) {
        opening.textContent = scene.opening;
        text.input.ariaLabel = `Summary ${index + 1}`;
        // An emptied correction gives way to the model's summary, but not under the writer's hands.
        if (text.input.value || !text.input.matches(":focus")) text.show(scene.summary);
      },
    };
  }

  const update = () => {
    const { draft } = session;
    root.hidden = draft.scenes.length === 0 || !draft.composes;
    rest.hidden = draft.scenes.every(({ summary }) => summary);
    list.update(draft.scenes);
  };
  return { root, update };
}
