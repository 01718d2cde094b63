import os
import re
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from support.desk import Desk
from support.server import free_port
from support.storage import RELEASED, contents, execute, load_released

from planwrite import PlanWriteError
from planwrite.cli import main
from planwrite.demo import comparison_view, comparisons
from planwrite.drafts import library
from planwrite.drafts.actions import Insert
from planwrite.server import guests
from planwrite.server.services import OwnerKey
from planwrite.settings import APP_FOLDER
from planwrite.store.backup import automatic_backups
from planwrite.store.database import Database, StorageError
from planwrite.store.drafts import NoSuchDraftError
from planwrite.store.engine import connect_once
from planwrite.store.ledger import ERASED_GUEST, ERASED_RATER
from planwrite.store.revisions import newest_revision
from planwrite.store.tables import metadata
from planwrite.study.records import read_records
from planwrite.study.results import Results
from planwrite.study.stored_study import find_study

ONLY_POSTGRESQL = pytest.mark.parametrize("backend", ["postgresql"])
ONLY_SQLITE = pytest.mark.parametrize("backend", ["sqlite"])
HOLD_OPEN = """
import sys
from planwrite import settings
from planwrite.store.database import Database
database = Database(settings.database_location())
for wait in (lambda: print(flush=True), sys.stdin.read):
    with database.transaction(reading=True) as transaction:
        transaction.drafts.get(sys.argv[1])
    wait()
with database.transaction() as transaction:
    transaction.drafts.get_to_change(sys.argv[1])
"""
# Root may write anywhere, so it gives up its rights once the imports are done.
READ_ONLY_FOR_A_MOMENT = """
import os, tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from planwrite.store.database import Database, StorageError

def save():
    with database.transaction() as transaction:
        transaction.drafts.create({}, "")

with tempfile.TemporaryDirectory() as name:
    folder, user = Path(name), os.geteuid() or 65534
    database = Database(folder / "test.db")
    for path in (folder, *folder.iterdir()):
        os.chown(path, user, -1)
    os.seteuid(user)
    save()
    for path in (folder, *folder.iterdir()):
        path.chmod(0o500)
    with ExitStack() as readers, suppress(StorageError):
        for _ in range(4):
            readers.enter_context(database.transaction(reading=True)).guests.oldest_first()
    for path in (folder, *folder.iterdir()):
        path.chmod(0o700)
    for _ in range(10):
        save()
"""


def test_migrations_build_the_tables_that_the_code_expects(database, database_location):
    with connect_once(database_location) as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_newer_database_is_refused_untouched(blank_location, backend):
    load_released(blank_location, RELEASED / "0002.sql")
    execute(blank_location, "UPDATE alembic_version SET version_num = '9999'")
    state = Path.read_bytes if backend == "sqlite" else contents
    before = state(blank_location)
    with pytest.raises(PlanWriteError, match="newer PlanWrite"):
        Database(blank_location)
    assert (state(blank_location), automatic_backups()) == (before, [])


def test_a_file_that_is_no_database_is_explained(tmp_path):
    (tmp_path / "notes.db").write_text("my notes " * 100)
    with pytest.raises(PlanWriteError, match="Cannot open the database"):
        Database(tmp_path / "notes.db")
    assert (tmp_path / "notes.db").read_text() == "my notes " * 100


@pytest.mark.parametrize("dump", sorted(RELEASED.glob("*.sql")), ids=lambda path: path.stem)
def test_a_released_database_opens_whole(blank_location, dump):
    load_released(blank_location, dump)
    desk = Desk(Database(blank_location))
    [entry], _ = library.search(desk.database)
    desk.id = entry.id
    assert desk.texts == ["The wolf came 1.", "The park came 2."]
    assert (desk.column("author"), len(desk.offered(1))) == (["edited", "model"], 3)
    assert desk.draft.paragraphs == ["The wolf came 1. The park came 2."]
    desk.type(1, "The park closed.")
    for texts in (
        ["The wolf came 1.", "The park came 2."],
        ["The dog came 1.", "The park came 2."],
    ):
        desk.control("undo")
        assert desk.texts == texts
    records = read_records(desk.database, find_study(desk.database, "Boxes").id)
    assert (len(records.votes), len(records.submitted), records.design.judgments) == (8, 3, 1)
    assert len(read_records(desk.database, find_study(desk.database, "Elsewhere").id).votes) == 8
    if dump.stem >= "0003":
        [guest] = guests.everyone(desk.database)
        [comparison] = comparisons.recent(desk.database, guest.id)
        assert "blind vote" in comparison_view.view(desk.database, comparison, guest.id)["verdict"]
        assert library.search(desk.database, "bus", guest.id)[1] == 1
    if dump.stem >= "0005":
        copies, _ = library.search(desk.database, "cafe", guest.id)
        assert [entry.copy_number for entry in copies] == [1, None]
        study_id = find_study(desk.database, "Reopened").id
        assert {vote.rater for vote in read_records(desk.database, study_id).votes} == {"r002"}
        with desk.database.transaction() as transaction:
            assert transaction.studies.stories(study_id)[0].plan["storyline"][0] == "box"
            assert len(transaction.ledger.entries(ERASED_GUEST, ERASED_RATER)) == 2
            assert transaction.raters.add(study_id, "token").pseudonym == "r003"
        assert execute(
            blank_location, "SELECT counted FROM study_events WHERE kind = 'reopened'"
        ) == [(1,)]
    if dump.stem >= "0006":
        desk.id = library.search(desk.database, "rowed", guest.id)[0][0].id
        assert desk.draft.paragraphs == [
            "Ines rowed home. Then it rained 1 times.",
            "* * *",
            "It was late.",
        ]
        assert (("late", "i") in desk.draft.manuscript.runs(), desk.draft.style.notes) == (
            True,
            "It is June.",
        )
        assert execute(blank_location, "SELECT outcome FROM suggestions") == [("taken",)]
        desk.control("undo")
        assert desk.texts[0] == "Mira rowed home."
    if dump.stem >= "0007":
        study_id = find_study(desk.database, "Graded").id
        results = Results.of(read_records(desk.database, study_id), by="reads")
        [found], [panel] = results.groups["Yes"], results.panels
        assert (found.grades.counts, results.report.writers) == ([0, 0, 0, 0, 4], 2)
        assert (panel.model, results.records.counted[0].reason) == ("server:judge", "Simulated.")


def guest_names(transaction):
    return [guest.name for guest in transaction.guests.oldest_first()]


def test_writers_on_separate_connections_take_turns(database_location):
    def count_on(database):
        for _ in range(10):
            with database.transaction() as transaction:
                transaction.guests.add(str(len(guest_names(transaction))))

    databases = [Database(database_location) for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count_on, databases))
    with databases[0].transaction(reading=True) as transaction:
        assert sorted(map(int, guest_names(transaction))) == list(range(40))


def test_a_reader_sees_one_moment(database):
    with database.transaction(reading=True) as reader:
        assert guest_names(reader) == []
        with database.transaction() as writer:
            writer.guests.add("Ana")
        assert guest_names(reader) == []


@pytest.mark.parametrize("odd", ["\0", "\ud800", "x" * 5000], ids=["nul", "surrogate", "long"])
def test_odd_text_is_harmless(desk, odd):
    desk.start(storyline="dog")
    with pytest.raises(NoSuchDraftError):
        library.load(desk.database, desk.id + odd)
    for _ in range(2):
        desk.act(Insert(), odd)
    assert len(desk.beats) == 2
    with desk.database.transaction() as transaction:
        assert transaction.drafts.search([odd], None, deleted=False, limit=1, offset=0) == ([], 0)
        assert transaction.guests.with_token(transaction.guests.add(odd).token + odd) is None


def test_documents_keep_the_order_of_their_keys(database):
    with database.transaction() as transaction:
        draft_id = transaction.drafts.create({"zebra": "\0", "a": 1}, "")
        assert list(transaction.drafts.get(draft_id).document.items()) == [
            ("zebra", "\0"),
            ("a", 1),
        ]


@ONLY_SQLITE
def test_a_commit_waits_for_the_disk(database_location):
    assert execute(database_location, "PRAGMA synchronous") == [(2,)]


@ONLY_POSTGRESQL
def test_a_lost_connection_changes_nothing_and_is_made_again(database, postgres):
    def write():
        with database.transaction() as transaction:
            transaction.guests.add("Ana")
            postgres.disconnect_everyone()
            for _ in range(10_000):  # The server takes a moment to hang up.
                guest_names(transaction)

    with pytest.raises(StorageError, match="PostgreSQL is running"):
        write()
    with database.transaction(reading=True) as transaction:
        assert guest_names(transaction) == []


def test_both_spellings_of_the_url_work(postgres_url):
    Database(postgres_url.replace("postgresql:", "postgres:")).close()


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://tester:hunter2@127.0.0.1:{port}/postgres",
        "postgresql://tester@127.0.0.1:{port}/postgres?password=hunter2",
        "postgresql://tester:hunter2@127.0.0.1:{closed}/postgres",
        "postgresql://tester:a@hunter2@127.0.0.1:{port}/postgres",
        "postgresql://tester:hunter2/postgres",
        "mysql://tester:hunter2@127.0.0.1:{closed}/postgres",
        "password=hunter2",
    ],
)
def test_a_bad_url_is_explained_without_its_password(postgres, url):
    with pytest.raises(PlanWriteError, match="PLANWRITE_DATABASE_URL") as refusal:
        Database(url.format(port=postgres.port, closed=free_port()))
    assert "hunter2" not in "".join(traceback.format_exception(refusal.value))
    assert "\n" not in str(refusal.value)


def test_scrubbing_leaves_no_deleted_text_in_the_files(desk, database_location, backend, request):
    def found():
        if backend == "sqlite":
            files = database_location.parent.glob("test.db*")
        else:
            files = request.getfixturevalue("postgres").table_files()
        # Closing a file here would release SQLite's locks on it.
        script = (
            "import sys; sys.exit(any(b'Zebulon' in open(f, 'rb').read() for f in sys.argv[1:]))"
        )
        return subprocess.run([sys.executable, "-c", script, *files]).returncode

    desk.written()
    with desk.database.transaction() as transaction:
        guest = transaction.guests.add("Zebulon")
        transaction.drafts.create({"text": "Zebulon " * 2000}, "", guest_id=guest.id)
    command = [sys.executable, "-c", HOLD_OPEN, desk.id]
    request.getfixturevalue("database_in_use")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as app:
        assert app.stdout.readline()
        with desk.database.transaction() as transaction:
            transaction.guests.delete(guest.id)
        assert found()
        desk.database.scrub()
        assert not found()
        app.communicate()
    assert app.returncode == 0
    assert desk.texts[0] == "The dog came 1."


def test_drafts_of_an_earlier_release_are_found_without_accents(blank_location):
    load_released(blank_location, RELEASED / "0002.sql")
    text = "she didn’t like the café, «søren’s œuvre» – łódź, काम"
    execute(blank_location, f"UPDATE drafts SET search_text = '{text}'")
    with closing(Database(blank_location)) as database:
        assert [library.search(database, q)[1] for q in ("didn't cafe", text)] == [1, 1]


def test_no_revision_changes_with_the_package():
    for script in (APP_FOLDER / "db/versions").glob("*.py"):
        assert not re.search(r"(from|import) planwrite", script.read_text("utf-8")), script.name


def test_there_is_a_sample_of_the_newest_format():
    assert (RELEASED / f"{newest_revision()}.sql").exists()


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_saves_work_again_after_the_folder_was_read_only():
    subprocess.run([sys.executable, "-c", READ_ONLY_FOR_A_MOMENT], check=True)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
@pytest.mark.parametrize("is_new", [True, False])
def test_files_are_private_in_a_folder_that_is_not(home, is_new):
    home.mkdir(mode=0o755)
    file, secrets = home / "planwrite.db", ["planwrite.db*", "owner-key", "ledger", "backups/*"]
    if not is_new:
        load_released(file, RELEASED / "0002.sql")
        (home / "backups").mkdir()
        for path in (file, home / "owner-key", home / "backups/1-before-upgrade.db"):
            path.touch()
            path.chmod(0o644)
    with closing(Database(file)) as database:
        guests.admit(database, ["Ana"])
        OwnerKey.load()
        modes = [path.stat().st_mode & 0o777 for name in secrets for path in home.glob(name)]
    assert modes == [0o600] * (5 if is_new else 7)


def test_writers_give_up_together_and_reads_go_on(database, database_in_use, monkeypatch):
    def write(_):
        with pytest.raises(StorageError, match="busy"), database.transaction():
            pass

    # Writers who each waited in turn would outlast the test's own wait.
    monkeypatch.setattr("planwrite.store.database.PATIENCE", 0.5)
    with ThreadPoolExecutor(200) as pool, connect_once(database_in_use) as other, other.begin():
        writes = pool.map(write, range(200), timeout=60)
        assert pool.submit(main, ["guest", "list"]).result(60) == 0
        assert len(list(writes)) == 200
    guests.admit(database, ["Ana"])
