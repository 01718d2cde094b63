"""Lay out a story in progress as a prompt that fits the model's context."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from planwrite.decoding.examples import examples_for
from planwrite.errors import PlanWriteError
from planwrite.models.interface import LanguageModel
from planwrite.story import KEYWORD_SCHEMAS, Passage, Place, Schema
from planwrite.text.forms import find_keyword
from planwrite.text.rake import extract_storyline

_METHODS: dict[Schema, str] = {
    "static": "You plan a storyline, then use each word naturally in its own sentence.",
    "dynamic": "You choose one word at a time, and use it naturally in the next sentence.",
    "outline": "You outline the plot, then tell each part of it in vivid detail.",
    "direct": "You tell the story one sentence at a time.",
}
_INSTRUCTION = (
    "You are a gifted writer of short stories. {method} Every story has a main character who "
    "wants something, a surprise, and a satisfying ending. Each sentence follows from the last."
)
_REQUEST = "Write a story. Title: {title}"

Exchange = tuple[str, str]


@dataclass(frozen=True)
class Prompt:
    """A prompt in the parts that are kept or dropped when it is too long."""

    schema: Schema
    title: str
    plan: str
    later: str
    lines: list[str]
    opening: str

    def encode(self, model: LanguageModel, reserve: int) -> list[int]:
        instruction = _INSTRUCTION.format(method=_METHODS[self.schema])
        for exchanges in self._ever_shorter():
            tokens = model.tokenizer.encode_prompt(instruction, exchanges)
            if len(tokens) + reserve <= model.context_length:
                return tokens
        raise PlanWriteError(
            f"The title and plan alone fill the {model.context_length} tokens that {model.name} "
            "can read. Shorten them, or choose a model with a longer context."
        )

    def _ever_shorter(self) -> Iterator[list[Exchange]]:
        examples = _examples(self.schema)
        for count in range(len(examples), 1, -1):
            yield [*examples[:count], self._exchange(self.later, self.lines)]
        for kept in (examples[:1], []):
            for first in range(max(1, len(self.lines))):
                yield [*kept, self._exchange(self.later, self.lines[first:])]
        yield [self._exchange("", [])]

    def _exchange(self, later: str, lines: Sequence[str]) -> Exchange:
        return _REQUEST.format(title=self.title), "".join([self.plan, later, *lines, self.opening])


def sentence_prompt(place: Place, foretell: bool = True) -> Prompt:
    passages = _as_told(place)
    # A sentence with no keyword is written as in a story with no plan.
    schema = place.schema if place.cue else "direct"
    labels = _labels(schema, passages)
    return Prompt(
        schema,
        place.title,
        _plan(schema, passages),
        _later(_landmarks(place) if foretell else []),
        _lines(labels, place.before),
        labels[len(place.before)],
    )


def next_sentence(place: Place) -> tuple[str, str]:
    """The label and the text that follow the place's sentence in its prompt."""
    labels = _labels(place.schema if place.cue else "direct", _as_told(place))
    return f"\n{labels[len(place.before) + 1]}", f" {place.after[0]}"


def keyword_prompt(place: Place) -> Prompt:
    passages = _as_told(place)
    # Written sentences say more about where a story is going than their keywords do.
    if place.schema == "dynamic" or any(place.before) or any(place.after):
        return Prompt(
            "dynamic",
            place.title,
            _plan("dynamic", passages),
            _later(_landmarks(place)),
            _lines(_labels("dynamic", passages), place.before),
            _number(place.passage, len(passages)) + " Word:",
        )
    planned = "".join(f" {p.cue}," for p in passages[: place.passage] if p.cue)
    return Prompt("static", place.title, "", "", [], _storyline(len(passages)) + planned)


def outline_prompt(place: Place) -> Prompt:
    total = len(place.passages)
    labels = [_number(index, total) for index in range(total)]
    earlier = [passage.cue for passage in place.passages[: place.passage]]
    header = _outline(total)
    return Prompt(
        "outline", place.title, header, "", _lines(labels, earlier), labels[place.passage]
    )


def _as_told(place: Place) -> list[Passage]:
    """The passages, with each earlier keyword true to its sentence, which may have been edited."""
    passages = list(place.passages)
    if place.schema in KEYWORD_SCHEMAS:
        for index, passage in enumerate(passages):
            sentence = passage.sentences[0]
            if index != place.passage and sentence and not find_keyword(passage.cue, sentence):
                passages[index] = Passage(extract_storyline([sentence])[0], passage.sentences)
    return passages


def _landmarks(place: Place) -> list[str]:
    """The next sentence that stands, and the last: what the story has to arrive at."""
    standing = [sentence for sentence in place.after if sentence]
    return standing[:1] + standing[1:][-1:]


def _later(sentences: Sequence[str]) -> str:
    return "".join(f"Later on: {sentence}\n" for sentence in sentences if sentence)


def _number(index: int, total: int) -> str:
    return "Ending." if index == total - 1 else f"{index + 1}."


def _outline(total: int) -> str:
    return f"Outline ({total} parts):\n"


def _storyline(total: int) -> str:
    return f"Storyline ({total} words):"


def _plan(schema: Schema, passages: Sequence[Passage]) -> str:
    total, cues = len(passages), [passage.cue for passage in passages]
    if schema == "static":
        return f"{_storyline(total)} {', '.join(filter(None, cues))}\n"
    if schema == "outline":
        outline = _lines([_number(index, total) for index in range(total)], cues)
        return _outline(total) + "".join(outline)
    return f"Sentences: {sum(len(p.sentences) for p in passages)}\n"


def _labels(schema: Schema, passages: Sequence[Passage]) -> list[str]:
    """What stands before each sentence of the story."""
    if schema in KEYWORD_SCHEMAS:
        return [
            f"{_number(index, len(passages))} Word: {passage.cue}\nSentence:"
            for index, passage in enumerate(passages)
        ]
    total = sum(len(passage.sentences) for passage in passages)
    if schema == "direct":
        return [_number(index, total) for index in range(total)]
    labels: list[str] = []
    for part, passage in enumerate(passages, 1):
        count = len(passage.sentences)
        heading = f"Part {part}, in {count} sentences: {passage.cue}\n"
        for index in range(count):
            mark = "Ending:" if len(labels) == total - 1 else f"{index + 1} of {count}:"
            labels.append(mark if index else heading + mark)
    return labels


def _lines(labels: Sequence[str], texts: Sequence[str]) -> list[str]:
    return [f"{label} {text}\n" for label, text in zip(labels, texts, strict=False) if text]


def _examples(schema: Schema) -> list[Exchange]:
    exchanges = []
    for example in examples_for(schema):
        sentences = [sentence for passage in example.passages for sentence in passage.sentences]
        lines = _lines(_labels(schema, example.passages), sentences)
        answer = _plan(schema, example.passages) + _later([example.later]) + "".join(lines)
        exchanges.append((_REQUEST.format(title=example.title), answer.rstrip()))
    return exchanges
