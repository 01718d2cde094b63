"""How large each system of the second paper is, and how much of a corpus it reads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from planwrite.models.subword.spec import Size
from planwrite.text.prose import MOST_WORDS
from planwrite.training.presets import Recipe

DISCOURSE_WEIGHT, COREFERENCE_WEIGHT = 0.1, 0.3
_MOST_EPOCHS = 4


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
