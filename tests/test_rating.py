import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.lab import SYSTEMS, Lab, story

from planwrite import PlanWriteError
from planwrite.corpus.files import Upload
from planwrite.study import exclusion, setup
from planwrite.study.links import Links, invite
from planwrite.study.rating import Visit, visit


@pytest.fixture
def wait(monkeypatch):
    def minutes_pass(minutes):
        earlier = time.time
        monkeypatch.setattr(time, "time", lambda: earlier() + 60 * minutes)

    return minutes_pass


def test_one_of_many_gets_the_last_place(database):
    lab = Lab(database, judgments=1)
    with ThreadPoolExecutor(8) as pool:
        screens = Counter(pool.map(lambda _: lab.arrive().screen["screen"], range(8)))
    assert screens == {"pair": 1, "nothing": 7}


def test_a_crowd_with_leavers_fills_every_pair_exactly_and_evenly(database, wait):
    lab = Lab(database, titles=12, pairs_per_rater=4)
    for _ in range(5):
        lab.arrive().submit()
    wait(20)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: lab.arrive().rate_all(), range(25)))
    assert len(lab.records.judgments) == 60
    sides = Counter((judgment.number, judgment.flipped) for judgment in lab.counted)
    assert {sides[n, False] + sides[n, True] for n in range(1, 13)} == {5}
    assert set(sides.values()) == {2, 3}
    assert max(Counter(judgment.rater_id for judgment in lab.counted).values()) == 4


def test_votes_go_to_the_system_that_was_shown_on_that_side(database):
    lab = Lab(database, titles=3, judgments=2)
    for _ in range(2):
        lab.arrive().rate_all("Ben")
    winners = {getattr(vote, f"system_{vote.choice}") for vote in lab.records.votes}
    assert (winners, len(lab.records.votes)) == ({"quagga"}, 24)


def test_late_work_is_kept_and_credited_but_not_counted(database, wait):
    lab = Lab(database, judgments=1)
    slow = lab.arrive()
    wait(20)
    lab.arrive().submit("b")
    assert slow.submit("a")["screen"] == "finished"
    assert [(s.judgments, s.counted) for s in lab.records.rater_summaries] == [(1, 0), (1, 1)]


def test_a_second_submit_changes_nothing(database):
    lab = Lab(database, titles=2)
    rater = lab.arrive()
    first, second = rater.screen, rater.submit("a")
    assert rater.go("submit", ticket=first["ticket"], answers=("b",) * 4) == second
    assert {vote.choice for vote in lab.records.votes} == {"a"}


def test_coming_back_shows_the_same_pair_and_sides(database, wait):
    rater = Lab(database, titles=5).arrive()
    first = rater.screen
    assert rater.go() == first
    wait(20)
    assert rater.go() == first


def test_a_blank_blocks_the_submit(database):
    lab = Lab(database)
    rater = lab.arrive()
    with pytest.raises(PlanWriteError, match="no answer"):
        rater.go("submit", ticket=rater.screen["ticket"], answers=("a", None, "a", "a"))
    assert lab.records.submitted == []


def test_the_code_needs_the_work_and_survives_a_refresh(database):
    rater = Lab(database, titles=3, pairs_per_rater=2, completion_code="DONE").arrive()
    rater.submit()
    assert rater.go("finish")["screen"] == "pair"
    assert rater.submit()["code"] == rater.go()["code"] == "DONE"


def test_an_uncapped_rater_can_stop_which_frees_their_place(database):
    lab = Lab(database, titles=2, judgments=1)
    rater = lab.arrive()
    held = rater.submit()["title"]
    assert rater.go("finish")["screen"] == "finished"
    assert lab.arrive().screen["title"] == held


def test_checks_count_once_and_are_no_votes(database):
    lab = Lab(database, titles=6, check_every=2)
    for careful in (True, False):
        rater = lab.arrive()
        promised = rater.screen["items"]
        while (screen := rater.screen)["screen"] == "pair":
            intact = story("Ana", screen["title"].split()[1])
            rater.submit("ab"[screen["stories"].index(intact)] if careful else "equal")
            rater.go("submit", ticket=screen["ticket"], answers=("a",) * 4)
        assert screen["done"] == promised
    summaries = lab.records.rater_summaries
    assert [(s.judgments, s.checks, s.checks_passed) for s in summaries] == [(6, 3, 3), (6, 3, 0)]
    assert len(lab.records.votes) == 48


def test_exclusion_reopens_places_and_can_be_undone(database):
    lab = Lab(database, titles=2, judgments=1)
    lab.arrive().rate_all("Ana")
    before = lab.records.votes
    exclusion.exclude(database, lab.id, "r001", "too fast")
    assert lab.records.votes == []
    lab.arrive().rate_all("Ben")
    assert {vote.rater for vote in lab.records.votes} == {"r002"}
    exclusion.include(database, lab.id, "r001")
    assert (lab.records.votes, len(lab.records.judgments)) == (before, 4)


def test_prolific(database):
    lab = Lab(database, titles=2, completion_code="C1")
    for participant in ("aa11", "bb22", "AA11"):
        screen = lab.arrive(study=lab.link, prolific_pid=participant).rate_all().screen
    assert screen["returnUrl"] == "https://app.prolific.com/submissions/complete?cc=C1"
    for status, raters in {"RETURNED": {"r002"}, "APPROVED": {"r001", "r002"}}.items():
        rows = f"Participant id,Status,Time taken\naa11,{status},\ncc33,TIMED-OUT,DATA_EXPIRED\n"
        told = exclusion.apply_prolific_export(database, lab.id, Upload("p.csv", rows.encode()))
        assert {vote.rater for vote in lab.records.votes} == raters
        assert "cc33" in told[-1]
    with pytest.raises(PlanWriteError, match="Prolific ID"):
        lab.arrive(study=lab.link, prolific_pid="{{%PROLIFIC_PID%}}")


def test_closing_fixes_the_result_and_keeps_late_work(database):
    lab = Lab(database, titles=2)
    rater = lab.arrive()
    setup.close(database, lab.id)
    assert rater.submit()["screen"] == "finished"
    assert (lab.arrive().screen["closed"], lab.counted) == (True, [])
    setup.reopen(database, lab.id)
    assert len(lab.counted) == 1


def test_only_a_valid_link_gets_in(database):
    lab = Lab(database, open_link=False)
    [guest] = invite(database, lab.id, ["First guest"])
    assert visit(database, Visit(rater=guest.token))["screen"] == "welcome"
    for identity in ({}, {"rater": "0" * 24}, {"study": lab.link, "rater": "0" * 24}):
        with pytest.raises(PlanWriteError, match="does not lead to a study"):
            visit(database, Visit("consent", **identity))


def test_no_screen_names_a_system_or_the_study(database):
    rater = Lab(database, titles=3, check_every=1).arrive()
    screens = [rater.screen]
    while rater.screen["screen"] == "pair":
        screens.append(rater.submit(random.choice("ab")))
    assert not any(name in str(screens) for name in [*SYSTEMS, "Boxes", "shuffled"])


@pytest.mark.parametrize(
    ("address", "caveat"),
    [
        ("", "only on this machine"),
        ("http://192.168.1.5:8501", "own network"),
        ("https://a.org/", ""),
    ],
)
def test_the_owner_is_told_who_can_use_a_link(database, monkeypatch, address, caveat):
    monkeypatch.setenv("PLANWRITE_PUBLIC_URL", address)
    links = Links()
    assert links.open(Lab(database).records.study).startswith(address or "http://127.0.0.1")
    assert caveat in links.caveat
    assert bool(caveat) == bool(links.caveat)
