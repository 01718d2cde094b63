"""Read a user's file as text, as JSON Lines or as a table."""

import csv
import io
import json
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from planwrite.errors import PlanWriteError, first_line

MAX_BYTES = 200_000_000
_HEADER_WITHIN = 30
_LONGEST_HEADER = 10_000
_SEPARATORS = "\t;,|"

Record = tuple[int, dict[str, Any]]
"""A line number, and the values on that line by column name."""

Rows = list[tuple[int, list[str]]]


def column_name(label: str) -> str:
    """`Story Title`, `story_title` and `storytitle` are one name."""
    return re.sub(r"[\W_]", "", label).lower()


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise PlanWriteError(f"Cannot read {path} ({error.strerror}). Check the path.") from error
    if len(content) > MAX_BYTES:
        raise PlanWriteError(f"{path} is larger than {MAX_BYTES // 10**6} MB. Split it.")
    return content


def read_text(path: Path) -> str:
    try:
        text = io.TextIOWrapper(io.BytesIO(read_bytes(path)), encoding="utf-8-sig").read()
        if "\0" in text:
            raise ValueError
    except ValueError as error:
        raise PlanWriteError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    return text


def json_records(path: Path, text: str) -> Iterator[Record]:
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            yield number, {column_name(key): value for key, value in json.loads(line).items()}
        except (ValueError, AttributeError, RecursionError) as error:
            raise PlanWriteError(
                f"Line {number} of {path} is not a JSON object. Put one whole object on each line."
            ) from error


def table_records(path: Path, text: str, wanted: Collection[str]) -> list[Record] | None:
    """The rows below the header, or None if no header has a wanted column."""
    top = [line[:_LONGEST_HEADER] for line in text.split("\n", _HEADER_WITHIN)[:_HEADER_WITHIN]]
    widths = {}
    for separator in _SEPARATORS:
        rows = [(0, next(csv.reader([line], delimiter=separator))) for line in top]
        if (header := _header_index(rows, wanted)) is not None:
            widths[separator] = len(rows[header][1])
    if not widths:
        return None
    separator = max(widths, key=widths.__getitem__)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append((line, cells))
            line = reader.line_num + 1
        # The csv module takes the rest of the file for one cell if a quotation never closes.
        if "\n" in "".join(rows[-1][1]) and text.count('"') % 2:
            line = rows[-1][0]
            raise csv.Error
    except csv.Error as error:
        raise PlanWriteError(
            f"Line {line} of {path} has a cell that does not end. Close its quotation marks."
        ) from error
    return _records(path, rows, wanted)


def workbook_records(path: Path, wanted: Collection[str]) -> list[Record] | None:
    """The rows of the one sheet whose header has a wanted column, or None if none has."""
    import pandas as pd

    content = io.BytesIO(read_bytes(path))
    try:
        sheets = pd.read_excel(content, sheet_name=None, header=None, dtype=str, na_filter=False)
    except Exception as error:  # Zip, XML and workbook errors share no base class.
        raise PlanWriteError(
            f"Cannot read {path} as a workbook ({first_line(error)}). Save it as .xlsx or CSV."
        ) from error
    tables = {
        name: records
        for name, sheet in sheets.items()
        if (records := _records(path, list(enumerate(sheet.to_numpy().tolist(), 1)), wanted))
    }
    if len(tables) > 1:
        raise PlanWriteError(
            f"{path} has more than one sheet to read ({', '.join(tables)}). Keep one of them."
        )
    return next(iter(tables.values()), None)


def _header_index(rows: Rows, wanted: Collection[str]) -> int | None:
    """Of the rows with a wanted name, the first that is not a one-cell heading above the table."""
    named = {
        index: sum(map(bool, cells))
        for index, (_, cells) in enumerate(rows[:_HEADER_WITHIN])
        if any(column_name(cell) in wanted for cell in cells)
    }
    return min(named, key=lambda index: named[index] == 1, default=None)


def _records(path: Path, rows: Rows, wanted: Collection[str]) -> list[Record] | None:
    start = _header_index(rows, wanted)
    if start is None:
        return None
    names = [column_name(cell) for cell in rows[start][1]]
    for name in wanted:
        if names.count(name) > 1:
            raise PlanWriteError(f"{path} has two columns named {name}. Rename one of them.")
    records = []
    for number, cells in rows[start + 1 :]:
        if any(cell.strip() for cell in cells[len(names) :]):
            raise PlanWriteError(
                f"Line {number} of {path} has more cells than the header. "
                "Put quotation marks around any cell that holds the separator."
            )
        repeats_header = len(names) > 1 and cells == rows[start][1]
        if any(cell.strip() for cell in cells) and not repeats_header:
            records.append((number, dict(zip(names, cells, strict=False))))
    return records
