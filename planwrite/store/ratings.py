"""A launched study's pairs, its raters, and their judgments."""

import random
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import sqlalchemy as sa

from planwrite.store.ledger import Ledger
from planwrite.store.tables import judgments, pairs, raters
from planwrite.votes import Pick

_CANDIDATES = 32

ERASED = "erased on request"
"""The exclusion that marks a rater whose data is gone."""
PRACTICE = "practice"
"""The `check_kind` of a pair that comes with feedback, and is no check."""

_COLUMNS = {c.name: c for table in (raters, pairs, judgments) for c in table.c}
_JOINED = judgments.join(pairs, judgments.c.pair_id == pairs.c.id).join(
    raters, judgments.c.rater_id == raters.c.id
)


@dataclass(frozen=True)
class Pair:
    title: str
    system_1: str
    system_2: str
    text_1: str
    text_2: str
    check_kind: str = ""
    """Empty unless the pair is for practice or a check, and so gives no vote."""
    story_1: int | None = None
    """Its place among the study's stories, from 1."""
    story_2: int | None = None
    answer_key: dict[str, str] | None = None
    """The `aspect`, right `answer` and `feedback` of a pair that the researcher gave."""
    withdrawn: bool = False


_PAIRS = sa.select(*(pairs.c[field.name] for field in fields(Pair)))


class Pairs:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection

    def add(self, study_id: str, new: Sequence[Pair]) -> None:
        rows = [
            {"study_id": study_id, "number": number, "filled": 0, **vars(pair)}
            for number, pair in enumerate(new, 1)
        ]
        self._connection.execute(pairs.insert(), rows)

    def get(self, pair_id: int) -> Pair:
        return Pair(*self._connection.execute(_PAIRS.where(pairs.c.id == pair_id)).one())

    def of_study(self, study_id: str) -> list[Pair]:
        """In the order of their numbers, which run from 1."""
        query = _PAIRS.filter_by(study_id=study_id).order_by(pairs.c.number)
        return [Pair(*row) for row in self._connection.execute(query)]

    def first_unseen(self, study_id: str, rater_id: int, check_kind: str) -> int | None:
        query = _unseen(pairs.c.id, study_id, rater_id, check_kind)
        return self._connection.scalar(query.order_by(pairs.c.number).limit(1))

    def fewest_filled(self, study_id: str, rater_id: int, check_kind: str = "") -> int | None:
        """The places taken in the least-rated pair that is new to the rater, if any is."""
        query = _unseen(pairs.c.filled, study_id, rater_id, check_kind)
        return self._connection.scalar(query.order_by(pairs.c.filled).limit(1))

    def draw_emptiest(self, study_id: str, rater_id: int, check_kind: str = "") -> int | None:
        """The id of one of the least-rated pairs that are new to the rater, drawn at random."""
        filled = self.fewest_filled(study_id, rater_id, check_kind)
        if filled is None:
            return None
        # Shuffling them all is slow in a large study, so draw among those after a random number.
        numbers = sa.select(sa.func.max(pairs.c.number))
        highest = numbers.filter_by(study_id=study_id, check_kind=check_kind, filled=filled)
        start = random.randint(1, self._connection.execute(highest).scalar_one())
        query = _unseen(pairs.c.id, study_id, rater_id, check_kind).filter_by(filled=filled)
        found: list[int] = []
        for part in (pairs.c.number >= start, pairs.c.number < start):
            nearest = query.where(part).order_by(pairs.c.number).limit(_CANDIDATES - len(found))
            found += self._connection.scalars(nearest)
            if len(found) == _CANDIDATES:
                break
        return random.choice(found)

    def set_filled(self, pair_id: int, filled: int) -> None:
        self._connection.execute(pairs.update().filter_by(id=pair_id).values(filled=filled))


def _unseen(
    column: sa.Column[int], study_id: str, rater_id: int, check_kind: str
) -> sa.Select[int]:
    seen = sa.exists().where(judgments.c.pair_id == pairs.c.id, judgments.c.rater_id == rater_id)
    of_kind = sa.select(column).filter_by(study_id=study_id, check_kind=check_kind)
    return of_kind.where(~pairs.c.withdrawn, ~seen)


@dataclass(frozen=True)
class Rater:
    id: int
    study_id: str
    number: int
    token: str
    label: str
    prolific_study: str
    prolific_session: str
    exclusion: str
    """Why the rater is left out, or "" if they are not."""
    prolific_pid: str | None
    consented_at: float | None
    finished_at: float | None
    background: dict[str, str] | None
    """By the question's name. "" is a question that they passed over."""

    @property
    def pseudonym(self) -> str:
        return pseudonym(self.number)

    @property
    def route(self) -> str:
        """The kind of link that they came by."""
        return "Prolific" if self.prolific_pid else "personal" if self.label else "open"


def pseudonym(number: int) -> str:
    return f"r{number:03}"


class Raters:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection

    def add(self, study_id: str, token: str, **details: str) -> Rater:
        blank = dict.fromkeys(("label", "prolific_study", "prolific_session", "exclusion"), "")
        number = Ledger(self._connection).next_rater_number(study_id)
        insert = raters.insert().values(
            study_id=study_id, token=token, number=number, **blank | details
        )
        return Rater(**self._connection.execute(insert.returning(*raters.c)).one()._mapping)

    def find(self, **equal_to: str) -> Rater | None:
        row = self._connection.execute(raters.select().filter_by(**equal_to)).first()
        return Rater(**row._mapping) if row else None

    def of_study(self, study_id: str) -> list[Rater]:
        query = raters.select().filter_by(study_id=study_id).order_by(raters.c.number)
        return [Rater(**row._mapping) for row in self._connection.execute(query)]

    def update(self, rater_id: int, **values: Any) -> None:
        self._connection.execute(raters.update().filter_by(id=rater_id).values(values))


@dataclass(frozen=True)
class Judgment:
    id: int
    pair_id: int
    rater_id: int
    ticket: str
    flipped: bool
    seen_at: float
    seconds: float
    lease_until: float | None
    submitted_at: float | None
    arrival: int
    late: bool
    answers: dict[str, Pick] | None
    reason: str
    counted: bool
    exclusion: str
    check_kind: str
    number: int
    title: str
    system_1: str
    system_2: str
    answer_key: dict[str, str] | None
    shown_at: float


class Tally(NamedTuple):
    """What a rater has answered."""

    pairs: int
    checks: int
    practice: int


_JUDGMENTS = sa.select(*(_COLUMNS[field.name] for field in fields(Judgment))).select_from(_JOINED)


class Judgments:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection

    def add(self, **values: Any) -> None:
        ticket = secrets.token_hex(12)
        blank = {"ticket": ticket, "seconds": 0, "arrival": 0, "late": False, "counted": False}
        self._connection.execute(judgments.insert().values(reason="", **blank | values))

    def update(self, judgment_id: int, **values: Any) -> None:
        self._connection.execute(judgments.update().filter_by(id=judgment_id).values(values))

    def erase(self, rater_id: int) -> None:
        self._connection.execute(judgments.delete().filter_by(rater_id=rater_id))

    def of_pair(self, pair_id: int) -> list[Judgment]:
        return self._where(judgments.c.pair_id == pair_id)

    def of_rater(self, rater_id: int) -> list[Judgment]:
        return self._where(judgments.c.rater_id == rater_id)

    def submitted(self, study_id: str) -> list[Judgment]:
        return self._where(judgments.c.study_id == study_id, judgments.c.submitted_at.is_not(None))

    def unanswered(self, rater_id: int) -> Judgment | None:
        found = self._where(judgments.c.rater_id == rater_id, judgments.c.submitted_at.is_(None))
        return found[0] if found else None

    def overdue(self, study_id: str, now: float) -> list[Judgment]:
        return self._where(judgments.c.study_id == study_id, judgments.c.lease_until < now)

    def cap_leases(self, study_id: str, latest: float) -> None:
        longer = judgments.update().where(
            judgments.c.study_id == study_id, judgments.c.lease_until > latest
        )
        self._connection.execute(longer.values(lease_until=latest))

    def late(self, study_id: str) -> list[Judgment]:
        return self._where(judgments.c.study_id == study_id, judgments.c.late)

    def with_ticket(self, rater_id: int, ticket: str) -> Judgment | None:
        found = self._where(judgments.c.rater_id == rater_id, judgments.c.ticket == ticket)
        return found[0] if found else None

    def tally(self, rater_id: int) -> Tally:
        count, kind = sa.func.count(), pairs.c.check_kind
        query = sa.select(count, count.filter(kind == ""), count.filter(kind == PRACTICE))
        query = query.select_from(_JOINED).where(
            judgments.c.rater_id == rater_id, judgments.c.submitted_at.is_not(None)
        )
        answered, rated, practised = self._connection.execute(query).one()
        return Tally(rated, answered - rated - practised, practised)

    def count_counted(self, study_id: str) -> int:
        query = sa.select(sa.func.count(judgments.c.id)).filter_by(study_id=study_id, counted=True)
        return self._connection.execute(query).scalar_one()

    def on_withdrawn_pairs(self, study_id: str) -> tuple[int, int]:
        """How many pairs are withdrawn, and how many judgments of them count."""
        counts = sa.func.count(pairs.c.id.distinct()), sa.func.count().filter(judgments.c.counted)
        query = sa.select(*counts).select_from(pairs.outerjoin(judgments))
        found = self._connection.execute(
            query.where(pairs.c.study_id == study_id, pairs.c.withdrawn)
        )
        withdrawn, kept = found.one()
        return withdrawn, kept

    def _where(self, *conditions: sa.ColumnElement[bool]) -> list[Judgment]:
        query = _JUDGMENTS.where(*conditions).order_by(judgments.c.id)
        return [Judgment(*row) for row in self._connection.execute(query)]
