"""Trigram repetition between and within stories (Yao et al. 2019, Eq. 3 and 4).

A story is a list of sentences. Trigrams stay inside a sentence, and marks count as words.
"""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from planwrite.text.words import runs

Stories = Sequence[Sequence[str]]


def inter_story(stories: Stories) -> float:
    """The share of trigrams that are repeats. It grows with the number of stories."""
    trigrams = [run for story in stories for sentence in story for run in runs(sentence, 3)]
    return 1 - len(set(trigrams)) / len(trigrams) if trigrams else 0.0


def intra_story(stories: Stories) -> float:
    """The share of a sentence's trigrams that one earlier sentence has, on average."""
    rates = []
    for story in stories:
        trigrams = [set(runs(sentence, 3)) for sentence in story]
        for index, own in enumerate(trigrams):
            shared = sum(len(own & earlier) for earlier in trigrams[:index])
            rates.append(shared / (index * len(own)) if shared else 0.0)
    return fmean(rates)


def with_repeated_4gram(stories: Stories) -> float:
    """The share of stories. Unlike the trigrams, these may span sentences."""
    counts = (Counter(runs(" ".join(story), 4)) for story in stories)
    return fmean(any(times > 1 for times in count.values()) for count in counts)
