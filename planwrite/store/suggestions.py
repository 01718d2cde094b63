"""The log of what a model has suggested for each draft, and what became of it."""

import time
import uuid
from collections.abc import Collection
from dataclasses import dataclass, fields
from typing import Literal

import sqlalchemy as sa

from planwrite.store.tables import suggestions

Outcome = Literal["taken", "edited", "refused"]


@dataclass(frozen=True)
class Suggestion:
    id: str
    kind: str
    text: str
    instruction: str
    model: str
    shown_at: float
    outcome: Outcome | None
    answered_at: float | None
    """When the outcome last changed."""


_RECORDS = sa.select(*(suggestions.c[field.name] for field in fields(Suggestion)))


class Suggestions:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection

    def add(self, draft_id: str, **described: str) -> str:
        new_id = uuid.uuid4().hex[:16]
        insert = suggestions.insert().values(id=new_id, draft_id=draft_id, shown_at=time.time())
        self._connection.execute(insert.values(described))
        return new_id

    def of_draft(self, draft_id: str, ids: Collection[str] | None = None) -> list[Suggestion]:
        query = _RECORDS.filter_by(draft_id=draft_id).order_by(suggestions.c.shown_at)
        query = query if ids is None else query.where(suggestions.c.id.in_(ids))
        return [Suggestion(*row) for row in self._connection.execute(query)]

    def answer(self, suggestion: Suggestion, outcome: Outcome) -> None:
        if outcome != suggestion.outcome:
            update = suggestions.update().filter_by(id=suggestion.id)
            self._connection.execute(update.values(outcome=outcome, answered_at=time.time()))
