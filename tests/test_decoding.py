from itertools import combinations
from types import SimpleNamespace

import pytest
import torch
from support.tiny_models import build_network, build_tiny_model, build_tokenizer

from planwrite import PlanWriteError
from planwrite.decoding.examples import example_texts
from planwrite.decoding.prompted import PromptedCoWriter
from planwrite.decoding.prompts import sentence_prompt
from planwrite.models.pretrained import PretrainedModel
from planwrite.models.tokenizer import PlainTokenizer
from planwrite.story import Passage, Place, Sampling
from planwrite.text.forms import find_keyword, roots
from planwrite.text.sentences import is_whole, split_sentences
from planwrite.text.words import similarity
from planwrite.writing.model_slot import load_cowriter
from planwrite.writing.starting import new_draft
from planwrite.writing.unattended import write_whole

RARE = ["Zofia", "tarantula", "ice cream", "jalapeño", "Dr. Lee", "1987"]


def place(lines, at, schema="static", title="A Walk"):
    return Place(title, schema, tuple(Passage(cue, (text,)) for cue, text in lines), at)


def write(writer, spot, count=1, seed=1):
    return writer.write(spot, count, Sampling(seed), lambda text: None)


def assert_promise_kept(story):
    for keyword, sentence in zip(story.storyline, story.sentences, strict=True):
        assert find_keyword(keyword, sentence), sentence
        assert is_whole(sentence), sentence
        assert split_sentences(sentence) == [sentence]


class Reciter:
    """A model that all but insists on its lines, and that can rate what follows them."""

    name, device, context_length = "reciter", "cpu", 10_000

    def __init__(self, *lines, lead_in=lambda prompt: 0.0):
        raw = build_tokenizer()
        self.tokenizer = PlainTokenizer(raw, len(raw))
        self._lines = [self.tokenizer.encode(f" {line}") for line in lines]
        self._lead_in = lead_in

    def branch(self, prompt, count, pulse):
        rows = [list(self._lines[row % len(self._lines)]) for row in range(count)]
        branches = SimpleNamespace(log_probs=self._scores(rows))

        def advance(keep, tokens):
            rows[:] = [rows[row][1:] for row in keep]
            branches.log_probs = self._scores(rows)

        branches.advance = advance
        return branches

    def log_likelihood(self, prompt, continuation):
        return self._lead_in(self.tokenizer.decode(prompt))

    def _scores(self, rows):
        scores = torch.zeros(len(rows), len(self.tokenizer.pieces))
        for index, row in enumerate(rows):
            scores[index, row[:1]] = 18.0
        return scores.log_softmax(-1)


def test_a_small_model_keeps_rare_keywords(small_writer):
    assert_promise_kept(write_whole(new_draft("The Visit", storyline=RARE, seed=1), small_writer))


@pytest.mark.parametrize("creativity", [0, 1])
@pytest.mark.parametrize("style", ["bytes", "metaspace"])
def test_an_untrained_model_keeps_them_too(tmp_path, style, creativity):
    writer = load_cowriter(str(build_tiny_model(tmp_path, style=style)), lambda *_: None)
    keywords = [*RARE, "東京", "C++"] if style == "bytes" else RARE[:3]
    draft = new_draft("The Visit", storyline=keywords, seed=1, creativity=creativity)
    assert_promise_kept(write_whole(draft, writer))


def test_a_long_storyline_has_no_word_twice(small_writer):
    words = [""] * 25
    for index in range(len(words)):
        spot = place([(word, "") for word in words], index)
        [words[index]] = small_writer.plan(spot, 1, Sampling(index, 0), lambda text: None)
    assert not any(roots(a) & roots(b) for a, b in combinations(words, 2)), words


def test_continuing_ten_times_echoes_nothing(small_writer):
    story = ["I hit Tom.", "Tom screamed."]
    for seed in range(10):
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
    assert write(PromptedCoWriter(Reciter(recited)), place([("", "")], 0, "direct")) == [kept]


@pytest.mark.parametrize("recited", ["She ran" + " and ran" * 80, '"We will go. ' + "and go " * 80])
def test_a_sentence_that_never_ends_is_not_shown_as_a_fragment(recited):
    [sentence] = write(PromptedCoWriter(Reciter(recited)), place([("", "")], 0, "direct"))
    assert is_whole(sentence)


def test_the_prompts_examples_are_not_copied():
    example = example_texts("direct")[1]
    writer = PromptedCoWriter(Reciter(f"{example}\n", "Rain fell all day.\n"))
    assert example not in write(writer, place([("", "")], 0, "direct"), 2)


@pytest.mark.parametrize("wanted", ["lit the fire", "swam the lake"])
def test_the_sentence_that_leads_best_into_the_next_is_chosen(wanted):
    model = Reciter(
        "She lit the fire.\n", "He swam the lake.\n", lead_in=lambda text: 9.0 * (wanted in text)
    )
    spot = place([("", ""), ("", "It ended there.")], 0, "direct")
    assert wanted in write(PromptedCoWriter(model), spot)[0]


def test_the_prompt_looks_ahead_and_follows_an_edit():
    lines = [("dog", "A wolf came."), ("park", ""), ("rain", ""), ("home", "They got home.")]
    prompt = sentence_prompt(place(lines, 1))
    assert "They got home." in prompt.later
    assert "wolf, park, rain, home" in prompt.plan


def test_a_story_past_the_context_keeps_its_title_and_plan():
    tokenizer = build_tokenizer()
    network = build_network(tokenizer, "gpt2", n_positions=400)
    model = PretrainedModel("short", network, tokenizer)
    lines = [(f"key{n}", f"The key{n} was in her back pocket that night.") for n in range(20)]
    spot = place([*lines, ("ladder", "")], 20, title="Far Too Long")
    for reserve in range(60, 64):
        tokens = sentence_prompt(spot).encode(model, reserve)
        text = tokenizer.decode(tokens)
        assert len(tokens) + reserve <= 400
        assert all(part in text for part in ("Far Too Long", "key0, key1", lines[-1][1]))
        assert lines[0][1] not in text
    assert find_keyword("ladder", write(PromptedCoWriter(model), spot)[0])
    with pytest.raises(PlanWriteError, match="longer context"):
        sentence_prompt(spot).encode(model, 390)
