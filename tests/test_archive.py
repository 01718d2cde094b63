"""What a paper needs: the archive, the datasheet, the tables and the figures."""

import io
import json
import re
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import pytest
from support.lab import Lab, batches, export_of
from support.storage import RELEASED, load_released

import planwrite
from planwrite.cli import main
from planwrite.store.database import Database
from planwrite.store.studies import StoryRecord
from planwrite.study import exclusion, setup
from planwrite.study.design import PRESETS, KnownPair, with_graded
from planwrite.study.sources import Batch


@pytest.fixture
def lab(database, database_in_use, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plan = {"storyline": ["box"]}
    marked = [
        StoryRecord(
            "a_b", f"[WP] Box {n % 12}", f"**Cy** saw {n} \u2028.", "", None, plan, f"W{n % 8}"
        )
        for n in range(24)
    ]
    lab = Lab(
        database,
        stories=[*batches(12), Batch(marked)],
        aspects=with_graded(PRESETS["plan-and-write"], ["overall"]).aspects,
        gold=(KnownPair("Gold", ("Ana shone.", "Dull."), "a"),),
        **{"judgments": 3, "alike": True, "check_every": 20, "pay": 4, "pairs_per_rater": 15},
    )
    for number in range(13):
        lab.arrive(study=lab.link, prolific_pid=f"pid{number}").rate_all()
        if number == 1:
            exclusion.exclude(database, lab.id, "pid0", "too fast")
    setup.close(database, lab.id)
    return lab


def printed(capsys, *command):
    capsys.readouterr()
    assert main(["study", *command]) == 0
    return capsys.readouterr().out


def test_the_report_is_rebuilt_from_the_archive_alone_and_its_tables_join(lab, capsys, monkeypatch):
    printed(capsys, "export", "Boxes", "--out=b.zip")
    commands = [["export", f"--format={kind}"] for kind in ("csv", "all", "latex", "datasheet")]
    commands.append(["report", "--json"])
    expected = [printed(capsys, *command, "Boxes") for command in commands]
    monkeypatch.setenv("PLANWRITE_DATABASE_URL", "sqlite:////no/such/folder/a.db")
    assert [printed(capsys, *command, "b.zip") for command in commands] == expected
    assert planwrite.report("b.zip").to_dict() == json.loads(expected[-1])
    with ZipFile("b.zip") as archive:
        votes = pd.read_csv(archive.open("votes.csv"))
        stories, pairs, judgments, history = (
            pd.DataFrame(map(json.loads, archive.read(f"{name}.jsonl").splitlines()))
            for name in ("stories", "pairs", "judgments", "history")
        )
    joined = votes.merge(stories, left_on="story_a", right_on="story").merge(pairs, on="item")
    assert len(joined) == len(votes) > votes.counted.sum() > 0
    assert (joined.system == joined.system_a).all()
    assert set(joined[joined.system == "a_b"].plan.map(str)) == {"{'storyline': ['box']}"}
    assert not pairs.text_2.str.contains("*", regex=False).any()
    assert judgments.passed.notna().sum() == 13
    assert judgments.submitted_at.str.endswith("Z").all()
    assert list(history.event) == ["launched", "excluded", "closed"]


@pytest.mark.parametrize("missing", ["study.json", "raters.jsonl", "stories.jsonl", "pairs.jsonl"])
def test_a_damaged_archive_is_refused(database, database_in_use, tmp_path, missing):
    Lab(database).arrive().rate_all()
    assert main(["study", "export", "Boxes", f"--out={tmp_path}/b.zip"]) == 0
    with ZipFile(tmp_path / "b.zip") as whole, ZipFile(tmp_path / "part.zip", "w") as part:
        for name in set(whole.namelist()) - {missing}:
            part.writestr(name, whole.read(name))
    with pytest.raises(planwrite.PlanWriteError, match="not a whole PlanWrite archive"):
        planwrite.report(tmp_path / "part.zip")


def test_tables_figures_and_the_datasheet(lab, capsys):
    choices = printed(capsys, "export", "Boxes", "--table", "choices")
    assert choices.count(r"\begin{table*}") == 1
    assert r"\multicolumn{3}{c}{a\_b vs zebrafish}" in choices
    assert r"\label{tab:boxes-choices}" in choices
    assert re.search(r"Overall & .* & 0.0 & 100.0\\rlap\{\$\^\{\*\}\$\} &", choices)
    by_aspect = export_of(lab.records, "markdown", "win-tie-lose")
    assert r"| quagga vs\. zebrafish | 0.0 | 0.0 | 100.0\* |" in by_aspect.replace("vs.", r"vs\.")
    assert main(["study", "export", "Boxes", "--table=nothing"]) == 1
    assert "Choose from: choices, win-tie-lose, shares" in capsys.readouterr().err
    for name, start in {
        "shares.svg": b"<svg",
        "margins.pdf": b"%PDF",
        "shares.png": b"\x89PNG",
    }.items():
        printed(capsys, "export", "Boxes", f"--figure={name[:-4]}", f"--out={name}")
        assert Path(name).read_bytes().startswith(start)
    assert "zebrafish wins" in Path("shares.svg").read_text()
    sheet = export_of(lab.records, "datasheet")
    for fact in ("a\\_b: 24; quagga: 12", "12 raters whose", "Prolific (12)", "5 values: A much"):
        assert fact in sheet


@pytest.mark.parametrize("release", ["0002", "0003"])
def test_an_old_studys_votes_join_its_stories(tmp_path, monkeypatch, release):
    load_released(tmp_path / "old.db", RELEASED / f"{release}.sql")
    Database(tmp_path / "old.db").close()
    monkeypatch.setenv("PLANWRITE_DATABASE_URL", f"sqlite:///{tmp_path}/old.db")
    assert main(["study", "export", "Boxes", f"--out={tmp_path}/b.zip"]) == 0
    with ZipFile(tmp_path / "b.zip") as archive:
        votes = pd.read_csv(archive.open("votes.csv"))
        stories = pd.read_json(io.BytesIO(archive.read("stories.jsonl")), lines=True)
    joined = votes.merge(stories, left_on="story_b", right_on="story")
    assert len(joined) == len(votes) > 0
    assert list(zip(joined.system, joined.title, strict=True)) == list(
        zip(joined.system_b, joined.prompt, strict=True)
    )


def test_an_archive_of_the_first_version_still_opens():
    report = planwrite.report(RELEASED / "archive-1.zip").to_dict()
    with ZipFile(RELEASED / "archive-1.zip") as archive:
        assert report["comparisons"] == json.loads(archive.read("report.json"))["comparisons"]
