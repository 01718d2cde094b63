from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from planwrite import PlanWriteError
from planwrite.drafts import library
from planwrite.drafts.actions import Delete, Insert, Move, OnField, Pick, TypeText
from planwrite.drafts.importing import pasted_draft
from planwrite.drafts.starting import new_draft
from planwrite.drafts.steps import steps_for
from planwrite.store.database import Database
from planwrite.story import Version


def test_sentences_stay_with_their_keywords(desk):
    desk.written()
    dog, _, rain, home = zip(desk.cues, desk.texts, strict=True)
    desk.act(Insert(desk.beats[2]["id"]))
    desk.act(Insert())
    desk.act(Delete(desk.beats[1]["id"]))
    assert list(zip(desk.cues, desk.texts, strict=True)) == [dog, ("", ""), rain, home, ("", "")]
    assert not any(desk.column("stale"))


@pytest.mark.parametrize(("title", "follows"), [("A Walk", True), ("The Guard", False)])
def test_the_models_later_mentions_of_a_replaced_keyword_are_rewritten_with_it(title, follows):
    texts = ["A guard came.", "He thanked the guard.", "The guard left.", "It rained."]
    draft = new_draft(title, storyline=["parrot", "thanked", "left", "rained"])
    for beat, text in zip(draft.beats, texts, strict=True):
        beat.sentences[0].version = Version(text, "model", beat.cue.replace("parrot", "guard"))
    draft.beats[2].sentences[0].locked = True
    assert [step.replaces for step in steps_for(draft, "refresh")] == texts[: 1 + follows]


def test_only_affected_sentences_go_out_of_date(desk):
    desk.written()
    desk.type_cue(1, "forest")
    desk.type_cue(2, "rains")
    assert desk.column("stale") == [False, True, False, False]
    desk.type_cue(1, "park")
    desk.act(Move(desk.beats[3]["id"], desk.beats[0]["id"]))
    assert desk.column("stale") == [True, False, False, False]
    desk.act(OnField("keep", desk.sentences[0]["id"]))
    assert not any(desk.column("stale"))


def test_authorship(desk):
    desk.written()
    original = desk.texts[2]
    desk.type(0, desk.texts[0].replace("dog", "wolf"))
    desk.type(1, "Something else entirely happened here.")
    desk.type(2, "Gone.")
    desk.type(2, original)
    assert desk.column("author") == ["edited", "person", "model", "model"]
    assert desk.sentences[0]["betterCue"] == "wolf"


def test_a_writer_who_only_types_gets_a_storyline(desk):
    desk.start(sentences=1)
    desk.type(0, "It was a ti")
    desk.type(0, "It was a tiger.")
    assert (desk.cues, desk.column("stale")) == (["tiger"], [False])


def test_a_keyword_taken_from_typing_comes_from_the_finished_sentence(desk):
    text = "The nurse found a trumpet."
    desk.start(sentences=1)
    desk.type(0, text)
    at_once = desk.cues
    desk.start(sentences=1)
    for typed in range(1, len(text) + 1):
        desk.type(0, text[:typed], burst="a")
    assert desk.cues == at_once == ["nurse"]
    desk.type(0, "The nurse found a bright brass trumpet.")
    assert (desk.cues, desk.column("stale")) == (["trumpet"], [False])


def test_a_small_edit_leaves_a_pasted_storys_keyword(desk):
    story = "The nurse found a hat. It was a big red hat, a wide straw hat. The nurse slept."
    desk.id = library.add(desk.database, pasted_draft("T", story))
    desk.type(0, "The nurse found a hat!")
    assert desk.cues[0] == "hat"


def test_typing_leaves_a_keyword_that_was_chosen(desk):
    desk.start(sentences=2)
    desk.type_cue(0, "dog")
    desk.ask("plan")
    for index, cue in enumerate(desk.cues):
        desk.type(index, f"The {cue} had a bright brass trumpet.")
    assert desk.cues == ["dog", "word1"]


def test_a_pasted_story_is_the_writers_own(desk):
    desk.id = library.add(desk.database, pasted_draft("T", '"Who is it?" Tom asked. A ghost!'))
    assert desk.texts == ['"Who is it?" Tom asked.', "A ghost!"]
    assert desk.column("author") == ["person", "person"]
    assert desk.marks == desk.cues == ["asked", "ghost"]


def test_undo_and_redo_survive_a_restart(desk, database_location):
    desk.written()
    first = desk.texts[0]
    desk.type(0, "A", burst="one")
    desk.type(0, "A wolf.", burst="one")
    desk.control("undo")
    assert desk.texts[0] == first
    desk.database = Database(database_location)
    desk.type(0, first)
    desk.ask("suggest", 1)
    desk.control("redo")
    assert desk.texts[0] == "A wolf."


def test_an_edit_over_an_unseen_edit_keeps_both(desk):
    desk.written()
    seen, end = desk.draft.manuscript, 1 + len(desk.texts[0])
    desk.edit(1, end, "From the first tab.", seen=seen)
    desk.edit(1, end, "From the second tab.", seen=seen)
    assert (desk.texts[0], desk.offered(0)) == ("From the second tab.", ["From the first tab."])


def test_an_edit_to_a_sentence_deleted_elsewhere_is_kept(desk):
    desk.written()
    seen, texts = desk.draft.manuscript, desk.texts
    desk.act(Delete(desk.beats[0]["id"]))
    desk.edit(5, 8, "wolf", seen=seen)
    assert desk.texts == [texts[0].replace("dog", "wolf"), *texts[1:]]


def test_earlier_suggestions_can_still_be_picked(desk):
    desk.written()
    texts = desk.texts
    for _ in range(3):
        desk.ask("suggest", 1)
    assert desk.texts == texts
    assert (len(desk.offered(1)), len(desk.earlier(1))) == (3, 9)
    oldest = desk.earlier(1)[-1]
    desk.act(Pick(oldest["id"]))
    assert desk.texts[1] == oldest["text"]
    assert texts[1] in [offer["text"] for offer in desk.earlier(1)]


def test_typed_and_locked_sentences_are_not_deleted_unasked(desk):
    desk.written()
    desk.type(0, "Mine.")
    desk.lock(1)
    for action in (Delete(desk.beats[0]["id"]), Delete(desk.beats[1]["id"], confirmed=True)):
        with pytest.raises(PlanWriteError):
            desk.act(action)
    assert len(desk.texts) == 4


def test_a_plan_has_a_limit_and_may_be_emptied(desk, monkeypatch):
    monkeypatch.setattr("planwrite.text.limits.MAX_PARTS", 5)
    desk.start(sentences=5)
    with pytest.raises(PlanWriteError, match="at most 5 parts"):
        desk.act(Insert())
    desk.written("dog")
    desk.act(Delete(desk.beats[0]["id"]))
    assert (desk.cues, desk.text) == ([""], "\n")


def test_a_word_that_is_moved_back_is_not_out_of_date(desk):
    desk.written()
    text, ids = desk.text, [beat["id"] for beat in desk.beats]
    desk.act(Move(ids[0], ids[2]))
    assert desk.column("stale") == [False, True, False, False]
    desk.act(Move(ids[1], ids[2]))
    assert (desk.text, any(desk.column("stale"))) == (text, False)


def test_concurrent_and_resent_requests_each_apply_once(desk):
    desk.start(sentences=1)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: desk.act(Insert(), f"request{n // 2}"), range(60)))
    assert len(desk.texts) == 31


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=15)
@given(st.lists(st.tuples(st.sampled_from("timd"), st.integers(0, 3)), max_size=4))
def test_undo_and_redo_retrace_any_edits(desk, edits):
    desk.start(storyline="a1, b2, c3, d4, e5, f6, g7, h8")
    states = [desk.beats]
    for number, (edit, at) in enumerate(edits):
        beat = desk.beats[at]
        actions = {
            "t": TypeText(beat["id"], f"new{number}", beat["cue"]),
            "i": Insert(beat["id"]),
            "m": Move(beat["id"]),
            "d": Delete(beat["id"]),
        }
        desk.act(actions[edit])
        states.append(desk.beats)
    for kind, expected in (("undo", states[-2::-1]), ("redo", states[1:])):
        for state in expected:
            desk.control(kind)
            assert desk.beats == state


def test_search_takes_words_literally_in_any_case(database):
    for title in ("100% Straße", "100 ways", "under_score"):
        library.add(database, new_draft(title))
    for query, titles in {"0%": ["100% Straße"], "STRASSE 100": ["100% Straße"], "0_w": []}.items():
        assert [entry.draft.title for entry in library.search(database, query)[0]] == titles
