// The plan in the margin: keywords as chips, or the parts of an outline.

import { counted, element, keyedList, randomId } from "./dom";
import { box, field } from "./field";
import { iconButton } from "./icons";
import { labelled, type MenuEntry, openForm, openMenu } from "./menu";
import { showEarlier } from "./offers";
import type { Session } from "./session";
import { atHand, tracking } from "./tracking";
import type { Beat, View } from "./types";

const MOST_WORDS_SHOWN_EMPTY = 50;

export function planView(session: Session): View {
  const isOutline = session.draft.schema === "outline";
  const [noun, label] = isOutline ? ["part", "Part"] : ["word", "Word"];
  const links = element("ol.links");
  const list = keyedList<Beat, ReturnType<typeof linkView>>(links, linkView);
  const append = iconButton("add", `Add a ${noun} at the end`, () => insert(""));
  let dragged = "";
  let painted: unknown[] = [];

  function insert(before: string): void {
    const id = randomId();
    session.send({ kind: "insert", before, id });
    update();
    list.views.get(id)?.input.focus();
  }

  function move(target: string, step: number): void {
    const ids = session.draft.beats.map(({ id }) => id);
    const place = ids.indexOf(target) + step;
    session.send({ kind: "move", target, before: ids[step > 0 ? place + 1 : place] ?? "" });
  }

  function remove(anchor: HTMLElement, beat: Beat): void {
    const target = beat.id;
    const erase = (confirmed: boolean) => () => session.send({ kind: "delete", target, confirmed });
    if (beat.sentences.some(({ locked }) => locked)) session.send({ kind: "drop_cue", target });
    else if (!beat.sentences.some(({ author }) => author && (isOutline || author !== "model")))
      erase(false)();
    else {
      const entries: MenuEntry[] = [
        [`Delete the ${noun}, and keep the text`, () => session.send({ kind: "drop_cue", target })],
        ["Delete both", erase(true)],
      ];
      openMenu(anchor, entries, element("p", {}, `This ${noun} has text in the story.`));
    }
  }

  function askForLength(anchor: HTMLElement, beat: Beat): void {
    const input = element("input", { type: "number", min: 20, max: 20000, value: beat.length || null });
    const send = () => session.send({ kind: "length", target: beat.id, words: input.valueAsNumber || 0 });
    openForm(
      anchor,
      [labelled("Words in this part", input, "Leave it empty for no set length.")],
      "Set",
      send,
    );
  }

  function entries(anchor: HTMLElement, beat: Beat): MenuEntry[] {
    const { beats, composes } = session.draft;
    return [
      [`Suggest other ${noun}s`, () => session.generate("other_cues", beat.id)],
      ["Replan from here on", () => session.generate("replan", beat.id)],
      ["Show earlier ideas", () => showEarlier(session, anchor, beat.id)],
      isOutline && composes && ["Set its length", () => askForLength(anchor, beat)],
      beats[0]?.id !== beat.id && ["Move earlier", () => move(beat.id, -1)],
      beats.at(-1)?.id !== beat.id && ["Move later", () => move(beat.id, 1)],
      [`Insert a ${noun} before`, () => insert(beat.id)],
      ["Delete", () => remove(anchor, beat)],
    ];
  }

  function linkView(id: string) {
    let beat: Beat;
    // Half a keyword is not worth saving: it would mark the sentence out of date.
    const text = field(
      session,
      id,
      box("", isOutline ? "What happens here, if you want to plan it" : "word"),
      () => isOutline,
    );
    const more: HTMLElement = iconButton("more", "", () => openMenu(more, entries(more, beat)));
    const length = element("small");
    const goToText = () => {
      const first = tracking(session.page.state).sentences.find((each) => each.beat.id === id);
      if (first) session.page.goTo(first.from);
    };
    const ondragstart = (event: DragEvent) => {
      dragged = id;
      event.dataTransfer?.setData("application/x-planwrite", id);
      event.dataTransfer?.setDragImage(root, 12, 12);
    };
    const ondrop = (event: DragEvent) => {
      event.preventDefault();
      const ids = session.draft.beats.map((each) => each.id);
      if (dragged && dragged !== id) move(dragged, ids.indexOf(id) - ids.indexOf(dragged));
    };
    const ondragend = () => {
      dragged = "";
    };
    const grip = element("span.grip", {
      draggable: "true",
      title: "Click to go there, or drag to move",
      onclick: goToText,
      ondragstart,
      ondragend,
    });
    const ondragover = (event: Event) => dragged && event.preventDefault();
    const root: HTMLElement = element(
      "li.chip",
      { ondragover, ondrop },
      grip,
      element("div", {}, text.root, length),
      more,
    );
    return {
      root,
      input: text.input,
      leave: text.save,
      update(item: Beat, index: number) {
        beat = item;
        grip.textContent = String(index + 1);
        length.textContent = beat.length ? counted(beat.length, "word") : "";
        more.title = more.ariaLabel = `Options for ${noun} ${index + 1}`;
        root.title = beat.idea && `The planner’s idea: ${beat.idea}`;
        root.classList.toggle("busy", id in session.state.work);
        root.classList.toggle("current", id === current());
        text.input.ariaLabel = `${label} ${index + 1}`;
        text.show(beat.cue);
      },
    };
  }

  function current(): string | undefined {
    return painted[0] as string | undefined;
  }

  function update(): void {
    const { page, draft, state } = session;
    const here = page.showing.hand ? atHand(page.state).tracked?.beat.id : undefined;
    const shown = [here, draft, state, session.refused.isEmpty];
    if (shown.every((value, index) => value === painted[index])) return;
    painted = shown;
    // A long story of keywords has them for only some of its sentences.
    const showsAll = isOutline || draft.beats.length <= MOST_WORDS_SHOWN_EMPTY;
    list.update(draft.beats.filter((beat) => showsAll || beat.cue || !beat.sentences[0]?.author));
  }

  return { root: element(`div.plan.${isOutline ? "outline" : "storyline"}`, {}, links, append), update };
}
