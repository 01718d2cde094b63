"""How likely a trained system finds a text, and where it looks while it writes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from planwrite.errors import PlanWriteError
from planwrite.models.hardware import memory_errors_explained
from planwrite.models.interface import Floats
from planwrite.models.subword.layout import Example
from planwrite.models.subword.reading import Reading
from planwrite.models.subword.running import Part, SubwordSystem
from planwrite.models.subword.transformer import TransformerDecoder
from planwrite.text.words import words_and_marks

_BATCH_TOKENS = 1_500
Telling = tuple[str, Sequence[str], Sequence[str]]
"""A title, an outline and a story."""


@dataclass(frozen=True)
class Surprise:
    nats: float
    words: int
    """Words and marks, which are the same for every tokenizer."""
    tokens: int


def story_surprises(system: SubwordSystem, tellings: Sequence[Telling]) -> list[Surprise]:
    """Of each story alone. Its prompt and outline are given, and its end is not scored."""
    examples, texts = [], []
    for title, outline, sentences in tellings:
        example = system.layout.story_example(title, outline, sentences, is_whole=False)
        end = example.sentences[-1][1] if example.sentences else len(example.tokens)
        examples.append(replace(example, tokens=example.tokens[:end]))
        texts.append(system.layout.tokenizer.decode(example.tokens[example.start : end]))
    return _surprises(system, "writer", examples, texts)


def outline_surprises(system: SubwordSystem, tellings: Sequence[Telling]) -> list[Surprise]:
    layout = system.layout
    examples = [layout.outline_example(title, outline) for title, outline, _ in tellings]
    texts = [layout.tokenizer.decode(example.tokens[example.start :]) for example in examples]
    return _surprises(system, "planner", examples, texts)


def outline_attention(system: SubwordSystem, tellings: Sequence[Telling]) -> list[Floats]:
    """For each story, [its tokens, its outline's tokens], in the last layer."""
    decoder = system.decoder("writer")
    if not (isinstance(decoder, TransformerDecoder) and decoder.watch_attention()):
        raise PlanWriteError(f"The attention of {system.name} cannot be read.")
    examples = [system.layout.story_example(*telling, is_whole=False) for telling in tellings]
    unscored = [replace(example, start=len(example.tokens) - 1) for example in examples]
    maps = {}
    for index, reading, row in _readings(system, "writer", unscored):
        example = examples[index]
        assert reading.log_attention
        queries = torch.arange(example.start - 1, len(example.tokens) - 1, device=system.device)
        weights = reading.log_attention(row, queries)[:, slice(*example.outline)].exp()
        maps[index] = weights.cpu().numpy().astype(np.float32)
    return [maps[index] for index in range(len(examples))]


def _surprises(
    system: SubwordSystem, part: Part, examples: Sequence[Example], texts: Sequence[str]
) -> list[Surprise]:
    readings = _readings(system, part, examples)
    losses = {index: reading.losses[row] for index, reading, row in readings}
    return [
        Surprise(float(losses[index].sum()), len(words_and_marks(text)), len(losses[index]))
        for index, text in enumerate(texts)
    ]


def _readings(
    system: SubwordSystem, part: Part, examples: Sequence[Example]
) -> Iterator[tuple[int, Reading, int]]:
    """Each example's index, and the reading of its batch with its row there."""
    order = sorted(range(len(examples)), key=lambda index: -len(examples[index].tokens))
    decoder = system.decoder(part)
    while order:
        size = max(1, _BATCH_TOKENS // len(examples[order[0]].tokens))
        batch, order = order[:size], order[size:]
        with torch.no_grad(), memory_errors_explained():
            reading = decoder([replace(examples[index], prompt_end=0) for index in batch])
        yield from ((index, reading, row) for row, index in enumerate(batch))
