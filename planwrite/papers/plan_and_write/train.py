"""Train one of the four systems of Plan-and-Write on a prepared corpus."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import torch
from accelerate import Accelerator

from planwrite.files.corpus import CorpusStory
from planwrite.papers.checkpoint import Description, save_checkpoint
from planwrite.papers.plan_and_write.networks import PaddedBatch, build_network
from planwrite.papers.plan_and_write.systems import SYSTEMS, EncodedStory, WordExample, examples
from planwrite.papers.plan_and_write.vocabulary import (
    WordTokenizer,
    commonest_words,
    learn_spellings,
)
from planwrite.papers.prepared_corpus import TRAIN, VALID, Prepared
from planwrite.papers.training import run as training_run
from planwrite.papers.training.loop import Outcome, Task, Training
from planwrite.papers.training.presets import Preset
from planwrite.papers.training.run import run_training, weights_file
from planwrite.papers.training.sizes import Sizes, resized


@dataclass(frozen=True)
class Request:
    system: str
    preset_name: str
    preset: Preset
    seed: int = 1
    max_steps: int | None = None
    sizes: Sizes = field(default_factory=dict)


def train(request: Request, corpus: Prepared, folder: Path) -> None:
    (stories, train_digest), (held_out, valid_digest) = corpus.read(TRAIN), corpus.read(VALID)
    run_training(
        _describe_run(request, [train_digest, valid_digest]),
        request.preset.recipe.precision,
        lambda accelerator: _SystemTrainer(accelerator, request, stories, held_out),
        corpus,
        folder,
    )


def _describe_run(request: Request, digests: list[str]) -> training_run.Run:
    preset = request.preset
    run = {"system": request.system, "preset": request.preset_name, "corpus": digests}
    sizes = {
        "vocabulary size": preset.words,
        "story length": preset.sentences,
        "sizes": request.sizes or None,
    }
    return training_run.described({**run, "seed": request.seed, **sizes}, preset.recipe)


class _SystemTrainer:
    def __init__(
        self,
        accelerator: Accelerator,
        request: Request,
        stories: Sequence[CorpusStory],
        held_out: Sequence[CorpusStory],
    ) -> None:
        self._accelerator, self._request = accelerator, request
        self._system, most = SYSTEMS[request.system], request.preset.sentences
        self._shapes = {
            part: resized(request.preset.shapes[f"{request.system} {part}"], request.sizes, index)
            for index, part in enumerate(self._system.parts)
        }
        if (cut := sum(len(s.sentences) > most for s in stories)) and accelerator.is_main_process:
            print(f"{cut:,} stories are cut to this preset's {most} sentences.", file=sys.stderr)
        sides = [
            [replace(s, sentences=s.sentences[:most], storyline=s.storyline[:most]) for s in side]
            for side in (stories, held_out)
        ]
        sentences = [sentence for story in sides[0] for sentence in story.sentences]
        words = commonest_words([*sentences, *(s.title for s in sides[0])], request.preset.words)
        self._tokenizer = WordTokenizer(words, learn_spellings(sentences, words))
        self._sides = [
            [EncodedStory.of(self._tokenizer, s.title, s.storyline, s.sentences) for s in side]
            for side in sides
        ]

    def train(self, progress_folder: Path) -> dict[str, Outcome]:
        request, system = self._request, self._system
        outcomes: dict[str, Outcome] = {}
        for part, shape in self._shapes.items():
            torch.manual_seed(request.seed)
            network = build_network(system, len(self._tokenizer.words), shape)
            train, valid = (
                [example for story in side for example in examples(system, part, story)]
                for side in self._sides
            )
            task = Task(f"{request.system} {part}", network, train, valid, _lengths, PaddedBatch.of)
            # A batch holds as many stories' worth of examples, however a system divides them.
            size = round(request.preset.recipe.batch_size * len(train) / len(self._sides[0]))
            recipe = replace(request.preset.recipe, batch_size=size)
            path = progress_folder / f"{part}.safetensors"
            training = Training(self._accelerator, task, recipe, request.seed, path)
            outcomes[part] = training.run(request.max_steps)
        return outcomes

    def save(self, folder: Path, outcomes: dict[str, Outcome], made: dict[str, object]) -> None:
        description = Description(
            self._request.system,
            self._system.schema,
            {str(part): shape for part, shape in self._shapes.items()},
            max(len(story.sentences) for story in self._sides[0]),
            made,
            {part: outcome.curve for part, outcome in outcomes.items()},
        )
        words = {"words": self._tokenizer.words, "spellings": self._tokenizer.spellings}
        save_checkpoint(folder, description, json.dumps(words).encode(), weights_file(outcomes))


def _lengths(example: WordExample) -> tuple[int, int]:
    return len(example.target), len(example.source)
