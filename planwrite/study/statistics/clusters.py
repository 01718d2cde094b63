"""Votes that share a prompt, a rater or a writer are not independent."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from planwrite.study.statistics.vote_arrays import Array, renumber


class Grouping(NamedTuple):
    """Vote `votes[i]` is in group `groups[i]`. With two writers, a vote is in two groups."""

    groups: Array
    votes: Array


class Clusters:
    def __init__(self, prompts: Array, raters: Array, *writers: Array) -> None:
        """`writers` has the code of each vote's writer for each side, or -1."""
        prompts, raters = renumber(prompts), renumber(raters)
        both, everyone = _crossed(prompts, raters), np.arange(len(prompts))
        self._two_ways = [Grouping(codes, everyone) for codes in (prompts, raters, both)]
        self._with_writer: list[Grouping] = []
        named = [side[side >= 0] for side in writers if side.max() >= 0]
        self.degrees_of_freedom = _degrees_of_freedom([prompts, raters, *map(renumber, named)])
        if named:
            wrote = np.concatenate([(side * len(side) + everyone)[side >= 0] for side in writers])
            writer, votes = np.divmod(np.unique(wrote), len(prompts))
            others = (np.zeros_like(prompts), prompts, raters, both)
            self._with_writer = [Grouping(_crossed(writer, c[votes]), votes) for c in others]

    def variance(self, within: Callable[[Grouping], Array]) -> Array:
        """Combine one-way variances, so that what two votes share is counted once."""
        total = two_way(*map(within, self._two_ways))
        if not self._with_writer:
            return total
        alone, with_prompt, with_rater, with_both = map(within, self._with_writer)
        return np.asarray(total + np.maximum(0, alone - with_prompt - with_rater + with_both))


def two_way(by_prompt: Array, by_rater: Array, by_both: Array) -> Array:
    """The two-way variance, which by chance can fall below either one-way variance."""
    return np.asarray(np.max([by_prompt + by_rater - by_both, by_prompt, by_rater], axis=0))


def effective_number(sizes: Array) -> float:
    """By Kish's measure, raters are fewer in effect when a few of them do most of the work."""
    return float(sizes.sum() ** 2 / (sizes**2).sum())


def _degrees_of_freedom(clusterings: list[Array]) -> float:
    """One less than the effective number of whichever are fewest, or 0 if there is only one."""
    sizes = list(map(np.bincount, clusterings))
    if min(map(len, sizes)) < 2:
        return 0
    return max(1.0, min(map(effective_number, sizes)) - 1)


def _crossed(first: Array, second: Array) -> Array:
    return renumber(first * (second.max() + 1) + second)
