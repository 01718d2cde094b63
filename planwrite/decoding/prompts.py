"""Lay out a story in progress as a prompt that fits the model's context."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from planwrite.decoding.examples import OUTLINE_EXAMPLES, STORYLINE_EXAMPLES
from planwrite.errors import PlanWriteError
from planwrite.models.interface import LanguageModel
from planwrite.story import KEYWORD_SCHEMAS, Passage, Place, Schema
from planwrite.text.forms import find_keyword
from planwrite.text.rake import extract_storyline

_INTRODUCTIONS: dict[Schema, str] = {
    "static": "Short stories, each planned as a storyline. Each sentence uses its own word.",
    "dynamic": "Short stories, told one word at a time. Each sentence uses its own word.",
    "outline": "Short stories, each told from its outline, one part at a time.",
    "direct": "Short stories, told one sentence at a time.",
}


@dataclass(frozen=True)
class Prompt:
    """A prompt in the parts that are kept or dropped when it is too long."""

    schema: Schema
    header: str
    later: str
    lines: list[str]
    opening: str

    def encode(self, model: LanguageModel, reserve: int) -> list[int]:
        for text in self._ever_shorter():
            tokens = model.tokenizer.encode_prompt(text)
            if len(tokens) + reserve <= model.context_length:
                return tokens
        raise PlanWriteError(
            f"The title and plan alone fill the {model.context_length} tokens that {model.name} "
            "can read. Shorten them, or choose a model with a longer context."
        )

    def _ever_shorter(self) -> Iterator[str]:
        examples = _examples(self.schema)
        for count in range(len(examples), 1, -1):
            yield self._text(examples[:count], self.later, self.lines)
        for kept in (examples[:1], []):
            for first in range(max(1, len(self.lines))):
                yield self._text(kept, self.later, self.lines[first:])
        yield self._text([], "", [])

    def _text(self, examples: Sequence[str], later: str, lines: Sequence[str]) -> str:
        story = "".join([self.header, later, *lines, self.opening])
        return "\n".join([_INTRODUCTIONS[self.schema] + "\n", *examples, story])


def sentence_prompt(place: Place, foretell: bool = True) -> Prompt:
    passages = _as_told(place)
    # A sentence with no keyword is written as in a story with no plan.
    schema = place.schema if place.cue else "direct"
    labels = _labels(schema, passages)
    return Prompt(
        schema,
        _header(schema, place.title, passages),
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
            _header("dynamic", place.title, passages),
            _later(_landmarks(place)),
            _lines(_labels("dynamic", passages), place.before),
            _number(place.passage, len(passages)) + " Word:",
        )
    planned = "".join(f" {p.cue}," for p in passages[: place.passage] if p.cue)
    return Prompt("static", f"Title: {place.title}\n", "", [], _storyline(len(passages)) + planned)


def outline_prompt(place: Place) -> Prompt:
    total = len(place.passages)
    labels = [_number(index, total) for index in range(total)]
    earlier = [passage.cue for passage in place.passages[: place.passage]]
    header = f"Title: {place.title}\nOutline ({total} parts):\n"
    return Prompt("outline", header, "", _lines(labels, earlier), labels[place.passage])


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


def _storyline(total: int) -> str:
    return f"Storyline ({total} words):"


def _header(schema: Schema, title: str, passages: Sequence[Passage]) -> str:
    total, cues = len(passages), [passage.cue for passage in passages]
    if schema == "static":
        return f"Title: {title}\n{_storyline(total)} {', '.join(filter(None, cues))}\n"
    if schema == "outline":
        outline = _lines([_number(index, total) for index in range(total)], cues)
        return f"Title: {title}\nOutline ({total} parts):\n{''.join(outline)}"
    return f"Title: {title}\nSentences: {sum(len(p.sentences) for p in passages)}\n"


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
    labels = []
    for part, passage in enumerate(passages, 1):
        count = len(passage.sentences)
        heading = f"Part {part}, in {count} sentences: {passage.cue}\n"
        for index in range(count):
            mark = "Ending:" if len(labels) == total - 1 else f"{index + 1} of {count}:"
            labels.append(mark if index else heading + mark)
    return labels


def _lines(labels: Sequence[str], texts: Sequence[str]) -> list[str]:
    return [f"{label} {text}\n" for label, text in zip(labels, texts, strict=False) if text]


def _examples(schema: Schema) -> list[str]:
    texts = []
    for example in OUTLINE_EXAMPLES if schema == "outline" else STORYLINE_EXAMPLES:
        sentences = [sentence for passage in example.passages for sentence in passage.sentences]
        lines = _lines(_labels(schema, example.passages), sentences)
        header = _header(schema, example.title, example.passages)
        texts.append(header + _later([example.later]) + "".join(lines))
    return texts
