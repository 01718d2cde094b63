import time

import pytest

from planwrite import PlanWriteError
from planwrite.drafts.actions import Delete, Generate
from planwrite.store import jobs


@pytest.mark.parametrize(
    ("schema", "order"),
    [("static", "pppwww"), ("dynamic", "pwpwpw"), ("outline", "pppwww"), ("direct", "www")],
)
def test_each_schema_interleaves_in_its_own_way(desk, schema, order):
    desk.start(schema=schema, sentences=3)
    desk.ask("finish")
    assert "".join(kind[0] for kind, _ in desk.writer.asked) == order
    assert all(desk.texts)


def test_the_model_sees_the_latest_edit_and_what_follows(desk):
    desk.written()
    desk.act(Generate("rewrite", desk.sentences[2]["id"]))
    desk.type(0, "A wolf came.")
    desk.work()
    assert desk.last_place.before == desk.texts[:2]
    assert desk.last_place.after == desk.texts[3:]


def test_rewriting_onward_goes_toward_what_is_typed_or_locked(desk):
    desk.written("dog, park, rain, bus, home")
    desk.type(2, "My own rain.")
    desk.lock(4)
    old = desk.texts
    desk.writer.asked.clear()
    desk.ask("rewrite_onward", 1)
    assert [a == b for a, b in zip(old, desk.texts, strict=True)] == [
        True,
        False,
        True,
        False,
        True,
    ]
    assert desk.writer.asked[0][1].after == ["My own rain.", "", old[4]]
    desk.control("undo")
    assert desk.texts == old


def test_replanning_keeps_typed_and_locked_words(desk):
    desk.start()
    desk.ask("finish")
    desk.type_cue(2, "mine")
    desk.lock(3)
    old, texts = desk.cues, desk.texts
    desk.ask("replan", 1)
    assert [a == b for a, b in zip(old, desk.cues, strict=True)] == [True, False, True, True, False]
    assert desk.texts == texts


def test_refreshing_only_offers_text_for_a_typed_sentence(desk):
    desk.written()
    desk.type(0, "My dog.")
    desk.lock(1)
    old = desk.texts
    for at, word in enumerate(["cat", "zoo", "snow"]):
        desk.type_cue(at, word)
    desk.ask("refresh")
    assert desk.texts[:2] == old[:2]
    assert "cat" in desk.offered(0)[0]
    assert "snow" in desk.texts[2]


@pytest.mark.parametrize("step_in", [lambda d: d.type(1, "Mine."), lambda d: d.lock(1)])
def test_a_writer_who_steps_in_mid_sentence_wins(desk, step_in):
    desk.written()
    expected = []
    desk.writer.meanwhile = lambda _: (step_in(desk), expected.extend(desk.texts))
    desk.ask("rewrite", 1)
    assert desk.texts == expected
    assert len(desk.offered(1)) == 1


def test_a_keyword_changed_mid_sentence_dates_the_result(desk):
    desk.start(storyline="dog")
    desk.writer.meanwhile = lambda _: desk.type_cue(0, "cat")
    desk.ask("finish")
    assert desk.column("stale") == [True]


def test_a_sentence_deleted_meanwhile_stays_deleted(desk):
    desk.start(storyline="dog, park")
    desk.writer.meanwhile = lambda _: desk.act(Delete(desk.beats[0]["id"]))
    desk.ask("finish")
    assert desk.marks == ["park"]


def test_stop_interrupts_the_sentence_being_written(desk):
    def stream_until_interrupted(progress):
        while not any(work["partial"] for work in desk.view["work"].values()):
            progress("The do")
        desk.control("stop")
        for _ in range(3000):
            progress("The dog")
            time.sleep(0.01)
        pytest.fail("The model was never interrupted")

    desk.start(storyline="dog, park")
    desk.writer.meanwhile = stream_until_interrupted
    desk.ask("finish")
    assert (desk.texts, desk.view["work"]) == (["", ""], {})


def test_a_double_click_writes_once(desk):
    desk.start(storyline="dog, park")
    desk.act(Generate("finish"))
    desk.ask("finish")
    assert len(desk.writer.asked) == 2


def test_nothing_of_another_draft_reaches_the_model(desk):
    desk.written("unicorn, rainbow")
    desk.start("Other", sentences=2)
    desk.ask("finish")
    assert "unicorn" not in repr(desk.writer.asked[2:])


def test_a_failure_is_shown_and_can_be_retried(desk):
    def fail(_):
        raise PlanWriteError("Out of memory.")

    desk.start(storyline="dog, park")
    desk.writer.meanwhile = fail
    desk.ask("finish")
    assert desk.view["error"] == "Out of memory."
    desk.control("retry")
    desk.work()
    assert all(desk.texts)


@pytest.mark.parametrize(("deaths", "resumed"), [(1, True), (3, False)])
def test_a_dead_workers_job_resumes_but_not_for_ever(desk, monkeypatch, deaths, resumed):
    desk.start(storyline="dog")
    desk.act(Generate("finish"))
    with monkeypatch.context() as patch, desk.database.transaction() as transaction:
        patch.setattr(jobs, "LEASE_SECONDS", -1)
        for _ in range(deaths):
            assert transaction.jobs.claim()
    desk.work()
    assert (all(desk.texts), desk.view["error"] is None) == (resumed, resumed)


def test_continuing_does_not_ask_for_an_ending(desk):
    desk.written("dog")
    desk.ask("continue")
    assert len(desk.texts) == 2
    assert desk.last_place.after == [""]


def test_a_sentence_asked_for_during_planning_gets_its_keyword_first(desk):
    desk.start()
    desk.act(Generate("plan"))
    desk.ask("rewrite", 3)
    assert desk.marks[3] == desk.cues[3] != ""
