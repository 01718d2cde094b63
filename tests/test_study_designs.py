"""Several stories a title, writers, graded questions, practice, gold pairs and the "
"declared rule."""

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import pytest
from support.lab import Lab, batches, export_of, story, unzipped

import planwrite
from planwrite.cli import main
from planwrite.drafts import library
from planwrite.drafts.importing import pasted_draft
from planwrite.drafts.starting import new_draft
from planwrite.errors import PlanWriteError
from planwrite.files.reading import Upload
from planwrite.server import guests
from planwrite.server.erasure import erase_guest, erase_rater
from planwrite.store.studies import StoryRecord
from planwrite.study import exclusion, quotas, setup, sources
from planwrite.study.design import (
    PRESETS,
    BackgroundQuestion,
    KnownPair,
    new_design,
    with_graded,
)
from planwrite.study.generated_stories import collect
from planwrite.study.known_pairs import read_known_pairs
from planwrite.study.pairing import match
from planwrite.study.preflight import preflight
from planwrite.study.records import read_records
from planwrite.study.results import Results
from planwrite.study.sources import Batch
from planwrite.study.stored_study import progress_of

GRADED = with_graded(PRESETS["plan-and-write"], ["overall"]).aspects
GOLD = tuple(KnownPair(f"Gold {n}", ("Dull.", "Ana shone."), "b") for n in range(3))
PRACTICE = (KnownPair("Try", ("Ana tried.", "No."), "a", "coherence", "A has a plot."),)


def writers_file(writers=40, titles=4):
    rows = [
        f"Box {n % titles},{story('Ana', n)},Writer {n},{'ab'[n % titles % 2]}"
        for n in range(writers)
    ]
    return Upload("people.csv", "\n".join(["title,story,Writer,Genre", *rows]).encode())


def test_every_story_is_used_and_the_other_systems_equally_often():
    model = [StoryRecord("m", f"Box {n % 4}", story("Ben", n), "") for n in range(12)]
    stories = sources.from_file(writers_file()).stories + model
    pairs = match(stories, new_design()).pairs
    assert sorted(pair.story_1 for pair in pairs) == list(range(1, 41))
    assert set(Counter(pair.story_2 for pair in pairs).values()) == {3, 4}
    assert all(
        stories[p.story_2 - 1].text == p.text_2 and stories[p.story_2 - 1].title == p.title
        for p in pairs
    )
    assert len(match(stories, new_design(stories_per_title=1)).pairs) == 4


def test_writers_are_unnamed_clustered_and_the_report_is_split(database):
    lab = Lab(database, stories=[sources.from_file(writers_file(8)), batches(4)[1]], judgments=2)
    for hero in ("Ana", "Ben"):
        lab.arrive().rate_all(hero)
    results = Results.of(lab.records, by="genre")
    assert results.report.writers == 8
    assert "clustered by prompt, rater and writer" in results.methods
    assert [(value, found[0].votes) for value, found in results.groups.items()] == [
        ("a", 8),
        ("b", 8),
    ]
    assert "Writer 1" not in export_of(lab.records, "all") + unzipped(lab.records)
    with pytest.raises(PlanWriteError, match="Name one of: Genre"):
        Results.of(lab.records, by="mood").as_text()


def test_random_titles_follow_the_seed_and_are_the_ones_written(desk):
    def titles(**design):
        stories = [s for batch in batches(50) for s in batch.stories]
        return {p.title for p in match(stories, new_design(max_titles=5, **design)).pairs}

    drawn = titles(random_titles=True, seed=1)
    assert titles(seed=1) != drawn == titles(random_titles=True, seed=1)
    assert drawn != titles(random_titles=True, seed=2)
    rows = [sources.TitleRow(0, f"Box {n}") for n in range(50)]
    written = [
        sources.to_generate("", s, rows, sentences=1, samples=2) for s in ("static", "direct")
    ]
    design = new_design(max_titles=5, random_titles=True, seed=1)
    study = setup.create(desk.database, "S", design, written)
    desk.work()
    collect(desk.database, study)
    found = preflight(desk.database, study)
    assert Counter(pair.title for pair in found.pairs) == dict.fromkeys(drawn, 2)
    assert Counter(s.details["seed"] for s in found.stories) == {"1": 10, "2": 10}


def test_graded_answers_and_reasons(database):
    lab = Lab(database, titles=2, judgments=1, aspects=GRADED, reasons="required")
    rater = lab.arrive()
    with pytest.raises(PlanWriteError, match="no answer"):
        rater.go("submit", ticket=rater.screen["ticket"], answers=("a",) * 4, reason="x")
    with pytest.raises(PlanWriteError, match="reason is missing"):
        rater.submit(reason=" ")
    for strength in ("much", "slightly"):
        side = "a" if rater.screen["stories"][0].startswith("Ana") else "b"
        answers = ("equal", side, side, f"{strength}-{side}")
        rater.go("submit", ticket=rater.screen["ticket"], answers=answers, reason="=fun\0\ud800")
    *plain, overall = Results.of(lab.records).report.comparisons
    assert (overall.wins, overall.grades.counts) == ([0, 2], [0, 0, 0, 1, 1])
    assert [each.grades for each in plain] == [None] * 3
    assert export_of(lab.records, "all").count('"\'=fun"') == 8


def test_background_comes_first_and_last_and_goes_with_an_erasure(database):
    first = (BackgroundQuestion.from_line("reads=Do you read?|Yes|No"),)
    lab = Lab(
        database, judgments=1, ask_first=first, ask_last=(BackgroundQuestion("note", "Well?"),)
    )
    rater = lab.arrive()
    assert rater.screen["questions"] == [{"question": "Do you read?", "options": ("Yes", "No")}]
    with pytest.raises(PlanWriteError, match="do not fit"):
        rater.go("tell", background=("Maybe",))
    rater.go("tell", background=("Yes",))
    rater.go("tell", background=("No",))
    assert rater.submit()["when"] == "last"
    assert rater.go("tell", when="last", background=("I am Ivo",))["screen"] == "finished"
    assert list(Results.of(lab.records, by="reads").groups) == ["Yes"]
    assert "I am Ivo" in export_of(lab.records, "raters")
    exclusion.exclude(database, lab.id, "r001", "Ivo knew the authors")
    erase_rater(database, lab.id, "r001")
    assert "Ivo" not in unzipped(lab.records)


def test_practice_gives_feedback_and_no_vote(database):
    lab = Lab(database, judgments=1, practice=PRACTICE, pairs_per_rater=1)
    rater = lab.arrive()
    shown = rater.screen
    assert (shown["practice"], shown["stories"]) == (True, ["Ana tried.", "No."])
    assert "plot" not in str(shown)
    told = rater.submit("b")
    assert (told["agrees"], told["expected"], told["feedback"]) == (False, "a", "A has a plot.")
    assert rater.go("submit", ticket=shown["ticket"], answers=("a",) * 4) == told
    assert rater.go()["done"] == 0
    assert rater.submit()["screen"] == "finished"
    assert (len(lab.counted), lab.records.rater_summaries[0].checks) == (1, 0)


def test_a_rater_who_practised_for_a_place_that_then_went_gets_the_code(database):
    lab = Lab(database, judgments=1, practice=PRACTICE)
    slow, quick = lab.arrive(), lab.arrive()
    for rater in (quick, slow):
        rater.submit()
        rater.go()
    assert (quick.screen["screen"], slow.screen["screen"]) == ("pair", "finished")
    quick.submit()
    assert "Another 1 consented, but rated no pair." in Results.of(lab.records).methods


def test_the_rule_excludes_by_itself_and_can_be_overruled(database):
    lab = Lab(database, titles=4, judgments=1, gold=GOLD, check_every=1, exclude_failed_checks=2)
    careless = lab.arrive()
    while careless.screen["screen"] == "pair":
        careless.submit("b" if careless.screen["stories"][0].startswith("Ana") else "a")
    [summary] = lab.records.rater_summaries
    assert (summary.judgments, summary.checks, summary.counted) == (2, 2, 0)
    assert summary.exclusion == "declared rule: failed 2 checks"
    exclusion.include(database, lab.id, "r001")
    careless.go()
    careless.rate_all()
    assert len(lab.counted) == 4
    assert "We overruled it for 1 rater" in export_of(lab.records, "methods")
    assert [e.kind for e in lab.records.history] == ["launched", "excluded", "included"]


@pytest.mark.parametrize(("titles", "seconds", "rated"), [(9, 1, 5), (2, 1, 2), (9, 20, 9)])
def test_the_rule_on_speed(database, monkeypatch, titles, seconds, rated):
    lab = Lab(database, titles, judgments=1, exclude_under_seconds=10)
    monkeypatch.setattr(quotas, "_seconds_so_far", lambda _: seconds)
    lab.arrive().rate_all()
    [summary] = lab.records.rater_summaries
    assert (summary.judgments, bool(summary.exclusion)) == (rated, seconds < 10)


@pytest.mark.parametrize(
    ("design", "cause"),
    [
        ({"gold": GOLD}, "those are off"),
        ({"exclude_failed_checks": 1}, "there are none"),
        ({"random_titles": True}, "not how many"),
        ({"primary": ("quagga", "okapi", "overall")}, "does not compare"),
        ({"primary": ("quagga", "zebrafish", "wit")}, "about 'wit'"),
        ({"practice": (replace(PRACTICE[0], aspect="wit"),)}, "about 'wit'"),
    ],
)
def test_a_design_at_odds_with_itself_is_not_launched(database, design, cause):
    with pytest.raises(PlanWriteError, match=cause):
        Lab(database, **design)


def test_the_rule_and_the_primary_test_freeze_and_the_pay_does_not(database):
    lab = Lab(database, judgments=1)
    for change in ({"exclude_under_seconds": 5}, {"primary": ("quagga", "zebrafish", "overall")}):
        with pytest.raises(PlanWriteError, match="frozen"):
            setup.configure(database, lab.id, **change)
    lab.arrive().rate_all()
    assert "Pay was not recorded" in export_of(lab.records, "methods")
    setup.configure(database, lab.id, pay=2.5, currency="£")
    told = export_of(lab.records, "methods")
    for fact in ("paid £2.50", "Taking part is voluntary", "“Which story is more interesting?”"):
        assert fact in told


@pytest.mark.parametrize(
    ("row", "cause"),
    [("T,One.,Two.,maybe", "Line 2 .* Write A, B or Equal"), ("T,One.,,A", "story_b is empty")],
)
def test_a_file_of_known_pairs(row, cause):
    clean = "Gold pairs\n\nTitle;Story A;Story B;Answer;Aspect\nT;One.;Two.;story b;Plot\n;;;;\n"
    assert read_known_pairs(Upload("g.csv", clean.encode()), "gold") == (
        KnownPair("T", ("One.", "Two."), "b", "plot"),
    )
    with pytest.raises(PlanWriteError, match=cause):
        read_known_pairs(Upload("g.csv", f"title,story_a,story_b,answer\n{row}".encode()), "gold")


@pytest.mark.parametrize("backend", ["sqlite", "postgresql"])
def test_a_guests_story_can_be_rated_and_goes_when_they_are_erased(database):
    for guest in guests.admit(database, ["Ida", "Joe"]):
        library.add(database, pasted_draft("Box 0", f"Ana saw {guest.name}s.", "none"), guest.id)
        library.add(database, new_draft("Box 1", storyline="unwritten"), guest.id)
    stories = [sources.from_guests(database, "co-written"), batches(1)[1]]
    assert stories[0].stories[0].origin.endswith("less 2 unfinished drafts")
    waiting = setup.create(database, "Later", new_design(), stories)
    lab = Lab(database, stories=stories, judgments=3)
    lab.arrive().rate_all()
    on_page = [lab.arrive(), lab.arrive()]
    erase_guest(database, "Ida")
    assert "Ida" not in unzipped(lab.records) + repr(read_records(database, waiting))
    assert "guest:" not in unzipped(lab.records) + export_of(lab.records, "stories")
    assert len(lab.counted) == 2
    shown = [rater.go() for rater in on_page]
    assert "Ida" not in str(shown)
    assert "erased" not in str(shown)


def test_a_whole_design_from_the_command_line(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("people.csv").write_bytes(writers_file().content)
    Path("m.csv").write_text(
        "title,story\n" + "".join(f"Box {n},{story('Ben', n)}\n" for n in range(4))
    )
    Path("k.csv").write_text("title,story_a,story_b,answer,feedback\nT,One.,Two.,A,Because.\n")
    options = "--graded overall --reasons optional --practice k.csv --gold k.csv --pay 3"
    options += " --exclude-failed-checks 1 --primary people m Overall --ask-last age=Age?|Young|Old"
    assert main(["study", "create", "S", "--stories", "people.csv", "m.csv", *options.split()]) == 0
    said = capsys.readouterr().out
    for fact in ("40 pairs in the primary comparison", "1 gold pair", "fails 1 attention check"):
        assert fact in said
    for slip in ("people robot overall", "people m wit"):
        assert main(["study", "preview", "S", "--primary", *slip.split()]) == 1
    assert main(["study", "launch", "S", "--anyway", "--practice="]) == 0
    assert main(["study", "export", "S", "--out=s.zip"]) == 0
    assert main(["study", "import", "again", "s.zip"]) == 1
    assert "needs no import" in capsys.readouterr().err
    with ZipFile("s.zip") as archive:
        design = json.loads(archive.read("study.json"))["design"]
    assert (design["practice"], design["check_every"], design["primary"][2]) == ([], 10, "overall")
    assert [aspect["graded"] for aspect in design["aspects"]] == [False, False, False, True]


def test_the_rule_does_not_change_a_closed_study(database):
    lab = Lab(database, titles=3, gold=GOLD, check_every=9, exclude_failed_checks=1)
    rater = lab.arrive()
    rater.submit()
    setup.close(database, lab.id)
    rater.submit("equal")
    assert len(lab.counted) == 1
    setup.reopen(database, lab.id)
    assert lab.counted == []


def test_an_erased_guests_own_title_goes_and_the_plan_shrinks(database):
    [guest] = guests.admit(database, ["Ida"])
    library.add(database, pasted_draft("Secret", "Ana hid.", "none"), guest.id)
    other = Batch([StoryRecord("m", "secret", "Ben hid.", "")])
    lab = Lab(database, stories=[sources.from_guests(database, "g"), other], judgments=3)
    lab.arrive().rate_all()
    erase_guest(database, "Ida")
    assert "ecret" not in unzipped(lab.records)
    assert lab.records.planned == 1
    assert progress_of(database, lab.records.study) == "1 of 1 judgments"


def test_columns_that_could_name_a_writer_stay_out_of_the_archive(database):
    text = (
        "title,story,genre,PROLIFIC_PID,contact,from\nBox 0,Ana ran.,sad,5f3,jo@x.org,/home/jo/ck"
    )
    lab = Lab(database, stories=[sources.from_file(Upload("p.csv", text.encode())), batches(1)[1]])
    assert '"details":{"genre":"sad"}' in unzipped(lab.records)
    assert "jo@x.org" in export_of(lab.records, "stories")


def test_a_few_writers_who_tell_every_title_may_be_systems():
    rows = [
        {"title": f"T{n}", "story": "It fell.", "writer": w} for n in "12" for w in ("human", "gpt")
    ]
    with pytest.warns(UserWarning, match="taken as one system's writers"):
        planwrite.score(rows)
