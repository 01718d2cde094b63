"""Where in its outline a two-stage system looks as its story goes on (the paper's Figure 2)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from planwrite.evaluation.perplexity import writer_of
from planwrite.evaluation.story_scores import Sample
from planwrite.models.interface import Floats

_MOST_STORIES = 2_000
_MOST_POSITIONS = (120, 40)


@dataclass(frozen=True)
class AttentionMap:
    weights: Floats
    """[story positions, outline positions]: the mean over the stories that reach each."""
    orders: list[float]
    """For each story, the correlation of a token's position with where it looks, on average."""


def has_attention_map(stories: Sequence[Sample]) -> bool:
    checkpoint = writer_of(stories)
    return bool(checkpoint and checkpoint.schema == "outline" and any(s.outline for s in stories))


def attention_map(stories: Sequence[Sample]) -> AttentionMap:
    from planwrite.models.subword.measuring import outline_attention
    from planwrite.models.subword.running import SubwordSystem

    checkpoint = writer_of(stories)
    assert checkpoint
    tellings = [(s.title, s.outline, s.sentences) for s in stories if s.outline][:_MOST_STORIES]
    maps = outline_attention(SubwordSystem(stories[0].model, checkpoint), tellings)
    # Beyond the usual lengths, a mean would be of a few stories.
    shape = np.minimum(_MOST_POSITIONS, np.quantile([own.shape for own in maps], 0.75, 0))
    sums, counts = np.zeros((2, *shape.astype(int)), np.float32)
    for own in maps:
        shown = own[: sums.shape[0], : sums.shape[1]]
        sums[: len(shown), : shown.shape[1]] += shown
        counts[: len(shown), : shown.shape[1]] += 1
    orders = [_order(own) for own in maps if min(own.shape) > 2]
    return AttentionMap(sums / counts.clip(1), [order for order in orders if np.isfinite(order)])


def _order(weights: Floats) -> float:
    focus = weights @ np.arange(weights.shape[1]) / weights.sum(1).clip(1e-30)
    return float(np.corrcoef(np.arange(len(focus)), focus)[0, 1])
