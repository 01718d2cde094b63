"""A throw-away PostgreSQL server on loopback. Each test process has its own."""

import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psycopg
import pytest
from support.server import free_port
from support.storage import execute

from planwrite.store.database import Database
from planwrite.store.tables import metadata

# Read now, because each test starts without PLANWRITE_ variables.
NEED_TOOLS = bool(os.environ.get("PLANWRITE_TESTS_NEED_TOOLS"))


def missing_tool(reason):
    (pytest.fail if NEED_TOOLS else pytest.skip)(reason)


class Cluster:
    def __init__(self, binaries, folder):
        self._binaries, self._folder = binaries, folder
        self.password = secrets.token_hex(12)
        self._account = {}
        if os.name == "posix" and os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            import pwd

            users = {user.pw_name: user for user in pwd.getpwall()}
            user = users.get("postgres") or users["nobody"]
            self._account = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
            os.chown(folder, user.pw_uid, user.pw_gid)

    def start(self):
        (self._folder / "password").write_text(self.password)
        (self._folder / "password").chmod(0o644)
        access = ("--username=tester", "--pwfile=password", "--auth=md5")
        self._run("initdb", *access, "--no-sync", "--encoding=UTF8", "--locale=C")
        with (self._folder / "data/postgresql.conf").open("a") as file:
            file.write("listen_addresses = '127.0.0.1'\nunix_socket_directories = ''\n")
            file.write("fsync = off\nfull_page_writes = off\nshared_buffers = 16MB\n")
        for _ in range(3):  # Another test process may take the port first.
            self.port = free_port()
            with suppress(AssertionError):
                return self._run("pg_ctl", "start", "--log=log", "-o", f"-p {self.port}")
        raise AssertionError((self._folder / "log").read_text())

    def stop(self):
        self._run("pg_ctl", "stop", "--mode=immediate")

    def url(self, name):
        return f"postgresql://tester:{self.password}@127.0.0.1:{self.port}/{name}"

    def execute(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def new_database(self):
        """The URL of one with no tables."""
        name = f"test_{secrets.token_hex(6)}"
        self.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def disconnect_everyone(self):
        others = "pg_stat_activity WHERE application_name = 'planwrite'"
        self.execute(f"SELECT pg_terminate_backend(pid) FROM {others}")

    def table_files(self):
        self.execute("CHECKPOINT")
        [(path,)] = execute(self.url("postgres"), "SELECT pg_relation_filepath('guests')")
        return list((self._folder / "data" / path).parent.iterdir())

    def _run(self, program, *arguments):
        command = [self._binaries / program, *arguments, "--pgdata=data"]
        done = subprocess.run(command, cwd=self._folder, capture_output=True, **self._account)
        assert done.returncode == 0, done.stderr.decode()


def _memory_folder():
    """A cluster is thousands of small files, which a disk is slow to make and remove."""
    shared = Path("/dev/shm")
    return shared if shared.is_dir() and shutil.disk_usage(shared).free > 2**30 else None


@pytest.fixture(scope="session")
def postgres():
    initdb = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    if not initdb:
        missing_tool("PostgreSQL's initdb was not found. Install PostgreSQL to run this test.")
    # Not under pytest's own folder, which another user cannot enter.
    with tempfile.TemporaryDirectory(prefix="planwrite-postgres-", dir=_memory_folder()) as folder:
        cluster = Cluster(Path(initdb).resolve().parent, Path(folder))
        cluster.start()
        try:
            Database(cluster.url("postgres")).close()
            yield cluster
        finally:
            cluster.stop()


@pytest.fixture
def postgres_url(postgres):
    """A database with tables and no rows. Emptying one is far quicker than making one."""
    tables = reversed(metadata.sorted_tables)
    postgres.disconnect_everyone()
    postgres.execute("; ".join(f"DELETE FROM {table.name}" for table in tables))
    return postgres.url("postgres")
