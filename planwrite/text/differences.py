"""Where two texts differ, word by word, and how to keep both of two people's changes."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein, Postfix, Prefix

from planwrite.text.sentences import sentence_spans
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


class Merged(NamedTuple):
    text: Styled
    displaced: list[tuple[int, str]]
    """What the other side had made of each sentence that both changed, and where ours now is."""


def merge(base: Styled, ours: Styled, theirs: Styled, cursor: int | None = None) -> Merged:
    """Both sides' changes to `base`. Where both changed one sentence, ours stands."""
    own, others = _styled_changes(base, ours, cursor), _styled_changes(base, theirs)
    contested = _contested(base, own, others)
    kept = [c for c in others if not any(_reaches(c, *zone) for zone in contested)]
    edits = [(c, ours) for c in own] + [(c, theirs) for c in kept]
    edits.sort(key=lambda edit: edit[0][:2])
    result, done, shifts = Styled(), 0, list[Change]()
    for change, side in edits:
        added = side[change.new_start : change.new_end]
        is_glued = shifts and change.start == done and result.text[-1:].strip()
        result += base[done : change.start]
        start = len(result)
        result += Styled(" ") + added if is_glued and added.text[:1].isalnum() else added
        shifts.append(Change(change.start, done := change.end, start, len(result)))
    displaced = []
    for start, end in contested:
        inside = [c for c in others if _reaches(c, start, end)]
        first, last = inside[0], inside[-1]
        span = slice(first.new_start - (first.start - start), last.new_end + (end - last.end))
        displaced.append((moved(start, shifts), theirs.text[span].strip()))
    return Merged(result + base[done:], displaced)


def _styled_changes(old: Styled, new: Styled, cursor: int | None = None) -> list[Change]:
    def tokens(side: Styled) -> list[tuple[str, str]]:
        return [(t[0], side.looks[slice(*t.span())]) for t in _TOKEN.finditer(side.text)]

    start, end, _, new_end = extent(old, new, cursor)
    before, after = tokens(old[start:end]), tokens(new[start:new_end])
    sizes = ([len(text) for text, _ in side] for side in (before, after))
    return [Change(*(start + at for at in change)) for change in _changes(before, after, *sizes)]


def _reaches(change: Change, start: int, end: int) -> bool:
    """Text that is only added at either edge does not reach inside."""
    return change.start < end and start < change.end


def _contested(base: Styled, own: list[Change], others: list[Change]) -> list[tuple[int, int]]:
    """The stretches of whole sentences and whole changes that both sides reach into."""
    zones: list[tuple[int, int]] = []
    for start, end in sorted([*sentence_spans(base.text), *(c[:2] for c in (*own, *others))]):
        if zones and start < zones[-1][1]:
            zones[-1] = zones[-1][0], max(end, zones[-1][1])
        else:
            zones.append((start, end))
    return [
        zone
        for zone in zones
        if any(_reaches(c, *zone) for c in own) and any(_reaches(c, *zone) for c in others)
    ]
