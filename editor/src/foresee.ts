// What an action will do to the draft, so that the page can show it before the server answers.

import { fromLetters, type Letter, toLetters } from "./paragraphs";
import type { Action, Beat, Draft, Sentence, Span } from "./types";

export const SUMMARY = "summary";

/** Null if only the server can tell. */
export function foresee(draft: Draft, action: Action): Draft | null {
  switch (action.kind) {
    case "type":
      return typed(draft, action.target, action.text);
    case "lock":
      return { ...draft, locks: [...draft.locks, action.span] };
    case "unlock":
      return {
        ...draft,
        locks: draft.locks.filter(([start, end]) => end <= action.span[0] || action.span[1] <= start),
      };
    case "keep":
      return kept(draft, (sentence) => sentence.id === action.target);
    case "keep_all":
      return kept(draft, () => true);
    case "insert":
      return inserted(draft, action.before, action.id);
    case "move": {
      const others = draft.beats.filter(({ id }) => id !== action.target);
      const moving = draft.beats.filter(({ id }) => id === action.target);
      return rearranged(draft, others.toSpliced(indexBefore(others, action.before), 0, ...moving));
    }
    case "delete": {
      const others = draft.beats.filter(({ id }) => id !== action.target);
      return others.length > 0 ? rearranged(draft, others) : null;
    }
    default:
      return null;
  }
}

function typed(draft: Draft, target: string, text: string): Draft {
  if (target === "title") return { ...draft, title: text };
  if (target === "premise" || target === "notes")
    return { ...draft, style: { ...draft.style, [target]: text } };
  if (target === "characters") {
    return { ...draft, style: { ...draft.style, characters: text.split("\n").filter(Boolean) } };
  }
  const cued = draft.beats.find(({ id, cue }) => id === target && cue !== text.trim());
  const { beats, ...rest } = cued ? withPlaceFor(draft, cued) : draft;
  return {
    ...rest,
    beats: beats.map((beat) => (beat.id === target ? { ...beat, cue: text } : beat)),
    scenes: draft.scenes.map((scene) =>
      SUMMARY + scene.id === target ? { ...scene, summary: text } : scene,
    ),
  };
}

/** A cue's unwritten sentence gets a space or a paragraph, so that the cursor can stand in it. */
function withPlaceFor(draft: Draft, cued: Beat): Draft {
  const index = draft.beats.indexOf(cued);
  const at = draft.beats[index - 1]?.sentences.at(-1)?.end;
  if (at === undefined || cued.sentences[0]?.end !== at) return draft;
  const lead: Letter = [draft.schema === "outline" ? "\n" : " ", " "];
  return {
    ...draft,
    paragraphs: fromLetters(toLetters(draft.paragraphs).toSpliced(at, 0, lead)),
    beats: draft.beats.map((beat, own) => (own < index ? beat : shifted(beat, 1))),
    locks: draft.locks.map((lock) => (lock[0] < at ? lock : moved(lock, 1))),
  };
}

function moved([from, to]: Span, shift: number): Span {
  return [from + shift, to + shift];
}

function shifted(beat: Beat, shift: number): Beat {
  const sentences = beat.sentences.map((each) => ({
    ...each,
    start: each.start + shift,
    end: each.end + shift,
    mark: each.mark && moved(each.mark, shift),
  }));
  return { ...beat, sentences };
}

function kept(draft: Draft, isKept: (sentence: Sentence) => boolean): Draft {
  const keep = (sentence: Sentence) =>
    isKept(sentence) ? { ...sentence, stale: false, missed: false } : sentence;
  return { ...draft, beats: draft.beats.map((beat) => ({ ...beat, sentences: beat.sentences.map(keep) })) };
}

function indexBefore(beats: Beat[], before: string): number {
  const index = beats.findIndex(({ id }) => id === before);
  return index < 0 ? beats.length : index;
}

function inserted(draft: Draft, before: string, id: string): Draft {
  const index = indexBefore(draft.beats, before);
  const place = draft.beats[index - 1]?.sentences.at(-1)?.end ?? 1;
  const beat = { id, cue: "", idea: "", length: 0, sentences: [{ id: `${id}0`, start: place, end: place }] };
  return { ...draft, beats: draft.beats.toSpliced(index, 0, beat) };
}

/** A scene takes its paragraphs along. A sentence moves through them. */
function rearranged(draft: Draft, order: Beat[]): Draft {
  const old = toLetters(draft.paragraphs);
  const spanOf = ({ sentences }: Beat): Span => [sentences[0]?.start ?? 0, sentences.at(-1)?.end ?? 0];
  const ends = [0, ...draft.beats.map((beat) => spanOf(beat)[1])];
  const leads = draft.beats.map((beat, index) => old.slice(ends[index], spanOf(beat)[0]));
  const staying = leads.filter((_, index) => draft.beats[index] && order.includes(draft.beats[index]));
  const hasScenes = draft.schema === "outline";
  let letters: Letter[] = [];
  const locks: Span[] = [];
  const beats = order.map((beat, index) => {
    const [start, end] = spanOf(beat);
    const lead = (hasScenes ? leads[draft.beats.indexOf(beat)] : staying[index]) ?? [];
    const lacksParagraph = index === 0 && lead[0]?.[0] !== "\n";
    letters = letters.concat(lacksParagraph ? [["\n", " "]] : lead.length > 0 ? lead : [[" ", " "]]);
    const shift = letters.length - start;
    letters = letters.concat(old.slice(start, end));
    locks.push(
      ...draft.locks.filter(([from]) => start <= from && from < end).map((lock) => moved(lock, shift)),
    );
    return shifted(beat, shift);
  });
  return { ...draft, beats, locks, paragraphs: fromLetters(letters.concat(old.slice(ends.at(-1)))) };
}
