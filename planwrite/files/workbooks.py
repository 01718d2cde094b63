"""The cells of an Excel workbook. Its size on disk says little about how much it holds."""

import io
import re
import zipfile
from contextlib import closing, suppress
from functools import lru_cache, partial

from planwrite.errors import PlanWriteError
from planwrite.files.kinds import EXCEL, other_kind

MAX_UNPACKED_BYTES = 200_000_000
MAX_XML_ELEMENTS = 5_000_000
"""A filled cell takes two to four."""
MAX_SPANNED_CELLS = 20_000_000
"""Counts the empty cells to the left of each row's last one, too."""
_LAST_ROW = 1_048_576
_END_OF_A_FILLED_ROW = re.compile(rb"</c></row>(?:(?<=[^>]</v></c></row>)|(?<=</is></c></row>))")

Rows = list[tuple[int, list[str]]]


@lru_cache(maxsize=1)  # A page reads an upload for its headers, and again for its rows.
def read_sheets(name: str, content: bytes) -> dict[str, Rows]:
    """Each sheet's numbered rows. A run of empty rows is given as its first."""
    try:
        _check_unpacked_size(name, content)
        return _sheets(name, content)
    except PlanWriteError:
        raise
    except Exception as error:  # Zip, XML and workbook errors share no base class.
        if (kind := other_kind(content)) not in (None, EXCEL):
            raise PlanWriteError(f"{name} {kind}") from error
        raise PlanWriteError(
            f"Cannot read {name} as a workbook. Save it as .xlsx or CSV."
        ) from error


def fewest_rows(content: bytes) -> int:
    """Whichever sheet is read has at least this many filled rows. Far quicker than reading it."""
    with suppress(Exception), zipfile.ZipFile(io.BytesIO(content)) as archive:  # Reading says why.
        sheets = [p for p in archive.infolist() if re.search(r"worksheets/[^/]+\.xml$", p.filename)]
        if sum(sheet.file_size for sheet in sheets) <= MAX_UNPACKED_BYTES:
            texts = (text for text in map(archive.read, sheets) if b"</c>" in text)
            return min(len(_END_OF_A_FILLED_ROW.findall(text)) for text in texts)
    return 0


def _check_unpacked_size(name: str, content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise _too_large(name, f"unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB")
        # Counting the XML's elements is far quicker than reading them.
        elements = 0
        for part in archive.infolist():
            with archive.open(part) as file:
                for chunk in iter(partial(file.read, 2**20), b""):
                    elements += chunk.count(b"<") - chunk.count(b"</")
    if elements > MAX_XML_ELEMENTS:
        raise _too_large(name, "has too many cells for a workbook")


def _sheets(name: str, content: bytes) -> dict[str, Rows]:
    from openpyxl import load_workbook  # type: ignore[import-untyped]

    sheets: dict[str, Rows] = {}
    cells = characters = 0
    book = load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
    with closing(book):
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # Or every row is as wide as the widest.
            rows = sheets[sheet.title] = []
            last_filled = 0
            for number, values in enumerate(sheet.values, 1):
                cells += len(values) or 1
                if cells > MAX_SPANNED_CELLS or number > _LAST_ROW:
                    raise _too_large(name, "has cells too far to the right or too far down")
                if values.count(None) < len(values):
                    last_filled = number
                    rows.append((number, ["" if v is None else _text(v) for v in values]))
                    characters += sum(map(len, rows[-1][1]))
                elif number == last_filled + 1:
                    rows.append((number, [""]))
                if characters > MAX_UNPACKED_BYTES:
                    raise _too_large(name, f"has over {MAX_UNPACKED_BYTES // 10**6} MB of text")
    return sheets


def _text(value: object) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _too_large(name: str, why: str) -> PlanWriteError:
    return PlanWriteError(f"{name} {why}. Copy the table alone to a new file, or save it as CSV.")
