"""Keep on disk what a launch works out from a model's files, so that the next one need not."""

import hashlib
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import torch

from planwrite import settings
from planwrite.models.cpu.tiles import INSTRUCTIONS
from planwrite.models.download import weight_files
from planwrite.models.interface import Words

_SMALLEST_MODEL_BYTES = 100e6
"""A smaller one loads in a moment."""
_MODELS_KEPT = 2
_BYTES_LEFT_FREE = 5e9
_SUFFIX = ".rounded"
_CHECKSUM_WORDS = 2


class Shelf:
    """Whatever goes wrong here, the caller merely does the work again."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder

    @staticmethod
    def of_model(model: Path) -> "Shelf":
        """A change to the model's files or to the engine gives a new, empty shelf."""
        files = [path.stat() for path in (model / "config.json", *weight_files(model))]
        cache = settings.cache_folder()
        if not cache or sum(file.st_size for file in files) < _SMALLEST_MODEL_BYTES:
            return Shelf(None)
        engine = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
        stamps = [(file.st_size, file.st_mtime_ns, file.st_ctime_ns) for file in files]
        owner = digest(model.resolve())
        folder = cache / f"{owner}-{digest([stamps, INSTRUCTIONS, engine])}{_SUFFIX}"
        with suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            os.utime(folder)
            others = sorted({*cache.glob(f"*-*{_SUFFIX}")} - {folder}, key=os.path.getmtime)
            current = [other for other in others if not other.name.startswith(owner)]
            for other in {*others} - {*current[1 - _MODELS_KEPT :]}:
                shutil.rmtree(other)
        return Shelf(folder)

    def put(self, name: str, words: Words) -> None:
        with suppress(OSError):
            if self._folder and shutil.disk_usage(self._folder).free > _BYTES_LEFT_FREE:
                # A new file, since cutting short one that another launch has mapped would crash it.
                (self._folder / name).unlink(missing_ok=True)
                with (self._folder / name).open("xb") as file:
                    file.writelines([words.data, _checksum(words).data])

    def get(self, name: str, count: int) -> Words | None:
        """Mapped into memory, not copied. None if there is no such file, or it is not whole."""
        if not self._folder:
            return None
        path, size = str(self._folder / name), count + _CHECKSUM_WORDS
        # Unlike NumPy's, torch's map holds no file open, and macOS allows only 256.
        with suppress(RuntimeError):
            stored = torch.from_file(path, shared=False, size=size, dtype=torch.int32).numpy()
            if np.array_equal(stored[count:], _checksum(stored[:count])):
                return stored[:count]
        return None

    def get_or_make(self, name: str, count: int, make: Callable[[], Words]) -> Words:
        if (words := self.get(name, count)) is None:
            self.put(name, words := make())
        return words


def digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def _checksum(words: Words) -> Words:
    """As quick as reading. The size is there for a file that a crash has left as zeros."""
    return np.array([words.size, words.sum(dtype=np.int32)]).astype(np.int32)
