import shutil
import subprocess
import sys
import time
from dataclasses import astuple, replace
from pathlib import Path

import pytest
import torch
from accelerate import Accelerator
from accelerate.state import AcceleratorState
from safetensors.torch import load_file
from support.server import free_port

import planwrite
from planwrite.cli import main
from planwrite.models import hardware
from planwrite.papers.checkpoint import Checkpoint, find_checkpoints
from planwrite.papers.training.loop import Task, Training
from planwrite.papers.training.presets import PRESETS, Recipe


@pytest.fixture
def command(toy_corpus, tmp_path):
    return ["train", "static", str(toy_corpus), f"--out={tmp_path}/out", "--preset=tiny"]


def weights(folder):
    return load_file(Checkpoint(Path(folder)).verified_weights())


def test_a_killed_run_resumes_to_the_same_weights(command, trained, tmp_path):
    process = subprocess.Popen([sys.executable, "-m", "planwrite", *command, "--epochs=30"])
    while not (tmp_path / "out/progress/writer.safetensors").exists():
        assert process.poll() is None
        time.sleep(0.02)
    process.kill()
    process.wait()
    with pytest.raises(planwrite.PlanWriteError, match="has not finished"):
        planwrite.write("Any", model=tmp_path / "out")
    assert main([*command, "--epochs=30"]) == 0
    torch.testing.assert_close(weights(tmp_path / "out"), weights(trained("static")))
    assert sorted(path.suffix for path in (tmp_path / "out").iterdir()) == [
        *(".json", ".json", ".safetensors")
    ]
    assert tmp_path / "out" in [checkpoint.folder for checkpoint in find_checkpoints()]


def test_a_run_stopped_mid_epoch_goes_on_with_the_same_dropout(command, tmp_path, monkeypatch):
    tiny = PRESETS["tiny"]
    shapes = {part: replace(shape, hidden_dropout=0.5) for part, shape in tiny.shapes.items()}
    monkeypatch.setitem(PRESETS, "tiny", replace(tiny, shapes=shapes))
    assert main([*command, "--epochs=2", "--max-steps=4"]) == 0
    assert Checkpoint(tmp_path / "out").description.made["steps"] == {"planner": 4, "writer": 4}
    assert (
        main([*command, "--epochs=2"]) == main([*command, "--epochs=2", f"--out={tmp_path}/b"]) == 0
    )
    torch.testing.assert_close(weights(tmp_path / "out"), weights(tmp_path / "b"))
    assert len(list((tmp_path / "out").glob("weights*"))) == 1


def test_two_processes_train_as_one_does(command, trained, tmp_path):
    # 192 stories in batches of 191 leave the second process nothing in every other step.
    options = "--epochs=2", "--batch-size=191"
    launcher = ["torch.distributed.run", "--nproc-per-node=2", f"--master-port={free_port()}"]
    launch = [sys.executable, "-m", *launcher, "--master-addr=127.0.0.1", "-m", "planwrite"]
    subprocess.run([*launch, *command, *options], check=True, timeout=300)
    two, one = (
        Checkpoint(Path(f)).description for f in (tmp_path / "out", trained("static", *options))
    )
    assert (two.made["processes"], one.made["processes"]) == (2, 1)
    for part, curve in one.curves.items():
        assert two.curves[part] == [pytest.approx(point, abs=1e-3) for point in curve]
        assert curve[-1]["valid_loss"] < curve[0]["valid_loss"] - 0.01


@pytest.mark.parametrize("system", ["static", "dynamic"])
def test_mixed_precision_learns(toy_corpus, tmp_path, system, monkeypatch):
    if not hardware.has_bfloat16("cpu"):  # Without oneDNN, torch emulates it.
        monkeypatch.setattr(hardware, "has_bfloat16", lambda _: True)
        monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)
    command = ["train", system, str(toy_corpus), f"--out={tmp_path}/out", "--preset=tiny"]
    AcceleratorState._reset_state(reset_partial_state=True)
    try:
        assert main([*command, "--precision=bf16", "--epochs=3"]) == 0
    finally:
        AcceleratorState._reset_state(reset_partial_state=True)
    description = Checkpoint(tmp_path / "out").description
    assert description.made["mixed_precision"] == "bf16"
    assert (
        description.curves["writer"][-1]["valid_loss"]
        < description.curves["writer"][0]["valid_loss"]
    )


def test_training_stops_early_and_keeps_the_best_weights(tmp_path):
    class Guess(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.value = torch.nn.Parameter(torch.zeros(()))

        def forward(self, targets):
            return ((targets - self.value) ** 2).sum()

    # On its way from 0 to 10, the guess passes the validation target in the third step.
    task = Task("guess", Guess(), [10.0], [3.0], lambda _: (1,), lambda x, _: torch.tensor(x))
    recipe = Recipe("sgd", learning_rate=1.0, clip=1.0, batch_size=1, epochs=30, patience=2)
    outcome = Training(Accelerator(cpu=True), task, recipe, 1, tmp_path / "progress").run()
    assert (outcome.steps, outcome.is_finished) == (5, True)
    assert float(outcome.weights["value"]) == pytest.approx(1 + 29 / 30 + 28 / 30, abs=1e-4)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--seed=2", "differs in its seed"),
        ("--preset=cpu", "differs in its preset"),
        ("--max-steps=0", "more than 0"),
        ("--learning-rate=nan", "more than 0"),
        ("--out=.", "not an empty folder"),
    ],
)
def test_another_run_never_replaces_a_checkpoint(
    command, tmp_path, capsys, monkeypatch, option, message
):
    monkeypatch.chdir(tmp_path)
    assert main([*command, "--max-steps=1"]) == 0
    before = (tmp_path / "out/checkpoint.json").read_bytes()
    assert main([*command, option]) == 1
    assert message in capsys.readouterr().err
    assert (tmp_path / "out/checkpoint.json").read_bytes() == before


@pytest.mark.parametrize(
    ("pattern", "damage", "message"),
    [
        ("weights*", lambda content: content[:-4] + b"oops", "has changed"),
        ("vocabulary*", lambda content: content[:50], "has changed"),
        ("checkpoint.json", lambda content: content[:50], "is damaged"),
        (
            "checkpoint.json",
            lambda content: content.replace(b'_version": ', b'_version": 9'),
            "newer",
        ),
    ],
)
def test_a_damaged_or_newer_checkpoint_is_refused(trained, tmp_path, pattern, damage, message):
    folder = shutil.copytree(trained("static"), tmp_path / "copy")
    path = next(folder.glob(pattern))
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(planwrite.PlanWriteError, match=message):
        planwrite.write("Any", model=folder)


def test_sizes_and_dropout_replace_the_presets(toy_corpus, tmp_path, capsys):
    command = ["train", "static", str(toy_corpus), f"--out={tmp_path}/s", "--preset=tiny"]
    sizes = [
        "--embedding-size=16,24",
        "--hidden-size=20",
        "--dropout=0.3",
        "--hidden-dropout=0.1,0",
    ]
    assert main([*command, *sizes, "--max-steps=1"]) == 0
    shapes = Checkpoint(tmp_path / "s").description.shapes
    assert [astuple(shape)[:4] for shape in shapes.values()] == [
        (16, 20, 0.3, 0.1),
        (24, 20, 0.3, 0),
    ]
    for options, cause in [([], "differs in its sizes"), (["--layers=2"], "not for static")]:
        assert main([*command, *options]) == 1
        assert cause in capsys.readouterr().err
    command = ["train", "gpt2", str(toy_corpus), f"--out={tmp_path}/g", "--preset=tiny"]
    assert main([*command, "--hidden-size=16", "--layers=1", "--max-steps=1"]) == 0
    config = Checkpoint(tmp_path / "g").subword.config
    assert (config["n_embd"], config["n_layer"]) == (16, 1)
