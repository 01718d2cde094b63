from types import SimpleNamespace

import torch
from support.tiny_models import build_tokenizer

from planwrite.models.tokenizer import PlainTokenizer


class Reciter:
    """A model that all but insists on its lines, and that can rate what follows them."""

    name, device, context_length, concurrency = "reciter", "cpu", 10_000, 1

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

    def log_likelihoods(self, texts, pulse):
        return [self._lead_in(self.tokenizer.decode(prompt)) for prompt, _ in texts]

    def _scores(self, rows):
        scores = torch.zeros(len(rows), len(self.tokenizer.pieces))
        for index, row in enumerate(rows):
            scores[index, row[:1]] = 18.0
        return scores.log_softmax(-1).numpy()
