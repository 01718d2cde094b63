"""Which steps of generation a writer's request takes, and in what order."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from planwrite.backends.registry import describe
from planwrite.drafts.arranging import add_sentence
from planwrite.drafts.draft import Draft
from planwrite.drafts.length import short_parts, words_in
from planwrite.drafts.manuscript import layout, slot_of, slots_in
from planwrite.drafts.scenes import Summaries, scenes_of, unsummarised
from planwrite.drafts.step import Step
from planwrite.errors import PlanWriteError
from planwrite.story import Beat, Sentence
from planwrite.text import limits
from planwrite.text.forms import find_keyword
from planwrite.text.merging import Span
from planwrite.text.sentences import one_line
from planwrite.text.styled import PROSE

SENTENCE_SUGGESTIONS = 3
WORD_SUGGESTIONS = 5
_PARAGRAPH_WORDS = 70
_WORDS_A_BLANK = 30
_FEWEST_BLANKS = 3

Request = Literal[
    "begin", "plan", "next_word", "turn", "finish", "continue", "refresh",
    "rewrite", "rewrite_onward", "suggest", "other_cues", "replan",
    "complete", "sentence", "paragraph", "revise", "summarise",
]  # fmt: skip


def steps_for(
    draft: Draft,
    request: Request,
    target: str = "",
    span: Span | None = None,
    instruction: str = "",
    summaries: Summaries | None = None,
) -> list[Step]:
    """The steps to run, in order, for the target or the selected span.

    A request may also make room in the draft for what is to be written.
    """
    if span:
        target = slots_in(layout(draft.beats), *span)[0].sentence.id
    unwritten = [sentence for _, sentence in draft.slots if not sentence.text]
    match request:
        case "begin":
            if draft.traits.plans_turn_by_turn:
                return steps_for(draft, "turn")
            return steps_for(draft, "plan" if draft.traits.plan else "finish")
        case "plan":
            return [_plan(beat) for beat in draft.beats if _lacks_cue(draft, beat)]
        case "next_word":
            return steps_for(draft, "plan")[:1]
        case "turn":
            steps = _writing(draft, unwritten[:1])
            return [Step("continue", s.target) if s.kind == "scene" else s for s in steps]
        case "finish":
            more = [add_sentence(draft, beat.sentences[-1].id) for beat in short_parts(draft)]
            return _writing(draft, unwritten + more)
        case "complete" | "sentence" | "paragraph":
            return _from_the_cursor(draft, request, target, span and span[1])
        case "revise":
            return [_revision(draft, target, span, instruction)]
        case "summarise":
            describe(draft.model).check_composes("sum up a scene")
            return [
                Step("summarise", scene.id)
                for scene in unsummarised(scenes_of(draft), summaries or {})
            ]
        case "continue" if writes_prose(draft):
            return _from_the_cursor(draft, "sentence", draft.slots[-1][1].id, None)
        case "continue":
            added = add_sentence(draft, after=draft.slots[-1][1].id)
            return [replace(step, open_ended=True) for step in _writing(draft, [added])]
        case "refresh" if writes_prose(draft) and draft.traits.has_scenes:
            return _scenes_again(draft)
        case "refresh":
            stale = _affected_by_the_plan(draft)
            return [Step("write", s.id, s.text, suggestions=int(s.is_typed)) for s in stale]
    return _steps_at(draft, request, *draft.locate(target))


def writes_prose(draft: Draft) -> bool:
    return draft.is_manuscript and describe(draft.model).composes


def _from_the_cursor(draft: Draft, request: Request, target: str, cursor: int | None) -> list[Step]:
    slots, backend = layout(draft.beats), describe(draft.model)
    cursor = slot_of(draft.beats, draft.locate(target)[1].id).end if cursor is None else cursor
    begun = [slot for slot in slots if slot.sentence.text and slot.start < cursor][-1:]
    waiting = [slot for slot in slots if slot.start == slot.end == cursor]
    is_in_it = begun and (request == "complete" or cursor <= begun[0].end)
    own = (begun if is_in_it else waiting or begun or slots)[0]
    if request != "complete":
        cursor = max(cursor, own.end)
        for slot in slots[slots.index(own) :][:2]:
            if draft.traits.has_keywords and slot.beat.cue and not slot.sentence.text:
                return _writing(draft, [slot.sentence])
    if request == "sentence" and not backend.composes:
        blank = add_sentence(draft, own.sentence.id) if own.sentence.text else own.sentence
        return [replace(step, open_ended=True) for step in _writing(draft, [blank])]
    backend.check_composes("finish a sentence" if request == "complete" else "write a paragraph")
    words = _PARAGRAPH_WORDS if request == "paragraph" else 0
    offset = max(0, cursor - own.start)
    return [Step("continue", own.sentence.id, own.sentence.text, offset=offset, words=words)]


def _revision(draft: Draft, target: str, span: Span | None, instruction: str) -> Step:
    describe(draft.model).check_composes("revise")
    instruction = one_line(limits.check_size(instruction, limits.MAX_INSTRUCTION, "instruction"))
    if not instruction:
        raise PlanWriteError("Say how to revise it, such as “tenser” or “half as long”.")
    own = slot_of(draft.beats, draft.locate(target)[1].id)
    slots = slots_in(layout(draft.beats), *(span or (own.start, own.end)))
    passage = draft.manuscript[slots[0].start : slots[-1].end]
    if not passage:
        raise PlanWriteError("There is nothing there to revise. Select some text first.")
    if any(slot.sentence.locked for slot in slots):
        raise PlanWriteError("The selection has a locked sentence. Unlock it to revise it.")
    if any(kind != PROSE for kind, _ in passage.paragraphs()):
        raise PlanWriteError("The selection crosses a heading or a scene break. Select less.")
    limits.check_size(passage.text, limits.MAX_PASSAGE, "selection")
    first = slots[0].sentence.id
    return Step("revise", first, passage.text, suggestions=1, instruction=instruction)


def _scenes_again(draft: Draft) -> list[Step]:
    """Each out-of-date scene that is all the model's is written again, at the same length."""
    steps = []
    for beat in draft.beats:
        is_stale = any(draft.is_stale(beat, sentence) for sentence in beat.sentences)
        if is_stale and not any(sentence.is_protected for sentence in beat.sentences):
            words, first = max(limits.FEWEST_WORDS, words_in(beat)), beat.sentences[0]
            steps.append(Step("scene", first.id, first.text, words=words))
    if not steps:
        raise PlanWriteError(
            "Those scenes have your own or locked text. Revise a selection, or press Keep all."
        )
    return steps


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
        replanned = [b for b, s in onward[1:] if s in free and draft.traits.plans_turn_by_turn]
        return _writing(draft, free, [b for b in replanned if not b.is_cue_protected])
    if not draft.traits.plan:
        raise PlanWriteError("This story has no plan. Start one with keywords or an outline.")
    if request == "other_cues":
        count = WORD_SUGGESTIONS if draft.traits.has_keywords else SENTENCE_SUGGESTIONS
        return [Step("plan", beat.id, suggestions=count)]
    rest = [b for b in draft.beats[draft.beats.index(beat) :] if not b.is_cue_protected]
    if not rest:
        raise PlanWriteError(
            "The plan from here on is yours or locked. Clear what you want planned again."
        )
    return [_plan(b) for b in rest]


def _affected_by_the_plan(draft: Draft) -> list[Sentence]:
    """Those out of date, and the model's later ones that speak of a keyword which is leaving."""
    affected, leaving = list[Sentence](), list[str]()
    staying = [draft.title, *(beat.cue for beat in draft.beats)]
    for beat, sentence in draft.slots:
        if draft.is_stale(beat, sentence) and not sentence.locked:
            affected.append(sentence)
            old = sentence.version.written_for
            is_replaced = draft.traits.has_keywords and old and not sentence.is_typed
            leaving += [old] if is_replaced and not find_keyword(old, " ".join(staying)) else []
        elif not sentence.is_protected and any(find_keyword(w, sentence.text) for w in leaving):
            affected.append(sentence)
        else:
            staying.append(sentence.text)
    return affected


def _lacks_cue(draft: Draft, beat: Beat) -> bool:
    return bool(draft.traits.plan) and not beat.cue and not any(s.text for s in beat.sentences)


def _plan(beat: Beat) -> Step:
    return Step("plan", beat.id, beat.cue)


def _writing(draft: Draft, sentences: list[Sentence], replanned: Iterable[Beat] = ()) -> list[Step]:
    steps, wanted = list[Step](), {sentence.id for sentence in sentences}
    by_the_scene = writes_prose(draft) and (draft.traits.has_scenes or bool(draft.words))
    for beat in draft.beats:
        writes = [Step("write", s.id, s.text) for s in beat.sentences if s.id in wanted]
        if by_the_scene and writes and not any(step.replaces for step in writes):
            words = words_in(beat) + _WORDS_A_BLANK * max(len(writes), _FEWEST_BLANKS)
            is_begun = steps and not draft.traits.has_scenes
            writes = [] if is_begun else [Step("scene", writes[0].target, words=words)]
        if writes and (_lacks_cue(draft, beat) or beat in replanned):
            steps.append(_plan(beat))
        steps += writes
    if draft.traits.plans_turn_by_turn:
        return steps
    return sorted(steps, key=lambda step: step.kind != "plan")
