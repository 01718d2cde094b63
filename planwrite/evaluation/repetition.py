"""Trigram repetition between and within stories (Yao et al. 2019, Eq. 3 and 4).

A story is a list of sentences, each a list of tokens. Trigrams stay inside a sentence.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from statistics import fmean

from planwrite.text.words import ngrams

Tokens = Sequence[str]
Stories = Sequence[Sequence[Tokens]]


def distinct(sentences: Iterable[Tokens], length: int) -> float | None:
    """The share of n-grams that are different. It falls as there are more sentences."""
    runs = [run for sentence in sentences for run in ngrams(sentence, length)]
    return len(set(runs)) / len(runs) if runs else None


def _repeated(sentences: Iterable[Tokens]) -> float:
    return 1 - (distinct(sentences, 3) or 1)


def inter_story(stories: Stories) -> tuple[float, list[float]]:
    """The share of trigrams that are repeats: in all, and at each position in the story."""
    by_position = [
        _repeated(story[index] for story in stories if index < len(story))
        for index in range(max(map(len, stories)))
    ]
    return _repeated(chain.from_iterable(stories)), by_position


def intra_story(stories: Stories) -> tuple[float, list[float]]:
    """The share of a sentence's trigrams that one earlier sentence has: in all, and by position.

    Where stories differ in length, each position counts by how many stories reach it.
    """
    rates = defaultdict(list)
    for story in stories:
        sentences_with: dict[tuple[str, ...], int] = defaultdict(int)
        for index, sentence in enumerate(story):
            own, shared = set(ngrams(sentence, 3)), 0
            for trigram in own:
                shared += sentences_with[trigram]
                sentences_with[trigram] += 1
            rates[index].append(shared / (index * len(own)) if shared else 0.0)
    return fmean(chain.from_iterable(rates.values())), list(map(fmean, rates.values()))


def with_repeated_4gram(stories: Stories) -> float:
    """The share of stories. Unlike the trigrams, these may span sentences."""
    runs = (ngrams(list(chain.from_iterable(story)), 4) for story in stories)
    return fmean(len(set(own)) < len(own) for own in runs)
