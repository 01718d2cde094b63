"""The checkpoints that the app offers: those trained here, and those in its data folder."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from planwrite import settings
from planwrite.atomic import write_atomically
from planwrite.errors import PlanWriteError
from planwrite.models.checkpoint import Checkpoint, checkpoint_at


def _shelf() -> Path:
    return settings.data_folder() / "checkpoints"


def register(folder: Path) -> None:
    path = os.fsencode(folder.resolve())
    write_atomically(_shelf() / f"{hashlib.sha256(path).hexdigest()[:16]}.path", path)


def find_checkpoints() -> list[Checkpoint]:
    """One that has been moved or damaged is left out."""
    found = {}
    for entry in _shelf().glob("*"):
        with suppress(OSError, PlanWriteError):
            folder = Path(os.fsdecode(entry.read_bytes())) if entry.suffix == ".path" else entry
            if checkpoint := checkpoint_at(folder):
                found[folder.resolve()] = checkpoint
    return [found[folder] for folder in sorted(found)]
