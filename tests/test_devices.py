"""Where a model runs. The GPUs here are stand-ins for what torch says of a card."""

import json
import shutil
import subprocess
import sys

import pytest
import torch
from support.server import ROOT
from support.tiny_models import SIZES
from transformers import AutoConfig

from planwrite import PlanWriteError, write
from planwrite.models import gpu, hardware
from planwrite.models.loading import _placement, load_model

SMOLLM2 = AutoConfig.for_model(
    "llama", hidden_size=2048, intermediate_size=8192, num_hidden_layers=24, vocab_size=49152,
    tie_word_embeddings=True,
)  # fmt: skip


@pytest.fixture
def card(monkeypatch):
    def plug_in(gigabytes, has_bfloat16=True, fault=""):
        hardware._warn_once.cache_clear()
        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: has_bfloat16)
        monkeypatch.setattr(hardware, "_fault_of", lambda _: fault)
        monkeypatch.setattr(hardware, "free_memory", {"cuda": gigabytes * 1e9, "cpu": 16e9}.get)

    return plug_in


@pytest.mark.parametrize(
    ("traits", "placement", "said"),
    [
        ((6,), ("cuda", torch.bfloat16), ""),
        ((15, False), ("cuda", torch.float32), ""),
        ((5,), ("cpu", torch.int8), "needs about 5.7 GB of the GPU's memory, and 5.0 GB is free"),
        ((32, False, "no kernel image"), ("cpu", torch.int8), "this GPU (no kernel image)"),
    ],
    ids=["fits", "no bfloat16", "room for the weights but not the cache", "too old"],
)
def test_a_gpu_is_used_if_it_can_be_and_otherwise_it_is_said(card, caplog, traits, placement, said):
    card(*traits)
    assert _placement("it", SMOLLM2) == _placement("it", SMOLLM2) == placement
    assert len(caplog.records) == bool(said)
    assert said in caplog.text


def test_a_gpu_that_fills_up_while_loading_gives_way(card, tiny_model, monkeypatch, caplog):
    def fill_up(*_):
        raise torch.OutOfMemoryError

    card(80)
    monkeypatch.setattr("transformers.PreTrainedModel.to", fill_up)
    assert load_model(tiny_model, lambda *_: None).device == "cpu"
    assert "ran out of memory" in caplog.text


def test_a_checkpoint_that_is_too_large_for_the_gpu_writes_on_the_cpu(card, caplog, tmp_path):
    card(0)
    # A copy, since `write` keeps a model that another test has loaded.
    folder = shutil.copytree(ROOT / "tests/released/checkpoint-1-two-stage", tmp_path / "copy")
    story = write("Attic", model=str(folder), seed=1)
    assert story.text
    assert "The CPU is used instead" in caplog.text


def test_a_device_that_is_named_is_used_or_refused(card, monkeypatch):
    card(4)
    monkeypatch.setenv("PLANWRITE_DEVICE", "CPU")
    assert hardware.best_device() == "cpu"
    for name, cause in {"cuda": "4.0 GB is free", "mps": "no such", "gpu": "Give cpu"}.items():
        monkeypatch.setenv("PLANWRITE_DEVICE", name)
        with pytest.raises(PlanWriteError, match=cause):
            _placement("it", SMOLLM2)


@pytest.mark.parametrize(("kind", "is_graphed"), [("linear", True), ("dynamic", False)])
def test_positions_that_change_with_the_text_are_never_graphed(kind, is_graphed):
    rope = {"rope_type": kind, "factor": 2.0, "rope_theta": 1e4}
    assert gpu.can_run(AutoConfig.for_model("llama", rope_parameters=rope, **SIZES)) == is_graphed


def test_the_gpu_benchmark_runs_at_a_tiny_size_with_no_download(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    lines = subprocess.check_output([sys.executable, ROOT / "benchmarks" / "gpu.py", "--tiny"])
    assert [json.loads(line)["passed"] for line in lines.splitlines()] == [True] * 10
