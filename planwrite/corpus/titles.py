"""A file of titles: a title a line, a table, or JSON Lines."""

from dataclasses import dataclass
from typing import Any

from planwrite.corpus import files
from planwrite.errors import PlanWriteError
from planwrite.text.sentences import one_line

TITLE_COLUMNS = ("title", "storytitle", "prompt", "titles", "prompts")


@dataclass(frozen=True)
class TitleRow:
    line: int
    title: str
    storyline: str | list[str] = ""
    outline: str | list[str] = ""


def read_titles(source: files.Source) -> list[TitleRow]:
    is_table = files.suffix(source) in (".csv", ".tsv", *files.WORKBOOKS, *files.JSON)
    table = files.read_table(source, TITLE_COLUMNS) if is_table else _plain_list(source)
    if table is None:
        raise PlanWriteError(
            f"{source} has no column named title, storytitle or prompt. Add one as a header, "
            "or save a plain list of titles as a .txt file."
        )
    if not table.records:
        raise PlanWriteError(f"{source} has no titles. Put one on each line.")
    return [_row(source, number, values) for number, values in table.records]


def title_in(source: files.Source, number: int, values: dict[str, Any]) -> str:
    title = next((values[name] for name in TITLE_COLUMNS if name in values), None)
    if type(title) not in (str, int) or not one_line(str(title)):
        raise PlanWriteError(
            f"Line {number} of {source} has no title. Add one, or remove the line."
        )
    return one_line(str(title))


def _plain_list(source: files.Source) -> files.Table | None:
    text = files.read_text(source)
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    # Only the first line can be a header here: "Title" further down is a title.
    first = lines[0][1] if lines else ""
    if files.column_name(first) in TITLE_COLUMNS:
        lines = lines[1:]
    elif "\t" in first.strip() or files.parse_table(source, first, TITLE_COLUMNS):
        return files.parse_table(source, text, TITLE_COLUMNS)
    return files.Table({}, [(number, {"title": line}) for number, line in lines])


def _row(source: files.Source, number: int, values: dict[str, Any]) -> TitleRow:
    plans = [values.get(name) or "" for name in ("storyline", "outline")]
    if not all(isinstance(p, str | list) and all(isinstance(i, str) for i in p) for p in plans):
        raise PlanWriteError(
            f"Line {number} of {source} has a plan that is not text. Give text or a list of texts."
        )
    return TitleRow(number, title_in(source, number, values), *plans)
