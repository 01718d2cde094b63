"""Train the two-stage system of Wang, Li and Zheng, or one of its baselines."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import median_low

import torch
from accelerate import Accelerator

from planwrite.errors import PlanWriteError
from planwrite.files.corpus import CorpusStory
from planwrite.papers.checkpoint import Checkpoint, Description, checkpoint_at, save_checkpoint
from planwrite.papers.prepared_corpus import TRAIN, VALID, Prepared, StoredTagger
from planwrite.papers.training import run
from planwrite.papers.training.loop import Outcome, Task, Training, restore_weights
from planwrite.papers.training.presets import Recipe
from planwrite.papers.training.run import run_training, weights_file
from planwrite.papers.two_stage.discourse.tagger import TOO_FEW_PAIRS, discourse_tagger
from planwrite.papers.two_stage.labels import Labels, story_lengths
from planwrite.papers.two_stage.loss import Supervised
from planwrite.papers.two_stage.networks import Networks
from planwrite.papers.two_stage.request import SubwordRequest
from planwrite.papers.two_stage.sequence import NO_LABEL, Layout, TokenExample
from planwrite.papers.two_stage.spec import CONVOLUTIONAL, PRETRAINED, PROBES, SCHEMA_OF
from planwrite.papers.two_stage.trained_system import read_part, stored_weights
from planwrite.text.words import MARKERS

_Sides = Sequence[Sequence[TokenExample]]
_SHARED_WITH_BASE = (
    "preset",
    "corpus",
    "story length",
    "outline",
    "backbone",
    "LoRA rank",
    "sizes",
)


def outline_examples(layout: Layout, labels: Labels) -> list[TokenExample]:
    planned = zip(labels.stories, _outlines(layout, labels), strict=True)
    return [layout.outline_example(story.title, outline) for story, outline in planned]


def story_examples(
    layout: Layout, labels: Labels, tagger: StoredTagger | None, *, with_clusters: bool
) -> list[TokenExample]:
    examples = [
        layout.story_example(story.title, outline, story.sentences, is_whole=story.is_whole)
        for story, outline in zip(labels.stories, _outlines(layout, labels), strict=True)
    ]
    if with_clusters:
        examples = [
            layout.with_clusters(example, story.sentences, clusters)
            for example, story, clusters in zip(
                examples, labels.stories, labels.clusters(), strict=True
            )
        ]
    if tagger:
        tagged = zip(examples, labels.relations(tagger), strict=True)
        examples = [_with_relations(example, relations) for example, relations in tagged]
    return examples


def _outlines(layout: Layout, labels: Labels) -> list[list[str]]:
    return labels.outlines(layout.outline) if layout.outline else [[] for _ in labels.stories]


def _with_relations(example: TokenExample, relations: list[str]) -> TokenExample:
    kept = relations[: max(0, len(example.sentences) - 1)]
    return replace(
        example, relations=[MARKERS.index(r) if r in MARKERS else NO_LABEL for r in kept]
    )


def train(request: SubwordRequest, corpus: Prepared, folder: Path) -> None:
    (stories, train_digest), (held_out, valid_digest) = corpus.read(TRAIN), corpus.read(VALID)
    preset, lengths = request.preset, story_lengths(stories)
    request = replace(request, words=request.words or preset.most_words(lengths))
    assert request.words
    recipe = preset.recipe(lengths, request.words, is_pretrained=request.system in PRETRAINED)
    recipe = replace(recipe, **request.recipe_changes)
    settings = {
        "system": request.system,
        "preset": request.preset_name,
        "corpus": [train_digest, valid_digest],
        "seed": request.seed,
        "story length": request.words,
        "outline": request.outline_kind,
        "backbone": request.backbone or preset.backbone if request.system in PRETRAINED else None,
        "LoRA rank": request.lora,
        "sizes": request.sizes or None,
        "discourse weight": request.discourse,
        "coreference weight": request.coreference,
    }
    base = _base(request, settings) if request.base else None
    settings["base"] = base and base.description.files["weights"]
    validated = Random(1).sample(held_out, min(len(held_out), preset.most_validated or 2**63))

    def trainer(accelerator: Accelerator) -> _Trainer:
        return _Trainer(accelerator, request, recipe, corpus, (stories, validated), base)

    run_training(run.described(settings, recipe), recipe.precision, trainer, corpus, folder)


def _base(request: SubwordRequest, settings: dict[str, object]) -> Checkpoint:
    base, wanted = checkpoint_at(request.base or ""), request.system.replace("fusion", "conv-s2s")
    if not base or base.system != wanted:
        raise PlanWriteError(f"{request.base} is not a {wanted} checkpoint. Give --base one.")
    for name in _SHARED_WITH_BASE:
        if base.description.made["run"].get(name) != settings[name]:
            raise PlanWriteError(
                f"{request.base} differs in its {name}. Repeat its options, or leave out --base."
            )
    return base


class _Trainer:
    def __init__(
        self,
        accelerator: Accelerator,
        request: SubwordRequest,
        recipe: Recipe,
        corpus: Prepared,
        sides: Sequence[Sequence[CorpusStory]],
        base: Checkpoint | None,
    ) -> None:
        self._accelerator, self._request, self._recipe = accelerator, request, recipe
        self._corpus, self._base, self._words = corpus, base, request.words or 0
        self._sides = [Labels(corpus.folder, side, self._words) for side in sides]
        stories = self._sides[0].stories
        self._networks = Networks(request, stories, is_mixed=accelerator.mixed_precision != "no")
        self._probes: dict[str, dict[str, float]] = {}
        if cut := sum(not story.is_whole for story in stories):
            self._say(f"{cut:,} stories are cut at {self._words} words (--words).")

    def train(self, progress_folder: Path) -> dict[str, Outcome]:
        self._progress_folder = progress_folder
        if self._request.system in CONVOLUTIONAL:
            return self._convolutional()
        stories = self._supervised_stories()
        outcomes = {"planner": self._planner()} if self._request.outline_kind else {}
        return outcomes | {"writer": self._writer(stories)}

    def _convolutional(self) -> dict[str, Outcome]:
        layout = self._networks.layout
        sides = [
            [replace(e, prompt_end=0) for e in story_examples(layout, s, None, with_clusters=False)]
            for s in self._sides
        ]

        def network(*, is_fusion: bool) -> Supervised:
            torch.manual_seed(self._request.seed + is_fusion)
            return Supervised(self._networks.convolutional(is_fusion=is_fusion))

        if self._request.system == "conv-s2s":
            return {"writer": self._fit("writer", network(is_fusion=False), sides)}
        base = self._reused("writer") or self._fit("base", network(is_fusion=False), sides)
        fusion = network(is_fusion=True)
        fixed = {name.replace("own.", "fixed.", 1): value for name, value in base.weights.items()}
        fusion.decoder.load_state_dict(fixed, strict=False)
        # Progress is saved under the base's step, so it never resumes on a further-trained base.
        writer = self._fit("writer", fusion, sides, f"-{base.steps}")
        return {"base": replace(base, weights={}), "writer": writer}

    def _supervised_stories(self) -> _Sides:
        request, tagger = self._request, None
        if request.discourse:
            tagger = discourse_tagger(self._accelerator, self._corpus, request.preset_name)
            if not tagger:
                self._say(TOO_FEW_PAIRS)
        # Validation stories always have clusters, to show attention with and without the loss.
        sides = [
            story_examples(self._networks.layout, side, tagger, with_clusters=wanted)
            for side, wanted in zip(self._sides, (bool(request.coreference), True), strict=True)
        ]
        if tagger and all(r == NO_LABEL for example in sides[0] for r in example.relations):
            self._say("The discourse tagger is sure of no pair, so there is no discourse loss.")
        return sides

    def _planner(self) -> Outcome:
        torch.manual_seed(self._request.seed)
        sides = [outline_examples(self._networks.layout, side) for side in self._sides]
        return self._reused("planner") or self._fit(
            "planner", Supervised(self._networks.transformer()), sides
        )

    def _writer(self, sides: _Sides) -> Outcome:
        request = self._request
        torch.manual_seed(request.seed)
        decoder = self._networks.transformer()
        if not decoder.watch_attention() and request.coreference:
            raise PlanWriteError(
                f"The attention of {request.backbone} cannot be read. "
                "Add --coreference-weight 0, or choose another --backbone."
            )
        network = Supervised(decoder, request.discourse, request.coreference, decoder.width)
        self._probe("before", network.to(self._accelerator.device), sides[1])
        outcome = self._fit("writer", network, sides)
        self._probe("after", network, sides[1])
        return outcome

    def _fit(self, part: str, network: Supervised, sides: _Sides, mark: str = "") -> Outcome:
        request, path = self._request, self._progress_folder / f"{part}{mark}.safetensors"
        train, valid = sides
        task = Task(
            f"{request.system} {part}", network, train, valid, _lengths, lambda batch, _: batch
        )
        training = Training(self._accelerator, task, self._recipe, request.seed, path)
        outcome = training.run(request.max_steps)
        restore_weights(network, outcome.weights)
        self._accelerator.free_memory()
        return replace(outcome, weights=stored_weights(network.decoder, lora=bool(request.lora)))

    def _reused(self, part: str) -> Outcome | None:
        if not self._base:
            return None
        made, curves = self._base.description.made, self._base.description.curves
        return Outcome(read_part(self._base, part), curves[part], made["steps"][part], 0.0, True)

    def _probe(self, when: str, network: Supervised, examples: Sequence[TokenExample]) -> None:
        # Only states and attention are wanted, so the output layer gets one token of each.
        unscored = [replace(e, prompt_end=0, start=len(e.tokens) - 1) for e in examples]
        with self._accelerator.autocast():
            found = self._probes[when] = network.probe(unscored, self._recipe.batch_size)
        said = [f"{label} {found[key]:.1%}" for key, label in PROBES.items() if key in found]
        if said:
            self._say(f"On validation stories, {when} training: {', '.join(said)}.")

    def _say(self, message: str) -> None:
        if self._accelerator.is_main_process:
            print(message, file=sys.stderr)

    def save(self, folder: Path, outcomes: dict[str, Outcome], made: dict[str, object]) -> None:
        system, lengths = self._request.system, [len(s.sentences) for s in self._sides[0].stories]
        description = Description(
            system,
            SCHEMA_OF[system],
            {},
            max(lengths),
            made | {"probes": self._probes},
            {part: outcome.curve for part, outcome in outcomes.items()},
            subword=self._networks.spec(self._words, median_low(lengths)),
        )
        vocabulary = self._networks.tokenizer.to_bytes()
        save_checkpoint(folder, description, vocabulary, weights_file(outcomes))


def _lengths(example: TokenExample) -> tuple[int, int]:
    return len(example.scored), len(example.tokens)
