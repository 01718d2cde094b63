"""A BERT that says which discourse marker would join two sentences."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from planwrite.errors import PlanWriteError, first_line
from planwrite.models import hardware
from planwrite.models.download import locate
from planwrite.models.loading import hush_transformers
from planwrite.text.discourse import MARKERS, Pair, as_clause

_MOST_TOKENS = 96
_BATCH = 64
Guess = tuple[str, float]
"""A marker and its probability."""


class MarkerClassifier(nn.Module):
    def __init__(self, folder: Path, dtype: torch.dtype = torch.float32) -> None:
        super().__init__()
        hush_transformers()
        self.tokenizer: Any = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        self.network: Any = AutoModelForSequenceClassification.from_pretrained(
            folder, id2label=dict(enumerate(MARKERS)), dtype=dtype, trust_remote_code=False
        )

    @staticmethod
    def pretrained(name: str) -> "MarkerClassifier":
        return MarkerClassifier(locate(name, lambda *_: None, lambda _: None))

    @staticmethod
    def trained(folder: Path) -> "MarkerClassifier":
        device = hardware.best_device()
        try:
            return MarkerClassifier(folder, hardware.float_formats(device)[0]).to(device)
        except Exception as error:  # A damaged model can fail in any of several libraries.
            raise PlanWriteError(
                f"Cannot load the discourse tagger ({first_line(error)}). Delete {folder}, "
                "and run `planwrite prepare` with --labels again."
            ) from error

    def forward(self, pairs: Sequence[Pair]) -> Tensor:
        """The summed loss."""
        logits = self._logits([(pair.first, pair.second) for pair in pairs])
        markers = torch.tensor([MARKERS.index(pair.marker) for pair in pairs], device=logits.device)
        return nn.functional.cross_entropy(logits, markers, reduction="sum")

    @torch.no_grad()
    def guess(self, pairs: Sequence[tuple[str, str]]) -> list[Guess]:
        self.eval()
        order = sorted(range(len(pairs)), key=lambda index: sum(map(len, pairs[index])))
        guesses: dict[int, Guess] = {}
        for start in range(0, len(order), _BATCH):
            batch = order[start : start + _BATCH]
            chances, markers = self._logits([pairs[index] for index in batch]).softmax(1).max(1)
            for index, marker, chance in zip(batch, markers, chances.tolist(), strict=True):
                guesses[index] = MARKERS[marker], round(chance, 3)
        return [guesses[index] for index in range(len(pairs))]

    def tag(self, stories: Sequence[Sequence[str]]) -> list[list[Guess]]:
        """For each story, a guess between each sentence and the next."""
        clauses = [list(map(as_clause, sentences)) for sentences in stories]
        pairs = [(own[n - 1], own[n]) for own in clauses for n in range(1, len(own))]
        guesses = iter(self.guess(pairs))
        return [[next(guesses) for _ in own[1:]] for own in clauses]

    def save(self, folder: Path) -> None:
        self.network.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def _logits(self, pairs: Sequence[tuple[str, str]]) -> Tensor:
        inputs = self.tokenizer(
            list(pairs),
            padding=True,
            truncation=True,
            max_length=_MOST_TOKENS,
            split_special_tokens=True,
            return_tensors="pt",
        )
        logits: Tensor = self.network(**inputs.to(self.network.device)).logits
        return logits.float()
