// The sentences, each beside its keyword or its part of the outline.

import { addAndFocus } from "./commands.js";
import { button, element, keyedList } from "./dom.js";
import { sentenceView } from "./sentence.js";

export function storyView(session, focusCue) {
  const passages = element("div");
  const list = keyedList(passages, passageView);
  const addLast = () => addAfter(session.state.draft.beats.at(-1).sentences.at(-1).id);
  const root = element(
    "section.story",
    {},
    element("h2", {}, "Story"),
    passages,
    button("+ Add a sentence", addLast, ".link.add-sentence"),
  );

  function views() {
    const beats = session.state.draft.beats;
    return beats.flatMap((beat) => beat.sentences.map(({ id }) => list.views.get(beat.id)?.sentence(id)));
  }

  function addAfter(target) {
    addAndFocus(session, root, { kind: "add_after", target }, views);
  }

  // Enter leads to the next sentence, and makes a new one at the end of the story.
  function goPast(id) {
    const sentences = session.state.draft.beats.flatMap((beat) => beat.sentences);
    const next = sentences.findIndex((sentence) => sentence.id === id) + 1;
    if (next === sentences.length) addAfter(id);
    else views()[next]?.focus();
  }

  function passageView(id) {
    const cue = element("div.cue", { onclick: () => focusCue?.(id) });
    const body = element("div");
    const sentences = keyedList(body, (sentenceId) => sentenceView(session, sentenceId, { addAfter, goPast }));
    return {
      root: element("div.passage", {}, cue, body),
      sentence: (sentenceId) => sentences.views.get(sentenceId),
      leave: () => sentences.update([]),
      update(beat, index, { draft, work }) {
        const before = draft.beats.slice(0, index).flatMap((earlier) => earlier.sentences);
        cue.textContent = beat.cue || index + 1;
        cue.classList.toggle("unplanned", !beat.cue);
        sentences.update(beat.sentences, beat, before.length + 1, work);
      },
    };
  }

  return { root, update: (state) => list.update(state.draft.beats, state) };
}
