"""Open the database, bring it up to this release, and group queries into transactions."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from contextvars import ContextVar

import sqlalchemy as sa

from planwrite.errors import PlanWriteError
from planwrite.store import revisions
from planwrite.store.backup import back_up_automatically, tidy_backups
from planwrite.store.comparisons import Comparisons
from planwrite.store.drafts import Drafts, Offers
from planwrite.store.engine import BUSY_REMEDY, PATIENCE, connect_once, create_engine, explained
from planwrite.store.engine import StorageError as StorageError
from planwrite.store.guests import Guests
from planwrite.store.jobs import Jobs
from planwrite.store.ledger import Ledger
from planwrite.store.location import Location
from planwrite.store.model_answers import ModelAnswers
from planwrite.store.ratings import Judgments, Pairs, Raters
from planwrite.store.running_apps import as_running_app
from planwrite.store.scrub import scrub
from planwrite.store.studies import Studies
from planwrite.store.study_events import StudyEvents
from planwrite.store.suggestions import Suggestions

_deadline: ContextVar[float | None] = ContextVar("deadline", default=None)


def migrate(location: Location) -> None:
    tidy_backups()
    with explained(location, "Cannot open the database"), connect_once(location) as connection:
        # Opening a database that is up to date does not wait for writers.
        with connection.execution_options(reading=True).begin():
            if revisions.revision_of(connection) == revisions.newest_revision():
                _check_whole(connection)
                return
        # The write lock is held from here, so the backup is exactly what gets migrated.
        with connection.execution_options(reading=False).begin():
            revision = revisions.revision_of(connection)
            if revision not in (None, revisions.newest_revision()):
                saved = back_up_automatically(location, "upgrade")
                print(f"Upgrading the database. Its backup is {saved}", file=sys.stderr)
            revisions.upgrade(connection)
            _check_whole(connection)


def _check_whole(connection: sa.Connection) -> None:
    if revisions.has_orphans(connection):
        raise PlanWriteError(
            "The database has rows that refer to missing ones, and was left as it is. "
            "Run `planwrite restore` with a backup."
        )


@contextmanager
def waiting_from_now() -> Iterator[None]:
    """Start the database's timeout now, so that time spent queueing for a thread counts too."""
    token = _deadline.set(time.monotonic() + PATIENCE)
    try:
        yield
    finally:
        _deadline.reset(token)


class Transaction:
    def __init__(self, connection: sa.Connection) -> None:
        self.drafts = Drafts(connection)
        self.offers = Offers(connection)
        self.suggestions = Suggestions(connection)
        self.jobs = Jobs(connection)
        self.guests = Guests(connection)
        self.comparisons = Comparisons(connection)
        self.studies = Studies(connection)
        self.pairs = Pairs(connection)
        self.raters = Raters(connection)
        self.judgments = Judgments(connection)
        self.study_events = StudyEvents(connection)
        self.model_answers = ModelAnswers(connection)
        self.ledger = Ledger(connection)


class Database:
    def __init__(self, location: Location, *, for_app: bool = False) -> None:
        """A restore is refused while a database opened with `for_app` is open."""
        self._location = location
        self._engine = create_engine(location)
        with ExitStack() as stack, explained(location, "Cannot open the database"):
            stack.callback(self._engine.dispose)
            if for_app:
                stack.enter_context(as_running_app(location, self._engine))
            migrate(location)
            with self._engine.connect() as connection:
                Ledger(connection.execution_options(reading=True)).complete_copy()
            self._held = stack.pop_all()
        # Writers who wait here take their turns promptly, and leave the connections to readers.
        self._writers = threading.Lock()

    @contextmanager
    def transaction(self, *, reading: bool = False) -> Iterator[Transaction]:
        with (
            explained(self._location, "The database is not available"),
            nullcontext(PATIENCE) if reading else self._turn_to_write() as patience,
            self._engine.connect() as connection,
        ):
            connection.execution_options(reading=reading, patience=patience)
            with connection.begin():
                yield Transaction(connection)

    def scrub(self) -> None:
        """Remove the text of deleted rows from the files for good. Call outside a transaction."""
        failure = "The rows are deleted, but their text may still be in the database's files"
        with explained(self._location, failure), self._turn_to_write():
            scrub(self._engine)

    def close(self) -> None:
        self._engine.dispose()
        self._held.close()

    @contextmanager
    def _turn_to_write(self) -> Iterator[float]:
        """Take this process's write lock. Yields the seconds left to wait for other processes."""
        deadline = _deadline.get() or time.monotonic() + PATIENCE
        if not self._writers.acquire(timeout=max(0, deadline - time.monotonic())):
            raise StorageError(f"The database is not available. {BUSY_REMEDY}")
        try:
            yield deadline - time.monotonic()
        finally:
            self._writers.release()
