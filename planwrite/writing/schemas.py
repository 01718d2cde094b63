"""The schemas: which steps a writer's request takes, and in what order."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from planwrite.errors import PlanWriteError
from planwrite.writing.draft import Beat, Draft, Sentence
from planwrite.writing.editing import add_sentence
from planwrite.writing.steps import Step

SENTENCE_SUGGESTIONS = 3
WORD_SUGGESTIONS = 5

Request = Literal[
    "begin", "plan", "next_word", "turn", "finish", "continue", "refresh",
    "rewrite", "rewrite_onward", "suggest", "other_cues", "replan",
]  # fmt: skip


def steps_for(draft: Draft, request: Request, target: str = "") -> list[Step]:
    """The steps to run, in order. A request to continue also adds its sentence to the draft."""
    unwritten = [sentence for _, sentence in draft.slots if not sentence.text]
    match request:
        case "begin":
            opening: Request = "plan" if draft.schema in ("static", "outline") else "finish"
            return steps_for(draft, "turn" if draft.schema == "dynamic" else opening)
        case "plan":
            return [_plan(beat) for beat in draft.beats if _lacks_cue(draft, beat)]
        case "next_word":
            return steps_for(draft, "plan")[:1]
        case "turn":
            return _writing(draft, unwritten[:1])
        case "finish":
            return _writing(draft, unwritten)
        case "continue":
            added = add_sentence(draft, after=draft.slots[-1][1].id)
            return [replace(step, open_ended=True) for step in _writing(draft, [added])]
        case "refresh":
            stale = [s for beat, s in draft.slots if draft.is_stale(beat, s) and not s.locked]
            return [Step("write", s.id, s.text, suggestions=int(s.is_typed)) for s in stale]
    return _steps_at(draft, request, *draft.locate(target))


def _steps_at(draft: Draft, request: Request, beat: Beat, sentence: Sentence) -> list[Step]:
    if request == "rewrite":
        if sentence.locked:
            raise PlanWriteError("That sentence is locked. Unlock it to rewrite it.")
        return _writing(draft, [sentence])
    if request == "suggest":
        suggest = Step("write", sentence.id, suggestions=SENTENCE_SUGGESTIONS)
        return [_plan(beat), suggest] if _lacks_cue(draft, beat) else [suggest]
    if request == "rewrite_onward":
        onward = draft.slots[draft.slots.index((beat, sentence)) :]
        free = [s for _, s in onward if not s.is_protected]
        if not free:
            raise PlanWriteError(
                "Every sentence from here on is yours or locked. Rewrite them one at a time."
            )
        # A dynamic word is planned from the story so far, which is about to change.
        replanned = [b for b, s in onward[1:] if s in free and draft.schema == "dynamic"]
        return _writing(draft, free, [b for b in replanned if not b.is_cue_protected])
    if draft.schema == "direct":
        raise PlanWriteError("A direct story has no plan. Start a draft with another schema.")
    if request == "other_cues":
        count = WORD_SUGGESTIONS if draft.has_keywords else SENTENCE_SUGGESTIONS
        return [Step("plan", beat.id, suggestions=count)]
    rest = [b for b in draft.beats[draft.beats.index(beat) :] if not b.is_cue_protected]
    if not rest:
        raise PlanWriteError(
            "The plan from here on is yours or locked. Clear what you want planned again."
        )
    return [_plan(b) for b in rest]


def _lacks_cue(draft: Draft, beat: Beat) -> bool:
    return draft.schema != "direct" and not beat.cue and not any(s.text for s in beat.sentences)


def _plan(beat: Beat) -> Step:
    return Step("plan", beat.id, beat.cue)


def _writing(draft: Draft, sentences: list[Sentence], replanned: Iterable[Beat] = ()) -> list[Step]:
    steps = []
    for beat in draft.beats:
        writes = [Step("write", s.id, s.text) for s in beat.sentences if s in sentences]
        if writes and (_lacks_cue(draft, beat) or beat in replanned):
            steps.append(_plan(beat))
        steps += writes
    if draft.schema == "dynamic":
        return steps
    return sorted(steps, key=lambda step: step.kind != "plan")
