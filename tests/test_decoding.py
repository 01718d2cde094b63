from dataclasses import replace
from itertools import combinations

import pytest
from support.reciter import Reciter
from support.tiny_models import build_network, build_tiny_model, build_tokenizer

from planwrite import PlanWriteError
from planwrite.backends.imagining.stretch import stretch_at
from planwrite.backends.pretrained.cowriter import PretrainedCoWriter
from planwrite.backends.pretrained.examples import FREE_STORIES
from planwrite.backends.pretrained.prompts import Prompt
from planwrite.backends.registry import load_cowriter
from planwrite.drafts.starting import new_draft
from planwrite.generation.unattended import Commission, write_whole
from planwrite.models.tokenizer import PlainTokenizer
from planwrite.models.unbatched import UnbatchedModel
from planwrite.story import Beat, Place, Sampling, Style
from planwrite.text.forms import find_keyword, roots
from planwrite.text.sentences import is_whole, split_sentences
from planwrite.text.words import similarity

RARE = ["Zofia", "tarantula", "ice cream", "jalapeño", "Dr. Lee", "1987"]


def place(lines, at, schema="static", title="A Walk"):
    return Place(title, schema, tuple(Beat.of(cue, (text,)) for cue, text in lines), at)


def write(writer, spot, count=1, seed=1):
    return [own.text for own in writer.write(spot, count, Sampling(seed), lambda text: None)]


def assert_promise_kept(story):
    for keyword, sentence in zip(story.storyline, story.sentences, strict=True):
        assert find_keyword(keyword, sentence), sentence
        assert is_whole(sentence), sentence
        assert split_sentences(sentence) == [sentence]


def test_a_small_model_keeps_rare_keywords(small_writer):
    assert_promise_kept(write_whole(new_draft("The Visit", storyline=RARE, seed=1), small_writer))


@pytest.mark.parametrize(("style", "creativity"), [("bytes", 1), ("metaspace", 0)])
def test_an_untrained_model_keeps_them_too(tmp_path, style, creativity):
    writer = load_cowriter(str(build_tiny_model(tmp_path, style=style)), lambda *_: None)
    keywords = [RARE[0], "東京", "C++"] if style == "bytes" else RARE[:3]
    draft = new_draft("The Visit", storyline=keywords, seed=1, creativity=creativity)
    assert_promise_kept(write_whole(draft, writer))


def test_a_planned_storyline_has_no_word_twice(small_writer):
    story = write_whole(new_draft("A Walk", sentences=9, seed=1), small_writer)
    assert not any(roots(a) & roots(b) for a, b in combinations(story.storyline, 2)), story
    assert_promise_kept(story)


def test_continuing_again_and_again_echoes_nothing(small_writer):
    story = ["I hit Tom.", "Tom screamed."]
    for seed in range(5):
        spot = place([("", text) for text in [*story, "", ""]], len(story), "direct")
        story += write(small_writer, spot, seed=seed)
    assert all(similarity(a, b) < 0.7 for a, b in combinations(story, 2)), story


def test_three_suggestions_differ(small_writer):
    suggestions = write(small_writer, place([("dog", "Ana had a dog."), ("rain", "")], 1), 3)
    assert len(suggestions) == 3
    assert all(find_keyword("rain", text) for text in suggestions)
    assert all(similarity(a, b) < 0.7 for a, b in combinations(suggestions, 2))


def test_a_seed_gives_one_story_whatever_came_between(small_writer):
    first, other, again = (
        write_whole(new_draft("Snow", sentences=2, seed=seed), small_writer) for seed in (1, 2, 1)
    )
    assert first == again
    assert first.sentences != other.sentences


@pytest.mark.parametrize(
    ("recited", "kept"),
    [
        ("She left early. \"We'll", "She left early."),
        ("Dr. Lee paid $4.50 at 3 p.m. on Friday. He", "Dr. Lee paid $4.50 at 3 p.m. on Friday."),
        ('"Who is it?" Tom asked.\n', '"Who is it?" Tom asked.'),
    ],
)
def test_exactly_one_sentence_is_kept(recited, kept):
    assert write(PretrainedCoWriter(Reciter(recited)), place([("", "")], 0, "direct")) == [kept]


@pytest.mark.parametrize("recited", ["She ran" + " and ran" * 80, '"We will go. ' + "and go " * 80])
def test_a_sentence_that_never_ends_is_not_shown_as_a_fragment(recited):
    [sentence] = write(PretrainedCoWriter(Reciter(recited)), place([("", "")], 0, "direct"))
    assert is_whole(sentence)


def test_the_prompts_examples_are_not_copied():
    example = FREE_STORIES[-1][1][0]
    writer = PretrainedCoWriter(Reciter(f"{example}\n", "Rain fell all day.\n"))
    assert example not in write(writer, place([("", "")], 0, "direct"), 2)


def test_an_examples_name_is_used_only_if_the_writer_uses_it():
    writer = PretrainedCoWriter(Reciter("Corwin lit the fire.\n", "Rain fell all day.\n"))
    for title, is_used in (("A Walk", False), ("Corwin's Walk", True)):
        said = write(writer, place([("", "")], 0, "direct", title), 2)
        assert ("Corwin lit the fire." in said) == is_used


def test_a_suggestion_that_rewords_another_gives_way_to_a_new_idea():
    lines = (
        "She lit the old stove at once.\n",
        "She lit the fire at last.\n",
        "Rain fell all day.\n",
    )
    writer = PretrainedCoWriter(Reciter(*lines, liked="lit"))
    assert write(writer, place([("", "")], 0, "direct"), 2)[1] == "Rain fell all day."


@pytest.mark.parametrize("wanted", ["lit the fire", "swam the lake"])
def test_the_draft_that_the_critic_likes_is_chosen(wanted):
    model = Reciter("She lit the fire.\n", "He swam the lake.\n", liked=wanted)
    spot = place([("", ""), ("", "It ended there.")], 0, "direct")
    assert wanted in write(PretrainedCoWriter(model), spot)[0]


def test_a_story_past_the_context_keeps_its_title_and_its_latest_sentences():
    tokenizer = build_tokenizer()
    network = build_network(tokenizer, "gpt2", n_positions=700)
    model = UnbatchedModel("short", network, PlainTokenizer(tokenizer, len(tokenizer)), 700)
    lines = [(f"key{n}", f"The key{n} was in her back pocket that night.") for n in range(20)]
    spot = place([*lines, ("ladder", "")], 20, title="Far Too Long")
    stretch = stretch_at(spot, spot.texts, 1)
    task = stretch.task
    text = tokenizer.decode(Prompt(model, task, stretch.given).after(stretch.given))
    assert all(part in text for part in ("Far Too Long", '"ladder"', lines[-1][1]))
    assert lines[0][1] not in text
    assert find_keyword("ladder", write(PretrainedCoWriter(model), spot)[0])
    with pytest.raises(PlanWriteError, match="longer context"):
        Prompt(model, replace(task, title="Far too long. " * 60))


def test_stories_written_together_are_those_written_alone(small_writer):
    def drafts():
        return [new_draft(title, sentences=2, seed=1) for title in ("Snow", "Taxi", "The Map")]

    with Commission().writing(drafts(), small_writer) as stories:
        assert list(stories) == [write_whole(draft, small_writer) for draft in drafts()]


def test_words_to_avoid_stay_out_in_every_form(small_writer):
    avoid = ("the", "be", "dog", "Walk")
    story = write_whole(
        new_draft("Walking the Dog", seed=1, style=Style(avoid=avoid)), small_writer
    )
    assert_promise_kept(story)
    said = " ".join([*story.storyline, story.text])
    assert not [word for word in avoid if find_keyword(word.lower(), said)], said


def test_a_keyword_outranks_the_words_to_avoid(small_writer):
    spot = replace(place([("dogs", "")], 0), style=Style(avoid=("dog",)))
    assert find_keyword("dog", write(small_writer, spot)[0])


def test_a_named_character_appears(small_writer):
    style = Style("funny", ("Zofia, a vet",))
    story = write_whole(new_draft("A Bad Day", sentences=3, seed=1, style=style), small_writer)
    assert "Zofia" in story.text
