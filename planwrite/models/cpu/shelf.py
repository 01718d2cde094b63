"""Keep on disk what a launch works out from a model's files, so that the next one need not."""

import hashlib
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np

from planwrite import settings
from planwrite.models.cpu.tiles import INSTRUCTIONS
from planwrite.models.download import weight_files
from planwrite.models.interface import Words

_SMALLEST_MODEL_BYTES = 100e6
"""A smaller one loads in a moment."""
_MODELS_KEPT = 2
_BYTES_LEFT_FREE = 5e9
_SUFFIX = ".rounded"
_READERS, _WORDS_A_PIECE = 4, 2**19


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
                with (self._folder / name).open("wb") as file:
                    file.writelines([words.data, _checksum(words.size, _total(words))])

    def fill(self, name: str, words: Words) -> bool:
        """False if there is no such file, or it is not whole."""
        if not self._folder:
            return False
        path, flat = self._folder / name, words.reshape(-1)

        def read_piece(start: int) -> int:
            with path.open("rb") as file:
                file.seek(start * flat.itemsize)
                file.readinto((piece := flat[start : start + _WORDS_A_PIECE]).data)
            return _total(piece)

        with suppress(OSError), path.open("rb") as file, ThreadPoolExecutor(_READERS) as readers:
            total = sum(readers.map(read_piece, range(0, flat.size, _WORDS_A_PIECE)))
            file.seek(flat.nbytes)
            return file.read() == _checksum(flat.size, total)
        return False


def digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def _total(words: Words) -> int:
    return int(words.sum(dtype=np.int32))


def _checksum(size: int, total: int) -> bytes:
    """As quick as reading. The size is there for a file that a crash has left as zeros."""
    return np.array([size, total % 2**32], np.int64).tobytes()
