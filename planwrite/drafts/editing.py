"""Changes to what a draft's fields hold, in memory. A displaced text comes back as an offer."""

from dataclasses import dataclass, replace
from typing import Literal

from planwrite.drafts.authorship import is_akin
from planwrite.drafts.draft import NOTES, SUMMARY, TITLE, Draft
from planwrite.drafts.manuscript import (
    body_of,
    kind_at,
    layout,
    lead_of,
    set_lead,
    set_text,
    slots_in,
)
from planwrite.drafts.retyping import forget_ideas, splice
from planwrite.drafts.starting import new_style
from planwrite.errors import PlanWriteError
from planwrite.story import Beat, Sentence, Version
from planwrite.text import limits
from planwrite.text.dialogue import changes_speaker
from planwrite.text.differences import reworded
from planwrite.text.sentences import is_closed, one_line, split_sentences
from planwrite.text.styled import PROSE, Styled

Reason = Literal["suggested", "revised", "held_back", "collided", "earlier"]


@dataclass(frozen=True)
class Offer:
    """A text that the writer can pick for a field."""

    target: str
    version: Version
    reason: Reason
    passage: str = ""
    """Of a revision: the text that it replaces, which begins with the target."""


def put(draft: Draft, target: str, version: Version) -> list[Offer]:
    """Replace what a field holds."""
    old = draft.version_of(target)
    if target.startswith(SUMMARY):
        draft.locate(target.removeprefix(SUMMARY))[1].summary = version.text
    elif target in (TITLE, *NOTES):
        _put_note(draft, target, version.text)
    else:
        beat, sentence = draft.locate(target)
        if version.author != "model" or (old.text and target == beat.id):
            forget_ideas(draft, draft.beats.index(beat))
        draft.imagined = tuple(version.imagined) or draft.imagined
        if target == beat.id:
            _put_cue(draft, beat, version)
        else:
            _put_sentence(draft, sentence, replace(version, imagined=()))
    return [Offer(target, old, "earlier")] if old.text else []


def take(draft: Draft, offer: Offer) -> list[Offer]:
    """Put in a text that was on offer. It may be several sentences."""
    version, old = offer.version, draft.version_of(offer.target)
    slots = layout(draft.beats)
    own = next((slot for slot in slots if slot.sentence.id == offer.target), None)
    if not own or not (offer.passage or split_sentences(version.text)[1:]):
        return put(draft, offer.target, version)
    end = own.start + len(offer.passage or old.text)
    passage = draft.manuscript[own.start : end]
    if offer.passage and passage.text != offer.passage:
        raise PlanWriteError("That text has changed since it was revised. Ask for a new revision.")
    if any(slot.sentence.locked for slot in slots_in(slots, own.start, end)):
        raise PlanWriteError("That would change a locked sentence. Unlock it first.")
    answer = None if version.author == "person" else replace(version, imagined=())
    splice(draft, (own.start, end), reworded(passage, version.text), answer)
    return [Offer(offer.target, old, "earlier")] if old.text and not offer.passage else []


def _put_note(draft: Draft, target: str, text: str) -> None:
    if target == TITLE:
        draft.title = text
    elif target == "characters":
        draft.style = replace(draft.style, characters=tuple(text.splitlines()))
    elif target == "premise":
        draft.style = replace(draft.style, premise=text)
    else:
        draft.style = replace(draft.style, notes=text)
    draft.imagined = ()
    forget_ideas(draft, 0)


def _put_cue(draft: Draft, beat: Beat, version: Version) -> None:
    beat.cue, beat.idea, beat.suggestion = version.text, version.idea, version.suggestion
    beat.cue_source = "model" if version.author == "model" else "person"
    if not (first := beat.sentences[0]).lead and not first.text:  # So that it can be typed into.
        set_lead(first, Styled("\n" if draft.traits.has_scenes else " "))


def _put_sentence(draft: Draft, sentence: Sentence, version: Version) -> None:
    if sentence.locked:
        raise PlanWriteError("That sentence is locked. Unlock it to change it.")
    if not sentence.text:
        _set_apart(draft, sentence, version.text)
    body = reworded(body_of(sentence), version.text)
    sentence.version, sentence.moved = version, False
    set_text(sentence, lead_of(sentence), body)


def _set_apart(draft: Draft, sentence: Sentence, text: str) -> None:
    """Give an unwritten sentence the space, or the new paragraph, that its text needs."""
    slots, whole = layout(draft.beats), draft.manuscript
    own = next(slot for slot in slots if slot.sentence is sentence)
    opening = whole.text.rindex("\n", 0, own.start)
    beside = [s for s in slots if s.sentence.text and opening < s.start < own.start]
    if kind_at(whole, own.start) != PROSE:
        set_lead(sentence, lead_of(sentence) + Styled("\n"))
    elif beside and (
        (draft.traits.has_scenes and beside[-1].beat is not own.beat)
        or changes_speaker([slot.sentence.text for slot in beside], text)
    ):
        set_lead(sentence, Styled("\n"))
    elif beside and (is_closed(beside[-1].sentence.text) or not sentence.lead):
        set_lead(sentence, Styled(" "))
    if touching := [slot for slot in slots if slot.sentence.text and slot.start == own.start]:
        set_lead(touching[0].sentence, Styled(" "))


def type_text(draft: Draft, target: str, text: str, base: str) -> list[Offer]:
    """Save what a person typed in a field over `base`, which may have changed elsewhere."""
    if not draft.has(target):
        raise PlanWriteError("What you typed belongs to a part of the story that has been deleted.")
    text, old = _checked(draft, target, text), draft.version_of(target)
    if text == old.text:
        return []
    put(draft, target, Version(text, suggestion=old.suggestion * is_akin(old.text, text)))
    if _squeezed(old.text) in ("", _squeezed(base)):
        return []
    return [Offer(target, old, "held_back" if old.author == "model" else "collided")]


def _checked(draft: Draft, target: str, text: str) -> str:
    if target == TITLE:
        return limits.check_title(text)
    if target == "characters":
        return "\n".join(new_style(characters=text.splitlines()).characters)
    if target == "premise":
        return new_style(premise=text).premise
    if target == "notes":
        return new_style(notes=text).notes
    if target.startswith(SUMMARY):
        return one_line(limits.check_size(text, limits.MAX_SENTENCE, "summary"))
    if draft.locate(target)[0].id != target:
        raise PlanWriteError("This page is from an earlier release. Copy your text, and reload it.")
    return (limits.check_keyword if draft.traits.has_keywords else limits.check_sentence)(text)


def _squeezed(text: str) -> str:
    """Without what saving may have tidied."""
    return "".join(filter(str.isalnum, one_line(text)))
