"""Repetition and Distinct-n. A story is a list of sentences, each a list of tokens."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
import pandas as pd

from planwrite.metrics.figure import Array, Figure, Figures

_SUFFIXES = {3: "", 4: "_4", 5: "_5"}
"""The lengths at which repetition is measured, and how each one's key ends."""
_LONGEST_DISTINCT = 4
_LENGTH_ACROSS_SENTENCES = 4


def repetition(
    stories: Sequence[Sequence[Sequence[str]]],
) -> tuple[Figures, dict[str, list[float]]]:
    """The figures, and the repetition of trigrams at each position in the story."""
    sentences = list(chain.from_iterable(stories))
    story_of = np.repeat(np.arange(len(stories)), [len(story) for story in stories])
    position_of = np.concatenate([np.arange(len(story)) for story in stories])
    sentence_of = np.repeat(np.arange(len(sentences)), [len(tokens) for tokens in sentences])
    figures, by_position = Figures(), {}
    for length, grams in _ngrams(list(chain.from_iterable(sentences))):
        first, last = sentence_of[: len(grams)], sentence_of[length - 1 :]
        if length == _LENGTH_ACROSS_SENTENCES:
            in_story = story_of[first] == story_of[last]
            counts = _counts(story_of[first[in_story]], grams[in_story], len(stories))
            figures["repeated_4gram"] = Figure.mean(counts[0] < counts[1])
        grams, where = grams[first == last], first[first == last]
        distinct = _distinct(story_of[where], grams, len(stories))
        if distinct and length <= _LONGEST_DISTINCT:
            figures[f"distinct_{length}"] = distinct
        if (suffix := _SUFFIXES.get(length)) is None:
            continue
        rates = _shared_with_earlier(where, grams, story_of, position_of)
        figures[f"inter_repetition{suffix}"] = _complement(distinct, len(stories))
        figures[f"intra_repetition{suffix}"] = Figure.ratio(
            np.bincount(story_of, rates), np.bincount(story_of)
        )
        if not suffix:
            different, total = _counts(position_of[where], grams, position_of.max() + 1)
            by_position = {
                "inter_repetition": ((total - different) / total.clip(1)).tolist(),
                "intra_repetition": (
                    np.bincount(position_of, rates) / np.bincount(position_of)
                ).tolist(),
            }
    return figures, by_position


def _ngrams(tokens: list[str]) -> Iterator[tuple[int, Array]]:
    """For each length, a number for the n-gram that begins at each token."""
    codes = grams = pd.factorize(np.array(tokens, object))[0]
    for length in range(1, max(_SUFFIXES) + 1):
        yield length, grams
        grams = pd.factorize(grams[:-1] * len(tokens) + codes[length:])[0]


def _once_each(groups: Array, grams: Array) -> tuple[Array, Array]:
    """Each n-gram once for each group that has it, in the order of the groups."""
    kinds = grams.max(initial=0) + 1
    return np.divmod(pd.unique(groups * kinds + grams), kinds)


def _counts(groups: Array, grams: Array, size: int) -> tuple[Array, Array]:
    """For each group, how many different n-grams it has, and how many in all."""
    different = np.bincount(_once_each(groups, grams)[0], minlength=size)
    return different, np.bincount(groups, minlength=size)


def _distinct(stories: Array, grams: Array, size: int) -> Figure | None:
    """The share of n-grams that are different. A story's part is those that no other has."""
    if not len(grams):
        return None
    owners, own = _once_each(stories, grams)
    tellers = np.bincount(own)
    alone = np.bincount(owners, tellers[own] == 1, size)
    return Figure.ratio(
        alone, np.bincount(stories, minlength=size), int(np.count_nonzero(tellers)), size
    )


def _complement(distinct: Figure | None, size: int) -> Figure:
    if distinct is None:
        return Figure.mean(np.zeros(size))
    return Figure(1 - distinct.value, size, 1 - distinct.each, 1 - distinct.without)


def _shared_with_earlier(where: Array, grams: Array, story_of: Array, position_of: Array) -> Array:
    """For each sentence, the share of its n-grams that one earlier sentence of its story has."""
    where, grams = _once_each(where, grams)
    earlier = pd.Series(where).groupby([story_of[where], grams]).cumcount()
    shared, own = (np.bincount(where, weights, len(story_of)) for weights in (earlier, None))
    return np.asarray(shared / (position_of * own).clip(1))
