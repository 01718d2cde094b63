import re
import threading
from dataclasses import replace
from pathlib import Path

import pytest
from support.lab import Lab, batches, export_of, story
from watched_studies import Layout, power_and_saving

from planwrite import PlanWriteError
from planwrite.cli import main
from planwrite.drafts import library
from planwrite.drafts.actions import Generate
from planwrite.files.reading import Upload
from planwrite.files.titles import TitleRow
from planwrite.store.ratings import Pair
from planwrite.store.studies import StoryRecord
from planwrite.story import Proposal
from planwrite.study import blinding, generated_stories, setup, sources
from planwrite.study.design import new_design
from planwrite.study.preflight import preflight
from planwrite.study.records import read_records
from planwrite.study.stored_study import find_study, load_study


def upload(name, text, system=""):
    return sources.from_file(Upload(name, text.encode()), system)


def test_stories_match_by_title_and_the_rest_is_named(database):
    tokenised = "storytitle,sentence1,sentence2\ntom 's day,he ran .,he sat .\nrain,it fell .,\n"
    cased = '{"title": "[WP] Tom\'s Day!", "sentences": ["Tom woke."]}\n'
    cased += '{"title": "Sun", "story": "Hot."}'
    study = setup.create(
        database, "S", new_design(), [upload("a.csv", tokenised), upload("b.jsonl", cased)]
    )
    found = preflight(database, study)
    assert found.pairs == [
        Pair("[WP] Tom's Day!", "a", "b", "he ran . he sat .", "Tom woke.", "", 1, 3)
    ]
    assert found.matching.unmatched == {"a": ["rain"], "b": ["Sun"]}


def test_a_telling_format_blocks_a_launch_until_both_sides_look_alike(database):
    tokenised = "title,story\nGo,`` i did n't go \u0027\u0027 said tom . he paid $ 4 ."
    cased = "title,story\nGo,“I didn’t go” said **Tom**. He paid $4."
    study = setup.create(
        database, "S", new_design(), [upload("a.csv", tokenised), upload("b.csv", cased)]
    )
    assert "lower case: a 100%, b 0%" in preflight(database, study).warnings[0]
    with pytest.raises(PlanWriteError, match="tell the systems apart"):
        setup.launch(database, study)
    setup.configure(database, study, alike=True)
    [pair] = preflight(database, study).pairs
    assert pair.text_1 == pair.text_2 == '"i didn\'t go" said tom. he paid $4.'
    setup.launch(database, study)


def test_a_story_that_names_its_model():
    pairs = [Pair("T", "falcon-7b", "people", "I am Falcon-7B, or ChatGPT.", "I am only a dog.")]
    assert "'Falcon-7B'" in blinding.warnings(pairs, new_design())[0]
    assert blinding.show_alike(pairs)[0].text_1 == "I am [name], or [name]."


def test_the_forecast(database):
    study = setup.create(database, "S", new_design(pairs_per_rater=20), batches(100))
    sizes, margin, cost = preflight(database, study).forecast
    assert "500 in all" in sizes
    assert "25 raters" in sizes
    assert "correction for 4 tests" in margin
    # 500 pairs of 32 words at 200 a minute and four questions of 5 s; 25 starts of 90 s
    assert "4.7 hours" in cost


def test_generated_stories_wait_for_a_person_and_stay_out_of_the_library(desk, monkeypatch):
    monkeypatch.setattr("planwrite.generation.worker.QUIET_SECONDS", 0)
    titles = [TitleRow(0, "Rain"), TitleRow(0, "Snow")]
    made = [sources.to_generate("", schema, titles, sentences=1) for schema in ("static", "direct")]
    study = setup.create(desk.database, "S", new_design(), made)
    with pytest.raises(PlanWriteError, match="4 stories still to write"):
        setup.launch(desk.database, study)
    desk.start("Mine")
    desk.act(Generate("finish"))
    desk.work()
    assert [place.title for _, place in desk.writer.asked[:10]] == ["Mine"] * 10
    assert len(preflight(desk.database, study).pairs) == 2
    assert library.search(desk.database)[1] == 1


def test_a_story_that_fails_is_named_and_can_be_retried(desk):
    def fail(_):
        raise PlanWriteError("No luck.")

    made = sources.to_generate("", "direct", [TitleRow(0, "Box 0")], sentences=1)
    study = setup.create(desk.database, "S", new_design(), [batches(1)[0], made])
    desk.writer.meanwhile = fail
    desk.work()
    assert "No luck." in preflight(desk.database, study).notes[0]
    generated_stories.retry_failed(desk.database, study)
    desk.work()
    assert len(preflight(desk.database, study).pairs) == 1


def test_a_launched_study_is_frozen(database):
    lab = Lab(database)
    for change in (
        lambda: setup.configure(database, lab.id, judgments=1),
        lambda: setup.remove_system(database, lab.id, "quagga"),
        lambda: setup.add_stories(database, lab.id, upload("c.csv", "title,story\nA,B")),
        lambda: setup.delete(database, lab.id),
    ):
        with pytest.raises(PlanWriteError, match="frozen"):
            change()


def test_two_files_of_one_system_name_are_not_merged(database):
    line = '{"title": "A", "system": "static", "sentences": ["B."]}'
    with pytest.raises(PlanWriteError, match="already has a system named 'static'"):
        setup.create(
            database, "S", new_design(), [upload("a.jsonl", line), upload("b.jsonl", line)]
        )


def test_a_shared_opening_tells_but_an_everyday_name_does_not():
    texts = [
        story("A human", number) if number == 0 else story("Ana", number) for number in range(9)
    ]
    plain = [Pair(str(n), "human", "two", text, text) for n, text in enumerate(texts)]
    assert blinding.warnings(plain, new_design()) == []
    chatty = [replace(pair, text_2=f"Sure! Here: {pair.text_2}") for pair in plain]
    assert "begin with 'sure here'" in blinding.warnings(chatty, new_design())[0]


def test_the_code_and_the_cap_can_change_after_launch(database):
    lab = Lab(database, titles=3)
    setup.configure(database, lab.id, completion_code="NEW", pairs_per_rater=1)
    assert lab.arrive().submit()["code"] == "NEW"


def generated(schema, titles, **options):
    rows = [TitleRow(0, title) for title in titles]
    return sources.to_generate("", schema, rows, **{"sentences": 1, **options})


def written_titles(desk):
    desk.work()
    return sorted(place.title for kind, place in desk.writer.asked if kind == "write")


@pytest.mark.parametrize("backend", ["sqlite"])
@pytest.mark.parametrize(("systems", "titles", "cap"), [(2, 100, 20), (3, 50, 20), (2, 60, 0)])
def test_the_verdict_has_the_power_that_the_forecast_promises(database, systems, titles, cap):
    stories = [
        StoryRecord(f"s{system}", f"Box {n}", story("Ana", n), "")
        for system in range(systems)
        for n in range(titles)
    ]
    study = setup.create(database, "S", new_design(pairs_per_rater=cap), [sources.Batch(stories)])
    said = " ".join(preflight(database, study).forecast)
    margin, raters = (int(re.search(rf"(\d+) {word}", said)[1]) for word in ("points", "raters"))
    comparisons = systems * (systems - 1) // 2
    layout = Layout(titles, 5, raters, comparisons=comparisons, aspects=4)
    assert 0.7 < power_and_saving(layout, margin / 100, 100)[0] < 0.9


def test_only_the_titles_in_use_are_written(desk):
    study = setup.create(desk.database, "S", new_design(max_titles=3), batches(9)[:1])
    titles = ["Unmatched", *(f"box {n}" for n in range(8, -1, -1))]
    setup.add_stories(desk.database, study, generated("direct", titles))
    assert written_titles(desk) == ["box 0", "box 1", "box 2"]
    assert len(preflight(desk.database, study).pairs) == 3
    setup.launch(desk.database, study, despite_warnings=True)


def test_writing_follows_the_number_of_titles_down_and_up(desk):
    made = [generated(schema, "ABCDE") for schema in ("static", "direct")]
    study = setup.create(desk.database, "S", new_design(), made)
    setup.configure(desk.database, study, max_titles=1)
    assert written_titles(desk) == ["A", "A"]
    setup.configure(desk.database, study, max_titles=3)
    assert written_titles(desk) == [*"AABBCC"]
    setup.configure(desk.database, study, max_titles=2)
    found = preflight(desk.database, study)
    assert (len(found.pairs), found.notes, found.obstacle) == (2, [], "")
    setup.launch(desk.database, study, despite_warnings=True)
    assert len(read_records(desk.database, study).stories) == 6


@pytest.mark.parametrize("others", [1, 2])
def test_a_failed_generation_is_not_blamed_on_the_titles(desk, others):
    def fail(_):
        raise PlanWriteError("No luck.")

    made = [*batches(1)[:others], generated("direct", ["Box 0"])]
    study = setup.create(desk.database, "S", new_design(), made)
    desk.writer.meanwhile = fail
    desk.work()
    found = preflight(desk.database, study)
    assert found.obstacle.startswith("The stories of direct could not be written.")
    assert not any(note.startswith("Left out") for note in found.notes)


def test_a_wrong_seed_is_not_blamed_on_a_title():
    with pytest.raises(PlanWriteError, match=r"^The seed is -1"):
        generated("direct", ["Rain"], seed=-1)


def test_plans_are_kept_and_exported_and_import_again(desk, monkeypatch):
    monkeypatch.setattr("planwrite.generation.worker.QUIET_SECONDS", 0)
    desk.written("dog, park")
    drafts = [entry.draft for entry in library.search(desk.database)[0]]
    line = '{"title": "A Walk", "story": "It fell.", "outline": ["Rain, at last.", "=Sun."]}'
    made = [
        sources.from_drafts("mine", drafts),
        upload("theirs.jsonl", line),
        *(generated(schema, ["A Walk"], sentences=2) for schema in ("static", "direct")),
    ]
    study = setup.create(desk.database, "S", new_design(), made)
    desk.work()
    setup.launch(desk.database, study, despite_warnings=True)
    exported = export_of(read_records(desk.database, study), "stories")
    again = upload("again.csv", exported)
    keywords = [place.cue for kind, place in desk.writer.asked[2:] if kind == "write" and place.cue]
    assert {story.system: story.plan for story in again.stories} == {
        "mine": {"storyline": "dog, park"},
        "theirs": {"outline": "Rain, at last.\n=Sun."},
        "static": {"storyline": ", ".join(keywords)},
        "direct": None,
    }
    copy = setup.create(desk.database, "Again", new_design(), [again])
    assert export_of(read_records(desk.database, copy), "stories") == exported


def test_no_story_says_where_its_model_is_kept(tiny_model):
    [made] = generated("direct", ["Rain"], model=tiny_model).stories
    written, _, method = made.origin.partition(": ")
    assert written == f"written by {Path(tiny_model).name} with the direct schema and seed 1"
    assert method.startswith("no plan, but the same critic")
    for path in ("/home/ana/runs/small", "C:\\Users\\ana\\small", "~/small/"):
        [read] = upload("a.csv", f"title,story,model\nRain,It fell.,{path}").stories
        assert (read.system, read.origin) == ("small", "written by small")


@pytest.mark.parametrize("is_changed", [False, True])
def test_others_can_write_during_the_checks_and_only_what_was_checked_is_frozen(
    database, monkeypatch, is_changed
):
    study, check, finished = (
        setup.create(database, "S", new_design(), batches(2)),
        blinding.warnings,
        [],
    )

    def write():
        if is_changed:
            setup.remove_system(database, study, "quagga")
            setup.add_stories(database, study, upload("quagga.csv", "title,story\nBox 0,By GPT-4"))
        finished.append(setup.create(database, "Another", new_design()))

    def check_while_another_writes(*arguments):
        monkeypatch.setattr(blinding, "warnings", check)
        writer = threading.Thread(target=write)
        writer.start()
        writer.join(5)
        assert finished
        return check(*arguments)

    monkeypatch.setattr(blinding, "warnings", check_while_another_writes)
    if is_changed:
        with pytest.raises(PlanWriteError, match="changed while it was being checked"):
            setup.launch(database, study)
    else:
        setup.launch(database, study)
    assert load_study(database, study).pairs == (0 if is_changed else 2)


@pytest.mark.parametrize(
    ("other", "advice"),
    [
        ("it fell . it lay .", "Show them alike (--alike), or"),
        ("It fell and fell all day long. It lay.", "Change what the warnings name, or"),
        ("It fell and **fell** all day long. It lay.", "(--alike) removes 1 of the 2 warnings"),
    ],
)
def test_alike_is_advised_only_where_it_helps(database, other, advice):
    texts = {"a.csv": "It fell. It lay.", "b.csv": other}
    made = [upload(name, f"title,story\nRain,{text}") for name, text in texts.items()]
    study = setup.create(database, "S", new_design(), made)
    with pytest.raises(PlanWriteError, match="tell the systems apart") as refusal:
        setup.launch(database, study)
    assert advice in str(refusal.value)


@pytest.mark.parametrize("sentences", [1, 2])
def test_length_stops_a_launch_unless_the_same_was_asked_of_every_system(desk, sentences):
    def write(place, *_):
        return [Proposal("It fell." if place.keyword else "It fell and fell all day long.")]

    desk.writer.write = write
    made = [generated("static", "AB"), generated("direct", "AB", sentences=sentences)]
    study = setup.create(desk.database, "S", new_design(), made)
    desk.work()
    found = preflight(desk.database, study)
    told, silent = (found.notes, found.warnings)[:: 1 if sentences == 1 else -1]
    assert "differ in length" in told[0]
    assert silent == []


@pytest.mark.parametrize("backend", ["sqlite"])
@pytest.mark.usefixtures("database_in_use")
def test_the_command_finds_the_systems_in_the_files(database, tmp_path, monkeypatch):
    def systems(name, *options):
        assert main(["study", "create", name, "--stories", *options]) == 0
        pairs = preflight(database, find_study(database, name).id).pairs
        return [(pair.system_1, pair.system_2) for pair in pairs]

    monkeypatch.chdir(tmp_path)
    case = Path(__file__).parent / "cases" / "model-column.csv"
    assert systems("By model", str(case)) == [("alpha-7b", "beta-13b")] * 2
    Path("odd.csv").write_text("cue,tale,who\nRain,It fell.,x\nRain,It lay.,y\n")
    mapping = ["--map=title=cue", "--map=story=tale", "--map=system=who"]
    assert systems("Mapped", "odd.csv", *mapping) == [("x", "y")]
    for name in ("plan.csv", "none.csv"):
        Path(name).write_text("title,story,model\nRain,It fell.,m-1\n")
    assert systems("One model", "plan.csv", "none.csv") == [("plan", "none")]
