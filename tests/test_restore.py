"""What a restore keeps ended and erased, and what an erasure does to the automatic backups."""

import subprocess
import sys
from contextlib import closing

import pytest
from support.lab import Lab
from support.storage import RELEASED, contents, execute, load_released

from planwrite import PlanWriteError
from planwrite.cli import main
from planwrite.drafts import library
from planwrite.drafts.starting import new_draft
from planwrite.server import guests
from planwrite.store.backup import automatic_backups
from planwrite.store.database import Database
from planwrite.store.engine import connect_once
from planwrite.study import setup
from planwrite.study.links import invite
from planwrite.study.records import read_records
from planwrite.votes import Vote

ON_BOTH = pytest.mark.parametrize("backend", ["sqlite", "postgresql"])


def run(*arguments):
    assert main(list(map(str, arguments))) == 0


def holds(text, *files):
    """In another process: closing a file here would release SQLite's locks on it."""
    script = (
        "import sys; "
        "sys.exit(any(sys.argv[1].encode() in open(f, 'rb').read() for f in sys.argv[2:]))"
    )
    return bool(subprocess.run([sys.executable, "-c", script, text, *files]).returncode)


def links(database):
    return {guest.name: guest.token for guest in guests.everyone(database)}


@pytest.fixture
def saved(database_in_use, tmp_path):
    return tmp_path / "saved.db"


@ON_BOTH
def test_live_links_work_after_replacing_a_trial(database, saved, tmp_path, monkeypatch, capsys):
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("PLANWRITE_HOME", str(tmp_path / "real"))
        elsewhere.delenv("PLANWRITE_DATABASE_URL")
        run("guest", "add", "Ana", "Bo")
        run("guest", "revoke", "Bo")
        run("backup", saved)
    [(token,)] = execute(saved, "SELECT token FROM guests WHERE name = 'Ana'")
    guests.admit(database, ["Trial"])
    run("restore", saved, "--replace")
    assert links(database) == {"Ana": token, "Bo": None}
    assert "Guests who are gone, with their links: Trial." in capsys.readouterr().out


@ON_BOTH
def test_ended_links_stay_ended_and_a_restore_can_be_undone(database, saved):
    kept, *_ = guests.admit(database, ["Kept", "Revoked", "Renewed", "Erased"])
    run("backup", saved)
    run("guest", "revoke", "Revoked")
    run("guest", "erase", "Erased", "--for-good")
    renewed = guests.renew(database, "Renewed")
    [later] = guests.admit(database, ["Later"])
    expected = {"Kept": kept.token, "Revoked": None, "Renewed": renewed.token}
    run("restore", saved, "--replace")
    assert links(database) == expected
    run("restore", *automatic_backups(), "--replace")
    assert links(database) == expected | {"Later": later.token}


@ON_BOTH
def test_erased_people_stay_erased(database, saved):
    [guest] = guests.admit(database, ["Quillfeather"])
    library.add(database, new_draft("Quillfeather's diary"), guest.id)
    lab = Lab(database, titles=2, judgments=1, check_every=0)
    [invited] = invite(database, lab.id, ["Quillfeather"])
    lab.arrive(rater=invited.token).rate_all()
    votes = [Vote("1", "p", rater, "x", "y", "overall", "a") for rater in ("r001", "r002")]
    imported = setup.import_votes(database, "Old", votes)
    run("backup", saved)
    run("guest", "erase", "Quillfeather", "--for-good")
    run("study", "erase", "Boxes", "Quillfeather", "--for-good")
    run("study", "erase", "Old", "r001", "--for-good")
    for _ in range(2):
        run("restore", saved, "--replace")
        assert (links(database), lab.records.submitted) == ({}, [])
        assert read_records(database, imported).votes == votes[1:]
    assert not holds("Quillfeather", *automatic_backups())
    with pytest.raises(PlanWriteError, match="does not lead to a study"):
        lab.arrive(rater=invited.token)
    lab.arrive().rate_all()
    assert (len(lab.counted), {vote.rater for vote in lab.records.votes}) == (2, {"r002"})


@ON_BOTH
def test_no_pseudonym_is_reused_and_what_reverts_is_listed(database, saved, capsys):
    lab = Lab(database, titles=2, judgments=5, check_every=0)
    lab.arrive().rate_all()
    run("backup", saved)
    lab.arrive().rate_all()
    library.add(database, new_draft("Later"))
    run("study", "exclude", "Boxes", "r001", "--reason", "too quick")
    run("study", "close", "Boxes")
    capsys.readouterr()
    run("restore", saved, "--replace")
    assert capsys.readouterr().out.splitlines()[1:-1] == [
        "Study Boxes: It was closed, and is now open.",
        "Study Boxes: r001 was excluded (too quick), and counts again.",
        "Study Boxes: Raters who are gone, with their links: r002.",
        "Study Boxes: Judgments that are gone: 2.",
        "Drafts that are gone: 1.",
    ]
    lab.arrive().rate_all()
    assert {vote.rater for vote in lab.records.votes} == {"r001", "r003"}


def test_the_data_folder_remembers_when_the_database_is_lost(home, tmp_path, capsys):
    run("guest", "add", "Kept", "Revoked", "Erased")
    with closing(Database(home / "planwrite.db")) as database:
        lab, kept = Lab(database), links(database)["Kept"]
        run("backup", tmp_path / "saved.db")
        lab.arrive()
    run("guest", "revoke", "Revoked")
    run("guest", "erase", "Erased", "--for-good")
    (home / "planwrite.db").unlink()
    capsys.readouterr()
    run("restore", tmp_path / "saved.db")
    assert capsys.readouterr().out.splitlines()[1:] == ["Guests who need a new link: Revoked."]
    with closing(Database(home / "planwrite.db")) as database:
        assert links(database) == {"Kept": kept, "Revoked": None}
        assert invite(database, lab.id, ["Next"])[0].pseudonym == "r002"


@pytest.mark.parametrize("is_database_lost", [False, True])
def test_a_rater_whom_an_earlier_release_erased_stays_erased(home, tmp_path, is_database_lost):
    home.mkdir()
    for file in (saved := tmp_path / "saved.db", live := home / "planwrite.db"):
        load_released(file, RELEASED / "0003.sql")
    assert execute(live, "DELETE FROM judgments RETURNING id")
    execute(live, "UPDATE raters SET exclusion = 'erased on request', consented_at = NULL")
    if is_database_lost:
        run("guest", "list")
        live.unlink()
    run("restore", saved, "--replace")
    assert execute(live, "SELECT id FROM judgments") == []


@pytest.mark.parametrize("is_certain", [True, False])
def test_a_guest_whom_an_earlier_release_erased_is_not_let_in(home, tmp_path, capsys, is_certain):
    home.mkdir()
    for file in (saved := tmp_path / "saved.db", live := home / "planwrite.db"):
        load_released(file, RELEASED / "0003.sql")
        if is_certain:  # Both databases hold something that was made after the guest.
            execute(file, "UPDATE studies SET created_at = (SELECT created_at + 1 FROM guests)")
    with connect_once(live, foreign_keys=True) as connection, connection.begin():
        for table in ("drafts", "comparisons"):
            connection.exec_driver_sql(f"DELETE FROM {table} WHERE guest_id IS NOT NULL")
        connection.exec_driver_sql("DELETE FROM guests")
    run("restore", saved, "--replace")
    assert execute(live, "SELECT token FROM guests") == ([] if is_certain else [(None,)])
    assert ("may have erased: Guest one." in capsys.readouterr().out) != is_certain


def test_the_links_in_an_earlier_release_s_backup_work_after_a_trial(home, tmp_path):
    load_released(saved := tmp_path / "saved.db", RELEASED / "0003.sql")
    run("guest", "add", "Trial")
    run("restore", saved, "--replace")
    query = "SELECT name, token FROM guests"
    assert execute(home / "planwrite.db", query) == execute(saved, query)


def test_undoing_a_restore_brings_back_an_earlier_release_s_guest(home, tmp_path):
    home.mkdir()
    load_released(saved := tmp_path / "saved.db", RELEASED / "0002.sql")
    load_released(live := home / "planwrite.db", RELEASED / "0003.sql")
    before = execute(live, "SELECT * FROM guests")
    run("restore", saved, "--replace")
    assert execute(live, "SELECT * FROM guests") == []
    run("restore", *automatic_backups(), "--replace")
    assert execute(live, "SELECT * FROM guests") == before


def test_a_renewed_link_works_once_a_backup_that_has_it_is_restored(home, tmp_path):
    for action in ("add", "renew"):
        run("guest", action, "Ana")
        run("backup", tmp_path / action)
    (live := home / "planwrite.db").unlink()
    query = "SELECT token FROM guests"
    for file, tokens in (("add", [(None,)]), ("renew", execute(tmp_path / "renew", query))):
        run("restore", tmp_path / file, "--replace")
        assert execute(live, query) == tokens


def test_an_erasure_reaches_the_backup_of_an_earlier_release(home):
    home.mkdir()
    load_released(live := home / "planwrite.db", RELEASED / "0003.sql")
    execute(live, "UPDATE guests SET name = 'Quillfeather'")
    execute(live, "UPDATE raters SET label = 'Quillfeather' WHERE number = 1")
    before = contents(live)
    run("guest", "erase", "Quillfeather", "--for-good")
    run("study", "erase", "Boxes", "Quillfeather", "--for-good")
    [backup] = automatic_backups()
    assert not holds("Quillfeather", backup)
    after = contents(backup)
    for table in ("revision", "studies", "study_stories", "imported_votes"):
        assert after[table] == before[table]
    assert 0 < len(after["drafts"]) < len(before["drafts"])
    for rows in ("id FROM revisions", "id, counted FROM judgments", "id, filled FROM pairs"):
        query = f"SELECT {rows} ORDER BY id"
        assert execute(backup, query) == execute(live, query)


def test_a_backup_that_cannot_be_cleaned_is_named(home, capsys):
    run("guest", "add", "Quillfeather")
    (home / "backups").mkdir()
    run("backup", good := home / "backups/2-before-restore.db")
    (bad := home / "backups/1-before-restore.db").write_text("Quillfeather" * 100)
    assert main(["guest", "erase", "Quillfeather", "--for-good"]) == 1
    assert f"not from the backup {bad}" in capsys.readouterr().err
    assert not holds("Quillfeather", good, home / "planwrite.db")
