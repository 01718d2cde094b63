"""Open the database, and group queries into transactions."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import sqlalchemy as sa

from planwrite.errors import first_line
from planwrite.store.comparisons import Comparisons
from planwrite.store.drafts import Drafts
from planwrite.store.engine import create_engine
from planwrite.store.failures import StorageError as StorageError
from planwrite.store.guests import Guests
from planwrite.store.jobs import Jobs
from planwrite.store.judgments import Judgments
from planwrite.store.migrations import migrate
from planwrite.store.offers import Offers
from planwrite.store.pairs import Pairs
from planwrite.store.raters import Raters
from planwrite.store.scrub import scrub
from planwrite.store.studies import Studies


class Transaction:
    def __init__(self, connection: sa.Connection) -> None:
        self.drafts = Drafts(connection)
        self.offers = Offers(connection)
        self.jobs = Jobs(connection)
        self.guests = Guests(connection)
        self.comparisons = Comparisons(connection)
        self.studies = Studies(connection)
        self.pairs = Pairs(connection)
        self.raters = Raters(connection)
        self.judgments = Judgments(connection)


class Database:
    def __init__(self, location: str | Path) -> None:
        try:
            migrate(location)
        except (sa.exc.SQLAlchemyError, ImportError, ValueError) as error:
            remedy = (
                f"Check that {location} is a PlanWrite database that you can write to."
                if isinstance(location, Path)
                else "Check PLANWRITE_DATABASE_URL, and that its driver is installed."
            )
            raise StorageError(f"Cannot open the database ({_cause(error)}). {remedy}") from error
        self._engine = create_engine(location)
        # SQLite has one writer, and makes the rest poll. On a lock they take their turns promptly.
        self._writers = threading.Lock() if self._engine.dialect.name == "sqlite" else nullcontext()

    @contextmanager
    def transaction(self, *, reading: bool = False) -> Iterator[Transaction]:
        try:
            with nullcontext() if reading else self._writers, self._engine.connect() as connection:
                connection.execution_options(reading=reading)
                with connection.begin():
                    yield Transaction(connection)
        except sa.exc.OperationalError as error:
            raise StorageError(
                f"The database is not available ({_cause(error)}). "
                "Check that its disk has room and can be written to."
            ) from error

    def scrub(self) -> None:
        """Remove the text of deleted rows from the files for good. Call outside a transaction."""
        try:
            with self._writers:
                scrub(self._engine)
        except sa.exc.OperationalError as error:
            raise StorageError(f"The database is not available ({_cause(error)}).") from error

    def close(self) -> None:
        self._engine.dispose()


def _cause(error: Exception) -> str:
    return first_line(getattr(error, "orig", None) or error)
