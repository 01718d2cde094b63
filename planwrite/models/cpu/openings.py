"""Read each fixed opening of a prompt once for all launches."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from planwrite.models.cpu.llama import Int8Llama
from planwrite.models.cpu.shelf import Shelf, digest
from planwrite.models.interface import Integers, Words


@dataclass
class _Opening:
    tokens: Integers
    memory: Words | None = None
    """From the shelf, and held only while it is being copied to the cache."""
    is_on_shelf: bool = True
    """Until a look shows otherwise."""


class KeptOpenings:
    """The network, with no pass for the tokens of an opening that is on the shelf."""

    def __init__(self, network: Int8Llama, shelf: Shelf) -> None:
        self.device, self.capacity, self.rows = network.device, network.capacity, network.rows
        self.logits, self.inner_states = network.logits, network.inner_states
        self._network, self._shelf = network, shelf
        self._token_in = np.zeros(network.capacity, np.int64)
        self._openings: dict[str, _Opening] = {}

    def expect(self, opening: Sequence[int]) -> None:
        self._openings.setdefault(digest(list(opening)), _Opening(np.array(opening)))

    def read(self, tokens: Sequence[int], paths: Sequence[Integers]) -> None:
        self._token_in[[path[-1] for path in paths]] = tokens
        if unread := [row for row, path in enumerate(paths) if not self._recall(path)]:
            self._network.read([tokens[row] for row in unread], [paths[row] for row in unread])
        for row in unread:
            for name, opening in self._openings_along(paths[row]):
                if len(paths[row]) == len(opening.tokens):
                    self._shelf.put(name, np.stack([*map(self._network.memory_of, paths[row])]))
                    opening.is_on_shelf = True

    def _recall(self, path: Integers) -> bool:
        for name, opening in self._openings_along(path):
            if opening.is_on_shelf and opening.memory is None:
                count = len(opening.tokens) * len(self._network.memory_of(0))
                opening.memory = self._shelf.get(name, count)
                opening.is_on_shelf = opening.memory is not None
            if opening.memory is not None:
                by_token = opening.memory.reshape(len(opening.tokens), -1)
                self._network.recall(path[-1], by_token[len(path) - 1])
                if len(path) == len(opening.tokens):
                    opening.memory = None
                return True
        return False

    def _openings_along(self, path: Integers) -> list[tuple[str, _Opening]]:
        """Those that begin with all of the path's tokens."""
        tokens = self._token_in[path]
        return [
            (name, opening)
            for name, opening in self._openings.copy().items()  # Other threads add to it.
            if np.array_equal(opening.tokens[: len(path)], tokens)
        ]
