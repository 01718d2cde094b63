"""What happened to each study, and when."""

import time
from dataclasses import dataclass, fields
from typing import Literal

import sqlalchemy as sa

from planwrite.store.tables import study_events

Kind = Literal["launched", "closed", "reopened", "excluded", "included", "erased", "changed"]


@dataclass(frozen=True)
class Event:
    at: float | None
    kind: Kind
    rater: str
    """A pseudonym, if the event is about one rater."""
    detail: str
    counted: int | None
    """The judgments that counted then."""


class StudyEvents:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection

    def add(self, study_id: str, kind: Kind, rater: str, detail: str, counted: int) -> None:
        event = Event(time.time(), kind, rater, detail, counted)
        self._connection.execute(study_events.insert().values(study_id=study_id, **vars(event)))

    def of_study(self, study_id: str, **equal_to: str) -> list[Event]:
        query = sa.select(*(study_events.c[field.name] for field in fields(Event)))
        query = query.filter_by(study_id=study_id, **equal_to).order_by(study_events.c.id)
        return [Event(*row) for row in self._connection.execute(query)]

    def erase_details(self, study_id: str, rater: str) -> None:
        about_them = study_events.update().filter_by(study_id=study_id, rater=rater)
        self._connection.execute(about_them.values(detail=""))
