"""Check and time everything that uses a GPU, on random weights, with no download.

    python benchmarks/gpu.py [--tiny]

It ends with status 1 if a check fails. `--tiny` runs the same code at a size that suits a CPU.
Random weights write nonsense, so the timed work is a fixed number of tokens, about what the
default model draws for the same request.
"""

import argparse
import json
import os
import sys
import tempfile
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from accelerate.state import AcceleratorState
from peers import Transformers
from stopwatch import seconds
from transformers import AutoConfig, AutoModel, AutoModelForCausalLM, GPT2Tokenizer
from workload import Search

from planwrite import cli
from planwrite.backends.pretrained.examples import EXAMPLE_SENTENCES
from planwrite.cli.papers import SYSTEMS
from planwrite.decoding.sampling import draw
from planwrite.models import hardware
from planwrite.models.batching import BatchedModel
from planwrite.models.gpu import GraphedNetwork
from planwrite.models.loading import CACHE_TOKENS, hush_transformers
from planwrite.papers.two_stage.request import SUBWORD_PRESETS
from planwrite.text.words import MARKERS

_DEFAULT_SHAPE = {
    "vocab_size": 128_256,
    "hidden_size": 2048,
    "intermediate_size": 11_008,
    "num_hidden_layers": 36,
    "num_attention_heads": 16,
    "num_key_value_heads": 4,
}
_TINY_SHAPE = {
    "vocab_size": 1000,
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 4,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
}
_TOKENS = {"pad_token_id": 0, "bos_token_id": 0, "eos_token_id": 0}
_CACHED_TOKENS, _NEW_TOKENS = 900, 20
_ROWS_AND_STEPS = {"suggestions": (4, 16), "story": (6, 60)}
_TOLERANCE = 0.1
"""As a share of the spread of the log probabilities. The wrong cache slot gives about 1."""

Figures = dict[str, Any]


def error_against_a_plain_pass(model: BatchedModel, network: Any) -> float:
    """Over prompts that need graphs of several shapes, and share some of the cache."""
    errors, tokens = [], np.random.default_rng(0).integers(1, 1000, 1100).tolist()
    for prompt in (tokens[:5], tokens[:150], [*tokens[:100], 7, 8], tokens):
        branches = model.branch([prompt] * 3, lambda: None)
        branches.advance([0, 1, 2], [11, 12, 13])
        branches.advance([2, 0], [14, 15])
        with torch.inference_mode():
            logits = network(torch.tensor([[*prompt, 13, 14]], device=network.device)).logits
        expected = logits[0, -1].float().log_softmax(-1).cpu().numpy()
        errors.append(np.std(branches.log_probs[0] - expected) / np.std(expected))
    return float(np.max(errors))


def timings(model: BatchedModel, peer: Transformers, rows: int, steps: int) -> Figures:
    """The median of three, after a run that records the graphs."""
    random = np.random.default_rng(0)
    cached = random.integers(1, 1000, _CACHED_TOKENS).tolist()

    def write(prompt: list[int]) -> None:
        branches = model.branch([prompt] * rows, lambda: None)
        for _ in range(steps):
            branches.advance(range(rows), [draw(own, 1.0, random) for own in branches.log_probs])

    times = []
    for _ in range(4):
        prompt = cached + random.integers(1, 1000, _NEW_TOKENS).tolist()
        search = Search(prompt, [[0] * steps] * rows)
        times.append([seconds(partial(write, prompt)), seconds(partial(peer.run, search))])
    ours, theirs = np.median(times[1:], axis=0)
    return {"planwrite_s": ours, "generate_s": theirs, "speedup": theirs / ours}


def writing(device: str, is_tiny: bool) -> Figures:
    config = AutoConfig.for_model(
        "smollm3", **_TOKENS | (_TINY_SHAPE if is_tiny else _DEFAULT_SHAPE)
    )
    with torch.device(device):
        network = AutoModelForCausalLM.from_config(config, dtype=hardware.float_formats(device)[0])
    graphed = GraphedNetwork(network, CACHE_TOKENS)
    tokenizer: Any = SimpleNamespace(encode=lambda _: [1])
    model = BatchedModel("random weights", graphed, tokenizer, CACHE_TOKENS)
    error = error_against_a_plain_pass(model, network)
    times = {
        work: timings(model, Transformers(network), rows, 2 if is_tiny else steps)
        for work, (rows, steps) in _ROWS_AND_STEPS.items()
    }
    passed = error < _TOLERANCE and graphed.uses_graphs == (device == "cuda")
    return {"passed": passed, "error": error, "uses_graphs": graphed.uses_graphs, **times}


def prepare_training(folder: Path, preset: str) -> None:
    """A corpus of shuffled sentences, and random networks in place of the preset's downloads."""
    random, is_tiny = np.random.default_rng(0), preset == "tiny"

    def sentence() -> str:
        first, second = random.choice(EXAMPLE_SENTENCES, 2)
        return f"{first[:-1]}, {random.choice(MARKERS)} {second[0].lower()}{second[1:]}"

    stories = (
        {"title": f"Story {n}", "text": " ".join(sentence() for _ in range(3 if is_tiny else 25))}
        for n in range(40 if is_tiny else 200)
    )
    (folder / "stories.jsonl").write_text("\n".join(map(json.dumps, stories)), "utf-8")
    _run("prepare", folder / "stories.jsonl", "--out", folder / "corpus")
    blank = GPT2Tokenizer(pad_token="<|endoftext|>")
    tokenizer = blank.train_new_from_iterator([EXAMPLE_SENTENCES], 1000, show_progress=False)
    sizes = _TINY_SHAPE | {"num_hidden_layers": 1} if is_tiny else {}
    gpt2, bert = (AutoConfig.for_model(kind, **sizes | _TOKENS) for kind in ("gpt2", "bert"))
    AutoModelForCausalLM.from_config(gpt2).save_pretrained(folder / "gpt2")
    AutoModel.from_config(bert).save_pretrained(folder / "bert")
    for name in ("gpt2", "bert"):
        tokenizer.save_pretrained(folder / name)
    stand_ins: dict[str, Any] = {"backbone": str(folder / "gpt2"), "tagger": str(folder / "bert")}
    SUBWORD_PRESETS[preset] = replace(SUBWORD_PRESETS[preset], **stand_ins)


def training(folder: Path, preset: str, system: str) -> Figures:
    AcceleratorState._reset_state(reset_partial_state=True)
    out = folder / f"trained-{system}"
    options = ["--out", out, "--preset", preset, "--max-steps", 3]
    spent = seconds(lambda: _run("train", system, folder / "corpus", *options))
    _run("write", "A Story", "--model", out, "--sentences", 1, "--out", out / "story.json")
    return {"passed": True, "seconds": spent}


def _run(*command: object) -> None:
    with redirect_stdout(sys.stderr):
        if cli.main(list(map(str, command))):
            raise RuntimeError(f"planwrite {command[0]} failed")


def _attempt(check: Callable[[], Figures]) -> Figures:
    """Time on a GPU is scarce, so one failure must not hide the next."""
    try:
        return check()
    except Exception as error:
        traceback.print_exc()
        return {"passed": False, "error": repr(error)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tiny", action="store_true")
    is_tiny, device = parser.parse_args().tiny, hardware.best_device()
    if device == "cpu" and not is_tiny:
        sys.exit("There is no GPU to use. Add --tiny to run on the CPU.")
    hush_transformers()
    preset, passed = "tiny" if is_tiny else "paper", []
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PLANWRITE_HOME"] = scratch  # Training lists its checkpoints there.
        prepare_training(Path(scratch), preset)
        checks: dict[str, Callable[[], Figures]] = {"writing": partial(writing, device, is_tiny)}
        checks |= {name: partial(training, Path(scratch), preset, name) for name in SYSTEMS}
        for name, check in checks.items():
            figures = _attempt(check)
            passed.append(figures["passed"])
            print(json.dumps({"check": name, "device": device, **figures}), flush=True)
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
