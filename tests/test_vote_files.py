import csv

import pytest
from support.server import ROOT

from planwrite import PlanWriteError
from planwrite.files.reading import Upload
from planwrite.study.exclusion import read_withdrawals
from planwrite.study.importing.answers import AnswerMap
from planwrite.study.importing.vote_files import read_votes
from planwrite.study.statistics.report import analyse
from planwrite.votes import Vote

RATINGS = ROOT.parent / "shared/data/ratings"
needs_ratings = pytest.mark.skipif(not RATINGS.exists(), reason="needs the public vote files")


def read(text, mapping=None, systems=()):
    return read_votes([Upload("v.csv", text.encode())], mapping, systems)


@needs_ratings
def test_rankgen_from_its_mturk_files():
    batches = sorted(RATINGS.glob("mturk_rankgen_*.csv"))
    assert read_votes(batches).votes == []
    reading = read_votes(batches, answer_map=AnswerMap(starts={"Text 1": "a", "Text 2": "b"}))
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
    assert [vote[1:7] for vote in reading.votes] == [
        ("h1", "w1", "new", "old", "coherence", "b"),
        ("h1", "w1", "new", "old", "overall", "equal"),
    ]
    assert reading.set_aside == ["Line 3 of v.csv is marked as rejected."]


def test_every_unreadable_row_is_named():
    rows = ["1,p,x,y,a", "1,p,y,x,b", "2,p,x,y,b", "3,,x,y,a", "4,p,x,x,a"]
    reading = read("\n".join(["item,rater,system_a,system_b,winner", *rows]))
    assert [row.split()[1] for row in reading.unreadable] == ["3", "5", "6"]
    assert [vote.item for vote in reading.votes] == ["1", "2"]


def test_toloka_control_tasks_and_unaccepted_work_are_left_out():
    rows = [
        "INPUT:system_a,INPUT:system_b,OUTPUT:better,GOLDEN:better,ASSIGNMENT:task_id,"
        "ASSIGNMENT:worker_id,ASSIGNMENT:status,ACCEPT:verdict",
        "x,y,left,,t1,w,APPROVED,",
        "x,y,right,right,t2,w,APPROVED,",
        ",,left,left,t3,w,APPROVED,",
        ",,,,,,,",
        "x,y,,,t1,v,EXPIRED,",
        "x,y,right,,t1,u,SUBMITTED,-",
        "x,y,right,,t1,s,SUBMITTED,+",
    ]
    mapping = {"item": "ASSIGNMENT:task_id", "rater": "ASSIGNMENT:worker_id"}
    text = "\n".join(rows).replace(",", "\t")
    reading = read(text, mapping | {"choice": "OUTPUT:better"})
    assert [(vote.rater, vote.choice) for vote in reading.votes] == [("w", "a"), ("s", "b")]
    assert reading.set_aside == [
        "Line 3 of v.csv is a control task, with a GOLDEN answer.",
        "Line 4 of v.csv is a control task, with a GOLDEN answer.",
        "Line 6 of v.csv is marked as expired.",
        "Line 7 of v.csv is marked as rejected.",
    ]
    assert read(text).votes == reading.votes


@pytest.mark.parametrize("import_ids", [True, False])
@pytest.mark.parametrize(
    "statuses",
    [
        ["IP Address", "Offline", "Survey Preview", "Survey Test", "Imported Spam"],
        ["0", "16", "17", "2", "8"],
    ],
)
def test_qualtrics_previews_tests_and_spam_are_left_out(statuses, import_ids):
    rows = ["Status,ResponseId,Q1,pair", "Response Type,Response ID,Which is better?,pair"]
    rows += [",".join(['"{""ImportId"":""x""}"'] * 4)] * import_ids
    rows += [f"{status},R_{n},Story A,1" for n, status in enumerate(statuses)]
    reading = read("\n".join(rows), {"rater": "ResponseId", "choice": "Q1"}, ["x", "y"])
    assert ([vote.rater for vote in reading.votes], reading.unreadable) == (["R_0", "R_1"], [])
    assert [row.split()[-2] for row in reading.set_aside] == ["preview", "test", "spam"]


def test_a_status_of_ones_own_is_not_taken_for_qualtrics():
    assert len(read("item,rater,left,right,choice,status,response_id\n1,p,x,y,a,1,7").votes) == 1


def test_fixed_systems_cannot_overrule_the_files_own_order():
    with pytest.raises(PlanWriteError, match="x is not always shown first"):
        read("item,rater,left,right,choice\n1,p,x,y,a\n2,p,y,x,a", systems=["x", "y"])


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
