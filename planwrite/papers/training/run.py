"""One run of `planwrite train`, whichever system it trains, and the folder that it writes to."""

import json
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol

from accelerate import Accelerator
from filelock import FileLock, Timeout
from safetensors.torch import save

from planwrite.atomic import write_atomically
from planwrite.errors import PlanWriteError
from planwrite.models import hardware
from planwrite.papers import checkpoint
from planwrite.papers.checkpoint import DESCRIPTION, PROGRESS, Checkpoint
from planwrite.papers.prepared_corpus import Prepared
from planwrite.papers.training.loop import Outcome
from planwrite.papers.training.presets import Precision, Recipe

Run = dict[str, Any]
"""Every setting that affects the weights, in JSON form."""


def described(settings: dict[str, Any], recipe: Recipe) -> Run:
    steps = {k.replace("_", " "): v for k, v in asdict(recipe).items() if k != "precision"}
    return dict(json.loads(json.dumps(settings | steps)))


def has_finished(folder: Path, run: Run) -> bool:
    """Refuses a folder that holds anything but this run."""
    started = folder / PROGRESS / DESCRIPTION
    made = Checkpoint(folder).description.made if (folder / DESCRIPTION).exists() else {}
    try:
        earlier = made.get("run") or (json.loads(started.read_bytes()) if started.exists() else {})
        is_empty = not folder.exists() or all(path.name == PROGRESS for path in folder.iterdir())
    except (OSError, ValueError):
        earlier, is_empty = {}, False
    if not (earlier or is_empty):
        raise PlanWriteError(f"{folder} is not an empty folder. Choose another --out.")
    compared = [*earlier, "sizes"] if earlier else []  # Earlier releases had no such setting.
    if changed := [name for name in compared if earlier.get(name) != run.get(name)]:
        raise PlanWriteError(
            f"{folder} holds a training that differs in its {changed[0]}. "
            "Repeat the earlier options to resume, or choose another --out."
        )
    return bool(made.get("finished"))


@contextmanager
def claimed(folder: Path, run: Run) -> Iterator[None]:
    started = folder / PROGRESS / DESCRIPTION
    if not started.exists():
        write_atomically(started, json.dumps(run).encode())
    try:
        with FileLock(folder / PROGRESS / "lock", blocking=False):
            try:
                yield
            except PlanWriteError:
                # With nothing learned yet, the folder is free for a corrected command.
                if not any(folder.rglob("*.safetensors")):
                    clear_progress(folder)
                raise
    except Timeout as error:
        raise PlanWriteError(
            f"Another command is training {folder}. Wait for it, or choose another --out."
        ) from error


def clear_progress(folder: Path) -> None:
    shutil.rmtree(folder / PROGRESS, ignore_errors=True)


class Trainer(Protocol):
    def train(self, progress_folder: Path) -> dict[str, Outcome]: ...

    def save(self, folder: Path, outcomes: dict[str, Outcome], made: dict[str, object]) -> None: ...


def run_training(
    run: Run,
    precision: Precision,
    make_trainer: Callable[[Accelerator], Trainer],
    corpus: Prepared,
    folder: Path,
) -> None:
    """Goes on from where an earlier run into the same folder stopped."""
    is_finished = has_finished(folder, run)
    accelerator = new_accelerator(precision)
    is_main = accelerator.is_main_process
    accelerator.wait_for_everyone()
    if not is_finished:
        with (
            claimed(folder, run) if is_main else nullcontext(),
            hardware.memory_errors_explained("Lower --batch-size, or choose a smaller preset."),
        ):
            trainer = make_trainer(accelerator)
            outcomes = trainer.train(folder / PROGRESS)
            is_finished = all(outcome.is_finished for outcome in outcomes.values())
            if is_main:
                made = {"run": run, "finished": is_finished, "corpus": corpus.manifest}
                trainer.save(folder, outcomes, made | _circumstances(accelerator, outcomes))
    if is_main:
        if is_finished:
            clear_progress(folder)
        checkpoint.register(folder)
        state = "is trained" if is_finished else "can be used, or trained on without --max-steps"
        print(f"{folder} {state}.", file=sys.stderr)
    accelerator.end_training()


def new_accelerator(precision: Precision) -> Accelerator:
    device = hardware.best_device()
    has_bfloat16 = hardware.has_bfloat16(device)
    if precision == "bf16" and not has_bfloat16:
        raise PlanWriteError("This processor has no bfloat16 instructions. Leave out --precision.")
    # Not every layer here is known to work in mixed precision on a Mac.
    is_mixed = precision == "bf16" or (precision == "auto" and has_bfloat16 and device != "mps")
    return Accelerator(cpu=device == "cpu", mixed_precision="bf16" if is_mixed else "no")


def weights_file(outcomes: dict[str, Outcome]) -> bytes:
    parts = ((part, outcome.weights) for part, outcome in outcomes.items())
    return save(
        {f"{part}.{name}": value for part, weights in parts for name, value in weights.items()}
    )


def _circumstances(accelerator: Accelerator, outcomes: dict[str, Outcome]) -> dict[str, object]:
    return {
        "date": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": {name: version(name) for name in ("planwrite", "torch", "accelerate")},
        "device": accelerator.device.type,
        "processes": accelerator.num_processes,
        "mixed_precision": accelerator.mixed_precision,
        "steps": {part: outcome.steps for part, outcome in outcomes.items()},
        "seconds": round(sum(outcome.seconds for outcome in outcomes.values())),
    }
