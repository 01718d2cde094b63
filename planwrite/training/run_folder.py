"""The folder that a training run writes to. It belongs to one run, and to one command at a time."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from planwrite.atomic import write_atomically
from planwrite.errors import PlanWriteError
from planwrite.models.checkpoint import DESCRIPTION, PROGRESS, Checkpoint
from planwrite.training.presets import Recipe

Run = dict[str, Any]
"""All that decides the weights, as JSON holds it."""


def described(settings: dict[str, Any], recipe: Recipe) -> Run:
    steps = {k.replace("_", " "): v for k, v in asdict(recipe).items() if k != "precision"}
    return dict(json.loads(json.dumps(settings | steps)))


def is_finished(folder: Path, run: Run) -> bool:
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
    if changed := [name for name in earlier if earlier[name] != run.get(name)]:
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
