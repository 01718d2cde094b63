from dataclasses import replace

import pytest
from support.lab import Lab, batches, story

from planwrite import PlanWriteError
from planwrite.corpus.files import Upload
from planwrite.corpus.titles import TitleRow
from planwrite.store.pairs import Pair
from planwrite.study import blinding, generation, setup, sources
from planwrite.study.design import new_design
from planwrite.study.preflight import preflight
from planwrite.writing import library
from planwrite.writing.actions import Generate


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
    assert found.pairs == [Pair("[WP] Tom's Day!", "a", "b", "he ran . he sat .", "Tom woke.")]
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
    # (2.064 + 0.857) * sqrt(0.8 * (0.3 / 100 + 0.02 / 25 + 0.68 / 500))
    assert "19 points" in margin
    # 500 pairs of 32 words at 200 a minute and four questions of 5 s; 25 starts of 90 s
    assert "4.7 hours" in cost


def test_generated_stories_wait_for_a_person_and_stay_out_of_the_library(desk, monkeypatch):
    monkeypatch.setattr("planwrite.writing.worker.QUIET_SECONDS", 0)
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
    generation.retry_failed(desk.database, study)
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
