"""Find a model judge's stored answers for a study's pairs.

An answer is filed under what was asked. So one from a pilot still holds after the launch, and one
to a question or a text that has since changed is not found.
"""

import hashlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from planwrite.store.model_answers import Leanings
from planwrite.store.ratings import Pair
from planwrite.study.design import Design


class ModelAnswer(NamedTuple):
    model: str
    item: int
    aspect: str
    leanings: tuple[float, float]
    """For the story shown first, when that is the pair's first and when it is its second."""


def orders(pair: Pair) -> list[tuple[str, str]]:
    return [(pair.text_1, pair.text_2), (pair.text_2, pair.text_1)]


def digest(title: str, stories: tuple[str, str], question: str) -> str:
    return hashlib.sha256("\0".join([title, *stories, question]).encode()).hexdigest()[:32]


def model_answers(
    pairs: Sequence[Pair], design: Design, stored: Mapping[str, Leanings]
) -> list[ModelAnswer]:
    """Only those that were given in both orders."""
    found = []
    for model, leanings in stored.items():
        for number, pair in enumerate(pairs, 1):
            for aspect in () if pair.check_kind else design.aspects:
                digests = (digest(pair.title, shown, aspect.question) for shown in orders(pair))
                forth, back = map(leanings.get, digests)
                if forth is not None and back is not None:
                    found.append(ModelAnswer(model, number, aspect.name, (forth, back)))
    return found
