"""How many words a part of the story should have."""

from typing import NamedTuple

from planwrite.drafts.draft import Draft
from planwrite.errors import PlanWriteError
from planwrite.story import Beat
from planwrite.text import limits
from planwrite.text.prose import word_count

_MARGIN = 0.08
_MARGIN_IF_MADE_UP_LATER = 0.3
_LEAST_SHARE = 0.6
_HALF_A_SENTENCE = 6


class Room(NamedTuple):
    written: int
    wanted: int
    least: float
    most: float

    @staticmethod
    def around(written: int, wanted: int, margin: float) -> "Room":
        return Room(
            written,
            wanted,
            max(wanted - margin, _LEAST_SHARE * wanted),
            wanted + margin - _HALF_A_SENTENCE,
        )


def words_in(*beats: Beat) -> int:
    return sum(word_count(text) for beat in beats for text in beat.texts)


def room_of(draft: Draft, beat: Beat, usual: int) -> Room:
    """A part with no length of its own gets an even share of what the story's length leaves."""
    written = words_in(beat) if draft.traits.has_scenes else words_in(*draft.beats)
    if beat.words or not draft.words or not draft.traits.has_scenes:
        wanted = beat.words or draft.words or usual
        margin = _MARGIN if beat.words or draft.words else _MARGIN_IF_MADE_UP_LATER
        return Room.around(written, wanted, margin * wanted)
    others = [other for other in draft.beats if other is not beat]
    waiting = [other for other in others if not (all(other.texts) or other.words)]
    taken = sum(words_in(b) if all(b.texts) else b.words for b in others)
    wanted = max(limits.FEWEST_WORDS, round((draft.words - taken) / (1 + len(waiting))))
    return Room.around(
        written, wanted, _MARGIN_IF_MADE_UP_LATER * wanted if waiting else _MARGIN * draft.words
    )


def set_length(draft: Draft, target: str, words: int) -> None:
    """Of a part, or with no target of the story."""
    if not draft.traits.has_scenes and (target or draft.traits.plan):
        raise PlanWriteError("A story of keywords has a sentence for each. Add or delete keywords.")
    words = words and limits.check_words(words)
    if target:
        draft.locate(target)[0].words = words
    else:
        draft.words = words


def short_parts(draft: Draft) -> list[Beat]:
    """Those that fall short of their length, though they keep no place for more."""
    enough = 1 - 2 * _MARGIN
    is_short = words_in(*draft.beats) < enough * draft.words
    if not draft.traits.has_scenes:
        return draft.beats[-1:] if is_short and draft.is_written else []
    share = is_short * draft.words / len(draft.beats)
    return [b for b in draft.beats if all(b.texts) and words_in(b) < enough * (b.words or share)]
