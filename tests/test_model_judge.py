import re
from contextlib import closing

import pytest
from support.lab import Lab, batches, export_of
from support.model_servers import ScriptedServer

import planwrite
from planwrite.cli import main
from planwrite.study import setup
from planwrite.study.design import Aspect, new_design
from planwrite.study.results import Results

ONE_QUESTION = (Aspect("overall", "Which is better?"),)


@pytest.fixture
def server(monkeypatch, database_in_use):
    with closing(ScriptedServer()) as server:
        monkeypatch.setenv("PLANWRITE_SERVER_URL", server.url)
        yield server


def for_ana(body):
    return "A" if "Story A: Ana" in body["messages"][1]["content"] else "**Story B.**"


def judge(*options):
    return main(["study", "judge", "Boxes", "--model=server:big", *options])


def test_the_judge_is_a_panel_of_its_own(server, database, tmp_path):
    lab = Lab(database, titles=4, judgments=4, aspects=ONE_QUESTION)
    for hero in ("Ana", "Ana", "Ben"):
        lab.arrive().rate_all(hero)
    before, server.answer = Results.of(lab.records).to_dict(), for_ana
    votes = export_of(lab.records, "all")
    assert judge() == 0
    after = Results.of(lab.records).to_dict()
    [panel] = after.pop("model_judges")
    assert "model-labelled" in after["study"].pop("methods")
    del before["study"]["methods"]
    assert (after, export_of(lab.records, "all")) == (before, votes)
    assert (panel["label"], panel["comparisons"][0]["wins"]) == ("model-labelled", [0, 4])
    assert list(panel["reliability"]["overall"].values()) == pytest.approx(
        [4, 0, 1, 2 / 3, 1, 1 / 3, 4]
    )
    assert not re.search("zebrafish|quagga", str(server.requests))
    assert lab.arrive().screen["screen"] == "pair"
    assert main(["study", "export", "Boxes", f"--out={tmp_path}/b.zip"]) == 0
    assert planwrite.report(tmp_path / "b.zip")["model_judges"] == [panel]


def test_a_judge_who_always_says_a_has_only_a_position_bias(server, database):
    lab, server.answer = Lab(database, titles=3, aspects=ONE_QUESTION), lambda _: "A"
    assert judge() == 0
    [panel] = Results.of(lab.records).panels
    found = panel.reliability["overall"]
    assert (panel.comparisons[0].ties, found.position_bias, found.consistency) == (3, 1, 0)


def test_a_pilots_answers_are_kept_until_the_question_changes(server, database, capsys):
    study = setup.create(database, "Boxes", new_design(aspects=ONE_QUESTION), batches(5))
    server.answer = for_ana
    assert judge("--pairs=2") == 0
    assert "model-labelled" in capsys.readouterr().out
    setup.configure(database, study, aspects=(*ONE_QUESTION, Aspect("wit", "Wittier?")))
    setup.launch(database, study)
    assert len(server.requests) == 4
    assert judge() == 0
    assert len(server.requests) == 5 * 2 * 2


def test_a_reply_that_is_no_verdict_is_no_vote(server, database, capsys):
    lab, server.answer = Lab(database, titles=2), lambda _: "Story A is the weaker one."
    assert judge() == 0
    assert "left 2 pairs unanswered" in capsys.readouterr().err
    assert lab.records.model_answers == []


def test_a_local_model_answers_each_question_and_passes_over_what_it_cannot_read(small_writer):
    stories, questions = ("Jo lost her key. She found it.", "Key the of."), ["Better?", "Longer?"]
    both = small_writer.leanings("The Key", stories, questions, lambda _: None)
    alone = small_writer.leanings("The Key", stories, questions[1:], lambda _: None)
    assert both[0] != both[1] == pytest.approx(alone[0], abs=1e-3)
    assert small_writer.leanings("T", ("word " * 9000, "No."), ["Better?"], lambda _: None) == [
        None
    ]
