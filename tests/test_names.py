"""A writer's names are found only as names, are kept whole, and can always be written."""

import unicodedata
from pathlib import Path

import numpy as np
import pytest
from support.reciter import Reciter
from transformers import AutoTokenizer

from planwrite import storyline_of
from planwrite.backends.pretrained.cowriter import PretrainedCoWriter
from planwrite.decoding.brief import Brief, known_names, tells
from planwrite.decoding.grammar import SubwordGrammar, TokenClasses
from planwrite.decoding.sampling import Candidate
from planwrite.drafts.starting import new_style
from planwrite.models.tokenizer import PlainTokenizer
from planwrite.story import Beat, Place, Sampling, Style
from planwrite.text.forms import find_keyword
from planwrite.text.outlines import scenes
from planwrite.text.rake import key_phrases

WHOLE = ["O’Brien", "O'Malley", "d'Artagnan", "Jean-Luc", "McDonald", "Zoë", "नमस्ते"]


@pytest.fixture(scope="module")
def classes(small_model):
    raw = AutoTokenizer.from_pretrained(small_model)
    return TokenClasses(PlainTokenizer(raw, len(raw)))


def place(*, title="A Walk", told="", cue="", schema="static", characters=(), avoid=()):
    beats = Beat.of("", (told,)), Beat.of(cue, ("",))
    return Place(title, schema, beats, 1, style=Style("", characters, avoid))


def steered(classes, spot, said):
    """What is added to the score of each token that could follow."""
    candidate = Candidate(tokens=list(said), text=classes.tokenizer.decode(said))
    scores = np.zeros(len(classes.tokenizer.pieces), np.float32)
    return SubwordGrammar(classes, Brief.for_story(spot), nudged=False).restrict(
        candidate, scores, plain=False
    )


def lowest_score(classes, spot, word, lead=" Then came"):
    said, tokens = map(classes.tokenizer.encode, (lead, f" {word}"))
    return min(steered(classes, spot, said + tokens[:n])[t] for n, t in enumerate(tokens))


@pytest.mark.parametrize("name", ["Samira", "Benji", "Maxine", "Kenji", "Erica", "Anna-Lena"])
def test_a_name_can_be_written_wherever_it_was_given(classes, name):
    for spot in (
        place(characters=(f"{name}, a vet",)),
        place(characters=(f"a vet called {name.lower()}",)),
        place(title=f"{name}’s Bad Day"),
        place(cue=name),
        place(cue=f"{name} loses a glove.", schema="outline"),
        place(told=f"{name} ran."),
    ):
        assert lowest_score(classes, spot, name) >= 0, spot


@pytest.mark.parametrize(
    ("word", "spot"),
    [
        ("Benji", place(characters=("Benji",), avoid=("Ben",))),
        ("Rose", place(characters=("Rose",), avoid=("rise",))),
        ("heron", place(cue="heron", avoid=("her", "he"))),
        ("Maxine", place(told="Maxine ran.", avoid=("max",))),
    ],
)
def test_a_ban_spares_a_word_that_begins_alike(classes, word, spot):
    assert lowest_score(classes, spot, word) >= 0


def test_the_banned_word_is_still_held_back(classes):
    spot = place(characters=("Benji", "Rose"), avoid=("Ben", "rose"), cue="gate")
    assert lowest_score(classes, spot, "Ben and") == -np.inf
    assert lowest_score(classes, spot, "rose") == -np.inf
    brief = Brief.for_story(spot)
    assert not brief.avoids("Rose met Benji.")
    assert brief.avoids("Rose picked a rose.")


@pytest.mark.parametrize(("name", "avoid"), [("Benji", "Ben"), ("Łucja", "luck")])
def test_a_name_is_written_letter_by_letter_too(name, avoid):
    writer = PretrainedCoWriter(Reciter(f"{name} ran home.\n"))
    spot = place(told="It was late.", characters=(name,), avoid=(avoid,))
    assert writer.write(spot, 1, Sampling(1), lambda text: None)[0].text == f"{name} ran home."


@pytest.mark.parametrize(
    ("keyword", "marked"),
    [
        ("Rose", "The sun rose."),
        ("Rose", "the sun rose ."),
        ("Rose", "Rose petals fell."),
        ("Rose", "Rose bushes lined the path."),
        ("Rose", "Rose-coloured light fell."),
        ("Rose", "The sun rose over |Rose."),
        ("Rose", "|Rose waters the beds."),
        ("Rose", "|Rose herself came."),
        ("Rose", "|Rose's hat fell."),
        ("Rose", '"|ROSE, come here!"'),
        ("Will", "He will come."),
        ("Will", "Will you come?"),
        ("Will", 'She asked, "Will Owen come?"'),
        ("Will", "Will people come, |Will?"),
        ("Will", "|Will didn't come, did he?"),
        ("Will", "|Will Smith and I left."),
        ("Will", "|Will will come."),
        ("Mark", "It left a mark."),
        ("Mark", "Mark my words."),
        ("Mark", "|Mark put it down."),
        ("Mark", "|Mark later left."),
        ("Will", "|Will almost fell."),
        ("Rose", "|Rose no longer cared."),
        ("Mark", "|Mark and Ana quietly left."),
        ("Hope", "I gave Dr. |Hope the key."),
        ("May", "May I go?"),
        ("Zofia", "then |zofia left ."),
        ("Malley", "It was O'Malley."),
        ("O", "It was O’Malley."),
    ],
)
def test_a_name_is_found_only_as_a_name(keyword, marked):
    use = find_keyword(keyword, marked.replace("|", ""))
    assert (use.start() if use else -1) == marked.find("|")


def test_a_sentence_with_only_the_common_word_is_not_accepted():
    writer = PretrainedCoWriter(Reciter("The sun rose slowly.\n", "They all met Rose there.\n"))
    written = writer.write(place(cue="Rose"), 2, Sampling(1), lambda text: None)
    assert all("Rose" in sentence.text for sentence in written)


def test_an_event_is_told_only_with_its_name():
    assert not tells("Owen met them as the sun rose.", "Owen meets Rose.")
    assert tells("Owen met Rose at dawn.", "Owen meets Rose.")


def test_the_common_word_is_not_marked_and_leaves_a_sentence_out_of_date(desk):
    desk.start(storyline="sun")
    desk.type(0, "The sun rose.")
    desk.type_cue(0, "Rose")
    assert (desk.marks, desk.column("stale")) == ([False], [True])


def test_a_key_phrase_that_opens_a_sentence_stays_with_it():
    assert scenes("keywords", ["It was a dog.", "Run to it!"])[1] == ("Run", ["Run to it!"])


def test_pasted_names_are_whole():
    text = (Path(__file__).parent / "cases" / "apostrophe-name.txt").read_text("utf-8")
    assert storyline_of(text) == ["O’Brien", "O'Malley"]


@pytest.mark.parametrize("name", [*WHOLE, unicodedata.normalize("NFD", "Renée")])
def test_a_name_is_one_word(name):
    assert storyline_of([f"{name} was there.", f"It was at {name}’s."]) == [name, name]
    assert key_phrases([f"It was {name}."], 3) == [name]


@pytest.mark.parametrize("name", WHOLE[:-1])
def test_a_character_keeps_their_whole_name(name):
    assert new_style(characters=f"{name}, Łucja").characters == (name, "Łucja")
    assert name in known_names(place(characters=(f"Dr. {name}, a vet",)))


def test_a_name_spelled_like_a_function_word_can_be_a_keyword():
    assert storyline_of("There was Will.") == ["Will"]


def test_a_capital_that_opens_speech_makes_no_name():
    assert storyline_of('She said, "Listen!" Well-known to all.') == ["listen", "well-known"]
