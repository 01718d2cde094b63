"""One run of `planwrite train`, whichever system it trains."""

import sys
from collections.abc import Callable
from contextlib import nullcontext
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Protocol

import torch
from accelerate import Accelerator
from safetensors.torch import save

from planwrite.corpus.prepared import Prepared
from planwrite.errors import PlanWriteError
from planwrite.models import catalogue, hardware
from planwrite.models.checkpoint import PROGRESS
from planwrite.training import run_folder
from planwrite.training.loop import Outcome
from planwrite.training.presets import Precision


class Trainer(Protocol):
    def train(self, progress_folder: Path) -> dict[str, Outcome]: ...

    def save(self, folder: Path, outcomes: dict[str, Outcome], made: dict[str, object]) -> None: ...


def run_training(
    run: run_folder.Run,
    precision: Precision,
    make_trainer: Callable[[Accelerator], Trainer],
    corpus: Prepared,
    folder: Path,
) -> None:
    """Goes on from where an earlier run into the same folder stopped."""
    is_finished = run_folder.is_finished(folder, run)
    accelerator = new_accelerator(precision)
    is_main = accelerator.is_main_process
    accelerator.wait_for_everyone()
    if not is_finished:
        with (
            run_folder.claimed(folder, run) if is_main else nullcontext(),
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
            run_folder.clear_progress(folder)
        catalogue.register(folder)
        state = "is trained" if is_finished else "can be used, or trained on without --max-steps"
        print(f"{folder} {state}.", file=sys.stderr)
    accelerator.end_training()


def new_accelerator(precision: Precision) -> Accelerator:
    on_gpu = torch.cuda.is_available()
    has_bfloat16 = torch.cuda.is_bf16_supported(False) if on_gpu else hardware.cpu_has_bfloat16()
    if precision == "bf16" and not has_bfloat16:
        raise PlanWriteError("This processor has no bfloat16 instructions. Leave out --precision.")
    is_mixed = has_bfloat16 and precision != "fp32"
    return Accelerator(cpu=not on_gpu, mixed_precision="bf16" if is_mixed else "no")


def weights_file(outcomes: dict[str, Outcome]) -> bytes:
    parts = ((part, outcome.weights) for part, outcome in outcomes.items())
    return save({f"{part}.{name}": value for part, own in parts for name, value in own.items()})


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
