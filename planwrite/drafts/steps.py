"""Which steps of generation a writer's request takes, and in what order."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from planwrite.drafts.draft import Draft
from planwrite.drafts.editing import add_sentence
from planwrite.errors import PlanWriteError
from planwrite.story import Beat, Sentence
from planwrite.text.forms import find_keyword

SENTENCE_SUGGESTIONS = 3
WORD_SUGGESTIONS = 5

Request = Literal[
    "begin", "plan", "next_word", "turn", "finish", "continue", "refresh",
    "rewrite", "rewrite_onward", "suggest", "other_cues", "replan",
]  # fmt: skip


@dataclass(frozen=True)
class Step:
    kind: Literal["plan", "write"]
    target: str
    """The id of the beat to plan, or of the sentence to write."""
    replaces: str = ""
    """The text that the writer agreed to lose. Any other text stays."""
    suggestions: int = 0
    """If set, this many texts are offered and the draft is left alone."""
    open_ended: bool = False
    """The story goes on after its last sentence."""

    def may_replace(self, draft: Draft) -> bool:
        if self.suggestions or not draft.has(self.target):
            return False
        locked = self.kind == "write" and draft.locate(self.target)[1].locked
        return not locked and draft.version_of(self.target).text == self.replaces

    def is_wanted(self, draft: Draft) -> bool:
        return self.may_replace(draft) or (bool(self.suggestions) and draft.has(self.target))


def steps_for(draft: Draft, request: Request, target: str = "") -> list[Step]:
    """The steps to run, in order. A request to continue also adds its sentence to the draft."""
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
            return _writing(draft, unwritten[:1])
        case "finish":
            return _writing(draft, unwritten)
        case "continue":
            added = add_sentence(draft, after=draft.slots[-1][1].id)
            return [replace(step, open_ended=True) for step in _writing(draft, [added])]
        case "refresh":
            stale = _affected_by_the_plan(draft)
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
        replanned = [b for b, s in onward[1:] if s in free and draft.traits.plans_turn_by_turn]
        return _writing(draft, free, [b for b in replanned if not b.is_cue_protected])
    if not draft.traits.plan:
        raise PlanWriteError("A direct story has no plan. Start a draft with another schema.")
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
    affected, leaving, staying = list[Sentence](), list[str](), [draft.title]
    for beat, sentence in draft.slots:
        if draft.is_stale(beat, sentence) and not sentence.locked:
            affected.append(sentence)
            old = sentence.version.written_for
            known = " ".join([*staying, *(each.cue for each in draft.beats)])
            is_replaced = draft.traits.has_keywords and old and not sentence.is_typed
            leaving += [old] if is_replaced and not find_keyword(old, known) else []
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
    steps = []
    for beat in draft.beats:
        writes = [Step("write", s.id, s.text) for s in beat.sentences if s in sentences]
        if writes and (_lacks_cue(draft, beat) or beat in replanned):
            steps.append(_plan(beat))
        steps += writes
    if draft.traits.plans_turn_by_turn:
        return steps
    return sorted(steps, key=lambda step: step.kind != "plan")
