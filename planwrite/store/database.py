"""Open the database, and group queries into transactions."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import sqlalchemy as sa

from planwrite.store.comparisons import Comparisons
from planwrite.store.drafts import Drafts
from planwrite.store.engine import create_engine
from planwrite.store.failures import StorageError as StorageError
from planwrite.store.failures import explained
from planwrite.store.guests import Guests
from planwrite.store.jobs import Jobs
from planwrite.store.judgments import Judgments
from planwrite.store.location import Location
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
    def __init__(self, location: Location) -> None:
        migrate(location)
        self._location = location
        self._engine = create_engine(location)
        # Writers who wait here take their turns promptly, and leave the connections to readers.
        self._writers = threading.Lock()

    @contextmanager
    def transaction(self, *, reading: bool = False) -> Iterator[Transaction]:
        with (
            explained(self._location, "The database is not available"),
            nullcontext() if reading else self._writers,
            self._engine.connect() as connection,
        ):
            connection.execution_options(reading=reading)
            with connection.begin():
                yield Transaction(connection)

    def scrub(self) -> None:
        """Remove the text of deleted rows from the files for good. Call outside a transaction."""
        failure = "The rows are deleted, but their text may still be in the database's files"
        with explained(self._location, failure), self._writers:
            scrub(self._engine)

    def close(self) -> None:
        self._engine.dispose()
