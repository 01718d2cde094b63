"""Bring a database up to this release."""

import sys

from planwrite.errors import PlanWriteError
from planwrite.store import schema
from planwrite.store.backup import back_up_automatically
from planwrite.store.engine import connect_once
from planwrite.store.failures import explained
from planwrite.store.location import Location


def migrate(location: Location) -> None:
    # The write lock is held from here, so the backup is exactly what gets migrated.
    with (
        explained(location, "Cannot open the database"),
        connect_once(location) as connection,
        connection.begin(),
    ):
        revision = schema.revision_of(connection)
        if revision != schema.newest_revision():
            if revision is not None:
                saved = back_up_automatically(location, "upgrade")
                print(f"Upgrading the database. Its backup is {saved}", file=sys.stderr)
            schema.upgrade(connection)
        if schema.has_orphans(connection):
            raise PlanWriteError(
                "The database has rows that refer to missing ones, and was left as it is. "
                "Run `planwrite restore` with a backup."
            )
