"""The draft as one running text: typing, paragraphs, two tabs, renaming, and history."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.storage import RELEASED, execute, load_released

from planwrite import PlanWriteError
from planwrite.drafts import library
from planwrite.drafts.actions import Control, Edit, Move, OnField, Pick, Rename, TypeText
from planwrite.drafts.card import frame
from planwrite.drafts.importing import pasted_draft
from planwrite.drafts.page_text import Paragraph, Rewrite, TextChangedError
from planwrite.drafts.retyping import retype
from planwrite.drafts.starting import new_draft, new_style
from planwrite.store.database import Database
from planwrite.store.history import difference, patched
from planwrite.text.merging import merge
from planwrite.text.styled import Styled

STORY = (
    'Mira rowed home. It was late.\n\n"Who is there?" Owen asked.\n\n"Only me."\n\n'
    "* * *\n\nThey slept."
)
PIECES = [
    "He",
    "ran",
    "she",
    " ",
    " ",
    "  ",
    ".",
    ". ",
    '"',
    "?",
    "\n",
    "\u2028",
    "Dr.",
    "😀",
    "\t",
]
edits = st.tuples(
    st.integers(1, 90), st.integers(0, 30), st.lists(st.sampled_from(PIECES), max_size=6)
)


@given(st.sampled_from(["none", "storyline", "abstract", "unwritten"]), st.lists(edits, max_size=8))
def test_the_text_is_always_exactly_what_was_typed(plan, typed):
    draft = (
        new_draft("T", storyline="a1, b2")
        if plan == "unwritten"
        else pasted_draft("T", STORY, plan)
    )
    for start, length, pieces in typed:
        old, added = (
            draft.manuscript,
            Styled("".join(pieces), "i" * (start % 2) * ("\n" not in pieces)),
        )
        new = old[:start] + added + old[start + length :]
        retype(draft, new, start + len(added))
        assert draft.manuscript == new
        ids = [own.id for beat in draft.beats for own in (beat, *beat.sentences)]
        assert len(ids) == len(set(ids))
        assert all(s.text == s.text.strip() and not s.lead.strip() for _, s in draft.slots)


def test_one_changed_sentence_leaves_the_rest_as_it_was(desk):
    desk.paste(STORY)
    ids = desk.column("id")
    desk.type(1, "It was dawn.")
    assert "\n\n".join(desk.draft.paragraphs) == STORY.replace("late", "dawn")
    assert desk.column("id") == ids


def test_typing_a_key_at_a_time_gives_the_sentences_of_a_paste(desk):
    story = (
        'Dr. Lee paid $4.50 at 3 p.m. on Friday. "Who is it? Speak!" Tom asked.\nNobody. He left.'
    )
    desk.start(schema="outline", sentences=3)
    desk.press(story, 1)
    assert list(filter(None, desk.texts)) == [s.text for _, s in pasted_draft("T", story).slots]


def test_enter_splits_and_backspace_joins_with_authors_kept(desk):
    desk.written()
    text, gap = desk.text, desk.sentences[1]["end"]
    desk.edit(gap, gap, "\n")
    assert len(desk.draft.paragraphs) == 2
    desk.edit(gap, gap + 1, "")
    assert (desk.text, set(desk.column("author")), any(desk.column("stale"))) == (
        text,
        {"model"},
        False,
    )


def test_a_half_typed_sentence_does_not_swallow_the_next(desk):
    desk.written("dog, park")
    first, second = desk.texts
    desk.press(" Then the", desk.sentences[0]["end"])
    assert desk.texts == [first, "Then the", second]
    assert (desk.cues[::2], desk.column("author")) == (
        ["dog", "park"],
        ["model", "person", "model"],
    )


def test_a_deleted_sentence_leaves_its_keyword_waiting(desk):
    desk.written("dog, park, rain")
    desk.type(1, "")
    assert (desk.cues, desk.texts[1]) == (["dog", "park", "rain"], "")
    desk.ask("finish")
    assert desk.draft.paragraphs == [" ".join(desk.texts)]
    assert "park" in desk.texts[1]


def test_the_ending_can_be_typed_first(desk):
    desk.start(storyline="dog, park, home")
    desk.press("we got home.", desk.sentences[2]["start"])
    assert (desk.texts, desk.draft.paragraphs) == (["", "", "we got home."], ["we got home."])


def test_cut_and_paste_keeps_the_author(desk):
    desk.written("dog, park, rain")
    first = desk.texts[0]
    desk.edit(1, len(first) + 2, "")
    desk.edit(len(desk.text), len(desk.text), f" {first}")
    assert (desk.texts[-1], desk.column("author")[-1]) == (first, "model")


def test_typing_beside_a_locked_sentence_never_joins_it(desk):
    desk.paste("It was the end.")
    desk.lock(0)
    desk.press(" and more")
    desk.press("Now ", 1)
    assert (desk.texts, desk.column("locked")) == (
        ["Now", "It was the end.", "and more"],
        [False, True, False],
    )


def test_a_page_counts_an_emoji_as_two(desk):
    desk.paste("😀😀😀 We met. She left.")
    desk.act(OnField("lock", selection=desk.select("met.")))
    assert desk.column("locked") == [True, False]
    assert desk.sentences[1]["start"] == desk.text.index("She") + 3


def test_an_edit_to_a_text_that_has_changed_must_bring_its_own(desk):
    desk.paste("One. Two.")
    token = desk.view["draft"]["token"]
    edit = Edit(Rewrite(token, 1, 1, [Paragraph(" ", [("Three.", "i")])]))
    desk.type(0, "First.")
    with pytest.raises(TextChangedError):
        desk.act(edit, "sent twice")
    seen = [Paragraph(" ", [("One. Two.", " ")])]
    desk.act(Edit(Rewrite(seen, 1, 1, edit.rewrite.paragraphs)), "sent twice")
    assert desk.draft.paragraphs == ["First. Two.", "Three."]


@pytest.mark.parametrize(
    ("ours", "theirs", "merged", "displaced"),
    [
        ("A cat sat. It slept.", "A dog sat. It woke.", "A cat sat. It woke.", []),
        ("A cat sat. It slept.", "A dog ran. It slept.", "A cat sat. It slept.", ["A dog ran."]),
        ("It slept.", "A dog ran. It slept.", "It slept.", ["A dog ran."]),
        (
            "A dog sat. It slept. Mine",
            "A dog sat. It slept. Yours.",
            "A dog sat. It slept. Mine Yours.",
            [],
        ),
    ],
)
def test_merging_loses_neither_side(ours, theirs, merged, displaced):
    result = merge(*map(Styled, ("A dog sat. It slept.", ours, theirs)))
    assert (result.text.text, [text for text, _ in result.displaced]) == (merged, displaced)


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged", "displaced"),
    [
        ("Late. She", "Late. She ran", "Late. She hid. She", "Late. She hid. She ran", []),
        (
            "Go. The cat sat.",
            "Go. The cat ran.",
            "Go. The dog hid. The cat sat.",
            "Go. The dog hid. The cat ran.",
            [],
        ),
        (
            "To the riv",
            "To the river bank",
            "To the river we went.",
            "To the river bank",
            ["To the river we went."],
        ),
        (
            "We ran far away from here.\nIt rained.",
            "We ran far away from here.\nIt snowed.",
            "It rained.\nWe ran far away from here.",
            "We ran far away from here.\nIt snowed.",
            [""],
        ),
    ],
)
def test_merging_goes_by_the_sentence(base, ours, theirs, merged, displaced):
    result = merge(*map(Styled, (base, ours, theirs)), len(ours))
    assert (result.text.text, [text for text, _ in result.displaced]) == (merged, displaced)


def test_a_sentence_edited_there_and_deleted_here_comes_back_beside_its_neighbour(desk):
    desk.paste("It was late. Rain fell hard. Nobody came.")
    seen = desk.draft.manuscript
    desk.type(1, "Rain fell softly.")
    desk.edit(14, 30, "", seen=seen)
    desk.act(Pick(desk.view["draft"]["offers"][0]["id"]))
    assert desk.texts == ["It was late.", "Rain fell softly.", "Nobody came."]


def test_an_undo_that_means_other_typing_does_nothing(desk):
    desk.paste("One.")
    desk.type(0, "Two.", "saved")
    for burst, text in (("refused", "Two."), ("saved", "One.")):
        desk.act(Control("undo", burst))
        assert desk.texts == [text]


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 11), st.integers(0, 3)), max_size=6))
def test_no_word_that_either_side_typed_is_lost(typed):
    text = "One two three. Four five six. Seven eight nine.\nTen eleven twelve."
    base = text.split(" ")
    sides = {True: list(base), False: list(base)}
    for number, (is_ours, at, length) in enumerate(typed):
        sides[is_ours][at : at + length] = [f"new{number}"]
    result = merge(*(Styled(" ".join(words)) for words in (base, sides[True], sides[False])))
    elsewhere = " ".join(text for text, _ in result.displaced)
    assert all(word in result.text.text for word in sides[True] if word.startswith("new"))
    assert all(
        word in result.text.text + elsewhere for word in sides[False] if word.startswith("new")
    )


def test_typing_goes_on_while_the_model_fills_the_next_place(desk):
    desk.start(storyline="dog, park")
    desk.press("The do", 1)
    seen = desk.draft.manuscript
    desk.ask("finish")
    desk.edit(7, 7, "g sat.", seen=seen)
    assert (desk.texts, desk.offered(0)) == (["The dog sat.", "The park came 1."], [])


def test_an_unsent_edit_stands_against_the_models_rewrite(desk):
    desk.written("dog, park")
    seen, first = desk.draft.manuscript, desk.texts[0]
    desk.ask("rewrite", 0)
    rewritten = desk.texts[0]
    desk.edit(5, 8, "wolf", seen=seen)
    assert (desk.texts[0], desk.offered(0)) == (first.replace("dog", "wolf"), [rewritten])


def test_notes_typed_in_two_tabs_are_both_kept(desk):
    desk.start()
    for text in ("It is winter.", "It is June."):
        desk.act(TypeText("notes", text, ""))
    assert [desk.draft.style.notes, desk.view["draft"]["offers"][0]["text"]] == [
        "It is June.",
        "It is winter.",
    ]


def test_a_scene_moves_with_its_paragraphs_and_parts_can_be_redrawn(desk):
    desk.paste(STORY)
    assert [len(beat["sentences"]) for beat in desk.beats] == [4, 1]
    desk.act(OnField("split", selection=desk.select("Who")))
    desk.type_cue(0, "Mira comes home.")
    assert not any(desk.column("stale"))
    desk.act(Move(desk.beats[1]["id"], desk.beats[0]["id"]))
    assert desk.draft.paragraphs[:3] == [
        '"Who is there?" Owen asked.',
        '"Only me."',
        "Mira rowed home. It was late.",
    ]
    desk.act(OnField("keep_all"))
    text = desk.text
    desk.act(OnField("drop_cue", desk.beats[1]["id"]))
    assert (desk.text, desk.cues, any(desk.column("stale"))) == (text, ["", ""], False)


def test_renaming_is_one_step_and_leaves_nothing_out_of_date(desk):
    desk.start(
        "Will's Day",
        outline="Will rows home. Will sleeps.",
        sentences=2,
        style=new_style(characters="Will, a pilot"),
    )
    desk.ask("finish")
    desk.type(0, Styled('"Will you stop, Will? WILL!" I said to Will’s back.', " " * 16 + "iiii"))
    desk.lock(0)
    before = desk.draft
    desk.act(Rename("Will", "Bo"))
    draft = desk.draft
    assert desk.texts[0] == '"Will you stop, Bo? BO!" I said to Bo’s back.'
    assert (draft.title, desk.cues, draft.style.characters) == (
        "Bo's Day",
        ["Bo rows home.", "Bo sleeps."],
        ("Bo, a pilot",),
    )
    assert ("Bo", "i") in draft.manuscript.runs()
    assert (desk.column("author"), any(desk.column("stale"))) == (["person", "model"], False)
    desk.control("undo")
    assert desk.draft == before
    with pytest.raises(PlanWriteError, match="Nobody in this story is called Ann"):
        desk.act(Rename("Ann", "Bo"))


def test_text_past_the_limit_is_refused_and_can_be_shortened(desk, monkeypatch):
    desk.paste("One two three. Four five six.")
    monkeypatch.setattr("planwrite.text.limits.MAX_TEXT", 20)
    with pytest.raises(PlanWriteError, match="Shorten it to 20"):
        desk.press("!")
    desk.type(0, "One.")
    assert desk.texts == ["One.", "Four five six."]


def test_a_revision_holds_only_what_changed(desk, database_location):
    desk.paste(" ".join(f"This is sentence number {n}." for n in range(300)))
    for at in (0, 150, 299):
        desk.type(at, "This is new.")
    sizes = [
        len(row[0])
        for row in execute(database_location, "SELECT document FROM revisions ORDER BY id")
    ]
    assert [size < 200 for size in sizes] == [False, True, True, True]
    assert frame(desk.database, desk.id, 2).card.paragraphs[0][150][0].text == "This is new."


values = st.recursive(
    st.none() | st.text(',\n"\\a\u2028') | st.floats(0, 1),
    lambda inner: st.lists(inner, max_size=4),
    max_leaves=8,
)


@given(st.lists(st.dictionaries(st.sampled_from("abc"), values), min_size=2, max_size=4))
def test_patches_retrace_any_documents(documents):
    patches = json.loads(json.dumps(list(map(difference, documents, documents[1:]))))
    assert patched(documents[0], patches) == documents[-1]


def test_an_old_outline_gets_its_paragraphs_at_every_step(blank_location):
    load_released(blank_location, RELEASED / "0005.sql")
    execute(
        blank_location,
        """UPDATE revisions SET document = replace(document, '"static"', '"outline"')""",
    )
    database = Database(blank_location)
    [entry], _ = library.search(database)
    assert entry.draft.paragraphs == ["The wolf came 1.", "The park came 2."]
    steps = frame(database, entry.id, 0).steps
    assert [len(frame(database, entry.id, step).card.paragraphs) for step in range(steps)] == [
        2
    ] * steps
