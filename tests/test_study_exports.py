import codecs
import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.lab import Lab, export_of, unzipped

from planwrite.cli import main
from planwrite.files.reading import Upload
from planwrite.files.stories import read_stories
from planwrite.store.studies import StoryRecord
from planwrite.study import exclusion, vote_tables
from planwrite.study.exports import EXPORTS
from planwrite.study.records import Records
from planwrite.study.results import Results
from planwrite.votes import Vote


@pytest.fixture
def lab(database, database_in_use, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lab = Lab(database, titles=4, judgments=3)
    for participant, hero in {"pid1": "Ben", "pid2": "Ana", "pid3": "Ben"}.items():
        lab.arrive(study=lab.link, prolific_pid=participant).rate_all(hero)
    exclusion.exclude(lab.database, lab.id, "pid1", "too fast")
    lab.arrive().rate_all("Ana")
    return lab


def report(capsys, *arguments):
    assert main(["study", "report", *arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize(
    ("kind", "file"), [("csv", "v.csv"), ("jsonl", "v.jsonl"), ("all", "v.csv")]
)
def test_an_export_imported_again_gives_the_same_report(lab, capsys, kind, file):
    assert report(capsys, "Boxes")["provisional"]
    assert main(["study", "close", "Boxes"]) == 0
    original = report(capsys, "Boxes")
    assert original.pop("study")["counted_judgments"] == 12
    assert original["comparisons"][0]["wins"] == [4, 8]
    assert main(["study", "export", "Boxes", f"--format={kind}", f"--out={file}"]) == 0
    assert main(["study", "import", "Again", file]) == 0
    assert report(capsys, "--votes", file) == report(capsys, "Again") == original


@pytest.mark.parametrize("backend", ["sqlite"])
def test_a_csv_file_has_the_mark_that_excel_needs_and_a_pipe_does_not(lab, capsysbinary):
    for kind, export in [*EXPORTS.items()][1:]:
        command = ["study", "export", "Boxes", f"--format={kind}"]
        assert main(command) == main([*command, f"--out={export.file_name}"]) == 0
        piped = capsysbinary.readouterr().out
        mark = codecs.BOM_UTF8 * export.file_name.endswith(".csv")
        assert not piped.startswith(codecs.BOM_UTF8)
        assert Path(export.file_name).read_bytes() == mark + piped


def test_no_export_has_a_raters_id_or_link(lab):
    records = lab.records
    private = ["pid2", lab.link, *(rater.token for rater in records.raters.values())]
    private.append(records.design.completion_code)
    texts = [export_of(records, kind) for kind in EXPORTS.keys() - {"archive"}]
    assert not any(secret in text for secret in private for text in [*texts, unzipped(records)])


def test_the_methods_paragraph(lab):
    text = export_of(lab.records, "methods")
    for fact in (
        "4 pairs",
        "12 from 3 raters (2 through Prolific)",
        "1 for “too fast”",
        "provisional",
    ):
        assert fact in text


@given(st.text("a ,;\"'\n=+-@\té", min_size=1).map(str.strip).filter(bool))
def test_stories_survive_a_spreadsheet_safe_export(text):
    records = Records(None, None, [StoryRecord("s", "=1+1", text, "")], {}, [], [])
    exported = vote_tables.stories(records)
    assert not any(cell[0] in "=+-@" for row in csv.reader(io.StringIO(exported)) for cell in row)
    [row] = read_stories(Upload("s.csv", exported.encode()))
    assert (row.title, row.text) == ("=1+1", text)


def test_names_stay_text_in_tables():
    results = Results([Vote("1", "1", "r", "a_b|c", r"\x & 5%", "overall", "a")])
    assert r"\textbackslash{}x \& 5\% vs a\_b\textbar{}c & overall" in results.as_latex()
    assert r"| \\x \& 5% vs a\_b\|c | overall |" in results.as_markdown()


def test_a_study_from_the_command_line(tmp_path, monkeypatch, capsys, tiny_model):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "people.csv").write_text("title,story\nRain,It fell.\nSnow,It lay.\n")
    create = ["study", "create", "S", "--stories=people.csv", "--sentences=1", "--preset=two-stage"]
    assert main([*create, f"--generate=tiny=static:{tiny_model}"]) == 0
    assert "2 pairs with 3 judgments" in capsys.readouterr().out
    assert main(["study", "launch", "S", "--anyway", "--judgments=2"]) == 0
    assert "/rate?s=" in capsys.readouterr().out
    assert main(["study", "list"]) == 0
    assert capsys.readouterr().out == "S\topen\t0 of 4 judgments\n"
    assert report(capsys, "S")["comparisons"] == []


@pytest.mark.parametrize("backend", ["sqlite"])
def test_rating_and_reporting_do_not_import_torch(lab):
    script = (
        "import sys, planwrite.server.launcher;"
        "import planwrite.ui.studies.after_launch, planwrite.cli as cli;"
        "assert cli.main(['study', 'report', 'Boxes']) == 0; assert 'torch' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
