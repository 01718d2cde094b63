"""Read a user's file as text, or as a table from CSV, Excel or JSON."""

import csv
import io
import json
import math
import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

from planwrite.errors import PlanWriteError
from planwrite.files.kinds import other_kind, why_not_utf8
from planwrite.files.workbooks import Rows, fewest_rows, read_sheets
from planwrite.text.escaping import unescape_cell
from planwrite.text.sentences import one_line

MAX_BYTES = 200_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 16_384
MAX_CELLS = 20_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
JSON = (".jsonl", ".ndjson", ".json")
FAULT = "?"
"""The only key of a record that could not be read. Its value is why, as in "has no title"."""
HEADER_WITHIN = 30
SEPARATORS = "\t;,|"
_LONGEST_HEADER = 10_000
_NOT_AN_OBJECT = "is not a JSON object"
_TOO_WIDE = "has more cells than the header"
_ERROR_CELL = "has a spreadsheet's error, such as #NAME?, in place of a value"
_REMEDIES = {
    _NOT_AN_OBJECT: "Put one whole object on each line.",
    _TOO_WIDE: "Put quotation marks around any cell that holds the separator, or name each column.",
    _ERROR_CELL: "Type the value again, as text.",
}
_ERRORS = ("#NAME?", "#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!")
_BLANK = re.compile(r"[\s\ufeff\u200b]*(```\w*\s*)?")

Records = list[tuple[int, dict[str, Any]]]


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes

    def __str__(self) -> str:
        return self.name


Source = Path | Upload


@dataclass(frozen=True)
class FileTable:
    source: Source
    labels: dict[str, str]
    """Each column's name, and its header as written."""
    records: Records
    """Each row's line number, and its values by column name."""
    repeated: Collection[str] = ()

    def first_of(self, names: Collection[str]) -> str | None:
        return next((name for name in names if name in self.labels), None)

    def rows(self, used: Collection[str]) -> Records:
        """The rows, of which some may be a `FAULT`. Only the `used` columns are checked."""
        used = [name for name in used if name in self.labels]
        if twice := [name for name in used if name in self.repeated]:
            raise PlanWriteError(
                f"{self.source} has two columns named {twice[0]}. Rename one of them."
            )
        return [
            (number, {FAULT: _ERROR_CELL} if any(row.get(n) in _ERRORS for n in used) else row)
            for number, row in self.records
        ]

    def sound_rows(self, used: Collection[str]) -> Records:
        rows = self.rows(used)
        for number, values in rows:
            if fault := values.get(FAULT):
                raise PlanWriteError(f"Line {number} of {self.source} {fault}. {_REMEDIES[fault]}")
        return rows


def column_name(label: str) -> str:
    """`Story Title`, `story_title` and `storytitle` are one name."""
    return re.sub(r"[\W_]", "", label).lower()


def cell_text(values: dict[str, Any], column: str) -> str:
    """On one line. JSON's null and NaN are empty."""
    value = values.get(column)
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    text = str(value)
    return text if text.isalnum() and text.isascii() else one_line(text)


def suffix(source: Source) -> str:
    return Path(source.name).suffix.lower()


def is_blank(text: str) -> bool:
    """Nothing to see, or only the fence that comes with text copied from a chat."""
    return bool(_BLANK.fullmatch(text))


def is_json(source: Source, text: str) -> bool:
    return suffix(source) in JSON or bool(re.match(r'\s*(\[\s*)?\{\s*"', text))


def is_rounded(cell: str) -> bool:
    """Whether a spreadsheet saved a long id as, say, 1.23457E+11, so that different ids collide."""
    return bool(re.fullmatch(r"\d([.,]\d+)?E\+\d+", cell))


def read_text(source: Source, most_bytes: int = MAX_BYTES) -> str:
    content = read_bytes(source, most_bytes)
    if kind := other_kind(content):
        raise PlanWriteError(f"{source} {kind}")
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
        if "\0" in text:
            raise ValueError
    except ValueError as error:
        raise PlanWriteError(f"{source} {why_not_utf8(content)}") from error
    return text


def filled_lines(source: Source, text: str) -> list[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    _check_size(source, rows=text.count("\n"))
    return [(n, line) for n, line in enumerate(text.split("\n"), 1) if not is_blank(line)]


def read_table(source: Source, wanted: Collection[str]) -> FileTable | None:
    """The header is the row with wanted columns, or the first of two cells if none is wanted."""
    if suffix(source) in WORKBOOKS:
        return _workbook(source, wanted)
    return parse_table(source, read_text(source), wanted)


def parse_table(source: Source, text: str, wanted: Collection[str]) -> FileTable | None:
    if is_json(source, text):
        return _json(source, text)
    top = [line[:_LONGEST_HEADER] for line in text.split("\n", HEADER_WITHIN)[:HEADER_WITHIN]]
    fits = {}
    for separator in SEPARATORS:
        rows = [(0, next(csv.reader([line], delimiter=separator))) for line in top]
        if (header := _header_index(rows, wanted)) is not None:
            fits[separator] = len(rows[header][1])
    if not fits:
        return None
    return _table(source, _csv_rows(source, text, max(fits, key=fits.__getitem__)), wanted)


def read_bytes(source: Source, most: int = MAX_BYTES) -> bytes:
    try:
        if isinstance(source, Path) and source.is_dir():
            raise PlanWriteError(f"{source} is a folder. Give a file in it.")
        with source.open("rb") if isinstance(source, Path) else io.BytesIO(source.content) as file:
            content = file.read(most + 1)
    except OSError as error:
        raise PlanWriteError(f"Cannot read {source} ({error.strerror}). Check the path.") from error
    if len(content) > most:
        raise PlanWriteError(f"{source} is larger than {most // 10**6} MB. Split it.")
    return content


def is_surely_longer(source: Source, rows: int) -> bool:
    """So that a workbook, which is slow to read, can be refused unread."""
    return suffix(source) in WORKBOOKS and fewest_rows(read_bytes(source)) > rows + HEADER_WITHIN


def _check_size(source: Source, rows: int = 0, columns: int = 0, cells: int = 0) -> None:
    for noun, count, most in (
        ("rows", rows, MAX_ROWS),
        ("columns", columns, MAX_COLUMNS),
        ("cells", cells or rows * columns, MAX_CELLS),
    ):
        if count > most:
            raise PlanWriteError(
                f"{source} has more than {most:,} {noun}, counting empty ones. "
                "Remove what is not needed, or split it."
            )


def _json(source: Source, text: str) -> FileTable:
    """JSON Lines, a list of objects numbered as lines are, or in a .json file one object."""
    _check_size(source, cells=sum(map(text.count, ",[{")))
    if (suffix(source) == ".json" or re.match(r"\s*\[\s*\{", text)) and not re.search(
        r"\}[^\S\n]*\n\s*\{", text
    ):
        whole = _whole_json(source, text)
        whole = whole if isinstance(whole, list) else [whole]
        _check_size(source, rows=len(whole))
        objects = list(enumerate(whole, 1))
    else:
        objects = [(number, _json_or_none(line)) for number, line in filled_lines(source, text)]
    labels: dict[str, str] = {}
    records = []
    for number, values in objects:
        if isinstance(values, dict):
            if new := [key for key in values if key not in labels]:
                _check_size(source, len(objects), len(labels) + len(new))
                labels |= {key: column_name(key) for key in new}
            records.append((number, {labels[k]: v for k, v in values.items() if labels[k]}))
        else:
            records.append((number, {FAULT: _NOT_AN_OBJECT}))
    table = FileTable(source, {name: key for key, name in sorted(labels.items())}, records)
    if not labels:  # Report the bad line now, rather than a missing column later.
        table.sound_rows(())
    return table


def table_of(source: Source, rows: Records) -> FileTable:
    """From rows whose keys are headers as written."""
    names = {label: column_name(label) for label in dict.fromkeys(k for _, r in rows for k in r)}
    _check_size(source, len(rows), len(names))
    repeated = {name for name, count in Counter(names.values()).items() if count > 1}
    records = [(number, {names[label]: v for label, v in row.items()}) for number, row in rows]
    return FileTable(source, {name: label for label, name in names.items()}, records, repeated)


def _whole_json(source: Source, text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise PlanWriteError(f"{source} is not JSON ({error}). Correct it there.") from error


def _json_or_none(line: str) -> Any:
    try:
        # Files that were joined keep their byte-order marks; lines cut from a list, their commas.
        return json.loads(line.lstrip("\ufeff").rstrip(", \t"))
    except (ValueError, RecursionError):
        return None


def _csv_rows(source: Source, text: str, separator: str) -> Rows:
    csv.field_size_limit(MAX_BYTES)
    _check_size(source, cells=text.count(separator) + text.count("\n"))
    lines = io.StringIO(text).readlines()
    # Unless strict, the csv module drops stray quotation marks and runs rows together.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows = []
    while (start := reader.line_num) < len(lines):
        try:
            cells = next(reader)
        except csv.Error as error:
            if not (cells := _typed_row(lines[start : reader.line_num], separator)):
                raise PlanWriteError(
                    f"Line {start + 1} of {source} has a cell that does not end. "
                    "Close its quotation marks."
                ) from error
        rows.append((start + 1, cells))
        if len(rows) > MAX_ROWS or len(cells) > MAX_COLUMNS:
            _check_size(source, len(rows), len(cells))
    return rows


def _typed_row(lines: list[str], separator: str) -> list[str]:
    """A row with spaces after a quoted cell, or one whose quotation marks are part of its text."""
    tidy = [re.sub(rf'" +(?=[{separator}]|$)', '"', line) for line in lines]
    with suppress(csv.Error):
        return next(csv.reader(tidy, delimiter=separator, skipinitialspace=True, strict=True))
    cells = lines[0].rstrip("\n").split(separator)
    is_whole = len(lines) == 1 and not any(cell.count('"') % 2 for cell in cells)
    return cells if is_whole else []


def _workbook(source: Source, wanted: Collection[str]) -> FileTable | None:
    tables = {}
    for name, rows in read_sheets(str(source), read_bytes(source)).items():
        if table := _table(source, rows, wanted):
            tables[name] = table
    if len(tables) > 1:
        raise PlanWriteError(
            f"{source} has more than one sheet to read ({', '.join(tables)}). Keep one of them."
        )
    return next(iter(tables.values()), None)


def _header_index(rows: Rows, wanted: Collection[str]) -> int | None:
    top = [[column_name(cell) for cell in cells] for _, cells in rows[:HEADER_WITHIN]]
    widths = [*map(_width, top), 0]
    if not wanted:
        filled = {index: sum(map(bool, names)) for index, names in enumerate(top) if any(names)}
        return min(filled, key=lambda index: filled[index] == 1, default=None)

    def likeness(index: int) -> tuple[int, ...]:
        """Rank the candidate header rows, since a caption such as "Titles" can match too."""
        opens_rows = not widths[index - 1] and widths[index + 1] > 0
        is_label = rows[index][1][0].rstrip().endswith(":")
        width = widths[index]
        return len(set(top[index]) & set(wanted)), not is_label, width > 1, opens_rows * width

    named = [index for index, names in enumerate(top) if any(name in wanted for name in names)]
    return max(named, key=likeness, default=None)


def _width(names: list[str]) -> int:
    return max((place for place, name in enumerate(names, 1) if name), default=0)


def _table(source: Source, rows: Rows, wanted: Collection[str]) -> FileTable | None:
    start = _header_index(rows, wanted)
    if start is None:
        return None
    header = rows[start][1]
    names = [column_name(cell) for cell in header]
    labels = {name: label.strip() for name, label in zip(names, header, strict=True) if name}
    _check_size(source, len(rows), len(labels))
    width = _width(names)
    is_workbook = suffix(source) in WORKBOOKS
    # Text in an unnamed last column is a note, unless it may be the rest of a wanted cell.
    if names[width - 1] in wanted:
        names = names[:width]
    # A workbook does not store the empty cells at the end of a row.
    unstored = dict.fromkeys(labels if is_workbook else (), "")
    records = []
    for number, cells in rows[start + 1 :]:
        # Files that were joined repeat their header.
        is_header = (len(labels) > 1 and len(cells) >= width) and all(
            column_name(cell) == name for cell, name in zip_longest(cells, names, fillvalue="")
        )
        if is_header or all(map(is_blank, filter(None, cells))):
            continue
        if not is_workbook and any(cell.strip() for cell in cells[len(names) :]):
            records.append((number, {FAULT: _TOO_WIDE}))
        else:
            values = dict(zip(names, map(unescape_cell, cells), strict=False))
            values.pop("", None)  # So that a role with no column never finds one with no header.
            records.append((number, unstored | values))
    repeated = {name for name, count in Counter(names).items() if name and count > 1}
    return FileTable(source, labels, records, repeated)
