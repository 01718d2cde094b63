"""Time PlanWrite, transformers and llama.cpp on the same work, warm, with nothing prepared ahead.

    python benchmarks/latency.py [--json] [--alone]

llama.cpp takes part, in Q8_0 and Q4_0, if the `llama-cpp` extra is installed and the model is
SmolLM2 or SmolLM3. Run nothing else meanwhile. For a second launch's time, run it twice.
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
from stopwatch import EDITS, PASSAGES, Run, Stopwatch, long_story, seconds

from planwrite import settings
from planwrite.models.batching import BatchedModel
from planwrite.models.download import locate
from planwrite.models.loading import causal_config, load_model, load_network

_MANUAL = Path(__file__).parents[1] / "docs"
_WINDOW, _WINDOWS = 512, 4
_ROUNDINGS = {"llama_cpp": "Q8_0", "llama_cpp_q4": "Q4_0"}
_INSTRUCTIONS = ("more vivid", "simpler", "tenser", "half as long")
_MOST_PERPLEXITY_RATIO = 1.5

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
    """They take turns, so that a machine whose speed drifts is fair to each."""
    revisions = zip(PASSAGES, _INSTRUCTIONS, strict=True)
    trials: dict[str, list[Callable[[], Run]]] = {
        "suggestions": [partial(watch.suggest, edit) for edit in EDITS],
        "story": [watch.story],
        "paragraph": [partial(watch.continued, passage) for passage in PASSAGES[:2]],
        "revision": [partial(watch.revised, *revision) for revision in revisions],
    }
    figures: Figures = {}
    for task, own in trials.items():
        print(f"Timing {task}.", file=sys.stderr)
        times, first_text = defaultdict[str, list[float]](list), []
        for trial in own:
            times["planwrite"].append((run := apart(trial)).seconds)
            first_text.append(run.first_text)
            for name, peer in peers.items():
                # It is far the slowest, and would take most of an hour over these.
                if name != "transformers" or task in ("suggestions", "story"):
                    times[name].append(apart(partial(run.replay, peer)))
        means = figures[f"{task}_s"] = {name: fmean(each) for name, each in times.items()}
        prefix = "" if task == "suggestions" else f"{task}_"
        figures[f"{prefix}first_text_s"] = fmean(first_text)
        for name in ("transformers", *_ROUNDINGS):
            speedup = means[name] / means["planwrite"] if name in means else None
            figures[f"{prefix}speedup_vs_{name}"] = speedup
        print(json.dumps(means), file=sys.stderr)
    return figures


def perplexity(model: BatchedModel, peers: dict[str, Any], text: str) -> Figures:
    print("Measuring perplexity.", file=sys.stderr)
    tokens = model.tokenizer.encode(text)
    if len(tokens) < _WINDOW * _WINDOWS:
        sys.exit(f"The text has {len(tokens)} tokens. Give one with {_WINDOW * _WINDOWS} or more.")
    stride = len(tokens) // _WINDOWS
    windows = [tokens[n * stride :][:_WINDOW] for n in range(_WINDOWS)]
    scored = (_WINDOW - 1) * _WINDOWS
    ours = sum(model.log_likelihoods([(w[:1], w[1:])], lambda: None)[0] for w in windows)
    found = {"planwrite": math.exp(-ours / scored)}
    for name, peer in peers.items():
        theirs = apart(partial(sum, map(peer.log_likelihood, windows)))
        found["bf16" if name == "transformers" else name] = math.exp(-theirs / scored)
    if max(found.values()) > _MOST_PERPLEXITY_RATIO * found["bf16"]:
        sys.exit(f"These are not all the same model. Their perplexities are {found}.")
    return {
        "perplexity_tokens": scored,
        "perplexity": found,
        "perplexity_ratio": found["planwrite"] / found["bf16"],
    }


def llama_cpp_peers(folder: Path, scratch: Path) -> dict[str, Any]:
    if not find_spec("llama_cpp"):
        return {}
    from gguf_file import WORD_SPLITTERS, write_gguf

    if causal_config(folder).model_type not in WORD_SPLITTERS:
        return {}
    write_gguf(folder, source := scratch / "model.gguf")
    peers = {name: LlamaCpp(source, rounding) for name, rounding in _ROUNDINGS.items()}
    source.unlink()
    return peers


def against_peers(watch: Stopwatch, folder: Path, text: str) -> Figures:
    figures = bandwidth(watch, folder)
    with tempfile.TemporaryDirectory() as scratch:
        peers = apart(lambda: llama_cpp_peers(folder, Path(scratch)))
        peers["transformers"] = apart(
            lambda: Transformers(load_network(folder, torch.bfloat16).to(watch.model.device))
        )
        return figures | side_by_side(watch, peers) | perplexity(watch.model, peers, text)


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
