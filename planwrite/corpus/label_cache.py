"""Labels that are worked out once for each story, and kept as they come."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock
from tqdm import tqdm

from planwrite.errors import PlanWriteError

Text = Sequence[str]
_AT_ONCE = 128


class LabelCache:
    """A story is known by its text, so a label outlives a new split and is never another's."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def known(self, stories: Sequence[Text]) -> list[Any]:
        """None for a story with no label."""
        labels = self._read()
        return [labels.get(_key(story)) for story in stories]

    def get(
        self, stories: Sequence[Text], label: Callable[[Sequence[Text]], Sequence[Any]], name: str
    ) -> list[Any]:
        with self._appending() as file:
            labels = self._read()
            missing = list({key: s for s in stories if (key := _key(s)) not in labels}.values())
            with tqdm(desc=name, total=len(missing), leave=False, disable=None) as bar:
                for start in range(0, len(missing), _AT_ONCE):
                    some = missing[start : start + _AT_ONCE]
                    _write(file, some, label(some))
                    bar.update(len(some))
        return self.known(stories)

    def put(self, stories: Sequence[Text], labels: Sequence[Any]) -> None:
        with self._appending() as file:
            _write(file, stories, labels)

    def _read(self) -> dict[str, Any]:
        labels = {}
        with suppress(FileNotFoundError), self._path.open("rb") as file:
            for line in file:
                with suppress(ValueError, TypeError, KeyError):  # A kill cut this line short.
                    row = json.loads(line)
                    labels[row["story"]] = row["label"]
        return labels

    @contextmanager
    def _appending(self) -> Iterator[BinaryIO]:
        try:
            self._path.parent.mkdir(exist_ok=True)
            with FileLock(self._path.with_suffix(".lock")), self._path.open("ab") as file:
                yield file
        except OSError as error:
            raise PlanWriteError(
                f"Cannot write {self._path} ({error.strerror}). Check its folder and the disk's "
                "free space, then run the command again."
            ) from error


def _write(file: BinaryIO, stories: Sequence[Text], labels: Sequence[Any]) -> None:
    # The break comes first, to end any line that a kill left open.
    for story, label in zip(stories, labels, strict=True):
        file.write(b"\n" + json.dumps({"story": _key(story), "label": label}).encode())
    file.flush()


def _key(story: Text) -> str:
    return hashlib.sha256(json.dumps(list(story)).encode()).hexdigest()[:20]
