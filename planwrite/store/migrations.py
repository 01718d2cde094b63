"""Bring a database up to this release."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from planwrite.errors import PlanWriteError
from planwrite.resources import APP_FOLDER
from planwrite.store.engine import create_engine


def migrate(location: str | Path) -> None:
    config = Config()
    config.set_main_option("script_location", str(APP_FOLDER / "db").replace("%", "%%"))
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    # SQLite alters a table by rebuilding it, which would cascade deletes to its children.
    engine = create_engine(location, foreign_keys=False)
    try:
        with engine.begin() as connection:
            if MigrationContext.configure(connection).get_current_revision() not in {None, *known}:
                raise PlanWriteError(
                    "The database was made by a newer PlanWrite. Upgrade PlanWrite to open it."
                )
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
            sqlite = connection.dialect.name == "sqlite"
            if sqlite and connection.exec_driver_sql("PRAGMA foreign_key_check").first():
                raise PlanWriteError(
                    "The database has rows that refer to missing ones, and was left as it is. "
                    "Restore it from a copy."
                )
    finally:
        engine.dispose()
