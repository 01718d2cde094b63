import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from support.desk import Desk

from planwrite import PlanWriteError
from planwrite.store.database import Database
from planwrite.store.engine import create_engine
from planwrite.store.tables import metadata
from planwrite.study.records import read_records
from planwrite.study.stored import find_study
from planwrite.writing import library

RELEASED = Path(__file__).with_name("released")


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


@pytest.mark.parametrize("dump", sorted(RELEASED.glob("*.sql")), ids=lambda path: path.stem)
def test_a_released_database_opens_whole(tmp_path, dump):
    with closing(sqlite3.connect(tmp_path / "old.db")) as connection:
        connection.executescript(dump.read_text("utf-8"))
    desk = Desk(Database(tmp_path / "old.db"))
    [entry], _ = library.search(desk.database)
    desk.id = entry.id
    assert desk.texts == ["The wolf came 1.", "The park came 2."]
    assert (desk.column("author"), len(desk.offered(1))) == (["edited", "model"], 3)
    desk.control("undo")
    assert desk.texts[0] == "The dog came 1."
    records = read_records(desk.database, find_study(desk.database, "Boxes").id)
    assert (len(records.votes), len(records.submitted), records.design.judgments) == (8, 3, 1)
    assert len(read_records(desk.database, find_study(desk.database, "Elsewhere").id).votes) == 8
