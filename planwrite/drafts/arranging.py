"""Changes to the shape of a draft, in memory: which beats and sentences it has, and their order."""

from dataclasses import replace

from planwrite.drafts.draft import Draft
from planwrite.drafts.manuscript import (
    lead_of,
    set_lead,
    set_text,
)
from planwrite.drafts.retyping import forget_ideas
from planwrite.drafts.starting import unwritten_scene
from planwrite.errors import PlanWriteError
from planwrite.story import Beat, Sentence, Version
from planwrite.text import limits
from planwrite.text.styled import Styled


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
