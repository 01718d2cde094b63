import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import planwrite
from planwrite.backends.registry import describe, load_cowriter
from planwrite.cli import main
from planwrite.generation.loaded_models import ModelSlot
from planwrite.generation.worker import Worker

MANUAL = Path(__file__).parents[1] / "docs" / "plug-ins.md"


@pytest.fixture
def lottery(tmp_path, monkeypatch):
    example = re.search(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
    assert len(example.splitlines()) < 30
    (tmp_path / "my_system.py").write_text(example)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return "my_system:Lottery"


def test_the_manuals_example_writes_a_story(lottery, capsys):
    assert main(["write", "The Crossing", f"--model={lottery}", "--json"]) == 0
    story = json.loads(capsys.readouterr().out)
    assert (story["system"], story["model"], story["missed"]) == (lottery, lottery, [])
    assert len(set(story["storyline"])) == 5
    assert story["sentences"][0].startswith("At dawn")
    assert story["sentences"][4].endswith(f"saw the {story['storyline'][4]}.")


def test_it_writes_for_a_study_and_in_the_editor(lottery, desk, capsys):
    Path("titles.txt").write_text("The Crossing\nThe Return\n")
    systems = lottery, f"plain=direct:{lottery}"
    assert main(["study", "create", "mine", "--titles=titles.txt", "--generate", *systems]) == 0
    assert "saw the sea." in capsys.readouterr().out
    desk.worker = Worker(desk.database, ModelSlot(load_cowriter))
    desk.start(model=lottery, sentences=2)
    desk.ask("finish")
    assert [text.split()[0] for text in desk.texts] == ["At", "Then"]


def test_each_function_given_to_the_api_is_the_one_that_writes():
    for text in ("It rained.", "It snowed."):
        story = planwrite.write("Sky", storyline="rain", model=lambda place, seed, text=text: text)
        assert (story.sentences, story.missed) == ([text], [] if "rain" in text else [0])


def test_the_default_model_does_the_half_that_is_left_out(tiny_model, monkeypatch):
    class Planner:
        def plan(self, place, seed):
            return ["ferry", "storm"][place.beat]

    monkeypatch.setenv("PLANWRITE_MODEL", tiny_model)
    story = planwrite.write("The Crossing", model=Planner, sentences=2, seed=1)
    assert (story.storyline, story.missed) == (["ferry", "storm"], [])


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("no_such_module:write", "No module named 'no_such_module'"),
        ("math:pie", r"no attribute 'pie'\)"),
        ("math:pi", "must be a function"),
        (lambda place, seed: None, "returned None"),
        (lambda place, seed: 1 / 0, r"ZeroDivisionError.*line \d+ of test_plug_ins.py"),
    ],
)
def test_a_faulty_plug_in_is_named_with_its_fault(model, cause):
    with pytest.raises(planwrite.PlanWriteError, match=f"plug-in.*{cause}"):
        planwrite.write("Sky", schema="direct", model=model)


def test_a_name_in_a_file_of_stories_is_not_imported(tmp_path, monkeypatch):
    (tmp_path / "noisy.py").write_text("open('ran', 'w').close()")
    story = {"title": "Sky", "story": "It rained all day.", "model": "noisy:write"}
    (tmp_path / "stories.jsonl").write_text(json.dumps(story))
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    assert describe("noisy:write").system == "noisy:write"
    assert main(["score", "stories.jsonl"]) == 0
    assert not (tmp_path / "ran").exists()


def test_a_pretrained_model_imports_nothing_of_the_papers(tiny_model):
    script = (
        "import sys; from planwrite.cli import main;"
        f"assert not main(['write', 'Sky', '--sentences=1', '--model={tiny_model}']);"
        "assert not [name for name in sys.modules if name.startswith('planwrite.papers')]"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
