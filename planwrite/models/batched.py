"""A language model on a batcher, whose cache serves every prompt and every thread."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import log_softmax

from planwrite.models.batcher import Batcher, Network
from planwrite.models.interface import Floats, Tokenizer


class BatchedModel:
    concurrency = 6

    def __init__(
        self, name: str, network: Network, tokenizer: Tokenizer, context_length: int
    ) -> None:
        self.name, self.device, self.tokenizer = name, network.device, tokenizer
        self.context_length = min(context_length, network.capacity // 2)
        self.batcher = Batcher(network)

    def branch(self, prompt: Sequence[int], count: int, pulse: Callable[[], None]) -> "_Branches":
        return _Branches(self.batcher, [list(prompt)] * count, pulse)

    def log_likelihoods(
        self, texts: Sequence[tuple[Sequence[int], Sequence[int]]], pulse: Callable[[], None]
    ) -> list[float]:
        lengths = [len(continuation) for _, continuation in texts]
        sequences = [[*prompt, *continuation[:-1]] for prompt, continuation in texts]
        log_probs = log_softmax(self.batcher.logits(sequences, lengths, pulse), axis=1)
        tokens = [token for _, continuation in texts for token in continuation]
        chosen = log_probs[range(len(tokens)), tokens]
        return [float(part.sum()) for part in np.split(chosen, np.cumsum(lengths[:-1], dtype=int))]


class _Branches:
    def __init__(self, batcher: Batcher, rows: list[list[int]], pulse: Callable[[], None]) -> None:
        self._batcher, self._pulse = batcher, pulse
        self._read(rows)

    def advance(self, keep: Sequence[int], tokens: Sequence[int]) -> None:
        self._read([[*self._rows[row], token] for row, token in zip(keep, tokens, strict=True)])

    def _read(self, rows: list[list[int]]) -> None:
        self._rows = rows
        logits = self._batcher.logits(rows, [1] * len(rows), self._pulse)
        self.log_probs: Floats = log_softmax(logits, axis=1)
