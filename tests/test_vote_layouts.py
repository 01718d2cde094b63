"""Votes as Mechanical Turk's forms, surveys and Label Studio lay them out."""

import csv
import io
import json
from pathlib import Path

import pytest

import planwrite
from planwrite.cli import main
from planwrite.errors import PlanWriteError
from planwrite.files.reading import Upload
from planwrite.study.importing.answers import AnswerMap
from planwrite.study.importing.vote_files import read_votes
from planwrite.study.results import Results

CASES = Path(__file__).with_name("cases")
SYSTEMS = ["static", "direct"]


def file(rows, name="v.csv"):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return Upload(name, text.getvalue().encode())


def counts(reading):
    return [(c.aspect, c.wins, c.ties) for c in Results(reading.votes).report.comparisons]


def test_label_studio():
    reading = read_votes([CASES / "labelstudio.json"])
    assert [vote[:7] for vote in reading.votes[:2]] == [
        ("1", "T1", "1", "static", "direct", "overall", "a"),
        ("1", "T1", "2", "static", "direct", "overall", "b"),
    ]
    assert counts(reading) == [("overall", [2, 2], 0)]


def test_label_studio_with_choices_skips_and_an_answer_among_its_data():
    def said(name, **value):
        return {"from_name": name, "value": value}

    result = [
        said("plot", choices=["Story B"]),
        said("style", selected="left"),
        said("why", text=["A"]),
    ]
    annotations = [
        {"completed_by": {"id": 7, "email": "jo@example.org"}, "result": result},
        {"completed_by": 8, "was_cancelled": True, "result": []},
    ]
    tasks = [{"id": 1, "data": {"winner": "b"}, "annotations": annotations}]
    reading = read_votes([Upload("t.json", json.dumps(tasks).encode())], {}, SYSTEMS)
    assert [(v.rater, v.aspect, v.choice) for v in reading.votes] == [
        ("7", "plot", "b"),
        ("7", "style", "a"),
    ]
    assert reading.set_aside == ["Line 1 of t.json is marked as skipped."]
    tasks[0]["annotations"] = [3]
    with pytest.raises(PlanWriteError, match="Task 1 of"):
        read_votes([Upload("t.json", json.dumps(tasks).encode())])


@pytest.mark.parametrize(
    "form",
    [
        lambda a: {"better": {"A": a, "B": not a}, "comment": "fine"},
        lambda a: {"left": {"on": a}, "right": {"on": not a}},
        lambda a: {"story_a": {"story_a": a}, "story_b": {"story_b": not a}, "tie": {"tie": False}},
        lambda a: {"category": {"label": "Story A" if a else "Story B"}},
    ],
)
@pytest.mark.parametrize("as_json", [True, False])
def test_crowd_forms(form, as_json):
    def columns(fields, prefix="Answer."):
        for name, value in fields.items():
            inner = columns(value, f"{prefix}{name}.") if isinstance(value, dict) else None
            yield from inner or [(prefix + name, value)]

    rows = [
        {"HITId": "h", "WorkerId": worker}
        | ({"Answer.taskAnswers": json.dumps([form(a)])} if as_json else dict(columns(form(a))))
        for worker, a in {"u": True, "v": False, "w": True}.items()
    ]
    reading = read_votes([file([rows[0], *map(dict.values, rows)])], {}, SYSTEMS)
    assert counts(reading) == [("overall", [1, 2], 0)]


def test_crowd_forms_with_several_questions_and_a_double_tick():
    header = ["HITId", "WorkerId", *(f"Answer.{q}_{o}.on" for q in ("plot", "style") for o in "ab")]
    rows = [header, ["h", "u", "TRUE", "false", "false", "true"]]
    assert counts(read_votes([file(rows)], {}, SYSTEMS)) == [
        ("plot", [0, 1], 0),
        ("style", [1, 0], 0),
    ]
    reading = read_votes([file([*rows, ["h", "v", "true", "true", "true", "false"]])], {}, SYSTEMS)
    assert (reading.votes, [answer.text for answer in reading.unread]) == ([], ["a and b"])


def test_a_survey_with_a_column_for_each_pair():
    reading = read_votes([CASES / "survey-wide.csv"], {}, SYSTEMS)
    assert counts(reading) == [("overall", [2, 6], 1)]
    assert {vote[:3] for vote in reading.votes} == {
        (f"Q{n}", f"Q{n}", f"R_{r}") for n in "123" for r in "123"
    }
    assert "Q1, Q2 and Q3" in reading.notes[0]


def test_a_surveys_other_questions_and_unshown_pairs_are_no_votes():
    survey = file([["Age", "Gender", "P1", "P2"], [31, 1, "A", ""], [45, 2, "B", "tie"]])
    reading = read_votes([survey], {"keep:Gender": "Gender"}, SYSTEMS)
    assert [(v.item, v.choice, v.details) for v in reading.votes] == [
        ("P1", "a", (("Gender", "1"),)),
        ("P1", "b", (("Gender", "2"),)),
        ("P2", "equal", (("Gender", "2"),)),
    ]


def test_a_survey_with_codes_or_several_questions_a_pair_needs_its_columns_named():
    coded = file([["ResponseId", "Gender", "Q1", "Q2"], ["R", 1, 1, 2]])
    with pytest.raises(PlanWriteError, match="no known column for the pair"):
        read_votes([coded], {}, SYSTEMS)
    assert len(read_votes([coded], {"pairs": "Q*"}, SYSTEMS).votes) == 2
    survey = file([["ResponseId", "Q1_1", "Q1_2", "Q2_1"], ["R", "A", "B", "A"]])
    with pytest.raises(PlanWriteError, match="Q1_1 may be one of several"):
        read_votes([survey], {}, SYSTEMS)
    key = [["column", "item", "aspect", "system_a", "system_b"]]
    key += [
        ["Q1_1", 1, "plot", "x", "y"],
        ["Q1_2", 1, "style", "x", "y"],
        ["Q2_1", 2, "plot", "y", "x"],
    ]
    reading = read_votes([survey], key=file(key))
    assert counts(reading) == [("plot", [1, 1], 0), ("style", [0, 1], 0)]
    assert [vote.item for vote in reading.votes] == ["1", "1", "2"]


def test_votes_with_no_raters_are_counted_and_said_to_have_none(capsys, tmp_path):
    assert main(["study", "import", "Old", str(CASES / "no-rater.csv")]) == 0
    assert main(["study", "export", "Old", f"--out={tmp_path}/v.csv"]) == 0
    results = Results(read_votes([tmp_path / "v.csv"]).votes)
    assert counts(results) == [("overall", [1, 2], 0)]
    assert (results.report.rater_agreement, results.report.judgments) == ({}, 3)
    assert "name no raters" in results.verdicts()[-1]


def test_raters_under_an_unknown_header_are_not_taken_for_none():
    votes = file([["pair", "who", "left", "right", "choice"], *[[1, "jo", "x", "y", "a"]] * 2])
    with pytest.raises(PlanWriteError, match="no known column for the rater"):
        read_votes([votes])
    assert len(read_votes([votes], {"rater": ""}).votes) == 2


def test_a_scale_keeps_its_strengths():
    answers = ["1", "4", "A is much better", "Story B slightly better"]
    rows = [["item", "rater", "choice"], *([n, "jo", text] for n, text in enumerate(answers))]
    mapped = AnswerMap({"1": "much-a", "4": "slightly-b"})
    [found] = Results(read_votes([file(rows)], {}, "xy", mapped).votes).report.comparisons
    assert (found.wins, found.grades.counts, found.grades.mean.margin) == (
        [2, 2],
        [2, 0, 0, 2, 0],
        0.5,
    )


def test_buttons_beside_a_plain_answer_are_not_taken_for_the_vote():
    form = json.dumps([{"winner": "A", "hand": {"left": False, "right": True}}])
    votes = file([["HITId", "WorkerId", "Answer.taskAnswers"], ["h", "w", form]])
    with pytest.raises(PlanWriteError, match="no known column for the answer"):
        read_votes([votes], {}, SYSTEMS)
    assert read_votes([votes], {"choice": "Answer.winner"}, SYSTEMS).votes[0].choice == "a"


@pytest.mark.parametrize(
    "rows",
    [
        [["ResponseId", "Condition", "Q1", "Q2"], ["R", "A", "A", "B"]],
        [["ResponseId", "Q1", "Q2", "Q3"], ["R", "Story A", "Story B", "Left"]],
        [["story_no", "coherence", "overall"], [1, "A", "B"]],
    ],
)
def test_columns_that_only_look_like_pairs_are_asked_about(rows):
    with pytest.raises(PlanWriteError, match="could hold votes, but are not alike"):
        read_votes([file(rows)], {}, SYSTEMS)


def test_an_imported_study_keeps_its_plan_into_its_archive(tmp_path):
    rows = [["item", "rater", "choice"], *([n // 20, n % 20, "A"] for n in range(100))]
    (tmp_path / "v.csv").write_bytes(file(rows).content)
    assert (
        main(["study", "import", "S", f"{tmp_path}/v.csv", "--systems", "x", "y", "--planned=9000"])
        == 0
    )
    assert main(["study", "export", "S", f"--out={tmp_path}/s.zip"]) == 0
    for source in ("S", tmp_path / "s.zip"):
        [found] = planwrite.report(source)["comparisons"]
        assert (found["p_holm"] < 0.01, found["decided"]) == (True, False)
