"""Who speaks in a sentence, and the quotation marks that a writer uses."""

import re
from collections.abc import Sequence

from planwrite.text.names import names_in
from planwrite.text.sentences import split_sentences
from planwrite.text.words import cased_words

_SPEECH = re.compile(r'["“][^"“”]*[.,!?…—-]["”]')
_SPEAKERS = ("he", "she", "they", "i", "we")


def has_speech(text: str) -> bool:
    return bool(_SPEECH.search(text))


def changes_speaker(paragraph: Sequence[str], sentence: str) -> bool:
    """Whether the sentence has speech, and someone else has spoken in the paragraph before it."""
    spoken = [text for text in paragraph if has_speech(text)]
    if not (spoken and has_speech(sentence)):
        return False
    if paragraph[-1][-1] in '"”' and sentence[0] in '"“':
        return True
    speakers = [speaker for speaker in map(_speaker, spoken) if speaker]
    return _speaker(sentence) not in ("", *speakers[-1:])


def with_speakers_apart(text: str) -> str:
    """With a new line wherever another speaker begins."""
    lines: list[list[str]] = []
    for line in text.split("\n"):
        lines.append([])
        for sentence in split_sentences(line):
            lines += [[]] * changes_speaker(lines[-1], sentence)
            lines[-1].append(sentence)
    return "\n".join(map(" ".join, lines))


def _speaker(sentence: str) -> str:
    """The first person who is named outside the speech, or "" if there is none."""
    narration = _SPEECH.sub(" with ", sentence)
    names = names_in(narration)
    people = (w for w in cased_words(narration) if w in names or w.lower() in _SPEAKERS)
    return next(people, "").lower()


def quoted_like(sample: str, text: str, before: str = " ") -> str:
    """With curly marks or straight ones, whichever the sample has more of.

    `before` is the character that the text will follow.
    """
    curly, straight = sum(map(sample.count, "“”’")), sum(map(sample.count, "\"'"))
    if curly <= straight:
        return text.translate(str.maketrans("“”‘’", "\"\"''")) if straight else text
    opened = re.sub(r"""(?<=[\s(])["']""", lambda mark: "“‘"[mark[0] == "'"], before + text)
    return opened[len(before) :].translate(str.maketrans("\"'", "”’"))
