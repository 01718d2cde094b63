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


def _given(column: sa.Column[Any]) -> sa.ColumnElement[bool]:
    """For statements that every submission runs. Building one takes longer than running it."""
    return column == sa.bindparam(column.name)


_PAIRS = sa.select(*(pairs.c[field.name] for field in fields(Pair)))
_PAIR = _PAIRS.where(_given(pairs.c.id))
_OF_KIND = _given(pairs.c.study_id), _given(pairs.c.check_kind)
_SEEN = sa.exists().where(judgments.c.pair_id == pairs.c.id, _given(judgments.c.rater_id))
_UNSEEN = sa.select(pairs.c.id).where(*_OF_KIND, ~pairs.c.withdrawn, ~_SEEN)
_FIRST_UNSEEN = _UNSEEN.order_by(pairs.c.number).limit(1)
_FEWEST_FILLED = _UNSEEN.with_only_columns(pairs.c.filled).order_by(pairs.c.filled).limit(1)
_HIGHEST_NUMBER = sa.select(sa.func.max(pairs.c.number)).where(*_OF_KIND, _given(pairs.c.filled))
_NEAREST = [
    _UNSEEN.where(_given(pairs.c.filled), part).order_by(pairs.c.number).limit(_CANDIDATES)
    for part in (pairs.c.number >= sa.bindparam("start"), pairs.c.number < sa.bindparam("start"))
]
_UPDATE_PAIR = pairs.update().where(pairs.c.id == sa.bindparam("row"))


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
        return Pair(*self._connection.execute(_PAIR, {"id": pair_id}).one())

    def of_study(self, study_id: str) -> list[Pair]:
        """In the order of their numbers, which run from 1."""
        query = _PAIRS.filter_by(study_id=study_id).order_by(pairs.c.number)
        return [Pair(*row) for row in self._connection.execute(query)]

    def first_unseen(self, study_id: str, rater_id: int, check_kind: str) -> int | None:
        return self._first(_FIRST_UNSEEN, _unseen(study_id, rater_id, check_kind))

    def fewest_filled(self, study_id: str, rater_id: int, check_kind: str = "") -> int | None:
        """The places taken in the least-rated pair that is new to the rater, if any is."""
        return self._first(_FEWEST_FILLED, _unseen(study_id, rater_id, check_kind))

    def draw_emptiest(self, study_id: str, rater_id: int, check_kind: str = "") -> int | None:
        """The id of one of the least-rated pairs that are new to the rater, drawn at random."""
        filled = self.fewest_filled(study_id, rater_id, check_kind)
        if filled is None:
            return None
        # Shuffling them all is slow in a large study, so draw among those after a random number.
        given = _unseen(study_id, rater_id, check_kind) | {"filled": filled}
        highest = self._connection.execute(_HIGHEST_NUMBER, given).scalar_one()
        given["start"] = random.randint(1, highest)
        found: list[int] = []
        for nearest in _NEAREST:
            if len(found) < _CANDIDATES:
                found += self._connection.scalars(nearest, given)
        return random.choice(found[:_CANDIDATES])

    def set_filled(self, pair_id: int, filled: int) -> None:
        self._connection.execute(_UPDATE_PAIR, {"row": pair_id, "filled": filled})

    def _first(self, query: sa.Select[int], given: dict[str, object]) -> int | None:
        return self._connection.scalar(query, given)


def _unseen(study_id: str, rater_id: int, check_kind: str) -> dict[str, object]:
    return {"study_id": study_id, "rater_id": rater_id, "check_kind": check_kind}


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


_JUDGMENTS = (
    sa.select(*(_COLUMNS[field.name] for field in fields(Judgment)))
    .select_from(_JOINED)
    .order_by(judgments.c.id)
)
_OF_PAIR, _OF_RATER, _OF_STUDY = (
    _JUDGMENTS.where(_given(judgments.c[name])) for name in ("pair_id", "rater_id", "study_id")
)
_IS_SUBMITTED = judgments.c.submitted_at.is_not(None)
_UNANSWERED = _OF_RATER.where(~_IS_SUBMITTED)
_WITH_TICKET = _OF_RATER.where(_given(judgments.c.ticket))
_OVERDUE = _OF_STUDY.where(judgments.c.lease_until < sa.bindparam("now"))
_COUNT, _KIND = sa.func.count(), pairs.c.check_kind
_TALLY = (
    sa.select(_COUNT, _COUNT.filter(_KIND == ""), _COUNT.filter(_KIND == PRACTICE))
    .select_from(_JOINED)
    .where(_given(judgments.c.rater_id), _IS_SUBMITTED)
)
_ADD_JUDGMENT = judgments.insert()
_UPDATE_JUDGMENT = judgments.update().where(judgments.c.id == sa.bindparam("row"))


class Judgments:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection

    def add(self, **values: Any) -> None:
        ticket = secrets.token_hex(12)
        blank = {"ticket": ticket, "seconds": 0, "arrival": 0, "late": False, "counted": False}
        self._connection.execute(_ADD_JUDGMENT, {"reason": ""} | blank | values)

    def update(self, judgment_id: int, **values: Any) -> None:
        self._connection.execute(_UPDATE_JUDGMENT, {"row": judgment_id} | values)

    def erase(self, rater_id: int) -> None:
        self._connection.execute(judgments.delete().filter_by(rater_id=rater_id))

    def of_pair(self, pair_id: int) -> list[Judgment]:
        return self._read(_OF_PAIR, pair_id=pair_id)

    def of_rater(self, rater_id: int) -> list[Judgment]:
        return self._read(_OF_RATER, rater_id=rater_id)

    def submitted(self, study_id: str) -> list[Judgment]:
        return self._read(_OF_STUDY.where(_IS_SUBMITTED), study_id=study_id)

    def unanswered(self, rater_id: int) -> Judgment | None:
        found = self._read(_UNANSWERED, rater_id=rater_id)
        return found[0] if found else None

    def overdue(self, study_id: str, now: float) -> list[Judgment]:
        return self._read(_OVERDUE, study_id=study_id, now=now)

    def cap_leases(self, study_id: str, latest: float) -> None:
        longer = judgments.update().where(
            judgments.c.study_id == study_id, judgments.c.lease_until > latest
        )
        self._connection.execute(longer.values(lease_until=latest))

    def late(self, study_id: str) -> list[Judgment]:
        return self._read(_OF_STUDY.where(judgments.c.late), study_id=study_id)

    def with_ticket(self, rater_id: int, ticket: str) -> Judgment | None:
        found = self._read(_WITH_TICKET, rater_id=rater_id, ticket=ticket)
        return found[0] if found else None

    def tally(self, rater_id: int) -> Tally:
        answered, rated, practised = self._connection.execute(_TALLY, {"rater_id": rater_id}).one()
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

    def _read(self, query: sa.Executable, **given: object) -> list[Judgment]:
        return [Judgment(*row) for row in self._connection.execute(query, given)]
