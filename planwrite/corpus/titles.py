"""A file of titles: a title a line, a table, or JSON Lines."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from planwrite.corpus import files
from planwrite.errors import PlanWriteError

_TITLE_COLUMNS = ("title", "storytitle", "prompt", "titles", "prompts")


@dataclass(frozen=True)
class TitleRow:
    line: int
    title: str
    storyline: str | list[str] = ""
    outline: str | list[str] = ""


def read_titles(path: Path) -> list[TitleRow]:
    records = _records(path)
    if records is None:
        raise PlanWriteError(
            f"{path} has no column named title, storytitle or prompt. Add one as a header, "
            "or save a plain list of titles as a .txt file."
        )
    if not records:
        raise PlanWriteError(f"{path} has no titles. Put one on each line.")
    return [_row(path, number, values) for number, values in records]


def _records(path: Path) -> list[files.Record] | None:
    suffix = path.suffix.lower()
    if suffix in (".xlsx", ".xlsm", ".xls", ".ods"):
        return files.workbook_records(path, _TITLE_COLUMNS)
    text = files.read_text(path)
    if suffix in (".jsonl", ".ndjson", ".json") or text.lstrip().startswith('{"'):
        return list(files.json_records(path, text))
    if suffix in (".csv", ".tsv"):
        return files.table_records(path, text, _TITLE_COLUMNS)
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    # In a plain list only the first line can be a header: "Title" further down is a title.
    first = lines[0][1] if lines else ""
    if files.column_name(first) in _TITLE_COLUMNS:
        lines = lines[1:]
    elif "\t" in first.strip() or files.table_records(path, first, _TITLE_COLUMNS) is not None:
        return files.table_records(path, text, _TITLE_COLUMNS)
    return [(number, {"title": line}) for number, line in lines]


def _row(path: Path, number: int, values: dict[str, Any]) -> TitleRow:
    title = next((values[name] for name in _TITLE_COLUMNS if name in values), None)
    if type(title) not in (str, int) or not str(title).strip():
        raise PlanWriteError(f"Line {number} of {path} has no title. Add one, or remove the line.")
    plans = [values.get(name) or "" for name in ("storyline", "outline")]
    if not all(isinstance(p, str | list) and all(isinstance(i, str) for i in p) for p in plans):
        raise PlanWriteError(
            f"Line {number} of {path} has a plan that is not text. Give text or a list of texts."
        )
    return TitleRow(number, str(title).strip(), *plans)
