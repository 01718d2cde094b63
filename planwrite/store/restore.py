"""Make the database hold what a backup holds."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from planwrite import settings
from planwrite.errors import PlanWriteError
from planwrite.store import schema
from planwrite.store.backup import back_up_automatically
from planwrite.store.copying import reflect, replace_rows
from planwrite.store.engine import connect_once
from planwrite.store.failures import cause, explained, is_about_the_disk
from planwrite.store.location import Location
from planwrite.store.study_tables import studies
from planwrite.store.tables import guests

_TABLES = studies.metadata.tables
_SQLITE_HEADER = b"SQLite format 3\0"


def restore(location: Location, path: Path, *, replace: bool = False) -> Path | None:
    """All or nothing. Returns the backup of the data that was replaced, if there was any."""
    with (
        explained(location, "Nothing was restored"),
        _copy_of(path) as copy,
        connect_once(_checked(copy, path), journal="DELETE") as source,
        connect_once(location) as target,
        target.begin(),
    ):
        saved = None
        if schema.revision_of(target) and _holds_data(target):
            if not replace:
                raise PlanWriteError(
                    "The database already holds data. Add --replace to back it up and replace it."
                )
            saved = back_up_automatically(location, "restore")
        schema.upgrade(target)
        links = target.execute(sa.select(guests.c.id, guests.c.token)).all()
        replace_rows(source, target, _TABLES)
        if saved:  # A link that was revoked since the backup must not work again.
            target.execute(guests.update().values(token=None))
            for guest in links:
                target.execute(guests.update().filter_by(id=guest.id).values(token=guest.token))
    return saved


def _holds_data(connection: sa.Connection) -> bool:
    tables = reflect(connection, _TABLES)
    return any(connection.execute(table.select().limit(1)).first() for table in tables)


@contextmanager
def _copy_of(path: Path) -> Iterator[Path]:
    """Even opening an SQLite file can change it, so the user's own is only ever copied."""
    if not path.is_file():
        raise PlanWriteError(f"There is no file {path}. Check its name.")
    try:
        with path.open("rb") as file:
            if file.read(len(_SQLITE_HEADER)) != _SQLITE_HEADER:
                raise _not_a_backup(path)
        with TemporaryDirectory(prefix=".planwrite-partial-", dir=settings.data_folder()) as folder:
            copy = Path(folder, "backup.db")
            shutil.copyfile(path, copy)
            # A database that was copied by hand has its last commits in this log.
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{path}-wal", f"{copy}-wal")
            yield copy
    except OSError as error:
        raise PlanWriteError(
            f"Cannot read a copy of {path} ({error.strerror}). "
            "Check that the data folder's disk is not full."
        ) from error


def _checked(copy: Path, original: Path) -> Path:
    """The copy, found whole and brought up to this release."""
    try:
        with connect_once(copy, journal="DELETE") as connection, connection.begin():
            if connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar() != "ok":
                raise _damaged(original, "it fails SQLite's integrity check")
            if schema.revision_of(connection, str(original)) is None:
                raise _not_a_backup(original)
            schema.upgrade(connection)
            if schema.has_orphans(connection):
                raise _damaged(original, "rows refer to missing ones")
            for table in _TABLES.values():
                for _ in connection.execute(table.select()):
                    pass  # Reading finds missing tables and broken JSON.
    except (sa.exc.DBAPIError, ValueError) as error:
        if is_about_the_disk(error):
            raise
        raise _damaged(original, cause(error, copy)) from error
    return copy


def _not_a_backup(path: Path) -> PlanWriteError:
    return PlanWriteError(f"{path} is not a PlanWrite backup. Give a file from `planwrite backup`.")


def _damaged(path: Path, reason: str) -> PlanWriteError:
    return PlanWriteError(f"{path} is damaged ({reason}). Restore from another backup.")
