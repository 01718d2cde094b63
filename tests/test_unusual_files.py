"""Files that are of another kind than was wanted, or that hold far more than their size says."""

import gzip
import io
import json
import zipfile

import openpyxl
import pytest

from planwrite import PlanWriteError
from planwrite.files.reading import Upload, read_table
from planwrite.files.titles import read_titles
from planwrite.papers.two_stage.discourse.books8 import read_books8
from planwrite.study import sources

OPEN_DOCUMENT = "application/vnd.oasis.opendocument."
OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)


def zipped(parts):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, text in parts.items():
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED, 1)
    return content.getvalue()


def workbook(**cells):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for place, value in cells.items():
        book.active[place] = value
    book.save(content)
    return content.getvalue()


def with_rows(xml):
    with zipfile.ZipFile(io.BytesIO(workbook(A1="title"))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    return zipped(parts | {sheet: parts[sheet].replace(b"</sheetData>", xml + b"</sheetData>")})


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.docx", zipped({"word/document.xml": "<w/>"}), "is a Word document"),
        ("a.csv", zipped({"word/document.xml": "<w/>"}), "is a Word document"),
        ("a.xlsx", zipped({"word/document.xml": "<w/>"}), "is a Word document"),
        ("a.odt", zipped({"mimetype": f"{OPEN_DOCUMENT}text"}), "is an OpenDocument file"),
        ("a.ods", zipped({"mimetype": f"{OPEN_DOCUMENT}spreadsheet"}), "OpenDocument spreadsheet"),
        ("a.xls", OLD_OFFICE, "is an old Office file"),
        ("a.xlsx", OLD_OFFICE, "with a password"),
        ("a.pdf", b"%PDF-1.4\n1 0 obj\n<< /Type /Catalog >>\nendobj\n", "is a PDF"),
        ("a.csv", b"{\\rtf1\\ansi title}", "is rich text"),
        ("a.csv", workbook(A1="title", A2="Rain"), "is an Excel workbook"),
        ("a.xlsx", workbook(A1="title", A2="Rain")[:900], "cut short"),
        ("a.zip", zipped({"a.csv": "title\nRain"}), "is a zip archive"),
        ("a.csv.gz", gzip.compress(b"title\nRain"), "is a compressed file"),
        ("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01", "is not a text file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_of_another_kind_is_called_what_it_is(name, content, cause):
    with pytest.raises(PlanWriteError, match=cause):
        read_titles(Upload(name, content))


def test_books8_names_a_file_of_another_kind_too(tmp_path):
    (tmp_path / "a.docx").write_bytes(zipped({"word/document.xml": "<w/>"}))
    with pytest.raises(PlanWriteError, match="is a Word document"):
        read_books8(tmp_path / "a.docx")


def test_stray_cells_far_from_a_table_do_not_fill_the_space_between():
    content = workbook(A1="title", B1="n", A2="Rain", B2=2.0, XFD1="note", A20000="Snow")
    assert read_table(Upload("a.xlsx", content), ["title"]).records == [
        (2, {"title": "Rain", "n": "2", "note": ""}),
        (20000, {"title": "Snow", "n": "", "note": ""}),
    ]


def test_a_workbook_with_too_many_stories_is_refused_unread_but_blank_rows_do_not_count():
    def rows(cell):
        return with_rows(b"<row><c>%b</c></row>" % cell * 51_000)

    with pytest.raises(PlanWriteError, match="more than the 50,000 stories"):
        sources.from_file(Upload("a.xlsx", rows(b"<v>1</v>")))
    with pytest.raises(PlanWriteError, match="needs a story"):
        sources.from_file(Upload("a.xlsx", rows(b"<f>A1</f><v></v>")))


def far_right():
    rows = (f'<row r="{n}"><c r="XFD{n}" s="0"/></row>' for n in range(2, 1300))
    return with_rows("".join(rows).encode())


def wide_header():
    return ("title," + ",".join(f"c{n}" for n in range(5000)) + "\nRain" * 5000).encode()


def a_new_key_on_each_line():
    return "\n".join(json.dumps({"title": "Rain", f"c{n}": 1}) for n in range(5000)).encode()


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.xlsx", far_right, "too far to the right"),
        ("a.xlsx", lambda: with_rows(b'<row r="1100000"><c><v>1</v></c></row>'), "too far down"),
        ("a.xlsx", lambda: with_rows(b"<x/>" * 5_000_001), "too many cells"),
        ("a.xlsx", lambda: with_rows(b" " * 200_000_000), "unpacks to more than 200 MB"),
        ("a.csv", wide_header, "more than 20,000,000 cells"),
        ("a.csv", lambda: b"title" + b"," * 20_000 + b"\nRain", "more than 16,384 columns"),
        ("a.jsonl", a_new_key_on_each_line, "more than 20,000,000 cells"),
        ("a.txt", lambda: b"Rain" + b"\n" * 2_000_001, "more than 2,000,000 rows"),
    ],
)
def test_a_file_that_holds_too_much_is_refused(name, make, cause):
    with pytest.raises(PlanWriteError, match=cause):
        read_titles(Upload(name, make()))
