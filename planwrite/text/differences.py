"""Where two texts differ, word by word."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein, Postfix, Prefix

from planwrite.text.styled import PLAIN, Styled

_TOKEN = re.compile(r"\w+|.", re.DOTALL)
_MOST_CELLS = 10**8
"""Indel keeps more words together, but needs a bit of memory for each pair of words."""


class Change(NamedTuple):
    """`old[start:end]` became `new[new_start:new_end]`."""

    start: int
    end: int
    new_start: int
    new_end: int


def extent(old: Styled, new: Styled, cursor: int | None = None) -> Change:
    """One change that covers all the differences.

    A space typed beside a space could be either of the two. The `cursor` after typing settles it.
    """

    def shared_start(first: Styled, second: Styled) -> int:
        return min(
            Prefix.similarity(first.text, second.text), Prefix.similarity(first.looks, second.looks)
        )

    def shared_end(first: Styled, second: Styled) -> int:
        return min(
            Postfix.similarity(first.text, second.text),
            Postfix.similarity(first.looks, second.looks),
        )

    settled = 0 if cursor is None else shared_end(old, new[cursor:])
    start = shared_start(old[: len(old) - settled], new[: len(new) - settled])
    end = shared_end(old[start:], new[start:])
    return Change(start, len(old) - end, start, len(new) - end)


def changes(old: str, new: str) -> list[Change]:
    """Of whole words, in order."""
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    return list(_changes(before, after, list(map(len, before)), list(map(len, after))))


def _changes(
    before: Sequence[object], after: Sequence[object], old_sizes: list[int], new_sizes: list[int]
) -> Iterator[Change]:
    old_at, new_at = [0, *accumulate(old_sizes)], [0, *accumulate(new_sizes)]
    measure = Indel if len(before) * len(after) < _MOST_CELLS else Levenshtein
    old_done = new_done = 0
    for old, new, size in measure.opcodes(before, after).as_matching_blocks():
        if (old, new) != (old_done, new_done):
            yield Change(old_at[old_done], old_at[old], new_at[new_done], new_at[new])
        old_done, new_done = old + size, new + size


def styled_changes(old: Styled, new: Styled, cursor: int | None = None) -> list[Change]:
    """Also where only the look differs."""

    def tokens(side: Styled) -> list[tuple[str, str]]:
        return [(t[0], side.looks[slice(*t.span())]) for t in _TOKEN.finditer(side.text)]

    start, end, _, new_end = extent(old, new, cursor)
    before, after = tokens(old[start:end]), tokens(new[start:new_end])
    sizes = ([len(text) for text, _ in side] for side in (before, after))
    return [Change(*(start + at for at in change)) for change in _changes(before, after, *sizes)]


def unchanged(edits: Sequence[Change], old_length: int) -> Iterator[tuple[int, int, int]]:
    """The old start, the new start and the length of each stretch between the changes."""
    old = new = 0
    for change in edits:
        yield old, new, change.start - old
        old, new = change.end, change.new_end
    yield old, new, old_length - old


def moved(offset: int, edits: Sequence[Change], *, after: bool = False) -> int:
    """Where a place in the old text is in the new: before or after what was put in at it."""
    shift = 0
    for change in edits:
        if offset < change.start or (
            offset == change.start and not (after and offset == change.end)
        ):
            break
        if offset < change.end:
            return change.new_start
        shift = change.new_end - change.end
    return offset + shift


def reworded(old: Styled, text: str) -> Styled:
    """Words that stay keep their looks. New ones are plain, unless all the old had one look."""
    usual = old.looks[0] if len(set(old.looks)) == 1 else PLAIN
    looks = [PLAIN if letter == "\n" else usual for letter in text]
    for start, new_start, size in unchanged(changes(old.text, text), len(old)):
        looks[new_start : new_start + size] = old.looks[start : start + size]
    return Styled(text, "".join(looks))


def marked_up(old: str, new: str) -> list[tuple[str, str]]:
    """Pieces that are "same", "gone" or "new". A lone space does not break up a change."""
    joined: list[Change] = []
    for change in changes(old, new):
        if joined and old[joined[-1].end : change.start] == " ":
            joined[-1] = joined[-1]._replace(end=change.end, new_end=change.new_end)
        else:
            joined.append(change)
    pieces, done = [], 0
    for start, end, new_start, new_end in joined:
        pieces += [("same", old[done:start]), ("gone", old[start:end])]
        pieces.append(("new", new[new_start:new_end]))
        done = end
    return [piece for piece in [*pieces, ("same", old[done:])] if piece[1]]
