"""Where paragraphs and sentences end, and whether a sentence is whole."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise

import sentencex

from planwrite.text.quotations import (
    has_open_quote,
    is_speech_tag,
    may_take_speech_tag,
    short_quotations,
)
from planwrite.text.words import STOPWORDS, TITLES, cased_words

_USUAL_WIDTHS = range(40, 141)
# In a proportional font, full lines differ in length.
_FULL_SHARE = 0.75
_HEADING_OR_ITEM = re.compile(r"(?:#{1,6}|[-*•]|\d{1,2}[.)]) ")
_LINK_WORDS = ("a", "an", "the", "and", "but", "or", "of", "to", "with", "at", "from", "my", "his")

_END = re.compile(r"""[.!?…]["'”’)]*$""")
_UNFINISHED = re.compile(
    r"(\b(Mr|Mrs|Ms|Dr|Prof|the|a|an|and|but|or|my|their|your|our|because)|[,;:\s])[.!?]\W*$"
)
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufeff]")
_CLOSERS = r"""["'”’»」』)\]*_~`]"""
_POSSIBLE_END = re.compile(
    rf"""(?P<mark>[.!?…‽।؟]++(?: \.++(?!\w))*+|(?:[—–]|--)(?=["'”’»]))"""
    rf"(?P<closers>(?:{_CLOSERS}| (?:''|[”’)])(?= |$))*+)(?P<space> ?)"
    rf"|[。\uff01\uff1f]++{_CLOSERS}*+ ?"
)
_LAST_WORD = re.compile(r"\w[\w.'’]*$")
_FIRST_WORD = re.compile(r"[^\W_][\w.'’]*")
_INITIALS = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]|[^\W\dI]")
_SPACE_LEFT_OUT = re.compile(r"[a-z]{2}[.!?]+[A-Z][a-z]")
_OPENING_DASH = re.compile(r"""(?:[—–]|--)["'“‘]?[A-Z]""")
_SHORT_BEFORE_A_NAME = ("vs", "cf", "viz", "mr", "mrs", "ms", "dr", "MR", "MRS", "DR")
_NOT_NAMES = ("He", "She", "It", "They", "We", "I", "The", "A", "His", "Her", "Then", "But", "And")
_NEARBY = 80


def paragraphs(lines: Sequence[str]) -> Iterator[str]:
    """The stripped lines, joined where they were wrapped. A heading is a paragraph."""
    for block in (list(group) for is_text, group in groupby(lines, bool) if is_text):
        joints = (" " if is_wrapped else "\n" for is_wrapped in wrappings(block))
        yield from "".join(map(str.__add__, ["", *joints], block)).split("\n")


def wrappings(block: Sequence[str]) -> list[bool]:
    """For each line of a block but the last, whether it ends only for lack of room."""
    width, is_wrapped = max(map(len, block)), any(line[:1].islower() for line in block[1:])
    return [
        _runs_on(line, following, width, is_wrapped, not index)
        for index, (line, following) in enumerate(pairwise(block))
    ]


def _runs_on(line: str, following: str, width: int, is_wrapped: bool, is_first: bool) -> bool:
    """`is_wrapped` says that a line nearby is seen to begin inside a sentence."""
    said, next_said = cased_words(line), cased_words(following)
    if line.startswith(("# ", "##")) or not (said and next_said):
        return False
    last = line.rpartition(" ")[2]
    if last in _LINK_WORDS or (last.endswith(".") and last[:-1] in TITLES):
        return True
    if _HEADING_OR_ITEM.match(following):
        return False
    if following[0].islower() or line.endswith((",", ";")):
        return True
    is_title = _is_in_title_case(said) and not _is_in_title_case(next_said)
    if is_title and line[-1].isalnum() and (is_first or not is_wrapped):
        return False
    is_full = len(line) + 1 + len(following.partition(" ")[0]) > _FULL_SHARE * width
    return is_full and (is_wrapped or width in _USUAL_WIDTHS)


def _is_in_title_case(said: Sequence[str]) -> bool:
    telling = [word for word in said if len(word) > 3 and word not in _LINK_WORDS]
    return len(telling) > 1 and not said[0].islower() and not any(map(str.islower, telling))


def one_line(text: str) -> str:
    """Text with no line breaks, control characters or runs of spaces."""
    return " ".join(_CONTROL.sub(" ", unicodedata.normalize("NFC", text)).split())


def split_sentences(text: str) -> list[str]:
    """Split prose, keeping a short quotation whole and with its speech tag.

    A heading counts as a sentence. Only white space and control characters are dropped.
    """
    lines = [one_line(line) for line in text.splitlines()]
    return [sentence for paragraph in paragraphs(lines) for sentence in _sentences(paragraph)]


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each sentence begins and ends. Every line break ends one."""
    for line in re.finditer(r"\S[^\n\u2028]*", text):
        marks = [line.start() + at for at, letter in enumerate(line[0]) if not letter.isspace()]
        done = 0
        for sentence in _sentences(" ".join(line[0].split())):
            start, done = done, done + len(sentence) - sentence.count(" ")
            yield marks[start], marks[done - 1] + 1


def first_sentence(text: str) -> str:
    """Of the text's first line."""
    return next(iter(split_sentences(text.partition("\n")[0])), "")


def _sentences(paragraph: str) -> Iterator[str]:
    quoted = {place for places in short_quotations(paragraph) for place in places}
    start = 0
    for end in _POSSIBLE_END.finditer(paragraph):
        before = paragraph[max(start, end.start() - _NEARBY) : end.start()]
        after = paragraph[end.end() : end.end() + _NEARBY]
        if end.end() not in quoted and _ends_sentence(before, end, after):
            yield paragraph[start : end.end()].strip()
            start = end.end()
    yield paragraph[start:]


def _ends_sentence(before: str, end: re.Match[str], after: str) -> bool:
    mark, following = end["mark"], _FIRST_WORD.search(after)
    # Stray marks, and the number of an item in a list, are no sentence.
    if not (following and _FIRST_WORD.search(before)) or (before.isdigit() and len(before) < 3):
        return False
    if not mark:
        return True
    if not (end["space"] or _OPENING_DASH.match(after)):
        return bool(_SPACE_LEFT_OUT.fullmatch(before[-2:] + end[0] + after[:2]))
    if may_take_speech_tag(end[0].strip()) and is_speech_tag(after):
        return False
    if mark == "." and not end["closers"]:
        return _is_full_stop(before, following[0], after)
    if mark.endswith(("..", " .", "…")) and not end["closers"]:
        # Speakers trail off and go on, and "I" has a capital either way.
        return not (following[0][0].islower() or re.match(r"I\b", after))
    # A small letter goes on with the sentence, unless the text has no capitals.
    return not following[0][0].islower() or (before.islower() and not end["closers"])


def _is_full_stop(before: str, following: str, after: str) -> bool:
    """Whether the dot between the two texts ends a sentence, and not only an abbreviation."""
    last = word[0] if (word := _LAST_WORD.search(before)) else ""
    if last in TITLES:
        return following in _NOT_NAMES
    is_initial = _INITIALS.fullmatch(last) or re.fullmatch(r"[A-Z]\.", following)
    # sentencex would take "no", "me", "Ed" and the like for abbreviations.
    is_plain = following[0].isupper() or (last in STOPWORDS and following[0].isalpha())
    if is_plain and not (is_initial or last in _SHORT_BEFORE_A_NAME):
        return True
    ends = accumulate(map(len, sentencex.segment("en", f"{before}. {after}")))
    return len(before) + 2 in ends


def is_closed(text: str) -> bool:
    """Whether it ends as a sentence does."""
    return bool(_END.search(text[-_NEARBY:]))


def as_sentence(text: str) -> str:
    """With a capital and a closing mark, as a jotted note may lack."""
    return text[:1].upper() + text[1:] + "." * (not is_closed(text))


def is_whole(sentence: str) -> bool:
    """Cased, punctuated, with every quotation closed, and not broken off after a link word."""
    opening = sentence.lstrip("\"'“‘$£€")[:1]
    return (
        opening.isalnum()
        and not opening.islower()
        and len(sentence.split()) >= 2
        and is_closed(sentence)
        and not _UNFINISHED.search(sentence)
        and not has_open_quote(sentence)
        and "\ufffd" not in sentence
    )
