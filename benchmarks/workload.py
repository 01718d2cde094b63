"""Record what PlanWrite asks of its model, so that a peer can be given the same work.

The peers are spared the critic, and the numbers between the sentences.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from planwrite.models.interface import Branches, Floats, LanguageModel


@dataclass
class Search:
    """A prompt, and the tokens that were read after it on each of several branches."""

    prompt: list[int]
    rows: list[list[int]]


class RecordingModel:
    def __init__(self, model: LanguageModel) -> None:
        self.name, self.device, self.tokenizer = model.name, model.device, model.tokenizer
        self.concurrency, self.context_length = model.concurrency, model.context_length
        self.log_likelihoods, self.inner_states = model.log_likelihoods, model.inner_states
        self.expect, self._model = model.expect, model
        self._searches: list[Search] = []

    def branch(self, prompts: Sequence[Sequence[int]], pulse: Callable[[], None]) -> Branches:
        """Prompts that differ are later sentences of the drafts that the last search began."""
        if len(set(map(tuple, prompts))) == 1:
            self._searches.append(Search(list(prompts[0]), [[] for _ in prompts]))
        rows = self._searches[-1].rows
        rows += [[] for _ in prompts[len(rows) :]]
        return _RecordingBranches(self._model.branch(prompts, pulse), rows)

    def take(self) -> list[Search]:
        """What has been asked since the last call."""
        searches, self._searches = self._searches, []
        return searches


class _RecordingBranches:
    def __init__(self, branches: Branches, rows: list[list[int]]) -> None:
        self._branches, self._rows = branches, rows

    @property
    def log_probs(self) -> Floats:
        return self._branches.log_probs

    def advance(self, keep: Sequence[int], tokens: Sequence[int]) -> None:
        self._rows = [self._rows[row] for row in keep]
        for row, token in zip(self._rows, tokens, strict=True):
            row.append(token)
        self._branches.advance(keep, tokens)
