"""Read a user's file as text, or as a table from CSV, Excel or JSON."""

import csv
import io
import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from planwrite.errors import PlanWriteError
from planwrite.text.escaping import unescape_cell

MAX_BYTES = 200_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
JSON = (".jsonl", ".ndjson", ".json")
FAULT = "?"
"""With `keep_faulty`, the only key of a record that could not be read. Its value is why."""
_HEADER_WITHIN = 30
_LONGEST_HEADER = 10_000
_SEPARATORS = "\t;,|"

Rows = list[tuple[int, list[str]]]


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes

    def __str__(self) -> str:
        return self.name


Source = Path | Upload


@dataclass(frozen=True)
class Table:
    labels: dict[str, str]
    """Each column's name, and its header as written."""
    records: list[tuple[int, dict[str, Any]]]
    """Each row's line number, and its values by column name."""

    def first_of(self, names: Collection[str]) -> str | None:
        return next((name for name in names if name in self.labels), None)


def column_name(label: str) -> str:
    """`Story Title`, `story_title` and `storytitle` are one name."""
    return re.sub(r"[\W_]", "", label).lower()


def suffix(source: Source) -> str:
    return Path(source.name).suffix.lower()


def read_text(source: Source, most_bytes: int = MAX_BYTES) -> str:
    try:
        content = io.BytesIO(_read_bytes(source, most_bytes))
        text = io.TextIOWrapper(content, encoding="utf-8-sig").read()
        if "\0" in text:
            raise ValueError
    except ValueError as error:
        raise PlanWriteError(f"{source} is not UTF-8 text. Save it as UTF-8.") from error
    return text


def read_table(source: Source, wanted: Collection[str], keep_faulty: bool = False) -> Table | None:
    """The header is the row with a wanted column, or the first of two cells if none is wanted."""
    if suffix(source) in WORKBOOKS:
        return _workbook(source, wanted, keep_faulty)
    return parse_table(source, read_text(source), wanted, keep_faulty)


def parse_table(
    source: Source, text: str, wanted: Collection[str], keep_faulty: bool = False
) -> Table | None:
    if suffix(source) in JSON or text.lstrip().startswith('{"'):
        return _json(source, text, keep_faulty)
    top = [line[:_LONGEST_HEADER] for line in text.split("\n", _HEADER_WITHIN)[:_HEADER_WITHIN]]
    fits = {}
    for separator in _SEPARATORS:
        rows = [(0, next(csv.reader([line], delimiter=separator))) for line in top]
        if (header := _header_index(rows, wanted)) is not None:
            fits[separator] = len(rows[header][1])
    if not fits:
        return None
    rows = _csv_rows(source, text, max(fits, key=fits.__getitem__))
    return _table(source, rows, wanted, keep_faulty)


def _read_bytes(source: Source, most: int = MAX_BYTES) -> bytes:
    try:
        with source.open("rb") if isinstance(source, Path) else io.BytesIO(source.content) as file:
            content = file.read(most + 1)
    except OSError as error:
        raise PlanWriteError(f"Cannot read {source} ({error.strerror}). Check the path.") from error
    if len(content) > most:
        raise PlanWriteError(f"{source} is larger than {most // 10**6} MB. Split it.")
    return content


def _json(source: Source, text: str, keep_faulty: bool) -> Table:
    """JSON Lines, a list of objects numbered as lines are, or in a .json file one object."""
    if (suffix(source) == ".json" or re.match(r"\s*\[\s*\{", text)) and not re.search(
        r"\}\s*\n\s*\{", text
    ):
        whole = _json_or_none(text)
        objects = list(enumerate(whole if isinstance(whole, list) else [whole], 1))
    else:
        lines = enumerate(text.split("\n"), 1)
        objects = [(number, _json_or_none(line)) for number, line in lines if line.strip()]
    labels: dict[str, str] = {}
    records = []
    for number, values in objects:
        if isinstance(values, dict):
            labels |= {key: column_name(key) for key in values.keys() - labels.keys()}
            records.append((number, {labels[key]: value for key, value in values.items()}))
        elif keep_faulty:
            records.append((number, {FAULT: "it is not a JSON object"}))
        else:
            raise PlanWriteError(
                f"Line {number} of {source} is not a JSON object. "
                "Put one whole object on each line."
            )
    return Table({name: key for key, name in sorted(labels.items())}, records)


def _json_or_none(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _csv_rows(source: Source, text: str, separator: str) -> Rows:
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
            f"Line {line} of {source} has a cell that does not end. Close its quotation marks."
        ) from error
    return rows


def _workbook(source: Source, wanted: Collection[str], keep_faulty: bool) -> Table | None:
    import pandas as pd

    content = io.BytesIO(_read_bytes(source))
    try:
        sheets = pd.read_excel(content, sheet_name=None, header=None, dtype=str, na_filter=False)
    except Exception as error:  # Zip, XML and workbook errors share no base class.
        raise PlanWriteError(
            f"Cannot read {source} as a workbook. Save it as .xlsx or CSV."
        ) from error
    tables = {
        name: table
        for name, sheet in sheets.items()
        if (
            table := _table(
                source, list(enumerate(sheet.to_numpy().tolist(), 1)), wanted, keep_faulty
            )
        )
    }
    if len(tables) > 1:
        raise PlanWriteError(
            f"{source} has more than one sheet to read ({', '.join(tables)}). Keep one of them."
        )
    return next(iter(tables.values()), None)


def _header_index(rows: Rows, wanted: Collection[str]) -> int | None:
    top = [[column_name(cell) for cell in cells] for _, cells in rows[:_HEADER_WITHIN]]
    filled = {index: sum(map(bool, names)) for index, names in enumerate(top) if any(names)}
    named = [index for index in filled if not wanted or any(n in wanted for n in top[index])]
    # A row of one cell may be a heading above the table.
    return min(named, key=lambda index: filled[index] == 1, default=None)


def _table(source: Source, rows: Rows, wanted: Collection[str], keep_faulty: bool) -> Table | None:
    start = _header_index(rows, wanted)
    if start is None:
        return None
    header = rows[start][1]
    names = [column_name(cell) for cell in header]
    for name in wanted:
        if names.count(name) > 1:
            raise PlanWriteError(f"{source} has two columns named {name}. Rename one of them.")
    records = []
    for number, cells in rows[start + 1 :]:
        if any(cell.strip() for cell in cells[len(names) :]):
            if not keep_faulty:
                raise PlanWriteError(
                    f"Line {number} of {source} has more cells than the header. "
                    "Put quotation marks around any cell that holds the separator."
                )
            records.append((number, {FAULT: "it has more cells than the header"}))
        elif any(cell.strip() for cell in cells) and (cells != header or len(names) == 1):
            records.append((number, dict(zip(names, map(unescape_cell, cells), strict=False))))
    return Table({name: h.strip() for name, h in zip(names, header, strict=True) if name}, records)
