"""A corpus's story as running prose, cut to a number of words."""

import re
from collections.abc import Sequence

from planwrite.text.sentences import split_sentences
from planwrite.text.tokenised import detokenise

MOST_WORDS = 500
_TOKENISED = re.compile(r"``|\w n't\b| [.!?]$")
_QUOTE = re.compile(r" ?(``|'') ?")
_OPENING, _CLOSING = "\x01", "\x02"


def as_running_prose(sentences: Sequence[str]) -> list[str]:
    """Prose that was never tokenised is left as it is."""
    text = " ".join(sentences)
    if text.islower():
        return [_capitalised(detokenise(sentence)) for sentence in sentences]
    if not any(map(_TOKENISED.search, sentences)):
        return list(sentences)
    # A tokenised corpus cuts inside quotations, so its sentences are found again.
    text = re.sub(r"\bcan not\b", "cannot", detokenise(_with_sided_quotes(text)))
    return split_sentences(re.sub(f"{_OPENING} *| *{_CLOSING}", '"', text))


def cut(sentences: Sequence[str], most_words: int) -> list[str]:
    """The whole sentences that fit, or else the beginning of the first."""
    kept, left = [], most_words
    for sentence in sentences:
        left -= word_count(sentence)
        if left < 0:
            break
        kept.append(sentence)
    return kept or [" ".join(sentence.split()[:most_words]) for sentence in sentences[:1]]


def word_count(text: str) -> int:
    return len(text.split())


def _with_sided_quotes(text: str) -> str:
    is_open = False

    def side(mark: re.Match[str]) -> str:
        nonlocal is_open
        is_last = not text[mark.end() : mark.end() + 1].strip(".,")
        is_open = not (is_open and (mark[1] == "''" or is_last))
        return f" {_OPENING}" if is_open else f"{_CLOSING} "

    return _QUOTE.sub(side, text)


def _capitalised(sentence: str) -> str:
    sentence = re.sub(r"\bi\b(?!\.e)", "I", sentence)
    return re.sub(r"^\W*\w", lambda opening: opening[0].upper(), sentence)
