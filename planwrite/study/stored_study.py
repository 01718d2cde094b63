"""Find and list studies, and open one inside a transaction."""

from collections.abc import Iterator
from contextlib import contextmanager

from planwrite.errors import PlanWriteError
from planwrite.store.database import Database, Transaction
from planwrite.store.studies import Status, StudyRecord
from planwrite.store.study_events import Kind
from planwrite.study.design import Design

_STATES: dict[Status, str] = {
    "preparing": "has not been launched",
    "open": "is open, and its stories and questions are frozen",
    "closed": "is closed, and is kept as it was launched",
    "imported": "holds imported votes only",
}


class StoredStudy:
    def __init__(self, transaction: Transaction, record: StudyRecord) -> None:
        self.transaction = transaction
        self.record = record
        self.id = record.id
        self.design = Design.from_document(record.design)

    def require(self, *allowed: Status) -> None:
        if self.record.status not in allowed:
            state = _STATES[self.record.status]
            raise PlanWriteError(f"That cannot be done: the study {self.record.name} {state}.")

    def note(self, kind: Kind, rater: str = "", detail: str = "") -> None:
        """Add to the study's history."""
        counted = self.transaction.judgments.count_counted(self.id)
        self.transaction.study_events.add(self.id, kind, rater, detail, counted)


@contextmanager
def open_study(
    database: Database, study_id: str, *, reading: bool = False
) -> Iterator[StoredStudy]:
    with database.transaction(reading=reading) as transaction:
        record = transaction.studies.find(id=study_id, lock=not reading)
        if record is None:
            raise PlanWriteError("There is no such study. Choose one from the list of studies.")
        yield StoredStudy(transaction, record)


def all_studies(database: Database) -> list[StudyRecord]:
    with database.transaction(reading=True) as transaction:
        return transaction.studies.newest_first()


def load_study(database: Database, study_id: str) -> StudyRecord:
    with open_study(database, study_id, reading=True) as study:
        return study.record


def find_study(database: Database, name: str) -> StudyRecord:
    for record in all_studies(database):
        if record.name.casefold() == name.strip().casefold():
            return record
    raise PlanWriteError(f"There is no study named {name!r}. See `planwrite study list`.")


def progress_of(database: Database, study: StudyRecord) -> str:
    """Empty for a study that was never launched."""
    if not study.pairs:
        return ""
    with database.transaction(reading=True) as transaction:
        counted = transaction.judgments.count_counted(study.id)
        withdrawn, kept = transaction.judgments.on_withdrawn_pairs(study.id)
    planned = (study.pairs - withdrawn) * study.design["judgments"] + kept
    return f"{counted:,} of {planned:,} judgments"
