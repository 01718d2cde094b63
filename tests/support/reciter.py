from types import SimpleNamespace

import torch
from support.tiny_models import build_tokenizer

from planwrite.models.tokenizer import PlainTokenizer


class Reciter:
    """A model that all but insists on its lines, and whose critic likes the word `liked`."""

    name, device, context_length, concurrency = "reciter", "cpu", 10_000, 1

    def __init__(self, *lines, liked="?!"):
        raw = build_tokenizer()
        self.tokenizer = PlainTokenizer(raw, len(raw))
        self._lines = [self.tokenizer.encode(f" {line}") for line in lines]
        self._liked = liked

    def expect(self, opening):
        pass

    def branch(self, prompts, pulse):
        rows = [self._recital(row, prompt) for row, prompt in enumerate(prompts)]
        branches = SimpleNamespace(log_probs=self._scores(rows))

        def advance(keep, tokens):
            rows[:] = [rows[row][1:] for row in keep]
            branches.log_probs = self._scores(rows)

        branches.advance = advance
        return branches

    def _recital(self, row, prompt):
        text = self.tokenizer.decode(prompt)
        if "Yes or No" in text:
            return self.tokenizer.encode("Yes" if self._liked in text else "No")
        return list(self._lines[row % len(self._lines)])

    def _scores(self, rows):
        scores = torch.zeros(len(rows), len(self.tokenizer.pieces))
        for index, row in enumerate(rows):
            scores[index, row[:1]] = 18.0
        return scores.log_softmax(-1).numpy()
