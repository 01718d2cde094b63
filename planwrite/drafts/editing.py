"""Changes to a draft's fields and plan, in memory. A displaced text comes back as an offer."""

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
from planwrite.drafts.starting import new_style, unwritten_scene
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


def insert_beat(draft: Draft, before: str, sentences: int = 1, beat_id: str = "") -> Beat:
    """A page names the new beat itself, so that it can be typed into before the server answers."""
    if sum(bool(beat.cue) or not all(beat.texts) for beat in draft.beats) >= limits.MAX_PARTS:
        raise PlanWriteError(f"A plan has at most {limits.MAX_PARTS} parts. Delete one first.")
    beat = unwritten_scene("", sentences) if draft.traits.has_scenes else Beat()
    beat.id = beat_id if beat_id and not draft.has(beat_id) else beat.id
    position = _position(draft, before)
    if position == 0 and not draft.traits.has_scenes:
        first = draft.beats[0].sentences[0]
        set_lead(beat.sentences[0], lead_of(first))
        set_lead(first, Styled(" "))
    draft.beats.insert(position, beat)
    return beat


def add_sentence(draft: Draft, after: str) -> Sentence:
    beat, previous = draft.locate(after)
    sentence = Sentence(lead="")
    if draft.traits.has_scenes:
        beat.sentences.insert(beat.sentences.index(previous) + 1, sentence)
    else:
        draft.beats.insert(draft.beats.index(beat) + 1, Beat(sentences=[sentence]))
    return sentence


def delete(draft: Draft, target: str, confirmed: bool) -> None:
    """Delete a beat or a sentence. A beat goes with its last sentence."""
    beat, sentence = draft.locate(target)
    doomed = beat.sentences if target == beat.id else [sentence]
    if any(s.locked for s in doomed):
        raise PlanWriteError("That would delete a locked sentence. Unlock it first.")
    if any(s.is_typed for s in doomed) and not confirmed:
        raise PlanWriteError("That would delete text that has just been typed. Read it first.")
    remove_sentences(draft, doomed)


def remove_sentences(draft: Draft, doomed: list[Sentence]) -> None:
    """They stand together. The sentence after them takes over the paragraph that they opened."""
    ids, order = {sentence.id for sentence in doomed}, [sentence for _, sentence in draft.slots]
    if len(ids) == len(order):
        draft.beats, draft.ending = [Beat(sentences=[Sentence(lead="\n")])], ""
        return
    last = max(index for index, sentence in enumerate(order) if sentence.id in ids)
    for heir in order[last + 1 : last + 2]:
        if "\n" not in heir.lead and ("\n" in doomed[0].lead or not heir.lead):
            set_lead(heir, lead_of(doomed[0]))
    for beat in list(draft.beats):
        beat.sentences = [sentence for sentence in beat.sentences if sentence.id not in ids]
        if not beat.sentences:
            forget_ideas(draft, draft.beats.index(beat))
            draft.beats.remove(beat)
    _open_with_a_paragraph(draft.beats[0].sentences[0])


def clear_scene(beat: Beat) -> None:
    """Down to one unwritten sentence, which keeps the writer's summary."""
    first = beat.sentences[0]
    first.summary = " ".join(sentence.summary for sentence in beat.sentences if sentence.summary)
    first.version, first.moved, beat.sentences = Version(), False, [first]
    set_text(first, lead_of(first), Styled())


def move_beat(draft: Draft, target: str, before: str) -> None:
    """A scene takes its paragraphs along. A sentence moves through them."""
    beat, _ = draft.locate(target)
    source, destination = draft.beats.index(beat), _position(draft, before)
    if destination in (source, source + 1):
        return
    forget_ideas(draft, min(source, destination))
    origin = draft.beats[source - 1].id if source else ""
    leads = [lead_of(each.sentences[0]) for each in draft.beats]
    draft.beats.insert(destination - (destination > source), draft.beats.pop(source))
    for index, each in enumerate(draft.beats):
        if not draft.traits.has_scenes:
            set_lead(each.sentences[0], leads[index] or Styled(" "))
        elif index == 0 or each is beat:
            _open_with_a_paragraph(each.sentences[0])
    earlier = ["", *(each.id for each in draft.beats)]
    back = [b for b, before in zip(draft.beats, earlier, strict=False) if b.moved_from == before]
    for each in back:
        _set_moved(each, None)
    if draft.traits.plan and not back and beat.moved_from is None:
        _set_moved(beat, origin)


def _set_moved(beat: Beat, origin: str | None) -> None:
    beat.moved_from = origin
    for sentence in beat.sentences:
        sentence.moved = origin is not None


def _open_with_a_paragraph(sentence: Sentence) -> None:
    lead = lead_of(sentence)
    set_lead(sentence, lead[lead.text.index("\n") :] if "\n" in lead.text else Styled("\n"))


def split_part(draft: Draft, target: str) -> None:
    """Begin a new part of the outline at that sentence."""
    beat, sentence = draft.locate(target)
    if draft.traits.has_scenes and (at := beat.sentences.index(sentence)):
        beat.sentences, rest = beat.sentences[:at], beat.sentences[at:]
        draft.beats.insert(draft.beats.index(beat) + 1, Beat(sentences=rest))


def drop_cue(draft: Draft, target: str) -> None:
    """Take a part out of the plan, and keep its text. A scene joins its neighbour."""
    beat, _ = draft.locate(target)
    beat.cue, beat.suggestion, index = "", "", draft.beats.index(beat)
    if draft.traits.has_scenes and len(draft.beats) > 1:
        heir = draft.beats[index - 1 if index else 1]
        for sentence in beat.sentences:
            keep(heir, sentence)
        heir.sentences = [s for each in draft.beats if each in (beat, heir) for s in each.sentences]
        draft.beats.remove(beat)


def keep(beat: Beat, sentence: Sentence) -> None:
    """Accept an out-of-date sentence as it is."""
    sentence.version = replace(sentence.version, written_for=beat.cue, missed=False)
    sentence.moved, beat.moved_from = False, None


def _position(draft: Draft, before: str) -> int:
    return draft.beats.index(draft.locate(before)[0]) if before else len(draft.beats)
