import csv

import pytest
from support.server import ROOT

from planwrite import PlanWriteError
from planwrite.corpus.answers import read_choice
from planwrite.corpus.files import Upload
from planwrite.corpus.prolific import read_withdrawals
from planwrite.corpus.vote_files import read_votes
from planwrite.evaluation.report import analyse
from planwrite.votes import Vote

RATINGS = ROOT.parent / "shared/data/ratings"
needs_ratings = pytest.mark.skipif(not RATINGS.exists(), reason="needs the public vote files")


def read(text, mapping=None, systems=()):
    return read_votes([Upload("v.csv", text.encode())], mapping, systems)


@needs_ratings
def test_rankgen_from_its_mturk_files():
    reading = read_votes(sorted(RATINGS.glob("mturk_rankgen_*.csv")))
    [found] = analyse(reading.votes).comparisons
    assert (found.systems, found.wins, found.majority.wins) == (
        ["beam", "nucleus"],
        [425, 184],
        [149, 51],
    )
    assert set(reading.votes) == set(read_votes([RATINGS / "rankgen_tidy.csv"]).votes)


@needs_ratings
def test_llmfao_strengths():
    with (RATINGS / "llmfao_golden.csv").open() as file:
        golden = {item: float(x) for kind, item, x in csv.reader(file) if kind == "bradley_terry"}
    votes = read_votes([RATINGS / "llmfao_crowd_comparisons.csv"]).votes
    assert analyse(votes).ranking["overall"] == pytest.approx(golden, abs=1e-6)


@pytest.mark.parametrize(
    ("answer", "choice"),
    [
        ("Text 2; it flows", "b"),
        ("StoryA win", "a"),
        (" TIE ", "equal"),
        ("model_b", "b"),
        ("A better one is Text 2", None),
        ("Text 1 and Text 2 are alike", None),
        ("Text 12", None),
        ("0", None),
    ],
)
def test_answers(answer, choice):
    assert read_choice(answer) == choice


def test_a_table_as_people_save_it():
    text = (
        "My votes\n\nItem;Rater;System A;System B;Choice\n1;p;One;two;A\n;;;;\n2;p;two;one ;Equal\n"
    )
    assert read(text).votes == [
        Vote("1", "1", "p", "One", "two", "overall", "a"),
        Vote("2", "2", "p", "two", "One", "overall", "equal"),
    ]


def test_mturk_with_a_column_for_each_aspect():
    text = (
        "HITId,Title,WorkerId,AssignmentStatus,Answer.c,Answer.o\n"
        "h1,Rate stories,w1,Approved,old,Equal\nh1,Rate stories,w2,Rejected,A,A\n"
    )
    reading = read(
        text, {"choice:coherence": "Answer.c", "choice:overall": "Answer.o"}, ["new", "old"]
    )
    assert [vote[1:] for vote in reading.votes] == [
        ("h1", "w1", "new", "old", "coherence", "b"),
        ("h1", "w1", "new", "old", "overall", "equal"),
    ]
    assert reading.set_aside == ["Line 3 of v.csv was rejected on Mechanical Turk."]


def test_every_unreadable_row_is_named():
    rows = ["1,p,x,y,a", "1,p,y,x,b", "2,p,x,y,maybe", "3,,x,y,a", "4,p,x,x,a", "5,p,b,a,a"]
    reading = read("\n".join(["item,rater,system_a,system_b,winner", *rows]))
    assert [row.split()[1] for row in reading.unreadable] == ["3", "4", "5", "6", "7"]
    with pytest.raises(PlanWriteError, match=r"Line 4 .* 'maybe'"):
        reading.require_all_read()


def test_a_missing_column_is_explained():
    with pytest.raises(PlanWriteError, match=r"--map rater=COLUMN. It has: item, who"):
        read("item,who,system_a,system_b,choice\n1,p,x,y,a")


def test_answers_coded_0_and_1_are_refused_whole():
    with pytest.raises(PlanWriteError, match="Recode"):
        read("item,rater,system_a,system_b,choice\n1,p,x,y,1\n2,p,x,y,0")


def test_ids_as_a_spreadsheet_saves_them():
    rows = ["1,Rain,p,x,y,a,TRUE", "2.0,RAIN,P,x,y,a,", "3,Rain,p,x,y,a,0.0"]
    rows += ["4,Rain,p,x,y,a,FALSCH", "1.23457E+11,Rain,p,x,y,a,1"]
    reading = read("\n".join(["Rater,Al", "item,prompt,rater,left,right,choice,counted", *rows]))
    assert [vote[:3] for vote in reading.votes] == [("1", "Rain", "p"), ("2", "Rain", "p")]
    assert len(reading.set_aside) == 1
    assert "not true or false" in reading.unreadable[0]
    assert "rounded" in reading.unreadable[1]


def test_a_batch_under_review_with_notes_beside_it():
    header = "HITId,WorkerId,AssignmentStatus,Answer.q,Approve,Reject,\n"
    reading = read(header + "h,v,Submitted,A,x,,good\nh,w,Submitted,A,,spam,", systems=["x", "y"])
    assert ([vote.rater for vote in reading.votes], len(reading.set_aside)) == (["v"], 1)


def test_a_column_given_twice_is_refused():
    with pytest.raises(PlanWriteError, match="two columns named left"):
        read("item,rater,left,right,choice,left\n1,p,x,y,a,z")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Participant id,Status\n", "no participants"),
        ("Participant id,Status\n5.12346E+23,RETURNED", "rounded"),
        ("Participant id,Status,Status\n5f,APPROVED,RETURNED", "two columns"),
    ],
)
def test_a_spoilt_prolific_export_is_explained(text, cause):
    with pytest.raises(PlanWriteError, match=cause):
        read_withdrawals(Upload("p.csv", text.encode()))
