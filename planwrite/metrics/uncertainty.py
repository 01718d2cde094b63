"""Intervals for the measures, and paired tests between systems, by a jackknife over titles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from planwrite.metrics.figure import Figure
from planwrite.metrics.measures import Scores
from planwrite.significance import LEVEL, holm

_SHARES = ("inter_repetition", "intra_repetition", "repeated", "distinct", "keyword", "relation")
_RANGES = {
    _SHARES: (0.0, 1.0),
    ("bleu", "storyline_bleu"): (0.0, 100.0),
    ("greedy_match",): (-1.0, 1.0),
    ("sense",): (-np.inf, np.inf),
}
"""By how a measure's name begins. Any other is zero or more."""


@dataclass
class Difference:
    measure: str
    systems: list[str]
    difference: float
    """The first system's figure less the second's."""
    interval: list[float] | None
    p_value: float | None
    p_holm: float | None = None


def intervals(scores: Scores) -> dict[str, list[float] | None]:
    found = {}
    for key, figure in scores.figures.items():
        shifts = _shifts(figure, scores.titles, "")
        bounds, _ = estimate(figure.value, shifts, len(shifts))
        found[key] = bounds and np.clip(bounds, *_range(key)).tolist()
    return found


def differences(scores: Mapping[str, Scores], measures: Sequence[str]) -> list[Difference]:
    """Stories for the same title are paired. Others count as independent."""
    found = []
    for key in measures if len(scores) > 1 else ():
        figures = {name: own.figures[key] for name, own in scores.items() if key in own.figures}
        shifts = {name: _shifts(f, scores[name].titles, name) for name, f in figures.items()}
        for first, second in combinations(figures, 2):
            gap = figures[first].value - figures[second].value
            both = shifts[first].sub(shifts[second], fill_value=0)
            titles = min(len(shifts[first]), len(shifts[second]))
            (bounds, p_value), widest = estimate(gap, both, titles), np.ptp(_range(key))
            bounds = bounds and np.clip(bounds, -widest, widest).tolist()
            found.append(Difference(key, [first, second], gap, bounds, p_value))
    for difference, p in zip(found, holm([each.p_value for each in found]), strict=True):
        difference.p_holm = p
    return sorted(found, key=lambda each: [*map(list(scores).index, each.systems)])


def estimate(
    value: float, shifts: "pd.Series[float]", titles: int
) -> tuple[list[float] | None, float | None]:
    """The interval and the p-value, from how far the value moves when each title is left out."""
    error = np.sqrt((shifts**2).sum() * (titles - 1) / max(1, titles))
    if titles < 2 or error < 1e-12:  # Stories that are all alike say nothing of the spread.
        return None, None
    reach = float(stdtrit(titles - 1, 1 - LEVEL / 2) * error)
    return [value - reach, value + reach], float(2 * stdtr(titles - 1, -abs(value) / error))


def _range(measure: str) -> tuple[float, float]:
    return next((own for names, own in _RANGES.items() if measure.startswith(names)), (0.0, np.inf))


def _shifts(figure: Figure, titles: Sequence[str], system: str) -> "pd.Series[float]":
    """A story with no title is paired with nothing."""
    units = [title or f"{system} {index}" for index, title in enumerate(titles)]
    shifts = pd.Series(figure.value - figure.without, units).dropna()
    return (shifts - shifts.mean()).groupby(level=0, sort=False).sum()
