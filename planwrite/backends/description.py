"""What a model can do, as far as that is known without loading it, and what to call it."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import PureWindowsPath
from typing import Literal

from planwrite import settings
from planwrite.errors import PlanWriteError
from planwrite.models.interface import Report
from planwrite.story import SCHEMAS, CoWriter, Schema, Style
from planwrite.text.outlines import OutlineKind
from planwrite.text.phrasing import listed

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_ROOTED = re.compile(r"[/\\~]|[A-Za-z]:[/\\]")
_PARENT_FOLDERS = re.compile(
    r"""(?<![\w:/\\.<])
    (?: /[^/\s]+/ | ~\w*[/\\] | [A-Za-z]:[/\\]+ | \\\\ )   # Where an absolute path begins
    (?: (?: (?![.,]\s) [^/\\\n] )* [^/\\\s'"(~] [/\\]+ )*   # Folders, whose names may have spaces
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class Backend:
    name: str
    """Finds the same model from any working folder."""
    load: Callable[[Report], CoWriter]
    size: Literal["large", "small", "remote"] = "large"
    """One large model is kept in memory at a time, beside a few small ones."""
    system: str = ""
    """What its stories are called in a study, if not after their schema."""
    schemas: tuple[Schema, ...] = tuple(SCHEMAS)
    usual_sentences: int | None = None
    """The length of the stories that it learned from, if it writes best at that length."""
    sentences_per_scene: float = 4
    outline_kind: OutlineKind | None = None
    """The only kind of outline that it can follow."""
    follows_style: bool = True
    """Whether it follows a tone and characters. Every model follows the words to avoid."""
    composes: bool = False
    """Whether its co-writer is a `Composer`, and so can finish, revise and write to a length."""
    knows_word: Callable[[str], bool] = lambda _: True
    is_repeatable: bool = True
    """The same request gives the same answer at no charge, so it may be made ahead of time."""
    methods: Mapping[Schema, str] = field(default_factory=dict)
    """How it writes under each schema, in words for a study's methods paragraph."""
    fault: str = ""
    """Why it cannot be loaded, if that is known already."""

    @property
    def public_name(self) -> str:
        return public_name(self.name)

    def lacks_word(self, keyword: str) -> bool:
        return bool(keyword) and not self.knows_word(keyword)

    def check_schema(self, schema: Schema) -> None:
        if schema not in self.schemas:
            raise PlanWriteError(
                f"{self.name} was trained for the {self.schemas[0]} schema, and this story is "
                f"{schema}. Start a {self.schemas[0]} story, or choose another model."
            )

    def check_composes(self, what: str) -> None:
        if not self.composes:
            raise PlanWriteError(
                f"{self.public_name} writes only one whole sentence at a time, so it cannot "
                f"{what}. Choose another model."
            )

    def ignored_settings(self, style: Style, *others: str) -> str:
        """A sentence that names the settings which it will not follow, with `others`, or ""."""
        given = {"the tone": style.tone, "the characters": style.characters}
        given["the notes"] = style.premise + style.notes + style.point_of_view + style.tense
        ignored = [name for name, value in given.items() if value and not self.follows_style]
        ignored += others
        return f"The checkpoint {self.public_name} ignores {listed(ignored)}." if ignored else ""


def public_name(model: str) -> str:
    """What to call the model in front of others: a folder's name, without the path to it."""
    if model.startswith(settings.SERVER_PREFIX):
        served = model.removeprefix(settings.SERVER_PREFIX)
        # llama.cpp and vLLM name a model after the path that they were given.
        return settings.SERVER_PREFIX + _folder_name(served) if _ROOTED.match(served) else model
    if not model or (_HUB_NAME.fullmatch(model) and not os.path.isdir(model)):  # noqa: PTH112
        return model
    return _folder_name(model)


def without_paths(message: str, model: str = "") -> str:
    """An error as others may read it, with each path cut down to its last part."""
    for known in filter(_ROOTED.match, [model, settings.default_model()]):
        folder = os.path.abspath(os.path.expanduser(known))  # noqa: PTH100, PTH111
        if len(PureWindowsPath(folder).parts) > 1:
            for spelling in sorted({known, folder}, key=len, reverse=True):
                message = message.replace(spelling, public_name(known))
    return _PARENT_FOLDERS.sub("", message)


def _folder_name(path: str) -> str:
    # A Windows path may be split at either slash, so this reads both kinds on any system.
    parts = PureWindowsPath(os.path.abspath(path)).parts  # noqa: PTH100
    if len(parts) > 3 and parts[-2] == "snapshots" and parts[-3].startswith("models--"):
        return parts[-3].removeprefix("models--").replace("--", "/")
    return parts[-1].rstrip("\\").rpartition("\\")[2] or "model"
