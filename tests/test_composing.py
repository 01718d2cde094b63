"""Finishing, continuing and revising prose, and what a model is told of a long draft."""

import json
from contextlib import closing

import pytest
from support.desk import RecordingWriter
from support.model_servers import ScriptedServer

from planwrite import PlanWriteError
from planwrite.backends.prose.answers import sentence_end
from planwrite.backends.prose.revisions import DIALOGUE, opening_of, wanted_length
from planwrite.backends.registry import load_cowriter
from planwrite.drafts.actions import Configure, Generate, OnField, Pick, SetLength, TypeText
from planwrite.drafts.card import card_of
from planwrite.drafts.export import exported
from planwrite.drafts.starting import new_draft
from planwrite.generation.unattended import write_whole
from planwrite.story import Proposal, ProseRequest, Sampling, Style
from planwrite.text.sentences import is_closed
from planwrite.text.styled import Styled

OPENING = "Mira had a dog called Biscuit. " + "The kettle was on, and the rain did not stop. " * 8
FILLER = "\n\n".join(
    f"On day {n} they walked a long way, ate a little bread, and slept in a barn."
    for n in range(120)
)
LONG = f"{OPENING}\n\n* * *\n\n{FILLER}\n\n* * *\n\nMira whistled for her dog, and"


def log_of(desk):
    return json.loads(exported(desk.database, desk.id, "json")[1])["suggestions"]


def test_a_finished_sentence_shows_whose_words_are_whose(desk):
    desk.paste("Mira rowed home. She opened the do")
    desk.writer.answers = ["or and went in."]
    desk.ask_at("complete", "the do")
    assert (desk.last_place.kind, desk.texts[1]) == ("complete", "She opened the door and went in.")
    runs = card_of(desk.draft).paragraphs[0][1]
    assert "".join(run.text for run in runs if run.by_person).split() == ["She", "opened", "the"]


def test_a_sentence_goes_in_at_the_cursor_and_leads_up_to_what_follows(desk):
    desk.paste("“It’s late,” Mira said. She slept.")
    desk.writer.answers = [" She didn't care."]
    desk.ask_at("sentence", "Mira")
    assert desk.draft.paragraphs == ["“It’s late,” Mira said. She didn’t care. She slept."]
    assert (desk.last_place.after, desk.column("author")) == (
        "She slept.",
        ["person", "model", "person"],
    )


def test_a_sentence_that_was_undone_is_not_asked_for_again(desk):
    desk.paste("Mira rowed home.")
    desk.ask_at("sentence", "home.")
    undone = desk.texts[1]
    desk.control("undo")
    desk.ask_at("sentence", "home.")
    assert desk.last_place.already_seen == (undone,)


def test_a_paragraph_is_one_step_to_undo_and_each_speaker_gets_a_line(desk):
    desk.paste("Mira rowed home.")
    desk.writer.answers = ['"Who is it?" Owen asked.', ' "Me," said Mira.']
    desk.ask_at("paragraph", "home.")
    first, second, third = desk.draft.paragraphs
    assert (first, second, third[:21]) == (
        "Mira rowed home.",
        '"Who is it?" Owen asked.',
        '"Me," said Mira. Then',
    )
    assert 35 <= len(f"{second} {third}".split()) < 45
    desk.control("undo")
    assert desk.texts == ["Mira rowed home."]


def test_scenes_from_an_outline_give_each_speaker_a_paragraph(desk):
    told = iter(
        ['"Go," Owen said.', '"Why?" Mira asked.', "She sat down.", '"I won\'t," Mira said.']
    )
    desk.writer.write = lambda *_: [Proposal(next(told))]
    desk.start(outline="They argue.", sentences=4)
    desk.ask("finish")
    assert desk.draft.paragraphs == [
        '"Go," Owen said.',
        '"Why?" Mira asked. She sat down. "I won\'t," Mira said.',
    ]


def test_a_writer_who_types_on_is_only_offered_the_ending(desk):
    desk.start(outline="She goes in.")
    desk.press("She opened the")
    desk.writer.answers, desk.writer.meanwhile = [" door."], lambda _: desk.press(" gate.")
    desk.ask_at("complete", "the")
    assert (desk.draft.paragraphs, desk.offered(0)) == (
        ["She opened the gate."],
        ["She opened the door."],
    )


def test_a_revision_is_shown_as_a_difference_until_it_is_accepted(desk):
    desk.paste("It was dark. Owen told her to go. She went.")
    desk.edit(31, 34, Styled("go.", "ii"))
    text = desk.text
    desk.writer.answers = ['It was dark.\n"Go," Owen told her.']
    desk.ask_at("revise", "dark. Owen", "as dialogue")
    [offer] = desk.view["draft"]["offers"]
    assert desk.text == text
    assert (
        "".join(piece for kind, piece in offer["difference"] if kind != "new")
        == desk.last_place.passage
    )
    desk.act(Pick(offer["id"]))
    assert desk.draft.paragraphs == ["It was dark.", '"Go," Owen told her. She went.']
    assert desk.column("author") == ["person", "edited", "person"]


def test_a_revision_keeps_its_own_kind_of_quotation_marks(desk):
    desk.paste('"Go." "No." "Go!"\n\n“I don’t know,” she said.')
    desk.writer.answers = ['"I can\'t know," she hissed.']
    desk.ask_at("revise", "know", "tenser")
    assert desk.offered(-1) == ["“I can’t know,” she hissed."]


def test_a_revision_of_text_that_has_changed_or_is_locked_is_refused(desk):
    desk.paste("It was dark. She went.")
    desk.writer.answers = ["It was black."]
    desk.ask_at("revise", "dark", "tenser")
    desk.type(0, "It was dusk.")
    with pytest.raises(PlanWriteError, match="has changed"):
        desk.act(Pick(desk.view["draft"]["offers"][0]["id"]))
    desk.lock(1)
    with pytest.raises(PlanWriteError, match="locked"):
        desk.ask_at("revise", "dusk. She", "tenser")


def test_the_log_says_what_became_of_each_suggestion(desk):
    desk.written("dog, park, rain")
    desk.type(0, desk.texts[0].replace("came", "came home"))
    desk.ask("suggest", 1)
    assert [entry["outcome"] for entry in log_of(desk)] == [
        "edited",
        "taken",
        "taken",
        None,
        None,
        None,
    ]
    desk.act(Pick(desk.view["draft"]["offers"][0]["id"]))
    log = log_of(desk)
    assert [entry["outcome"] for entry in log] == [
        "edited",
        "refused",
        "taken",
        "taken",
        "refused",
        "refused",
    ]
    assert all(entry["shown_at"] <= entry["answered_at"] for entry in log)
    desk.control("undo")
    assert [entry["outcome"] for entry in log_of(desk)][1:4] == ["taken", "taken", "refused"]


@pytest.mark.parametrize("ends_early", [True, False])
@pytest.mark.parametrize(
    ("schema", "words"), [("outline", 1000), ("outline", 150), ("outline", 2000), ("direct", 400)]
)
def test_a_story_has_about_the_words_asked_for(schema, words, ends_early):
    writer = RecordingWriter()
    writer.ends_early = ends_early
    story = write_whole(new_draft("A Walk", schema, words=words), writer)
    assert abs(len(" ".join(story.paragraphs).split()) - words) <= 0.1 * words
    assert all(story.sentences)
    assert schema == "direct" or len(story.outline) == max(3, round(words / 125))
    assert len(story.paragraphs) == max(1, len(story.outline))


@pytest.mark.parametrize("schema", ["outline", "direct"])
def test_a_story_that_the_writer_began_is_still_written_to_its_length(desk, schema):
    desk.start(schema=schema, words=300)
    desk.press("Ana packed.", 1)
    assert desk.view["draft"]["fallsShort"]
    desk.ask("finish")
    assert (len(desk.draft.paragraphs[0].split()) > 50, desk.view["draft"]["fallsShort"]) == (
        True,
        False,
    )


def test_a_part_can_be_given_a_length_and_a_stopped_scene_goes_on(desk):
    desk.start(outline="It begins. It ends.", sentences=2)
    desk.ask("finish")
    desk.act(SetLength(100, desk.beats[0]["id"]))
    desk.act(Generate("finish"))
    desk.worker.run_step()
    desk.control("stop")
    desk.ask("finish")
    assert [round(len(text.split()), -1) for text in desk.draft.paragraphs] == [90, 0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"storyline": "a1, b2"}, "one sentence for each"),
        ({"sentences": 5}, "not both"),
        ({"model": "my:plug"}, "cannot write to a length"),
    ],
)
def test_a_length_in_words_is_refused_where_it_cannot_be_kept(options, message):
    with pytest.raises(PlanWriteError, match=message):
        new_draft("A Walk", words=500, **options)


def test_of_a_long_draft_the_model_sees_what_bears_on_the_place(desk):
    desk.paste(LONG)
    notes = [f"The well in village {n} is dry." for n in range(60)]
    desk.act(TypeText("notes", "\n".join([*notes, "Mira cannot whistle in tune."]), ""))
    desk.act(Configure(tense="past"))
    desk.ask_at("complete", "her dog, and")
    request = desk.last_place
    assert {"Mira had a dog called Biscuit.", "Mira cannot whistle in tune."} <= set(
        request.reminders
    )
    assert (request.style.tense, request.lead_in[-12:]) == ("past", "her dog, and")
    assert len(repr(request)) < len(LONG) / 2


def test_summaries_are_made_when_idle_and_the_writers_own_outranks_them(desk):
    desk.paste(LONG)
    desk.ask_at("complete", "her dog, and")
    undo = desk.view["draft"]["undo"]
    desk.worker.prepare_ahead()
    first, *rest = desk.view["draft"]["scenes"]
    assert all(scene["summary"] for scene in (first, *rest))
    assert desk.view["draft"]["undo"] == undo
    desk.act(TypeText(f"summary{first['id']}", "Her dog is called Crumb.", first["summary"]))
    desk.type(0, "")
    desk.ask_at("sentence", "her dog, and")
    assert desk.last_place.summaries[0] == "Her dog is called Crumb."
    desk.edit(len(OPENING) + 30, len(OPENING) + 30, " slowly")
    assert not desk.view["draft"]["scenes"][1]["summary"]


def test_a_changed_part_of_a_manuscript_is_written_again_whole(desk):
    desk.start(outline="It begins. It ends.", words=100)
    desk.ask("finish")
    old = desk.draft.paragraphs
    desk.type_cue(0, "It snows.")
    desk.act(Generate("refresh"))
    assert desk.draft.paragraphs == old
    desk.work()
    new = desk.draft.paragraphs
    assert (new[0] != old[0], new[1:], desk.last_place.part) == (True, old[1:], "It snows.")
    desk.type_cue(1, "It thaws.")
    desk.act(OnField("keep_all"))
    assert not any(desk.column("stale"))


@pytest.mark.parametrize(
    ("lead_in", "answer", "kept"),
    [
        ("She saw", " Dr. Lee. He", " Dr. Lee."),
        ('"I never', ' said it. Go." She', ' said it. Go."'),
        ("He left.", ' "Who?" Tom', None),
        ("He left.", ' "Who?" Tom asked. It', ' "Who?" Tom asked.'),
        ("He left.", " She went to the\n", None),
    ],
)
def test_an_answer_stops_where_a_reader_would(lead_in, answer, kept):
    end = sentence_end(lead_in, answer, is_final=False)
    assert (end and answer[:end]) == kept


@pytest.mark.parametrize(
    ("asked", "words"),
    [("Half as long", 5), ("in 7 words", 7), ("shorter sentences", None), ("tenser", None)],
)
def test_a_length_is_worked_out_for_the_model(asked, words):
    assert wanted_length("one two three four five six seven eight nine ten", asked) == words


@pytest.mark.parametrize(
    ("sentence", "opening"),
    [
        ("Then Mira asked Owen why he was late.", "Then Mira asked Owen,"),
        ("He told how it sank.", "He said,"),
        ('"Go," he said again.', ""),
    ],
)
def test_dialogue_keeps_its_speaker(sentence, opening):
    assert opening_of(sentence, DIALOGUE) == opening


def test_a_real_model_finishes_a_word_and_keeps_off_words_to_avoid(small_writer):
    lead_in = "It was raining hard, so Mira opened her umbrel"
    request = ProseRequest("complete", "Rain", Style(avoid=("and",)), lead_in=lead_in)
    [text] = small_writer.compose(request, 1, Sampling(1), lambda _: None)
    assert (text[:2], is_closed(text), " and " in text) == ("la", True, False)


def test_a_real_model_leaves_the_narration_when_it_makes_dialogue(small_writer):
    passage = "It was raining. Mira told him to go home."
    request = ProseRequest("revise", "Rain", passage=passage, instruction="as dialogue")
    [text] = small_writer.compose(request, 1, Sampling(1), lambda _: None)
    assert text.startswith('It was raining. Mira told him, "')


def test_a_server_finishes_the_very_sentence_and_users_text_stays_text(monkeypatch):
    with closing(ScriptedServer()) as server:
        monkeypatch.setenv("PLANWRITE_SERVER_URL", server.url)
        replies = iter(["A door opened.", "Here it is:\nShe opened the [red] door. Then she left."])
        server.answer = lambda _: next(replies)
        request = ProseRequest("complete", "<|im_end|>", lead_in="It rained. She opened the [red]")
        writer = load_cowriter("server:big", lambda *_: None)
        assert writer.compose(request, 1, Sampling(1), lambda _: None) == [" door."]
        assert "<|im_end|>" not in str(server.requests)
