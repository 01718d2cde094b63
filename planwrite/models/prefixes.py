"""What sequences of tokens share, and which slot of the cache holds each token."""

from collections.abc import Sequence
from itertools import takewhile
from operator import eq

import numpy as np

_ROOT = -1
_FREE = np.iinfo(np.int64).max
# What a live request touched this recently is not dropped merely to stay small.
_RECENT_PASSES = 4
_LONGEST_MATCH, _LONGEST_GUESS = 4, 8


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    return sum(takewhile(bool, map(eq, first, second)))


def copied_continuation(tokens: Sequence[int]) -> Sequence[int]:
    """What followed when the last tokens last stood together. A revision is mostly a copy."""
    earlier = np.array(tokens)
    ends = np.flatnonzero(earlier[:-1] == earlier[-1])
    for back in range(1, min(_LONGEST_MATCH, len(tokens))):
        far_enough = ends[ends >= back]
        if not len(longer := far_enough[earlier[far_enough - back] == earlier[-1 - back]]):
            break
        ends = longer
    return tokens[ends[-1] + 1 :][:_LONGEST_GUESS] if len(ends) else ()


class PrefixTree:
    def __init__(self, capacity: int, idle_capacity: int) -> None:
        """Slots beyond `idle_capacity` are used only while requests need them."""
        self._idle_capacity = idle_capacity
        self._children: dict[tuple[int, int], int] = {}
        self._last_used = np.full(capacity, _FREE)
        self._pass = 0

    def next_pass(self) -> None:
        self._pass += 1

    def find(self, tokens: Sequence[int]) -> list[int]:
        """The slots of the longest cached beginning. They are safe until the next pass."""
        path, slot = [], _ROOT
        for token in tokens:
            if (slot := self._children.get((slot, token), _ROOT)) == _ROOT:
                break
            path.append(slot)
        self._last_used[path] = self._pass
        return path

    def extend(self, path: list[int], token: int) -> bool:
        """Add the token's slot to the path. True if the slot is new, and so must be filled."""
        key = path[-1] if path else _ROOT, token
        is_new = key not in self._children
        if is_new:
            self._children[key] = int(self._last_used.argmax())
        path.append(self._children[key])
        self._last_used[path[-1]] = self._pass
        return is_new

    def make_room(self, wanted: int) -> int:
        """Drop the least recently used tokens. Returns how many of the wanted slots are free."""
        self._shrink(self._idle_capacity - wanted, before=self._pass - _RECENT_PASSES)
        self._shrink(len(self._last_used) - wanted, before=self._pass)
        return min(wanted, len(self._last_used) - len(self._children))

    def clear(self) -> None:
        self._children.clear()
        self._last_used[:] = _FREE

    def _shrink(self, size: int, before: int) -> None:
        excess = len(self._children) - max(size, 0)
        if excess > 0:
            # A token is never used later than its parent, so whole branches go together.
            newest = min(np.partition(self._last_used, excess - 1)[excess - 1], before - 1)
            dropped = self._last_used <= newest
            self._last_used[dropped] = _FREE
            gone = set(np.flatnonzero(dropped).tolist())
            self._children = {k: slot for k, slot in self._children.items() if slot not in gone}
