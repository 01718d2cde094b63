import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from planwrite import PlanWriteError
from planwrite.store.database import Database
from planwrite.store.engine import create_engine
from planwrite.store.tables import metadata


def test_migrations_build_the_tables_that_the_code_expects(database, tmp_path):
    with create_engine(tmp_path / "test.db").connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_newer_database_is_refused_untouched(tmp_path):
    path = tmp_path / "newer.db"
    Database(path).close()
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    before = path.read_bytes()
    with pytest.raises(PlanWriteError, match="newer PlanWrite"):
        Database(path)
    assert path.read_bytes() == before


def test_a_file_that_is_no_database_is_explained(tmp_path):
    (tmp_path / "notes.db").write_text("my notes " * 100)
    with pytest.raises(PlanWriteError, match="Cannot open the database"):
        Database(tmp_path / "notes.db")
    assert (tmp_path / "notes.db").read_text() == "my notes " * 100
