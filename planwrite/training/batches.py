"""Batches of examples of like length, so that little of each is padding."""

from collections.abc import Sequence
from random import Random

_BATCHES_A_BUCKET = 50


def bucketed(lengths: Sequence[tuple[int, ...]], size: int, seed: str) -> list[list[int]]:
    """Each example's index once. The same seed gives the same batches in the same order."""
    random = Random(seed)
    order = random.sample(range(len(lengths)), len(lengths))
    batches = []
    for start in range(0, len(order), size * _BATCHES_A_BUCKET):
        bucket = sorted(order[start : start + size * _BATCHES_A_BUCKET], key=lengths.__getitem__)
        batches += [bucket[first : first + size] for first in range(0, len(bucket), size)]
    random.shuffle(batches)
    return batches
