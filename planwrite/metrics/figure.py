"""A measure's value, with what its interval and its correlations are worked out from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Figure:
    """A rate is a fraction, and BLEU is out of 100. Arrays have NaN for a story with no part."""

    value: float
    stories: int
    """How many it was measured on."""
    each: Array
    """The measure of each story."""
    without: Array
    """The value with each story left out."""

    @staticmethod
    def ratio(
        tops: Sequence[float] | Array,
        bottoms: Sequence[float] | Array,
        top: float | None = None,
        stories: int | None = None,
    ) -> "Figure":
        """One sum over another. `top` is given where the whole is more than the stories' parts."""
        above, below = np.asarray(tops, float), np.asarray(bottoms, float)
        top, bottom, takes_part = above.sum() if top is None else top, below.sum(), below > 0
        each, without = np.full((2, len(below)), np.nan)
        np.divide(above, below, out=each, where=takes_part)
        np.divide(top - above, bottom - below, out=without, where=takes_part & (below < bottom))
        return Figure(float(top / bottom), stories or int(takes_part.sum()), each, without)

    @staticmethod
    def mean(values: Sequence[float] | Array, of: int = 0) -> "Figure":
        """The values are for the first stories, `of` so many."""
        spare = 0, max(0, of - len(values))
        return Figure.ratio(
            np.pad(np.asarray(values, float), spare), np.pad([1] * len(values), spare)
        )


Figures = dict[str, Figure]
"""By their keys in the JSON. What cannot be measured is absent."""
