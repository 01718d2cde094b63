"""Who says each quotation, and to whom."""

from typing import NamedTuple

from planwrite.text.coreference.lexicon import EDGE, PRONOUNS, SPEECH_VERBS
from planwrite.text.coreference.mentions import Mention
from planwrite.text.coreference.passage import Passage

_LONGEST_PAUSE = 60


class Turn(NamedTuple):
    """One speaker's go in a conversation, which a tag such as `she said` may interrupt."""

    number: int
    speaker: Mention | None
    is_reply: bool


def find_turns(passage: Passage, mentions: list[Mention]) -> list[Turn]:
    """The turn of each quotation."""
    narrated = [mention for mention in mentions if passage.quotation[mention.head] < 0]
    starting = {mention.first: mention for mention in narrated}
    ending = {mention.last: mention for mention in narrated}
    turns: list[Turn] = []
    previous_end, was_tagged = -_LONGEST_PAUSE, False
    for start, end in passage.quotations:
        tag = _tag_after(passage, end, starting)
        between = passage.words[max(previous_end, start - _LONGEST_PAUSE, 0) : start]
        is_near = bool(turns) and start - previous_end < _LONGEST_PAUSE
        breaks = between.count(EDGE) // 2
        if is_near and (
            not breaks or (breaks == 1 and was_tagged and not tag and between[-1] != EDGE)
        ):
            turns.append(turns[-1])
        else:
            speaker = tag or _tag_before(passage, start, ending)
            turns.append(Turn(turns[-1].number + 1 if turns else 0, speaker, is_near))
        previous_end, was_tagged = end, tag is not None
    return turns


def _tag_after(passage: Passage, end: int, starting: dict[int, Mention]) -> Mention | None:
    words = passage.words
    # Sentences are often cut between `"Why?"` and `he asked`.
    is_cut = words[end + 1] == EDGE
    i = end + 3 if is_cut else end + 1
    if i >= len(words):
        return None
    if (mention := starting.get(i)) and (not is_cut or words[mention.last + 1] in SPEECH_VERBS):
        return mention
    return starting.get(i + 1) if words[i] in SPEECH_VERBS else None


def _tag_before(passage: Passage, start: int, ending: dict[int, Mention]) -> Mention | None:
    """The first possible subject of the sentence that leads into the quotation."""
    found = None
    for i in range(start - 1, max(start - _LONGEST_PAUSE, 0), -1):
        if passage.words[i] == EDGE:
            break
        mention = ending.get(i)
        if mention and passage.classes[mention.first - 1] not in ("at", "of"):
            word = passage.words[mention.head]
            if word not in PRONOUNS or word in ("i", "he", "she"):
                found = mention
    return found
