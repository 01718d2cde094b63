import pytest
from support.lab import Lab

from planwrite import PlanWriteError
from planwrite.cli import main
from planwrite.demo import comparisons
from planwrite.demo.comparisons import System
from planwrite.drafts import library, stored_draft
from planwrite.drafts.actions import Control, act
from planwrite.drafts.starting import new_draft
from planwrite.generation.worker import LANES
from planwrite.server import guests
from planwrite.server.erasure import erase_guest, erase_rater
from planwrite.store.jobs import GUEST_LANES
from planwrite.study import setup
from planwrite.study.links import invite
from planwrite.study.records import read_records
from planwrite.text import limits
from planwrite.votes import Vote


def begin(database, guest=None, title="A Walk", sentences=2):
    draft = new_draft(title, "direct", sentences=sentences)
    return library.add(database, draft, guest and guest.id, begin=True)


def claimed(database):
    with database.transaction() as transaction:
        job = transaction.jobs.claim()
    return job and job.draft_id


def titles(database, guest=None):
    return [entry.draft.title for entry in library.search(database, "", guest and guest.id)[0]]


def test_each_person_has_their_own_library(database):
    ana, bo = guests.admit(database, ["Ana", " Bo ", ""])
    own, anas = begin(database, title="Mine"), begin(database, ana, "Hers")
    assert [titles(database, who) for who in (None, ana, bo)] == [["Mine"], ["Hers"], []]
    library.check_access(database, anas, ana.id)
    for draft_id in (own, anas, "0" * 32):
        with pytest.raises(PlanWriteError, match="no such draft"):
            library.check_access(database, draft_id, bo.id)


def test_a_revoked_link_never_works_again_and_the_drafts_are_kept(database):
    [ana] = guests.admit(database, ["Ana"])
    begin(database, ana)
    assert guests.holder_of(database, ana.token) == ana
    guests.revoke(database, "ana")
    assert claimed(database) is None
    assert guests.holder_of(database, "") is None
    again = guests.renew(database, "Ana")
    assert guests.holder_of(database, ana.token) is None
    assert titles(database, guests.holder_of(database, again.token)) == ["A Walk"]


def test_guests_leave_a_lane_for_the_owner(database):
    for guest in guests.admit(database, list("abcde")):
        begin(database, guest), begin(database, guest)
    running = list(iter(lambda: claimed(database), None))
    with database.transaction() as transaction:
        served = {transaction.drafts.get(draft_id).guest_id for draft_id in running}
    assert len(running) == len(served) == GUEST_LANES < LANES
    own = begin(database, sentences=50)
    assert claimed(database) == own


def test_a_guest_with_many_short_requests_takes_turns_with_another(desk):
    eager, patient = guests.admit(desk.database, ["Eager", "Patient"])
    for _ in range(5):
        begin(desk.database, eager, "Short", 1)
    begin(desk.database, patient, "Long", 3)
    desk.work()
    assert [place.title for _, place in desk.writer.asked][:6] == ["Short", "Long"] * 3


def test_the_queue_and_a_guests_drafts_are_bounded(database, monkeypatch):
    ana, bo = guests.admit(database, ["Ana", "Bo"])
    for _ in range(limits.MAX_GUEST_QUEUE):
        begin(database, ana)
    with pytest.raises(PlanWriteError, match="You have 12 requests"):
        begin(database, ana, "Refused")
    assert "Refused" not in titles(database, ana)
    monkeypatch.setattr(stored_draft, "MAX_QUEUE", limits.MAX_GUEST_QUEUE)
    with pytest.raises(PlanWriteError, match="are waiting for the model"):
        begin(database, bo)
    begin(database)
    monkeypatch.setattr(stored_draft, "MAX_GUEST_DRAFTS", limits.MAX_GUEST_QUEUE)
    with pytest.raises(PlanWriteError, match="A guest can keep"):
        library.add(database, new_draft("One more"), ana.id)


def test_an_erased_guest_is_gone_from_the_files_and_others_stay(desk, tmp_path):
    database = desk.database
    gone, stays = guests.admit(database, ["Quillfeather", "Bo"])
    begin(database, gone, "Zanzibar diary"), begin(database, stays, "Kept story")
    comparisons.start(database, "Zanzibar", {"a": System("static"), "b": System("direct")}, gone.id)
    desk.work()
    diary = library.search(database, "", gone.id)[0][0].id
    with database.transaction(reading=True) as transaction:
        logged = transaction.suggestions.of_draft(diary)
    erase_guest(database, "quillfeather")
    assert (guests.everyone(database), titles(database, stays)) == ([stays], ["Kept story"])
    assert (titles(database, gone), comparisons.recent(database, gone.id)) == ([], {})
    content = b"".join(path.read_bytes() for path in tmp_path.glob("test.db*")).lower()
    assert b"zanzibar" not in content
    assert b"quillfeather" not in content
    with database.transaction(reading=True) as transaction:
        assert (bool(logged), transaction.suggestions.of_draft(diary)) == (True, [])


def test_an_erased_raters_places_are_refilled(database, tmp_path):
    lab = Lab(database, titles=2, judgments=1, check_every=0)
    [invited] = invite(database, lab.id, ["Quillfeather"])
    lab.arrive(rater=invited.token).rate_all()
    erase_rater(database, lab.id, "Quillfeather")
    assert lab.records.submitted == []
    assert b"Quillfeather" not in b"".join(p.read_bytes() for p in tmp_path.glob("test.db*"))
    with pytest.raises(PlanWriteError, match="does not lead to a study"):
        lab.arrive(rater=invited.token)
    lab.arrive().rate_all()
    assert (len(lab.counted), {vote.rater for vote in lab.records.votes}) == (2, {"r002"})


def test_an_imported_rater_can_be_erased(database):
    votes = [Vote("1", "p", rater, "x", "y", "overall", "a") for rater in ("r001", "r002")]
    study_id = setup.import_votes(database, "Old", votes)
    erase_rater(database, study_id, "R001")
    assert read_records(database, study_id).votes == votes[1:]


def test_the_guest_command(capsys, monkeypatch):
    monkeypatch.setenv("PLANWRITE_PUBLIC_URL", "https://example.org/stories")
    assert main(["guest", "add", "Ana", "Bo"]) == 0
    assert capsys.readouterr().out.count("\thttps://example.org/stories/?guest=") == 2
    assert main(["guest", "revoke", "Ana"]) == 0
    assert main(["guest", "erase", "Bo"]) == 1
    assert main(["guest", "erase", "Bo", "--for-good"]) == main(["guest", "list"]) == 0
    assert capsys.readouterr().out == "Ana\trevoked\n"
    assert main(["guest", "add", "Ana"]) == 1
    assert main(["guest", "renew", "Ana"]) == main(["guest", "list"]) == 0
    renewed, listed = capsys.readouterr().out.splitlines()
    assert renewed == listed != "Ana\trevoked"


def test_a_name_is_never_shared(database):
    known = guests.admit(database, ["Zoë Li", "Revoked"])
    guests.revoke(database, "Revoked")
    for names in (["Sam", "Sam"], ["Sam", " SAM"], ["Sam", "zoe\u0308  li"], ["Sam", "revoked"]):
        with pytest.raises(PlanWriteError, match="name is taken"):
            guests.admit(database, names)
    assert [guest.token for guest in guests.everyone(database)] == [known[0].token, None]


def test_renewing_ends_the_old_link(database):
    [old] = guests.admit(database, ["Ana"])
    new = guests.renew(database, "ana")
    assert [guests.holder_of(database, own.token) for own in (old, new)] == [None, new]
    assert new.id == old.id


def test_the_trash_is_no_way_round_the_limit(database, monkeypatch):
    def add(title, guest):
        return library.add(database, new_draft(title), guest and guest.id)

    def trashed(guest):
        return library.search(database, "", guest and guest.id, deleted=True)[1]

    monkeypatch.setattr(stored_draft, "MAX_GUEST_DRAFTS", 2)
    ana, bo = guests.admit(database, ["Ana", "Bo"])
    for guest in (None, None, None, bo, ana, ana):
        act(database, old := add("Old", guest), Control("trash"))
    new, _ = add("New", ana), add("New", ana)
    with pytest.raises(PlanWriteError, match="A guest can keep 2"):
        act(database, old, Control("restore"))
    with pytest.raises(PlanWriteError, match="trash holds 2"):
        act(database, new, Control("trash"))
    library.empty_trash(database, ana.id)
    assert [trashed(guest) for guest in (ana, bo, None)] == [0, 1, 3]
    assert titles(database, ana) == ["New", "New"]
    act(database, new, Control("trash"))
    library.empty_trash(database)
    assert [trashed(guest) for guest in (ana, bo, None)] == [1, 1, 0]


@pytest.mark.parametrize(
    ("title", "query", "found"),
    [
        ("She didn’t", "didn't", 1),
        ("She didn't", "DIDN’T", 1),
        ("Le Café", "cafe", 1),
        ("Le Cafe\u0301", "café", 1),
        ("İzmir, Łódź", "izmir lodz", 1),
        ("“Well–known”", '"well-known"', 1),
        ("काम", "कम", 0),
        ("がっこう", "か", 0),
    ],
)
@pytest.mark.parametrize("backend", ["sqlite"])
def test_search_ignores_accents_and_kinds_of_quote(database, title, query, found):
    library.add(database, new_draft(title))
    assert library.search(database, query)[1] == found


def test_copies_are_numbered(database):
    original = library.add(database, new_draft("A Walk"))
    first = library.duplicate(database, original)
    second = library.duplicate(database, first)
    numbers = {entry.id: entry.copy_number for entry in library.search(database)[0]}
    assert numbers == {original: None, first: 1, second: 2}
