import json
import random

import numpy as np
import pytest
from support.lab import Lab

import planwrite
from planwrite.backends.imagining.task import Task
from planwrite.backends.pretrained.cowriter import PretrainedCoWriter
from planwrite.backends.pretrained.critic import Trained, best_first
from planwrite.backends.pretrained.prompts import Prompt
from planwrite.backends.trained_critic import TrainedCritic
from planwrite.cli import main
from planwrite.drafts.actions import Pick
from planwrite.models.loading import load_model
from planwrite.store.studies import StoryRecord
from planwrite.study.critic.fitting import Lessons
from planwrite.study.critic.preferences import Passage, Preference, from_suggestions
from planwrite.study.sources import Batch

ANIMALS = ["a dog", "a cat", "a horse", "a duck", "a goat", "a rabbit", "a fox", "an owl"]
THINGS = ["a lamp", "a chair", "a coin", "a spoon", "a hat", "a box", "a clock", "an oar"]


def test_a_planted_taste_is_learned_and_used_only_when_chosen(
    database, database_in_use, small_model, small_writer, tmp_path, monkeypatch, capsys
):
    draw = random.Random(1).choice
    stories = [
        StoryRecord(name, f"Day {n}", f"{draw(['Jo', 'Al', 'Cy'])} saw {draw(seen)}.", "")
        for name, seen in {"animals": ANIMALS, "things": THINGS}.items()
        for n in range(20)
    ]
    rater = Lab(database, stories=[Batch(stories)], judgments=1).arrive()
    while rater.screen["screen"] == "pair":
        rater.submit("a" if any(name in rater.screen["stories"][0] for name in ANIMALS) else "b")
    monkeypatch.setenv("PLANWRITE_MODEL", small_model)
    out = tmp_path / "critic.safetensors"
    assert main(["train", "critic", "--study=Boxes", f"--out={out}", "--json"]) == 0
    [found] = json.loads(capsys.readouterr().out)["held_out"]
    assert found["trained"] >= 0.85
    assert found["trained"] > found["shipped"]
    assert list(tmp_path.glob("critic*")) == [out]
    assert main(["train", "critic", "--study=Boxes", f"--out={out}"]) == 1

    def ranked(writer):
        prompt = Prompt(writer._model, Task("Night", ("",)))
        tellings = [(f"Bo saw a {seen}.",) for seen in ("kettle", "sheep", "brick", "mouse")]
        return [told for [told] in best_first(writer._critic, prompt, tellings, lambda: None)]

    assert not isinstance(PretrainedCoWriter(small_writer._model)._critic, Trained)
    monkeypatch.setenv("PLANWRITE_CRITIC", str(out))
    chosen = PretrainedCoWriter(small_writer._model)
    assert set(ranked(chosen)[:2]) == {"Bo saw a sheep.", "Bo saw a mouse."}
    assert chosen.sense("T", ["It fell."]) == small_writer.sense("T", ["It fell."])


def test_votes_that_mean_nothing_are_not_shown_as_a_gain():
    generator = np.random.default_rng(1)
    rated = [
        Preference("votes", Passage(f"T{n // 5}", "a"), Passage(f"T{n // 5}", "b"), (grade,))
        for n, grade in enumerate(generator.choice([-1, 1], 40).repeat(5))
    ]
    # A title's pairs are alike, so a critic that was tested on its own titles would seem perfect.
    [found] = Lessons(rated, generator.normal(size=(40, 100)).repeat(5, axis=0)).held_out()
    assert found.trained < 0.7
    assert found.gain_interval[0] < 0


def test_a_taken_suggestion_is_preferred_to_those_refused_with_it(desk):
    desk.written()
    assert from_suggestions(desk.database, with_guests=False) == []
    written = desk.texts[1]
    desk.ask("suggest", 1)
    offers = desk.view["draft"]["offers"]
    desk.act(Pick(offers[1]["id"]))
    found = from_suggestions(desk.database, with_guests=False)
    assert {(each.first.text, each.first.before) for each in found} == {
        (offers[1]["text"], (desk.texts[0],))
    }
    assert {each.second.text for each in found} == {written, offers[0]["text"], offers[2]["text"]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"no", "Cannot read the critic"),
        (TrainedCritic("other", np.zeros(3, np.float32)).to_bytes({}), "was trained for other"),
    ],
    ids=["damaged", "for another model"],
)
def test_a_critic_that_cannot_be_used_is_not_passed_over(
    tiny_model, tmp_path, monkeypatch, content, cause
):
    (tmp_path / "c").write_bytes(content)
    monkeypatch.setenv("PLANWRITE_MODEL", tiny_model)
    monkeypatch.setenv("PLANWRITE_CRITIC", str(tmp_path / "c"))
    with pytest.raises(planwrite.PlanWriteError, match=cause):
        PretrainedCoWriter(load_model(tiny_model, lambda *_: None))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("critic", "preferences for 0 titles"),
        ("critic --epochs=2", "--epochs is not for critic"),
        ("static corpus --study=S", "--study is not for static"),
        ("static", "Name the folder"),
    ],
)
def test_what_cannot_be_trained_is_explained(arguments, cause, capsys, tmp_path):
    assert main(["train", *arguments.split(), f"--out={tmp_path}/c"]) == 1
    assert cause in capsys.readouterr().err
