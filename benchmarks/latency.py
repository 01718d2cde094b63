"""Time PlanWrite, transformers and llama.cpp on the same work, warm, with nothing prepared ahead.

    python benchmarks/latency.py [--json] [--alone]

llama.cpp takes part if the `llama-cpp` extra is installed and the model is a plain Llama, as
SmolLM2 is. Run nothing else meanwhile. For a second launch's time, run it twice.
"""

import argparse
import json
import math
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import psutil
import torch
from peers import LlamaCpp, Transformers
from stopwatch import EDITS, Run, Stopwatch, long_story, seconds

from planwrite import settings
from planwrite.models.batching import BatchedModel
from planwrite.models.download import locate
from planwrite.models.loading import causal_config, load_model, load_network

_MANUAL = Path(__file__).parents[1] / "docs"
_WINDOW, _WINDOWS = 512, 10
_PEERS = ("transformers", "llama_cpp")

Figures = dict[str, Any]


def apart(work: Callable[[], Any]) -> Any:
    """In a thread of its own, after the last has gone: idle OpenMP teams slow one another."""
    time.sleep(0.3)
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(work).result()


def resident_gb() -> float:
    return float(psutil.Process().memory_info().rss / 1e9)


def launch(name: str) -> tuple[Stopwatch, Figures]:
    model = load_model(name, lambda *_: None)
    if not isinstance(model, BatchedModel):
        sys.exit(f"{name} does not take the tuned path on this machine. Name a Llama-shaped model.")
    watch, loaded = Stopwatch(model), resident_gb()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )
    watch.first_sentence()
    return watch, {
        "model": name,
        "device": model.device,
        "launch_to_first_sentence_s": time.time() - psutil.Process().create_time(),
        "resident_gb": loaded,
        "peak_while_loading_gb": peak / 1e9,
    }


def import_seconds() -> float:
    """What a launch cannot do without."""
    imports = "import torch; from transformers import AutoModelForCausalLM, AutoTokenizer"
    return seconds(lambda: subprocess.run([sys.executable, "-c", imports], check=True))


def beside_a_busy_process(watch: Stopwatch) -> Figures:
    alone = fmean(watch.suggest(edit).seconds for edit in EDITS)
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        try:
            beside = fmean(watch.suggest(edit).seconds for edit in EDITS)
        finally:
            busy.kill()
    return {"idle_machine_s": alone, "busy_machine_s": beside, "busy_ratio": beside / alone}


def scaling(watch: Stopwatch) -> Figures:
    single, together = watch.waits(EDITS, at_once=False), watch.waits(EDITS, at_once=True)
    fifth, fiftieth = (
        fmean(
            watch.suggest(long_story(length, word)).seconds for word in ("storm", "letter", "home")
        )
        for length in (5, 50)
    )
    return {
        "one_writer_s": single,
        "four_writers_s": together,
        "four_writers_ratio": fmean(together) / fmean(single),
        "four_writers_worst_ratio": max(b / a for a, b in zip(single, together, strict=True)),
        "sentence_5_s": fifth,
        "sentence_50_s": fiftieth,
        "sentence_50_ratio": fiftieth / fifth,
        "resident_after_use_gb": resident_gb(),
    }


def bandwidth(watch: Stopwatch, folder: Path) -> Figures:
    memory = torch.from_numpy(np.ones(2**28, np.float32)).to(watch.model.device)
    available = memory.nbytes / min(
        apart(lambda: [seconds(lambda: float(memory.sum())) for _ in range(5)])
    )
    steps = watch.steps_a_second()
    bfloat16_bytes = sum(path.stat().st_size for path in folder.glob("model*.safetensors"))
    weights = bfloat16_bytes / 2 if watch.model.device == "cpu" else bfloat16_bytes
    return {
        "steps_a_second": steps,
        "memory_gb_a_second": available / 1e9,
        "share_of_bandwidth": steps * weights / available,
    }


def side_by_side(watch: Stopwatch, peers: dict[str, Any]) -> Figures:
    """The three take turns, so that a machine whose speed drifts is fair to each."""
    times: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    first_text = []
    trials: list[tuple[str, Callable[[], Run]]] = [
        *(("suggestions", partial(watch.suggest, edit)) for edit in EDITS[:3]),
        ("story", watch.story),
    ]
    for task, trial in trials:
        print(f"Timing {task}.", file=sys.stderr)
        run = apart(trial)
        times[task]["planwrite"].append(run.seconds)
        first_text += [run.first_text] * (task == "suggestions")
        for name, peer in peers.items():
            times[task][name].append(apart(partial(run.replay, peer)))
    figures: Figures = {"first_text_s": fmean(first_text)}
    for task, prefix in (("suggestions", ""), ("story", "story_")):
        means = figures[f"{task}_s"] = {name: fmean(each) for name, each in times[task].items()}
        for name in _PEERS:
            speedup = means[name] / means["planwrite"] if name in means else None
            figures[f"{prefix}speedup_vs_{name}"] = speedup
    return figures


def perplexity(model: BatchedModel, reference: Transformers, text: str) -> Figures:
    print("Measuring perplexity.", file=sys.stderr)
    tokens = model.tokenizer.encode(text)
    if len(tokens) < _WINDOW * _WINDOWS:
        sys.exit(f"The text has {len(tokens)} tokens. Give one with {_WINDOW * _WINDOWS} or more.")
    windows = [tokens[n * _WINDOW :][:_WINDOW] for n in range(_WINDOWS)]
    scored = (_WINDOW - 1) * _WINDOWS
    ours = sum(model.log_likelihoods([(w[:1], w[1:])], lambda: None)[0] for w in windows)
    theirs = apart(lambda: sum(map(reference.log_likelihood, windows)))
    return {
        "perplexity_tokens": scored,
        "perplexity": {"planwrite": math.exp(-ours / scored), "bf16": math.exp(-theirs / scored)},
        "perplexity_ratio": math.exp((theirs - ours) / scored),
    }


def against_peers(watch: Stopwatch, folder: Path, text: str) -> Figures:
    figures = bandwidth(watch, folder)
    reference = apart(
        lambda: Transformers(load_network(folder, torch.bfloat16).to(watch.model.device))
    )
    peers: dict[str, Any] = {"transformers": reference}
    with tempfile.TemporaryDirectory() as scratch:
        if find_spec("llama_cpp") and causal_config(folder).model_type == "llama":
            from gguf_file import write_gguf

            apart(lambda: write_gguf(folder, Path(scratch, "model.gguf")))
            peers["llama_cpp"] = LlamaCpp(Path(scratch, "model.gguf"))
            prompt = watch.model.tokenizer.encode(" The capital of France is the city of")
            if apart(lambda: peers["llama_cpp"].likeliest_after(prompt)) != watch.likeliest_after(
                prompt
            ):
                sys.exit("llama.cpp's copy of the model disagrees with PlanWrite's.")
        figures |= side_by_side(watch, peers)
    return figures | perplexity(watch.model, reference, text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=settings.default_model())
    parser.add_argument("--text", type=Path, help="for perplexity; default: the manual")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--alone", action="store_true", help="leave out the peers")
    given = parser.parse_args()
    sources = [given.text] if given.text else sorted(_MANUAL.glob("*.md"), reverse=True)
    text = "\n".join(path.read_text("utf-8") for path in sources)

    watch, figures = launch(given.model)
    figures |= {"import_s": import_seconds()} | scaling(watch) | beside_a_busy_process(watch)
    if not given.alone:
        figures |= against_peers(watch, locate(given.model, lambda *_: None, lambda _: None), text)
    lines = (f"{name:28} {json.dumps(value)}" for name, value in figures.items())
    print(json.dumps(figures, indent=2) if given.json else "\n".join(lines))


if __name__ == "__main__":
    main()
