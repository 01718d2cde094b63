"""Which of two texts people preferred, from votes and from the log of suggestions."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from planwrite.drafts.stored_draft import StoredDraft, read_offer
from planwrite.errors import PlanWriteError
from planwrite.store.database import Database
from planwrite.study.design import aspect_name
from planwrite.study.rated_stories import grades_by_pair
from planwrite.study.records import Records
from planwrite.text.sentences import one_line

_MOST_DRAFTS = 100_000
_SENTENCES_BEFORE = 5
_KINDS_OF_PROSE = ("write", "continue", "scene", "revise")


class Passage(NamedTuple):
    title: str
    text: str
    before: tuple[str, ...] = ()


class Preference(NamedTuple):
    source: Literal["votes", "suggestions"]
    first: Passage
    second: Passage
    grades: tuple[int, ...]
    """One for each person: above 0 for the first, and 0 for equal."""


def from_votes(records: Records, aspect: str = "") -> list[Preference]:
    """On the texts as shown. A model judge's answers are never among them."""
    by_pair, names = grades_by_pair(records), records.design.aspect_names
    if (aspect := aspect_name(aspect) or records.design.main_aspect) not in names:
        raise PlanWriteError(
            f"The study {records.study.name} has no aspect {aspect!r}. It has: {', '.join(names)}."
        )
    return [
        Preference("votes", Passage(p.title, p.text_1), Passage(p.title, p.text_2), tuple(grades))
        for number, p in enumerate(records.pairs, 1)
        if (grades := by_pair.get((number, aspect)))
    ]


def from_suggestions(database: Database, *, with_guests: bool) -> list[Preference]:
    found: list[Preference] = []
    with database.transaction(reading=True) as transaction:
        guests = transaction.guests.oldest_first() if with_guests else []
        for holder in (None, *(guest.id for guest in guests)):
            drafts, _ = transaction.drafts.search(
                [], holder, deleted=False, limit=_MOST_DRAFTS, offset=0
            )
            for record in drafts:
                found += _choices_in(StoredDraft(transaction, record))
    return found


def _choices_in(stored: StoredDraft) -> Iterator[Preference]:
    """Each suggestion taken whole, against those refused for the same place and request."""
    log = {each.id: each for each in stored.transaction.suggestions.of_draft(stored.id)}
    offered = defaultdict[str, dict[str, None]](dict)
    for offer in map(read_offer, stored.offers()):
        offered[offer.target][offer.version.suggestion] = None
    draft, before, seen = stored.draft, list[str](), set()
    for _, sentence in draft.slots:
        taken = log.get(sentence.version.suggestion)
        if (
            taken
            and taken.outcome == "taken"
            and taken.kind in _KINDS_OF_PROSE
            and taken not in seen
        ):
            seen.add(taken)
            context = tuple(before[-_SENTENCES_BEFORE:])
            for rival in filter(None, map(log.get, offered[sentence.id])):
                is_alike = (rival.kind, rival.instruction) == (taken.kind, taken.instruction)
                if is_alike and rival.outcome == "refused" and rival.text != taken.text:
                    texts = (Passage(draft.title, each.text, context) for each in (taken, rival))
                    yield Preference("suggestions", next(texts), next(texts), (1,))
        before += filter(None, [one_line(sentence.text)])
