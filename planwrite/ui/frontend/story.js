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

  function addAfter(target) {
    const views = () => [...list.views.values()].flatMap((passage) => passage.sentences());
    addAndFocus(session, { kind: "add_after", target }, views);
  }

  function passageView(id) {
    const cue = element("div.cue", { onclick: () => focusCue?.(id) });
    const body = element("div");
    const sentences = keyedList(body, (sentenceId) => sentenceView(session, sentenceId, addAfter));
    return {
      root: element("div.passage", {}, cue, body),
      sentences: () => [...sentences.views.values()],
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
