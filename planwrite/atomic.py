"""Write a file so that a kill or a full disk leaves either the old one or the new one."""

import os
from contextlib import suppress
from pathlib import Path

from planwrite.errors import PlanWriteError


def write_atomically(path: Path, content: bytes) -> None:
    partial = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        raise PlanWriteError(
            f"Cannot write {path} ({error.strerror}). Check its folder and the disk's free space, "
            "then run the command again."
        ) from error
