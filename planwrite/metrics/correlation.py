"""How well each measure tells which of two stories people preferred."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from planwrite.metrics.figure import Figures
from planwrite.metrics.uncertainty import estimate


class RatedPair(NamedTuple):
    title: str
    first: int
    """The story's line in its file."""
    second: int
    aspect: str
    preference: float
    """The mean vote, above 0 for the first story."""


@dataclass(frozen=True)
class Correlation:
    measure: str
    aspect: str
    pairs: int
    spearman: float
    interval: list[float] | None


def correlations(
    figures: Figures, lines: Sequence[int], pairs: Sequence[RatedPair]
) -> Iterator[Correlation]:
    """Between a pair's difference in the measure and its mean vote, whichever story comes first."""
    rated = pd.DataFrame(pairs, columns=RatedPair._fields)
    for aspect, rows in rated.groupby("aspect", sort=False):
        for key, figure in figures.items():
            each = pd.Series(figure.each, lines)
            gaps = rows.assign(gap=rows["first"].map(each) - rows.second.map(each)).dropna()
            # Rounded, so that equal gaps tie whatever the order of their sums was.
            x, y = (_signed_ranks(gaps[name].round(9)) for name in ("gap", "preference"))
            sums = pd.DataFrame({"xy": x * y, "xx": x**2, "yy": y**2}).groupby(gaps.title).sum()
            whole, rest = sums.sum(), sums.sum() - sums
            if whole.xx and whole.yy:
                value = float(whole.xy / np.sqrt(whole.xx * whole.yy))
                without = (rest.xy / np.sqrt(rest.xx * rest.yy)).dropna()
                bounds, _ = estimate(value, without - without.mean(), len(without))
                yield Correlation(
                    key, aspect, len(gaps), value, bounds and np.clip(bounds, -1, 1).tolist()
                )


def _signed_ranks(values: "pd.Series[float]") -> "pd.Series[float]":
    """The centred ranks that the values would have if each also stood with its sign reversed."""
    return np.sign(values) * (values.abs().rank() - 0.5)
