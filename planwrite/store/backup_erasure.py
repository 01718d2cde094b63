"""Erase people from the automatic backups, which stay readable by the release that made them."""

import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from planwrite import settings
from planwrite.errors import PlanWriteError, first_line
from planwrite.store import revisions
from planwrite.store.backup import automatic_backups, tidy_backups
from planwrite.store.copying import reflect, scratch_folder
from planwrite.store.database import Transaction
from planwrite.store.engine import connect_once, explained

_CHANGED_BY_ERASING = ("raters", "judgments", "pairs", "study_stories", "study_events")
"""In all other tables, rows are only deleted."""


def erase_from_backups(erase: Callable[[Transaction], bool]) -> list[str]:
    """`erase` says whether it found anyone. Returns each backup that failed, with the cause."""
    tidy_backups()
    failed = []
    for path in automatic_backups():
        try:
            with (
                FileLock(settings.data_folder() / "backups.lock"),
                explained(path, "It cannot be opened"),
                scratch_folder(path.parent) as folder,
            ):
                _erase_from(path, folder, erase)
        except (PlanWriteError, OSError, ValueError) as error:
            failed.append(f"{path} ({first_line(error).partition('. ')[0]})")
    return failed


def _erase_from(path: Path, scratch: Path, erase: Callable[[Transaction], bool]) -> None:
    """Erase from an upgraded copy, then apply the same row changes to a copy in the old format."""
    upgraded = shutil.copyfile(path, scratch / "upgraded.db")
    with connect_once(upgraded, journal="DELETE") as connection, connection.begin():
        revisions.revision_of(connection, "It")
        revisions.upgrade(connection)
    with (
        connect_once(upgraded, journal="DELETE", foreign_keys=True) as connection,
        connection.begin(),
    ):
        if not erase(Transaction(connection)):
            return
        kept = {table.name: set(table.c.keys()) for table in reflect(connection)}
    cleaned = shutil.copyfile(path, scratch / "cleaned.db")
    with connect_once(cleaned, journal="DELETE") as connection:
        run = connection.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql
        tables = reflect(connection, kept)
        run("ATTACH ? AS upgraded", (str(upgraded),))
        for table in tables:
            name, key = table.name, ", ".join(table.primary_key.columns.keys())
            run(f"DELETE FROM main.{name} WHERE ({key}) NOT IN (SELECT {key} FROM upgraded.{name})")
            if name in _CHANGED_BY_ERASING:
                columns = ", ".join(kept[name].intersection(table.c.keys()))
                values = f"SELECT {columns} FROM upgraded.{name} AS new WHERE new.id = old.id"
                run(f"UPDATE main.{name} AS old SET ({columns}) = ({values})")
        run("VACUUM")
    cleaned.replace(path)
