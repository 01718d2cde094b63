"""The pairs of a launched study, with their texts as raters see them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields

import sqlalchemy as sa

from planwrite.store.study_tables import judgments, pairs


@dataclass(frozen=True)
class Pair:
    title: str
    system_1: str
    system_2: str
    text_1: str
    text_2: str
    check_kind: str = ""
    """For an attention check, how its second text was spoiled."""


class Pairs:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection

    def add(self, study_id: str, new: Sequence[Pair]) -> None:
        rows = [
            {"study_id": study_id, "number": number, "filled": 0, **asdict(pair)}
            for number, pair in enumerate(new, 1)
        ]
        self._connection.execute(pairs.insert(), rows)

    def get(self, pair_id: int) -> Pair:
        query = sa.select(*(pairs.c[field.name] for field in fields(Pair)))
        return Pair(*self._connection.execute(query.where(pairs.c.id == pair_id)).one())

    def emptiest(
        self, study_id: str, rater_id: int, check_kind: str = "", places: int | None = None
    ) -> int | None:
        """The id of the least-rated pair that has a free place and is new to the rater."""
        seen = sa.exists().where(
            judgments.c.pair_id == pairs.c.id, judgments.c.rater_id == rater_id
        )
        query = sa.select(pairs.c.id).filter_by(study_id=study_id, check_kind=check_kind)
        if places is not None:
            query = query.where(pairs.c.filled < places)
        query = query.where(~seen).order_by(pairs.c.filled, pairs.c.number).limit(1)
        return self._connection.execute(query).scalar()

    def set_filled(self, pair_id: int, filled: int) -> None:
        self._connection.execute(pairs.update().filter_by(id=pair_id).values(filled=filled))
