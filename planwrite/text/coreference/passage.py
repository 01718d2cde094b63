"""A story as tokens, each with its place, its class and the quotation that it is in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from planwrite.text.coreference.lexicon import EDGE, word_class

Span = tuple[int, int]
Cluster = list[Span]

_TOKEN = re.compile(
    r"\b(?:mrs?|ms|dr|st|prof|capt)\.|\b(?-i:[A-HJ-Z])\.(?= )|\w+(?=n't\b)|n't\b"
    r"|'(?:s|d|m|ll|re|ve)\b|\w+(?:-\w+|'(?!(?:s|d|m|ll|re|ve)\b)\w+)*|\.{2,}|-{2,}|``|''|\S",
    re.IGNORECASE,
)
_SAME_MARK = {"“": '"', "”": '"', "``": '"', "''": '"', "‘": "'", "—": "--", "…": "..."}
_LONGEST_QUOTATION = 400


@dataclass
class Passage:
    """The lists run in parallel. Two `EDGE` tokens stand on each side of every sentence."""

    words: list[str] = field(default_factory=list)
    classes: list[str] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    sentence: list[int] = field(default_factory=list)
    quotation: list[int] = field(default_factory=list)
    """An index into `quotations`, or -1 in narration."""
    quotations: list[Span] = field(default_factory=list)
    """The tokens that open and close each."""


def read_passage(sentences: Sequence[str]) -> Passage:
    passage, offset, opener = Passage(), 0, ""
    caseless = all(sentence == sentence.lower() for sentence in sentences)

    def add(word: str, kind: str, span: Span, number: int) -> None:
        passage.words.append(word)
        passage.classes.append(kind)
        passage.spans.append(span)
        passage.sentence.append(number)
        passage.quotation.append(len(passage.quotations) - 1 if opener else -1)

    for number, sentence in enumerate([*sentences, ""]):
        add(EDGE, EDGE, (offset, offset), number)
        add(EDGE, EDGE, (offset, offset), number)
        sentence = sentence.replace("’", "'")
        for match in _TOKEN.finditer(sentence):
            token, index = match[0], len(passage.words)
            word = _SAME_MARK.get(token) or token.lower().rstrip(".") or token
            if word == '"' or (word == "'" and opener != '"'):
                if _opens(match, word, opener):
                    opener = word
                    passage.quotations.append((index, index))
                elif opener == word and (word == '"' or not passage.words[-1].isalpha()):
                    opener = ""
                    passage.quotations[-1] = (passage.quotations[-1][0], index)
            if opener:
                first = passage.quotations[-1][0]
                passage.quotations[-1] = (first, index)
                # A quotation that is never closed must not swallow the story.
                opener = opener if index - first < _LONGEST_QUOTATION else ""
            kind = word_class(word)
            if token[0].isupper() or caseless:
                kind = _capitalised(kind, caseless or passage.words[-1] in (EDGE, '"', "'"))
            add(word, kind, (offset + match.start(), offset + match.end()), number)
        offset += len(sentence) + 1
    return passage


def _capitalised(kind: str, expected: bool) -> str:
    if kind in ("mr", "mrs", "ms", "dr"):
        return "Title"
    if kind == "?":
        return "Name"
    return "Capital" if kind.isupper() and not expected else kind


def _opens(match: re.Match[str], mark: str, opener: str) -> bool:
    if match[0] in ("“", "‘", "``", "”", "''"):
        return match[0] in ("“", "‘", "``")
    start, end = match.span()
    before, after = match.string[max(start - 1, 0) : start], match.string[end : end + 1]
    if not before or not after:
        return bool(after)
    if mark == "'":
        capital_follows = match.string[end : end + 2].strip()[:1].isupper()
        return not opener and before.isspace() and capital_follows
    return before.isspace() if before.isspace() != after.isspace() else opener != mark
