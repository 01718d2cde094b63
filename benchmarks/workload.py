"""Record what PlanWrite asks of its model, so that a peer can be given the same work."""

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
        self.log_likelihoods = model.log_likelihoods
        self._model = model
        self._searches: list[Search] = []

    def branch(self, prompt: Sequence[int], count: int, pulse: Callable[[], None]) -> Branches:
        self._searches.append(search := Search(list(prompt), [[] for _ in range(count)]))
        return _RecordingBranches(self._model.branch(prompt, count, pulse), search.rows)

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
