"""A file of stories that grows a line at a time, so that an interrupted run can go on."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout
from tqdm import tqdm

from planwrite.drafts.draft import Draft
from planwrite.errors import PlanWriteError
from planwrite.generation.loaded_models import ModelSlot
from planwrite.generation.unattended import Commission, load_with_progress
from planwrite.story import Story
from planwrite.text.limits import MAX_SEED

_LINE_START = b'{"title": '
_SETTINGS = {
    **{key: key for key in ("schema", "creativity", "tone", "storyline", "outline")},
    "words": "length",
    "characters": "cast",
    "avoid": "list of words to avoid",
    "constrained": "choice of --unconstrained",
    "no_repeats": "choice of --allow-repeats",
    "true_outline": "share of the true outline",
}


def fill_story_file(
    path: Path,
    drafts: Sequence[Draft],
    commission: Commission,
    seed: int | None,
    on_story: Callable[[Story], object],
) -> int:
    """Write the stories that the file lacks, and count them. With no seed, the file's is kept."""
    with open_story_file(path) as file:
        seed = next(own for own in (seed, file.seed, drafts[0].seed) if own is not None)
        for draft in drafts:
            draft.seed = seed
        if missing := file.still_to_write(drafts, commission):
            writer = load_with_progress(ModelSlot(), missing[0].model)
            done = len(drafts) - len(missing)
            with commission.writing(missing, writer) as stories:
                for story in tqdm(stories, "Writing", len(drafts), initial=done, unit="story"):
                    file.append(story)
                    on_story(story)
    return len(missing)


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

    def still_to_write(self, drafts: Sequence[Draft], commission: Commission) -> list[Draft]:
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
                self._check_same_request(commission.as_asked(draft).to_dict(), story)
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

    def _check_same_request(self, asked: dict[str, Any], story: dict[str, Any]) -> None:
        for key, setting in _SETTINGS.items():
            left_to_model = key in ("storyline", "outline") and not any(asked[key])
            if not left_to_model and asked[key] != story[key]:
                raise self._mixed(setting)
        if not asked["words"] and len(asked["sentences"]) not in (0, len(story["sentences"])):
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
