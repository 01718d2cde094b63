"""The manuscript as a page sends and receives it, and what becomes of a page's edit."""

import hashlib
import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

from planwrite.drafts.draft import Draft
from planwrite.drafts.editing import Offer, Reason
from planwrite.drafts.manuscript import layout, slots_in
from planwrite.drafts.retyping import Recall, retype
from planwrite.errors import PlanWriteError
from planwrite.story import Version
from planwrite.text import limits
from planwrite.text.differences import changes, moved
from planwrite.text.merging import Span, merge
from planwrite.text.styled import Kind, Look, Styled, paragraph

_WIDE = re.compile("[\U00010000-\U0010ffff]")


class TextChangedError(PlanWriteError):
    """The page named the text that it started from, and must now send that text itself."""


@dataclass(frozen=True)
class Paragraph:
    kind: Kind
    runs: list[tuple[str, Look]]


Seen = str | list[Paragraph]
"""The text that a page started from, or only its token."""


@dataclass(frozen=True)
class Selection:
    seen: Seen
    start: int
    end: int

    def span_in(self, draft: Draft) -> Span:
        text = draft.manuscript
        seen = _text_seen(self.seen, text)
        offsets, edits = Offsets(seen.text), changes(seen.text, text.text)
        start, end = (moved(offsets.from_page(at), edits) for at in (self.start, self.end))
        return min(start, end), max(start, end)


@dataclass(frozen=True)
class Rewrite:
    """The paragraphs from `first` up to `stop` are replaced."""

    seen: Seen
    first: int
    stop: int
    paragraphs: list[Paragraph]
    cursor: int | None = None


class Offsets:
    """A browser counts an emoji as two characters."""

    def __init__(self, text: str) -> None:
        self._length = len(text)
        self._wide = [found.start() for found in _WIDE.finditer(text)]

    def for_page(self, offset: int) -> int:
        return offset + bisect_left(self._wide, offset)

    def from_page(self, offset: int) -> int:
        return bisect_left(range(self._length), offset, key=self.for_page)


def token_of(text: Styled) -> str:
    return hashlib.sha256((text.text + text.looks).encode()).hexdigest()[:24]


def for_page(text: Styled) -> list[dict[str, object]]:
    return [{"kind": kind, "runs": content.runs()} for kind, content in text.paragraphs()]


def apply(draft: Draft, rewrite: Rewrite, recall: Recall) -> tuple[Styled, list[Offer]]:
    """Returns the text as the page has it. What it displaced unseen is offered."""
    current = draft.manuscript
    seen = _text_seen(rewrite.seen, current)
    starts = [*(found.start() for found in re.finditer("\n", seen.text)), len(seen)]
    if not 0 <= rewrite.first <= rewrite.stop < len(starts):
        raise PlanWriteError("That edit does not fit the story. Copy your text, and reload.")
    typed = (
        seen[: starts[rewrite.first]] + _styled(rewrite.paragraphs) + seen[starts[rewrite.stop] :]
    )
    typed = typed or Styled("\n")
    cursor = rewrite.cursor and Offsets(typed.text).from_page(rewrite.cursor)
    if seen == current:
        retype(draft, typed, cursor, recall=recall)
        return typed, []
    limits.check_size(typed.text, max(limits.MAX_TEXT, len(current)), "story")
    unseen = {sentence.text: sentence.version for _, sentence in draft.slots}
    merged = merge(seen, typed, current, cursor)
    retype(
        draft,
        merged.text if merged.text.text[:1] == "\n" else Styled("\n") + merged.text,
        recall=recall,
    )
    slots, text, offers = layout(draft.beats), draft.manuscript.text, []
    for other, (start, end) in (each for each in merged.displaced if each.text):
        version, own = unseen.get(other, Version(other)), slots_in(slots, start, end)[0]
        reason: Reason = "collided" if version.author == "person" else "held_back"
        if not text[start:end].strip():  # Ours is gone, so theirs goes beside its neighbour.
            pair = (other, own.sentence.text) if own.start >= start else (own.sentence.text, other)
            version = Version(" ".join(pair).strip())
        offers.append(Offer(own.sentence.id, version, reason))
    return typed, offers


def _styled(paragraphs: Sequence[Paragraph]) -> Styled:
    return Styled.join(paragraph(each.kind, each.runs) for each in paragraphs)


def _text_seen(seen: Seen, current: Styled) -> Styled:
    if not isinstance(seen, str):
        text = _styled(seen)
        limits.check_size(text.text, 2 * limits.MAX_TEXT, "story")
        return text
    if seen != token_of(current):
        raise TextChangedError("The story has changed meanwhile.")
    return current
