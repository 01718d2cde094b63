"""How imported answers are read, through the command that reports on files of votes."""

import json
import shlex

import pytest
from support.server import ROOT

from planwrite.cli import main

CASES = ROOT / "tests/cases"


@pytest.fixture
def votes_file(tmp_path):
    def write(answers, name="v.csv", systems=("x,y",)):
        rows = [
            f'{name}{n},r{n % 3},{systems[n % len(systems)]},"{answer}"'
            for n, answer in enumerate(answers)
        ]
        (tmp_path / name).write_text("\n".join(["item,rater,system_a,system_b,choice", *rows]))
        return tmp_path / name

    return write


@pytest.fixture
def report(capsys):
    def run(*arguments):
        """Each system's wins, or None if it was refused; and what was said."""
        status = main(["study", "report", "--json", "--votes", *map(str, arguments)])
        out, said = capsys.readouterr()
        if status:
            return None, said
        found = json.loads(out)["comparisons"][0]
        return dict(zip(found["systems"], found["wins"], strict=True)), said

    return run


def offered(said):
    return shlex.split(said.splitlines()[-1])


@pytest.mark.parametrize(
    "answers",
    [
        ["A", " b", "B.", "TIE"],
        ["StoryA win", "model_b", "Text 2 is better", "tie (bothbad)"],
        ["left", "right", "Second", "No preference"],
        ["1", "2.0", "2", "both_bad"],
        ["X", "y", "Y", "="],
    ],
)
def test_answers_with_one_meaning_need_no_mapping(votes_file, report, answers):
    wins, said = report(votes_file(answers))
    assert wins == {"x": 1, "y": 2}
    assert f'1  Equal         "{answers[-1]}"' in said


@pytest.mark.parametrize(
    "answer",
    [
        "Text 1 is less coherent, so I chose text 2",
        "Text 1. It is the weaker one",
        "Story A lost",
        "Story A?",
        "Not A",
        "A or B",
        "Too close to call",
        "Text 12",
        "",
    ],
)
def test_any_other_answer_stops_the_import_even_when_skipping(votes_file, report, answer):
    file = votes_file(["left", "right", answer])
    wins, said = report(file, "--skip-unreadable")
    assert (wins, offered(said)) == (None, ["--answer", f"{answer}=?"])
    assert report(file, "--answer", f"{answer}=b")[0] == {"x": 1, "y": 2}
    assert report(file, "--answer", f"{answer}=skip")[0] == {"x": 1, "y": 1}


def test_free_text_is_listed_and_no_reading_is_suggested(report):
    wins, said = report(CASES / "free-text.csv", "--skip-unreadable")
    assert (wins, said.count("Not read")) == (None, 6)
    assert all(rule.endswith("=?") for rule in offered(said)[1::2])
    rules = [part.replace("?", "b" if "worse" in part else "equal") for part in offered(said)]
    assert report(CASES / "free-text.csv", *rules)[0] == {"static": 0, "direct": 2}


def test_no_tie_is_dropped(report):
    file = CASES / "tie-wordings.csv"
    wins, said = report(file, "--skip-unreadable")
    assert (wins, said.count("  Equal  ")) == ({"static": 3, "direct": 1}, 7)


def test_three_codes_are_read_only_when_all_are_mapped(report):
    file = CASES / "three-codes.csv"
    assert report(file, "--skip-unreadable")[0] is None
    assert report(file, "--answer=3=skip")[0] is None
    wins, said = report(file, "--answer=1=a", "--answer=2=equal", "--answer=3=b", "--answer=4=b")
    assert wins == {"static": 24, "direct": 34}
    assert '34  Second story  "3"' in said
    assert 'No answer is "4"' in said


@pytest.mark.parametrize(
    "codes",
    [
        ["1", "2", "3", "4", "5"],
        ["0", "1"],
        ["0", "1", "2"],
        ["-1", "0", "1"],
        ["1", "1.5", "2"],
        ["1"],
        ["2"],
        ["1", "2", "3 (the second)"],
        ["A", "B", "C"],
        ["first", "second", "third"],
        ["Option 1", "Option 2", "Option 3"],
        ["model_0", "model_1"],
    ],
    ids=" ".join,
)
def test_no_point_of_a_scale_is_read_as_a_side(votes_file, report, codes):
    file = votes_file(codes)
    wins, said = report(file, "--skip-unreadable")
    assert (wins, said.count("Not read")) == (None, len(codes))
    rules = [part.replace("=?", "=b") for part in offered(said)]
    assert report(file, *rules)[0] == {"x": 0, "y": len(codes)}


def test_a_scale_shows_in_another_file_aspect_or_rejected_row(votes_file, report, tmp_path):
    wins, said = report(votes_file("12"), votes_file("13", "w.csv"), "--answer=3=b")
    assert (wins, offered(said)) == (None, ["--answer", "1=?", "--answer", "2=?"])
    file = tmp_path / "batch.csv"
    file.write_text("item,rater,q,o,counted\n1,p,1,1,\n2,p,2,3,\n3,p,3,1,false")
    aspects = ["--map=choice:q=q", "--map=choice:o=o"]
    for columns in (aspects, aspects[:1]):
        said = report(file, "--systems", "x", "y", *columns, "--skip-unreadable")[1]
        assert 'Not read      "2"' in said


def test_turning_one_side_round_asks_about_the_other(votes_file, report):
    assert offered(report(votes_file("12"), "--answer=1=b")[1]) == ["--answer", "2=?"]


@pytest.mark.parametrize(
    ("first", "second", "answers"),
    [
        ("A", "B", "AAB"),
        ("1", "2", "112"),
        ("Model A", "Model B", "AAB"),
        ("left", "right", ["left", "left", "right"]),
    ],
)
def test_an_answer_that_is_a_side_and_a_system_is_asked(votes_file, report, first, second, answers):
    file = votes_file(answers, systems=[f"{first},{second}", f"{second},{first}"])
    assert report(file, "--skip-unreadable")[0] is None
    rules = [f"--answer={answers[0]}=system:{first}", f"--answer={answers[2]}=system:{second}"]
    assert report(file, *rules)[0] == {first: 2, second: 1}


def test_an_export_has_sides_whatever_its_systems_are_named(tmp_path, report):
    rows = ["\ufeffitem,prompt,rater,system_a,system_b,aspect,choice"]
    rows += ["1,t,r,b,a,overall,a", "2,t,r,a,b,overall,b", "3,t,r,a,b,overall,equal"]
    (tmp_path / "v.csv").write_text("\n".join(rows), encoding="utf-8")
    assert report(tmp_path / "v.csv")[0] == {"a": 0, "b": 2}


def test_skipping_cannot_drop_all_of_an_answer(votes_file, report):
    file = votes_file(["a", "b", "tie"], systems=["x,y", "x,y", ","])
    wins, said = report(file, "--skip-unreadable")
    assert (wins, 'No row with the answer "tie" can be read' in said) == (None, True)
    assert report(file, "--answer=tie=skip")[0] == {"x": 1, "y": 1}


def test_hundreds_of_reasons_are_mapped_in_one_step_and_exceptions_show(votes_file, report):
    exception = "Text 1 is less coherent, so I chose text 2"
    reasons = [f"Text {1 + n % 2}. Reason {n}" for n in range(200)]
    file = votes_file([*reasons, exception])
    wins, said = report(file)
    assert (wins, exception in said, len(said.splitlines()) < 20) == (None, True, True)
    starts = offered(said)
    assert starts == ["--answer-start", "Text 1=a", "--answer-start", "Text 2=b"]
    assert f'"{exception}" (check: ' in report(file, *starts)[1]
    wins, said = report(file, *starts, "--answer", f"{exception}=b", "--list-answers")
    assert wins == {"x": 100, "y": 101}
    assert all(f'"{reason}"' in said for reason in reasons)


def test_import_takes_the_same_mapping(votes_file, capsys):
    command = ["study", "import", "Old", str(votes_file("013"))]
    assert main([*command, "--skip-unreadable"]) == 1
    assert main([*command, "--answer=0=a", "--answer=1=equal", "--answer=3=skip"]) == 0
    assert capsys.readouterr().err.endswith("Imported 2 votes.\n")


def test_mistakes_in_the_options_are_explained(votes_file, report):
    said = report(CASES / "no-rater.csv", "--map=item=")[1]
    assert "--map item=COLUMN" in said
    assert "It has: pair, system_a" in said
