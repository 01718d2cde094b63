"""A file of stories that grows a line at a time, so that an interrupted run can go on."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from planwrite.errors import PlanWriteError
from planwrite.story import Story
from planwrite.text.limits import MAX_SEED
from planwrite.writing.draft import Draft
from planwrite.writing.plain_samples import is_sampled_whole

_LINE_START = b'{"title": '
_SETTINGS = {
    **{key: key for key in ("schema", "creativity", "tone", "storyline", "outline")},
    "characters": "cast",
    "avoid": "list of words to avoid",
    "constrained": "choice of --unconstrained",
    "no_repeats": "choice of --allow-repeats",
    "true_outline": "share of the true outline",
}


class StoryFile:
    def __init__(self, path: Path, file: BinaryIO) -> None:
        self._path, self._file = path, file
        self._stories: list[dict[str, Any]] = []
        self._sound_bytes = 0
        self._ends_line = True
        file.seek(0)
        for number, line in enumerate(file, 1):
            try:
                if line.strip():
                    self._stories.append(Story(**json.loads(line)).to_dict())
            except (ValueError, TypeError) as error:
                cut_short = isinstance(error, ValueError) and not line.endswith(b"\n")
                if cut_short and _LINE_START.startswith(line[: len(_LINE_START)]):
                    break
                raise PlanWriteError(
                    f"Line {number} of {path} is not a story from PlanWrite. "
                    "Choose another --out file."
                ) from error
            self._sound_bytes += len(line)
            self._ends_line = line.endswith(b"\n")

    @property
    def seed(self) -> int | None:
        """The seed that the run began with."""
        return self._stories[0]["seed"] if self._stories else None

    def still_to_write(self, drafts: Sequence[Draft]) -> list[Draft]:
        """The drafts that the file lacks. A title that is listed again gets the next seed."""
        written = {(story["title"], story["seed"]): story for story in self._stories}
        if drafts and self.seed not in (None, drafts[0].seed):
            raise self._mixed("seed")
        repeats: Counter[str] = Counter()
        missing = []
        for draft in drafts:
            draft.seed = (draft.seed + repeats[draft.title]) % (MAX_SEED + 1)
            repeats[draft.title] += 1
            if story := written.get((draft.title, draft.seed)):
                self._check_same_request(draft, story)
            else:
                missing.append(draft)
        if self._stories and drafts and self._stories[0]["model"] != drafts[0].model:
            raise self._mixed("model")
        return missing

    def append(self, story: Story) -> None:
        line = json.dumps(story.to_dict(), ensure_ascii=False).encode() + b"\n"
        self._file.truncate(self._sound_bytes)
        self._sound_bytes += self._file.write(line if self._ends_line else b"\n" + line)
        self._ends_line = True
        self._file.flush()
        os.fsync(self._file.fileno())

    def _check_same_request(self, draft: Draft, story: dict[str, Any]) -> None:
        asked = draft.to_story(draft.model).to_dict()
        if draft.rules.true_outline:
            asked["outline"] = []
        for key, setting in _SETTINGS.items():
            left_to_model = key in ("storyline", "outline") and not any(asked[key])
            if not left_to_model and asked[key] != story[key]:
                raise self._mixed(setting)
        if len(asked["sentences"]) != len(story["sentences"]) and not is_sampled_whole(draft):
            raise self._mixed("length")

    def _mixed(self, setting: str) -> PlanWriteError:
        return PlanWriteError(
            f"{self._path} holds stories with another {setting}. "
            "Repeat the earlier options to resume, or choose another --out file."
        )


@contextmanager
def open_story_file(path: Path) -> Iterator[StoryFile]:
    lock = path.with_name(f".{path.name}.lock")
    try:
        with path.open("a+b") as file, FileLock(lock, blocking=False):
            try:
                yield StoryFile(path, file)
            finally:
                if os.name == "posix":  # Elsewhere, releasing the lock removes it.
                    lock.unlink(missing_ok=True)
    except Timeout as error:
        raise PlanWriteError(
            f"Another run is writing {path}. Wait for it, or choose another --out file."
        ) from error
    except OSError as error:
        raise PlanWriteError(
            f"Cannot write {path} ({error.strerror}). Check its folder and the disk's free space, "
            "then run the command again."
        ) from error
