"""A draft's sentences as one running text. One that is not yet written is only its lead."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from planwrite.story import Beat, Sentence
from planwrite.text.styled import SCENE_BREAK, Styled


class Slot(NamedTuple):
    """A sentence, and where its text stands in the manuscript."""

    beat: Beat
    sentence: Sentence
    start: int
    end: int


def layout(beats: Sequence[Beat]) -> list[Slot]:
    slots, end = [], 0
    for beat in beats:
        for sentence in beat.sentences:
            start = end + len(sentence.lead)
            end = start + len(sentence.text)
            slots.append(Slot(beat, sentence, start, end))
    return slots


def slot_at(slots: Sequence[Slot], offset: int) -> Slot:
    """The sentence that has that place, or else the one before it."""
    inside = (slot for slot in slots if slot.start <= offset <= slot.end)
    return next(inside, None) or next((s for s in reversed(slots) if s.end < offset), slots[0])


def slots_in(slots: Sequence[Slot], start: int, end: int) -> list[Slot]:
    """The written sentences that a selection reaches into, or the one at a cursor."""
    reached = [
        slot for slot in slots if slot.sentence.text and slot.start < end and start < slot.end
    ]
    return reached or [slot_at(slots, start)]


def slot_of(beats: Sequence[Beat], sentence_id: str) -> Slot:
    return next(slot for slot in layout(beats) if slot.sentence.id == sentence_id)


def styled(sentence: Sentence) -> Styled:
    return Styled(sentence.lead + sentence.text, sentence.looks)


def lead_of(sentence: Sentence) -> Styled:
    return Styled(sentence.lead, sentence.looks)


def body_of(sentence: Sentence) -> Styled:
    return Styled(sentence.text, sentence.looks[len(sentence.lead) :])


def set_text(sentence: Sentence, lead: Styled, body: Styled) -> None:
    sentence.lead, sentence.looks = lead.text, (lead.looks + body.looks).rstrip()
    sentence.version = replace(sentence.version, text=body.text)


def set_lead(sentence: Sentence, lead: Styled) -> None:
    set_text(sentence, lead, body_of(sentence))


def kind_at(text: Styled, offset: int) -> str:
    """Of the paragraph that has that place."""
    return text.looks[text.text.rindex("\n", 0, max(1, offset))]


def without_blanks(beats: Sequence[Beat], body: Callable[[Sentence], Styled] = body_of) -> Styled:
    """Without the spaces that hold a place for unwritten sentences."""
    pieces, gap = [], list[Styled]()
    for sentence in (sentence for beat in beats for sentence in beat.sentences):
        gap.append(lead_of(sentence))
        if sentence.text:
            lead = Styled.join(gap)
            pieces += [lead if len(gap) == 1 or "\n" in lead.text else lead[:1], body(sentence)]
            gap = []
    return Styled.join([*pieces, *gap])


def fair_copy(text: Styled) -> list[tuple[str, Styled]]:
    """The kind and content of each paragraph that has something to show."""
    stripped = ((kind, content.stripped()) for kind, content in text.paragraphs())
    return [(kind, content) for kind, content in stripped if content or kind == SCENE_BREAK]
