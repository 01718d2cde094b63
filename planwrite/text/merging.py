"""Keep both of two sets of changes to one text. Where both changed a sentence, ours stands."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from planwrite.text.differences import Change, moved, styled_changes
from planwrite.text.sentences import is_closed, sentence_spans
from planwrite.text.styled import Styled

Span = tuple[int, int]

_NEW_SENTENCE = re.compile(r"""\s*["“]?[^\W\d_a-z]|\s*\n""")


class Displaced(NamedTuple):
    """What the other side had made of sentences that both changed."""

    text: str
    span: Span
    """Of our version, in the merged text. It is empty if we deleted them."""


class Merged(NamedTuple):
    text: Styled
    displaced: list[Displaced]


def merge(base: Styled, ours: Styled, theirs: Styled, cursor: int | None = None) -> Merged:
    sentences = list(sentence_spans(base.text))
    own, others = (
        list(_by_sentence(styled_changes(base, side, at), base, side, sentences, at is None))
        for side, at in ((ours, cursor), (theirs, None))
    )
    contested = _contested(sentences, own, others)
    lost = [c for c in others if any(_reaches(c, zone) for zone in contested)]
    # If they moved what we changed, it must not come a second time at their place for it.
    taken = {base.text[c.start : c.end].strip() for c in lost if c.new_start == c.new_end} - {""}
    kept = [
        c
        for c in others
        if c not in lost and theirs.text[c.new_start : c.new_end].strip() not in taken
    ]
    edits = sorted([(c, ours) for c in own] + [(c, theirs) for c in kept], key=lambda e: e[0][:2])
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
        first, *_, last = [c for c in lost if _reaches(c, (start, end))] * 2
        text = theirs.text[
            first.new_start - (first.start - start) : last.new_end + (end - last.end)
        ]
        displaced.append(Displaced(text.strip(), (moved(start, shifts), moved(end, shifts))))
    return Merged(result + base[done:], displaced)


def _by_sentence(
    changes: list[Change], base: Styled, side: Styled, sentences: list[Span], may_slide: bool
) -> Iterator[Change]:
    """The same changes, drawn so that each reaches into just the sentences that it changes."""
    bounds, done = {at for span in sentences for at in span}, 0
    open_ends = {end for start, end in sentences if not is_closed(base.text[start:end])}
    for change, limit in zip(changes, [*(c.start for c in changes[1:]), len(base)], strict=False):
        if may_slide:
            change = _slid(change, base.text, side.text, bounds, (done, limit))
        start, end, new_start, new_end = change
        last = len(base.text[:start].rstrip(" "))
        goes_on = start == end and not _NEW_SENTENCE.match(side.text, new_start, new_end)
        if goes_on and last in open_ends and last > done:
            change = Change(last - 1, end, new_start - (start - last + 1), new_end)
        done = end
        yield change


def _slid(change: Change, old: str, new: str, bounds: set[int], room: Span) -> Change:
    """A sentence that is put before one with the same first word looks as if put inside it."""
    start, end, new_start, new_end = change
    if start < end and new_start < new_end:
        return change
    text, first, last = (new, new_start, new_end) if start == end else (old, start, end)
    left = right = 0
    while start + left > room[0] and text[first + left - 1] == text[last + left - 1]:
        left -= 1
    while end + right < room[1] and text[first + right] == text[last + right]:
        right += 1
    shift = next((step for step in range(left, right + 1) if start + step in bounds), 0)
    return Change(*(at + shift for at in change))


def _reaches(change: Change, span: Span) -> bool:
    """Text that is only added at either edge does not reach inside."""
    return change.start < span[1] and span[0] < change.end


def _contested(sentences: list[Span], own: list[Change], others: list[Change]) -> list[Span]:
    """The stretches of whole sentences and whole changes that both sides reach into."""
    zones: list[Span] = []
    for start, end in sorted([*sentences, *(c[:2] for c in (*own, *others))]):
        if zones and start < zones[-1][1]:
            zones[-1] = zones[-1][0], max(end, zones[-1][1])
        else:
            zones.append((start, end))
    return [
        zone
        for zone in zones
        if any(_reaches(c, zone) for c in own) and any(_reaches(c, zone) for c in others)
    ]
