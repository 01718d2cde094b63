"""The model drafts a stretch once, and keeps to that draft until the writer changes something."""

import csv
import json
from dataclasses import replace

import pytest
from support.reciter import Reciter

from planwrite import settings
from planwrite.backends.imagining.stretch import as_imagined, stretch_at
from planwrite.backends.pretrained.cowriter import PretrainedCoWriter
from planwrite.backends.pretrained.prompts import Prompt
from planwrite.cli import main
from planwrite.drafts.actions import TypeText
from planwrite.story import Beat, Place, Sampling, Style

TOLD = ("Ana got a dog.", "They went to the park.", "It began to rain.", "They ran home.")


def place(cues="dog park rain home", texts=("",) * 4, at=0, **rest):
    beats = [Beat.of(cue.strip("_"), [text]) for cue, text in zip(cues.split(), texts, strict=True)]
    return replace(Place("A Walk", "static", beats, at, imagined=TOLD), **rest)


def task_at(spot, seed=1):
    return stretch_at(spot, spot.texts, seed).task


@pytest.mark.parametrize(
    ("spot", "kept"),
    [
        (place(), 4),
        (place("dog _ _ _", (TOLD[0], "", "", "")), 4),
        (place("dog park wolf home"), 2),
        (place(texts=("Bo got a dog.", "", "", "")), 0),
        (place(texts=("", "", "", "They sold their home.")), 0),
        (place("dog park rain", ("",) * 3), 0),
    ],
)
def test_the_draft_in_mind_is_kept_as_far_as_it_fits(spot, kept):
    assert as_imagined(spot) == [*TOLD[:kept], *spot.texts[kept:]]


def test_a_sentence_in_mind_is_given_unless_the_writer_has_had_it():
    writer = PretrainedCoWriter(Reciter("A dog barked twice.\n"))
    spot = place("dog", [""], imagined=TOLD[:1])

    def written(spot):
        return writer.write(spot, 1, Sampling(1), lambda text: None)[0].text

    assert written(spot) == TOLD[0]
    assert written(replace(spot, already_seen=TOLD[:1])) == "A dog barked twice."
    assert written(replace(spot, style=Style(avoid=("got",)))) == "A dog barked twice."


def test_the_heros_name_is_not_taken_for_a_keyword():
    spot = place("_", [""], imagined=("Peter thought he'd hear from her.",))
    [keyword] = PretrainedCoWriter(Reciter("")).plan(spot, 1, Sampling(1), lambda text: None)
    assert keyword.text in ("thought", "hear")


def test_a_stretch_leads_in_with_two_sentences_and_runs_up_to_the_next_written_one():
    texts = ("One came.", "Two came.", "Three came.", "", "", "They got home.")
    spot = place("a b c park rain home", texts, at=4)
    stretch = stretch_at(spot, spot.texts, 1)
    task = stretch.task
    assert (task.before, stretch.given, stretch.start) == (texts[:1], texts[1:3], 3)
    assert task.keywords == ("", "", "park", "rain")
    assert (task.after, task.ends_story) == (("They got home.",), False)


def test_very_long_sentences_stay_in_the_request_where_they_can_be_cut():
    texts = ("It went on" + " and on" * 100 + ".", "")
    spot = place("a b", texts, at=1)
    stretch = stretch_at(spot, spot.texts, 1)
    assert (stretch.task.before, stretch.given) == (texts[:1], ())


def test_a_long_story_is_written_in_even_stretches():
    task = task_at(place("_ " * 18, ("",) * 18))
    assert (len(task.keywords), task.ends_story) == (6, False)


def test_each_written_scene_is_a_turn_and_the_last_goes_on_from_its_sentences():
    beats = [
        Beat.of("Mara saves up.", [""]),
        Beat.of("She buys a parrot.", ["She paid."]),
        Beat.of("It escapes.", ["It flew.", "", ""]),
    ]
    spot = Place("The Port", "outline", beats, 2, 1)
    stretch = stretch_at(spot, spot.texts, 1)
    heading = "Title: The Port\nOutline: Mara saves up. She buys a parrot. It escapes.\n"
    assert stretch.task.exchanges(stretch.given, "{}", goes_on=True) == [
        (f"{heading}Scene 2 of 3, in 1 sentence: She buys a parrot.", "1. She paid."),
        ("Scene 3 of 3, in 3 sentences: It escapes.", "1. It flew.\n2."),
    ]


def test_scenes_past_the_context_lose_their_earliest_and_keep_the_outline():
    model = Reciter("")
    beats = [Beat.of(f"Part {n}.", [f"Scene{n} went on and on. " * 6]) for n in range(12)]
    spot = Place("The Port", "outline", [*beats, Beat.of("It escapes.", [""])], 12)
    model.context_length = 1500
    text = model.tokenizer.decode(Prompt(model, task_at(spot)).after([]))
    assert all(part in text for part in ("The Port", "Part 0.", "Scene11 went", "It escapes."))
    assert "Scene0 went" not in text


def test_a_hero_is_drawn_by_lot_only_if_the_writer_named_none():
    assert len({task_at(place(), seed).hero for seed in range(10)}) > 7
    for spot in (
        place(title="lily's walk"),
        place(title="Samira Goes Home"),
        place(title="My Walk"),
        place("Kenji park rain home"),
        place("dog park tom home"),
        place(style=Style(characters=("a vet called Benji",))),
    ):
        assert not task_at(spot).hero


def test_a_drawn_hero_agrees_with_the_titles_pronouns():
    def heroes(title):
        return {task_at(place(title=title), seed).hero for seed in range(300)}

    hers, his = heroes("A baker loses her ring"), heroes("A baker burns his hand")
    assert not hers & his
    assert hers & {"Mary", "Susan", "Anna", "Lucy"}
    assert heroes("She finds his ring") == heroes("A Ring")


def test_the_plan_comes_from_the_story_that_is_then_written(desk, small_writer):
    desk.writer = small_writer
    desk.start(sentences=3)
    desk.ask("plan")
    ideas = [beat["idea"] for beat in desk.beats]
    desk.type_cue(2, "tarantula")
    desk.ask("finish")
    assert desk.texts[:2] == ideas[:2]
    assert "tarantula" in desk.texts[2].lower()


def test_a_new_setting_ends_the_draft_in_mind(desk, small_writer):
    desk.writer = small_writer
    desk.start(sentences=1)
    desk.ask("plan")
    desk.act(TypeText("characters", "Zofia", ""))
    desk.ask("finish")
    assert "Zofia" in desk.texts[0]


def test_sense_is_saved_for_each_story_in_order(tmp_path, small_model, monkeypatch, capsys):
    monkeypatch.setenv("PLANWRITE_MODEL", small_model)
    rows = [("b", "=Walk", TOLD), ("a", "Walk", TOLD[::-1]), ("b", "Rain", TOLD[2:])]
    lines = (json.dumps({"system": s, "title": t, "sentences": told}) for s, t, told in rows)
    (stories := tmp_path / "stories.jsonl").write_text("\n".join(lines))
    command = ["score", str(stories), "--sense", f"--each={tmp_path}/each.csv", "--json"]
    assert main(command) == 0
    with (tmp_path / "each.csv").open(encoding="utf-8-sig") as file:
        each = list(csv.DictReader(file))
    assert [(row["system"], row["title"]) for row in each] == [
        ("b", "'=Walk"),
        ("a", "Walk"),
        ("b", "Rain"),
    ]
    assert len({float(row["sense"]) for row in each}) == 3
    assert json.loads(capsys.readouterr().out)["systems"]["a"]["sense"] == float(each[1]["sense"])
    assert main(command) == 1
    assert "exists already" in capsys.readouterr().err


def test_a_machine_with_little_memory_gets_the_smaller_model_and_is_told(monkeypatch):
    monkeypatch.setattr(settings, "total_memory", lambda: 8 * 2**30)
    assert settings.default_model() == settings.SMALLER_MODEL
    assert settings.SMALLER_MODEL in settings.smaller_model_notice()
    monkeypatch.setattr(settings, "total_memory", lambda: 16 * 2**30)
    assert (settings.default_model(), settings.smaller_model_notice()) == (
        settings.DEFAULT_MODEL,
        "",
    )
