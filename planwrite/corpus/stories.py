"""A file of stories, each with a title and perhaps the system that wrote it."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from planwrite.corpus import files
from planwrite.corpus.titles import TITLE_COLUMNS, title_in
from planwrite.errors import PlanWriteError
from planwrite.text.sentences import one_line

TEXT_COLUMNS = ("story", "text", "storytext", "sentences", "body", "completion", "output")
HEADER_NAMES = (*TITLE_COLUMNS, *TEXT_COLUMNS, "sentence1")


@dataclass(frozen=True)
class StoryRow:
    line: int
    title: str
    text: str
    system: str
    model: str


def read_stories(source: files.Source) -> list[StoryRow]:
    table = files.read_table(source, HEADER_NAMES)
    if not (table and table.first_of(TITLE_COLUMNS) and text_columns(table.labels)):
        raise PlanWriteError(
            f"{source} needs a title (or prompt) column, and a story (or text) column or "
            "sentence1, sentence2 and so on. Add them as a header."
        )
    if not table.records:
        raise PlanWriteError(f"{source} has no stories. Put one on each row.")
    return [
        StoryRow(
            number,
            title_in(source, number, values),
            _text(source, number, text_cells(values)),
            *(one_line(str(values.get(name) or "")) for name in ("system", "model")),
        )
        for number, values in table.sound_rows(story_columns(table))
    ]


def story_columns(table: files.Table) -> list[str]:
    return [*TITLE_COLUMNS, *text_columns(table.labels), "system", "model"]


def text_cells(values: dict[str, Any]) -> list[Any]:
    return [values[column] or "" for column in text_columns(values)]


def text_columns(names: Collection[str]) -> list[str]:
    numbered = [name for name in names if re.fullmatch(r"sentence\d{1,3}", name)]
    whole = [name for name in TEXT_COLUMNS if name in names]
    return sorted(numbered, key=lambda name: (len(name), name)) or whole[:1]


def _text(source: files.Source, number: int, cells: list[Any]) -> str:
    parts = [part for cell in cells for part in (cell if isinstance(cell, list) else [cell])]
    if not all(isinstance(part, str) for part in parts) or not "".join(parts).strip():
        raise PlanWriteError(f"Line {number} of {source} has no story. Add it, or remove the line.")
    return " ".join(filter(None, map(str.strip, parts)))
