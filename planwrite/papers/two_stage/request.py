"""What a user asks of one of the second paper's systems, and how large each preset makes it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from planwrite.errors import PlanWriteError
from planwrite.papers.training.presets import Recipe
from planwrite.papers.training.sizes import Sizes
from planwrite.papers.two_stage.spec import CONVOLUTIONAL, PRETRAINED, Size
from planwrite.text.outlines import OutlineKind
from planwrite.text.prose import MOST_WORDS

DISCOURSE_WEIGHT, COREFERENCE_WEIGHT = 0.1, 0.3
_MOST_EPOCHS = 4

_TRANSFORMERS = ("gpt2", *PRETRAINED)
TAKEN_BY = {
    "words": (*CONVOLUTIONAL, *_TRANSFORMERS),
    "outline": ("two-stage",),
    "discourse_weight": _TRANSFORMERS,
    "coreference_weight": _TRANSFORMERS,
    "backbone": PRETRAINED,
    "lora": PRETRAINED,
    "base": ("fusion", "two-stage"),
}
"""The systems to which each option applies."""


@dataclass(frozen=True)
class SubwordPreset:
    fewest_words: int
    """Stories are cut to 500 words, or as far down as this to keep within the budget."""
    budget: int
    """About how many words of story a pretrained model reads in all."""
    batch_words: int
    most_validated: int | None
    backbone: str
    dropout: float
    """Of the backbone."""
    tunes_embeddings: bool
    tuning: Recipe
    vocabulary: int | None
    """Of the systems that start from scratch. None is the backbone's."""
    gpt2: Size
    convolutional: Size
    from_scratch: Recipe
    tagger: str
    tagging: Recipe

    def most_words(self, lengths: Sequence[int]) -> int:
        cuts = range(MOST_WORDS, self.fewest_words, -50)
        fitting = (n for n in cuts if sum(min(n, length) for length in lengths) <= self.budget)
        return next(fitting, self.fewest_words)

    def recipe(self, lengths: Sequence[int], most_words: int, *, is_pretrained: bool) -> Recipe:
        """A small corpus is read several times, and long stories come in small batches."""
        recipe = self.tuning if is_pretrained else self.from_scratch
        words = sum(min(most_words, length) for length in lengths)
        return replace(
            recipe,
            epochs=max(recipe.epochs, min(_MOST_EPOCHS, self.budget // words)),
            batch_size=max(2, min(recipe.batch_size, self.batch_words * len(lengths) // words)),
        )


SUBWORD_PRESETS = {
    "tiny": SubwordPreset(
        fewest_words=50,
        budget=0,
        batch_words=200,
        most_validated=16,
        backbone="distilbert/distilgpt2",
        dropout=0.0,
        tunes_embeddings=False,
        tuning=Recipe("adamw", 2e-4, 1.0, 4, epochs=1, most_steps=20, precision="fp32"),
        vocabulary=1_000,
        gpt2=Size(32, 2, 2, 0.0),
        convolutional=Size(32, 2, 2, 0.0),
        from_scratch=Recipe("adamw", 0.01, 1.0, 4, epochs=30, most_steps=60, precision="fp32"),
        tagger="sentence-transformers/all-MiniLM-L6-v2",
        tagging=Recipe("adamw", 2e-4, 1.0, 16, epochs=1, most_steps=20, precision="fp32"),
    ),
    "cpu": SubwordPreset(
        fewest_words=100,
        budget=250_000,
        batch_words=800,
        most_validated=128,
        backbone="distilbert/distilgpt2",
        dropout=0.0,
        tunes_embeddings=False,
        tuning=Recipe("adamw", 2e-4, 1.0, 8, epochs=1, most_steps=600),
        vocabulary=4_000,
        gpt2=Size(192, 3, 4, 0.0),
        convolutional=Size(128, 3, 4, 0.0),
        from_scratch=Recipe("adamw", 0.002, 1.0, 8, epochs=3, most_steps=6_000),
        tagger="distilbert/distilbert-base-uncased",
        tagging=Recipe("adamw", 8e-5, 1.0, 32, epochs=1, most_steps=600),
    ),
    "paper": SubwordPreset(
        fewest_words=MOST_WORDS,
        budget=0,
        batch_words=16_000,
        most_validated=None,
        backbone="openai-community/gpt2",
        dropout=0.3,
        tunes_embeddings=True,
        tuning=Recipe("adamw", 5e-4, 1.0, 32, epochs=10),
        vocabulary=None,
        gpt2=Size(768, 12, 12, 0.3),
        convolutional=Size(512, 7, 4, 0.3),
        from_scratch=Recipe("adamw", 5e-4, 1.0, 32, epochs=20),
        tagger="google-bert/bert-base-uncased",
        tagging=Recipe("adamw", 2e-5, 1.0, 128, epochs=2),
    ),
}
"""From the smallest to the largest."""


def check_options(system: str, given: dict[str, Any]) -> None:
    for name, systems in TAKEN_BY.items():
        if name in given and system not in systems:
            raise PlanWriteError(
                f"--{name.replace('_', '-')} is not for {system}. "
                f"Leave it out, or train {' or '.join(systems)}."
            )


@dataclass(frozen=True)
class SubwordRequest:
    system: str
    preset_name: str
    seed: int = 1
    max_steps: int | None = None
    recipe_changes: dict[str, Any] = field(default_factory=dict)
    sizes: Sizes = field(default_factory=dict)
    words: int | None = None
    outline: OutlineKind = "abstract"
    discourse_weight: float | None = None
    coreference_weight: float | None = None
    backbone: str = ""
    lora: int = 0
    base: Path | None = None
    """A checkpoint that already has this system's first network."""

    @property
    def preset(self) -> SubwordPreset:
        preset = SUBWORD_PRESETS[self.preset_name]
        given = {name.replace("hidden_size", "width"): v for name, [v] in self.sizes.items()}
        if self.system in PRETRAINED:
            return replace(preset, **given)
        kind = "convolutional" if self.system in CONVOLUTIONAL else "gpt2"
        size = replace(getattr(preset, kind), **given)
        if size.width % size.heads:
            raise PlanWriteError(
                f"--hidden-size is shared among {size.heads} heads. Give a multiple of that."
            )
        resized: dict[str, Any] = {kind: size}
        return replace(preset, **resized)

    @property
    def outline_kind(self) -> OutlineKind | None:
        return self.outline if self.system == "two-stage" else None

    @property
    def discourse(self) -> float:
        return self._weight(self.discourse_weight, DISCOURSE_WEIGHT)

    @property
    def coreference(self) -> float:
        return self._weight(self.coreference_weight, COREFERENCE_WEIGHT)

    def _weight(self, given: float | None, usual: float) -> float:
        return usual * (self.system == "two-stage") if given is None else given
