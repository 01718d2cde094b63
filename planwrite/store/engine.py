"""Connections that are safe for many threads and processes.

On both back ends, write transactions run one at a time and a reading one sees one snapshot.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa

from planwrite.store.location import Location, url_of

WRITE_LOCK = int.from_bytes(b"planwrit")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
# Without these, a server that has vanished is waited for for hours.
_LIBPQ_DEFAULTS = {
    "connect_timeout": "10",
    "keepalives_idle": "15",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "30000",
    "application_name": "planwrite",
}


def create_engine(
    location: Location, *, foreign_keys: bool = True, journal: str = "WAL", patience: int = 15
) -> sa.Engine:
    """`patience` is the seconds to wait for a lock. The other options are SQLite's alone."""
    url = url_of(location)
    if url.drivername == "sqlite":
        engine = _sqlite(url, foreign_keys, journal, patience)
        begin_reading, begin_writing = "BEGIN", "BEGIN IMMEDIATE"
    else:
        engine = _postgresql(url, patience)
        begin_reading = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"
        # At a stricter level, the snapshot would date from before the wait for the lock.
        begin_writing = (
            "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; "
            f"SELECT pg_advisory_xact_lock({WRITE_LOCK})"
        )

    @sa.event.listens_for(engine, "begin")
    def begin(connection: sa.Connection) -> None:
        # A transaction that reads and then writes loses updates unless it locks at the start.
        options = connection.get_execution_options()
        if options.get("isolation_level") != "AUTOCOMMIT":
            connection.exec_driver_sql(begin_reading if options.get("reading") else begin_writing)

    @sa.event.listens_for(engine, "before_cursor_execute", retval=True, named=True)
    def clean(statement: str, parameters: Any, **_: Any) -> tuple[str, Any]:
        return statement, _storable(parameters)

    return engine


@contextmanager
def connect_once(location: Location, *, journal: str = "WAL") -> Iterator[sa.Connection]:
    """A connection for work on the whole database, which can wait for other such work."""
    # SQLite alters a table by rebuilding it, which would cascade deletes to its children.
    engine = create_engine(location, foreign_keys=False, journal=journal, patience=120)
    try:
        with engine.connect() as connection:
            yield connection
    finally:
        engine.dispose()


def _sqlite(url: sa.URL, foreign_keys: bool, journal: str, patience: int) -> sa.Engine:
    engine = sa.create_engine(url, pool_pre_ping=True, hide_parameters=True)

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _record: Any) -> None:
        connection.isolation_level = None
        connection.execute(f"PRAGMA busy_timeout = {patience * 1000}")
        connection.execute(f"PRAGMA journal_mode = {journal}")
        # Some builds default to less, and macOS needs the second, to survive a power cut.
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA fullfsync = ON")
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute(f"PRAGMA foreign_keys = {int(foreign_keys)}")

    return engine


def _postgresql(url: sa.URL, patience: int) -> sa.Engine:
    url = url.set(query={**_LIBPQ_DEFAULTS, **url.query, "client_encoding": "utf8"})
    engine = sa.create_engine(url, pool_pre_ping=True, hide_parameters=True)

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _record: Any) -> None:
        # The keepalives free the write lock if the machine that holds it vanishes.
        connection.execute(
            f"SET lock_timeout = '{patience}s'; SET tcp_keepalives_idle = 15; "
            "SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3"
        )
        connection.commit()

    return engine


def _storable(value: Any) -> Any:
    """PostgreSQL rejects NUL, and both reject half a surrogate pair, even in a search."""
    if isinstance(value, str):
        return _UNSTORABLE.sub("\ufffd", value)
    if isinstance(value, dict):
        return {name: _storable(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(_storable, value))
    return value
