"""A full disk is named, damages nothing, and is forgotten once there is room."""

import shutil
import subprocess
from contextlib import contextmanager

import pytest
import sqlalchemy as sa
from support.lab import Lab
from support.storage import contents, execute

from planwrite.store.backup import back_up
from planwrite.store.database import Database, StorageError


@pytest.fixture
def disk(tmp_path):
    """A real file system of four megabytes."""
    folder = tmp_path / "disk"
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", folder]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("Mounting a small file system needs root on Linux.")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture
def database_location(disk):
    return disk / "test.db"


@contextmanager
def refused_while_full(disk, location, room=0):
    before = contents(location)
    (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - room))
    with pytest.raises(StorageError, match=r"disk is full|No space left"):
        yield
    (disk / "filler").unlink()
    assert execute(location, "PRAGMA integrity_check") == [("ok",)]
    assert contents(location) == before


def test_a_draft_edit(desk, disk, database_location):
    desk.written()
    with refused_while_full(disk, database_location):
        desk.type(0, "A wolf came.")
    desk.type(0, "A wolf came.")
    assert desk.texts[0] == "A wolf came."


def test_a_judgment(database, disk, database_location):
    lab = Lab(database)
    rater = lab.arrive()
    with refused_while_full(disk, database_location):
        rater.submit()
    rater.submit()
    assert len(lab.counted) == 1


@pytest.mark.parametrize("room", [0, 40_960])
def test_a_backup(desk, disk, database_location, room):
    desk.written()
    with refused_while_full(disk, database_location, room):
        back_up(database_location, disk / "saved.db")
    assert all(path.name.startswith("test.db") for path in disk.iterdir())
    back_up(database_location, disk / "saved.db")
    assert contents(disk / "saved.db") == contents(database_location)


def test_a_backup_from_postgresql(postgres_url, disk):
    (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - 40_960))
    with pytest.raises(StorageError, match="disk is full"):
        back_up(postgres_url, disk / "saved.db")
    assert list(disk.iterdir()) == [disk / "filler"]


def test_a_database_at_its_size_limit(tmp_path):
    """SQLite reports this as it does a full disk, and it needs no mounting."""

    def write():
        with database.transaction() as transaction:
            transaction.guests.add("Ana" * 10_000)

    def limit(connection, *_):
        connection.execute(f"PRAGMA max_page_count = {pages}")

    database, pages = Database(tmp_path / "test.db"), 1
    sa.event.listen(database._engine, "checkout", limit)
    with pytest.raises(StorageError, match="disk is full"):
        write()
    assert execute(tmp_path / "test.db", "PRAGMA integrity_check") == [("ok",)]
    pages = 1000
    write()
    assert len(contents(tmp_path / "test.db")["guests"]) == 1
