import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from support.lab import SYSTEMS, Lab, batches, export_of, story

from planwrite import PlanWriteError
from planwrite.files.reading import Upload
from planwrite.server.erasure import erase_rater
from planwrite.study import exclusion, setup
from planwrite.study.check_stories import CHECK_STORIES
from planwrite.study.design import Aspect
from planwrite.study.links import Links, invite
from planwrite.study.rating import Visit, visit
from planwrite.study.results import Results
from planwrite.study.sources import Batch

ONLY_SQLITE = pytest.mark.parametrize("backend", ["sqlite"])


@pytest.fixture(autouse=True)
def seeded():
    random.seed(1)


@pytest.fixture
def wait(monkeypatch):
    def minutes_pass(minutes):
        now[0] += 60 * minutes

    now = [time.time()]
    monkeypatch.setattr(time, "time", lambda: now[0])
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
            intact = CHECK_STORIES.get(screen["title"]) or story("Ana", screen["title"].split()[1])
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


def screens_of(rater):
    screens = []
    while rater.screen["screen"] == "pair":
        screens.append(rater.screen)
        rater.go(
            "submit", ticket=rater.screen["ticket"], answers=("a",) * len(screens[0]["questions"])
        )
    return screens


def in_lower_case(batch):
    return Batch([replace(own, text=own.text.lower()) for own in batch.stories])


def test_checks_show_no_systems_story(database):
    screens = screens_of(Lab(database, titles=6, check_every=1).arrive())
    shown = Counter(text for screen in screens for text in screen["stories"])
    assert len(screens) == 11
    assert {shown[story(hero, n)] for hero in SYSTEMS.values() for n in range(6)} == {1}


@ONLY_SQLITE
@pytest.mark.parametrize("bad", [0, 1])
def test_checks_can_be_passed_when_a_system_is_bad(database, bad):
    stories = batches(26)
    babble = "Blue of the. Went went. Up a so. It it."
    stories[bad] = Batch(
        [replace(s, text=f"{babble} {n}.") for n, s in enumerate(stories[bad].stories)]
    )
    lab, hero = Lab(database, stories=stories, check_every=1), "Ana" if bad else "Ben"
    rater = lab.arrive()
    while (screen := rater.screen)["screen"] == "pair":
        sound = CHECK_STORIES.get(screen["title"]) or story(hero, screen["title"][4:])
        is_sound = tuple(text == sound for text in screen["stories"])
        rater.submit({(True, False): "a", (False, True): "b"}.get(is_sound, "equal"))
    [summary] = lab.records.rater_summaries
    assert (summary.checks, summary.checks_passed) == (25, 25)


def test_no_check_turns_on_the_title_unless_a_question_does(database):
    lab = Lab(database, titles=5, check_every=1, aspects=(Aspect("overall", "Which is better?"),))
    screens_of(lab.arrive())
    assert Counter(j.check_kind for j in lab.records.submitted) == {"": 5, "shuffled": 4}


def test_checks_have_no_capitals_among_stories_with_none(database):
    lab = Lab(database, stories=list(map(in_lower_case, batches(3))), check_every=1)
    lower = [text.islower() for screen in screens_of(lab.arrive()) for text in screen["stories"]]
    assert lower == [True] * 10


@ONLY_SQLITE
@pytest.mark.parametrize("titles", [8, 45])
def test_each_rater_has_their_own_order(database, titles):
    lab = Lab(database, titles=titles)
    orders = {tuple(screen["title"] for screen in screens_of(lab.arrive())) for _ in range(3)}
    assert [len(set(order)) for order in orders] == [titles] * 3


def test_pairs_fill_evenly_at_every_moment(database):
    lab = Lab(database, titles=6, pairs_per_rater=2)
    for raters in range(1, 7):
        lab.arrive().rate_all()
        votes = Counter(judgment.number for judgment in lab.counted)
        assert {votes[n] for n in range(1, 7)} <= {raters // 3, -(-raters // 3)}


@pytest.mark.parametrize(
    ("planned", "wins", "too_few", "row"),
    [
        (5, 2, 1, ["2", "0 (0.0%)", "0 (0.0%)", "2 (100.0%)", "0 (0.0%)", "1"]),
        (1, 3, 0, ["3", "0 (0.0%)", "0 (0.0%)", "3 (100.0%)", "0 (0.0%)", "0"]),
    ],
)
def test_after_an_early_close_only_pairs_with_enough_votes_have_a_majority(
    database, planned, wins, too_few, row
):
    lab = Lab(database, titles=3, judgments=planned, pairs_per_rater=2)
    for _ in range(4):
        lab.arrive().rate_all("Ana")
    setup.close(database, lab.id)
    results = Results.of(lab.records)
    found = results.report.comparisons[0].majority
    assert (found.wins, found.undecided, found.too_few_votes) == ([0, wins], 0, too_few)
    assert results.all_tables()[1].rows[0][2:] == row


def test_a_comparison_with_no_votes_is_in_the_verdicts(database):
    stories = batches(1, {"xerus": "Ana", "yak": "Ben", "zebu": "Eve"})
    lab = Lab(database, stories=stories, comparisons=(("zebu", "xerus"), ("xerus", "yak")))
    rater = lab.arrive()
    unrated = "yak" if "Eve" in str(rater.screen["stories"]) else "zebu"
    rater.submit()
    verdicts = Results.of(lab.records).verdicts()
    assert verdicts[4:] == [f"No vote has been counted for xerus against {unrated}."]


@pytest.mark.parametrize(("lower", "told"), [(0, False), (1, True), (2, False)])
def test_the_methods_say_when_stories_were_lower_cased(database, lower, told):
    stories = batches(2)
    stories[:lower] = map(in_lower_case, stories[:lower])
    lab = Lab(database, stories=stories, alike=True)
    lab.arrive().submit()
    assert ("shown in lower case" in export_of(lab.records, "methods")) == told


def test_the_methods_say_when_a_study_was_reopened_or_ended_early(database):
    lab = Lab(database, titles=2)
    lab.arrive().rate_all()
    setup.close(database, lab.id)
    assert "reopened" not in export_of(lab.records, "methods")
    for _ in range(2):
        setup.reopen(database, lab.id)
        lab.arrive().rate_all()
        setup.close(database, lab.id)
    text = export_of(lab.records, "methods")
    assert "closed and then reopened twice, with 2, then 4 of the planned judgments" in text
    assert "ended 4 judgments short" in text
    for _ in range(2):
        setup.reopen(database, lab.id)
        setup.close(database, lab.id)
    assert "4 times, with 2, then 4, then 6, then 6 of" in export_of(lab.records, "methods")


@pytest.mark.parametrize(
    ("aspect", "told"),
    [("coherence", "its own sentences shuffled"), ("fidelity", "a story for another title")],
)
def test_the_methods_name_only_the_kind_of_check_that_was_shown(database, aspect, told):
    aspects = tuple(Aspect(name, "Which?") for name in (aspect, "fun", "style", "overall"))
    lab = Lab(database, titles=4, aspects=aspects, check_every=1)
    lab.arrive().rate_all()
    assert f"checks, which set a story beside {told}." in export_of(lab.records, "methods")


def test_the_first_to_arrive_counts_whatever_the_clock_says(database, wait):
    lab = Lab(database, judgments=1)
    lab.arrive().submit()
    exclusion.exclude(database, lab.id, "r001", "a mistake")
    wait(-60)
    lab.arrive().submit()
    exclusion.include(database, lab.id, "r001")
    assert {vote.rater for vote in lab.records.votes} == {"r001"}


def test_what_is_late_does_not_depend_on_the_clock(database, wait):
    lab = Lab(database)
    lab.arrive().submit()
    slow = lab.arrive()
    wait(-60)
    setup.close(database, lab.id)
    wait(-60)
    slow.submit()
    exclusion.exclude(database, lab.id, "r001", "a mistake")
    exclusion.include(database, lab.id, "r001")
    assert [summary.counted for summary in lab.records.rater_summaries] == [1, 0]


def test_a_clock_put_back_gives_no_negative_seconds(database, wait):
    lab = Lab(database)
    rater = lab.arrive()
    for minutes in (0.5, -60, 0.25):
        wait(minutes)
        rater.go()
    rater.submit()
    assert lab.records.rater_summaries[0].median_seconds == 45


def test_a_clock_put_back_does_not_lengthen_a_lease(database, wait):
    lab = Lab(database, judgments=1)
    lab.arrive()
    wait(-600)
    assert lab.arrive().screen["screen"] == "nothing"
    wait(2)
    assert lab.arrive().screen["screen"] == "pair"


def test_places_are_given_up_soon_after_their_pages_go_silent(database, wait):
    lab = Lab(database, titles=2)
    first, *_ = [lab.arrive() for _ in range(10)]
    held = first.screen
    assert lab.arrive().screen["screen"] == "nothing"
    wait(2)
    assert lab.arrive().screen["screen"] == "pair"
    assert first.go() == held
    first.submit()
    [summary, *_] = lab.records.rater_summaries
    assert (summary.counted, summary.median_seconds) == (1, 0)


def test_an_open_page_keeps_its_place_for_the_designs_minutes(database, wait):
    lab = Lab(database, judgments=1, lease_minutes=5)
    reader, others = lab.arrive(), []
    for _ in range(5):
        wait(1.1)
        others.append(lab.arrive().screen["screen"])
        reader.say("stay")
    assert others == ["nothing"] * 4 + ["pair"]
    reader.submit()
    assert lab.records.rater_summaries[0].median_seconds == 330


def test_a_closed_page_keeps_its_place_only_for_a_reload(database, wait):
    lab = Lab(database, judgments=1)
    rater = lab.arrive()
    rater.say("leave")
    assert lab.arrive().screen["screen"] == "nothing"
    wait(0.2)
    assert lab.arrive().screen["screen"] == "pair"


def test_finishing_with_answers_saves_them(database):
    lab = Lab(database, titles=3, judgments=1)
    rater = lab.arrive()
    ticket = rater.submit()["ticket"]
    with pytest.raises(PlanWriteError, match="no answer"):
        rater.go("finish", ticket=ticket, answers=("b", None, "b", "b"))
    for _ in range(2):
        assert rater.go("finish", ticket=ticket, answers=("b",) * 4)["done"] == 2
    assert Counter(vote.choice for vote in lab.records.votes) == {"a": 4, "b": 4}
    assert lab.arrive().screen["screen"] == "pair"


@pytest.mark.parametrize(
    ("stop", "undo"),
    [
        (setup.close, setup.reopen),
        (
            lambda *study: exclusion.exclude(*study, "r001", "a mistake"),
            lambda *study: exclusion.include(*study, "r001"),
        ),
    ],
    ids=["closed", "excluded"],
)
def test_a_rater_who_was_cut_short_can_go_on(database, stop, undo):
    lab = Lab(database, titles=4, pairs_per_rater=3)
    rater = lab.arrive(study=lab.link, prolific_pid="aa11")
    stop(database, lab.id)
    assert rater.submit()["screen"] == "finished"
    undo(database, lab.id)
    assert rater.go()["screen"] == "pair"
    assert (rater.rate_all().screen["done"], len(lab.counted)) == (3, 3)


def test_an_erased_rater_stays_marked(database):
    lab = Lab(database)
    lab.arrive().submit()
    with pytest.raises(PlanWriteError, match="marks an erased rater"):
        exclusion.exclude(database, lab.id, "r001", "erased on request")
    erase_rater(database, lab.id, "r001")
    with pytest.raises(PlanWriteError, match="was erased"):
        exclusion.include(database, lab.id, "r001")
    with pytest.raises(PlanWriteError, match="was erased"):
        exclusion.exclude(database, lab.id, "r001", "too fast")
    assert lab.records.rater_summaries[0].exclusion == "erased on request"


def test_a_rater_who_is_not_in_prolifics_export_is_named(database):
    lab = Lab(database)
    lab.arrive().submit()
    for participant in ("aa11", "bb22"):
        lab.arrive(study=lab.link, prolific_pid=participant).submit()
    export = Upload("p.csv", b"Participant id,Status\nAA11,APPROVED\n")
    [told] = exclusion.apply_prolific_export(database, lab.id, export)
    assert told.startswith("r003 (bb22) is not in this export, and still counts.")
