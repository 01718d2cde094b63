"""Where the database is: an SQLite file, or a PostgreSQL server."""

from contextlib import suppress
from pathlib import Path

import sqlalchemy as sa

from planwrite.errors import PlanWriteError

Location = str | Path
"""A URL, or the path of an SQLite file."""


def url_of(location: Location) -> sa.URL:
    if isinstance(location, Path):
        return sa.URL.create("sqlite", database=str(location))
    # The parser's own errors may quote the password, as may the host's name after a stray @.
    with suppress(sa.exc.ArgumentError, ValueError):
        url = sa.make_url(location)
        backend = url.get_backend_name()
        if backend in ("postgresql", "postgres") and location.count("@") <= 1:
            return url.set(drivername="postgresql+psycopg")
        if backend == "sqlite" and url.database not in (None, "", ":memory:"):
            return url.set(drivername="sqlite")
    raise PlanWriteError(
        "PLANWRITE_DATABASE_URL is not a database's address. Give one such as "
        "postgresql://USER:PASSWORD@HOST/NAME, with any @ in the user or password written as %40."
    )


def file_of(location: Location) -> Path | None:
    """None for a server."""
    url = url_of(location)
    return Path(str(url.database)) if url.drivername == "sqlite" else None


def without_password(text: str, location: Location) -> str:
    url = url_of(location)
    for password in filter(None, (url.password, *url.normalized_query.get("password", ()))):
        text = text.replace(password, "***")
    return text
