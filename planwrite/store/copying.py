"""Copy every row between two databases of one revision, whatever their back ends."""

from collections.abc import Collection
from typing import Any

import sqlalchemy as sa

_BATCH = 1000


def reflect(connection: sa.Connection, names: Collection[str] | None = None) -> list[sa.Table]:
    """The tables of data that are there, parents first."""
    metadata = sa.MetaData()

    @sa.event.listens_for(metadata, "column_reflect")
    def keep_nulls(_inspector: Any, _table: sa.Table, column: dict[str, Any]) -> None:
        if isinstance(column["type"], sa.JSON):
            column["type"] = sa.JSON(none_as_null=True)

    metadata.reflect(connection, only=lambda name, _: names is None or name in names)
    return [table for table in metadata.sorted_tables if table.name != "alembic_version"]


def replace_rows(source: sa.Connection, target: sa.Connection, names: Collection[str]) -> None:
    originals = {table.name: table for table in reflect(source, names)}
    copies = reflect(target, names)
    # Not TRUNCATE, after which a reader's snapshot would find the tables empty.
    for copy in reversed(copies):
        target.execute(copy.delete())
    for copy in copies:
        query = originals[copy.name].select().execution_options(yield_per=_BATCH)
        with source.execute(query) as rows:
            for batch in rows.mappings().partitions():
                target.execute(copy.insert(), [dict(row) for row in batch])
        if target.dialect.name == "postgresql":
            _restart_sequence(target, copy)


def _restart_sequence(connection: sa.Connection, table: sa.Table) -> None:
    if (column := table.autoincrement_column) is not None:
        name = connection.scalar(sa.select(sa.func.pg_get_serial_sequence(table.name, column.name)))
        highest = connection.scalar(sa.select(sa.func.max(column))) or 0
        # Unlike setval, this is undone if the transaction fails.
        connection.exec_driver_sql(f"ALTER SEQUENCE {name} RESTART WITH {highest + 1}")
