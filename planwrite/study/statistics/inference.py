"""Intervals and p-values for the mean of votes that are not independent."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import stdtr, stdtrit

from planwrite.significance import LEVEL
from planwrite.study.statistics.clusters import Clusters, Grouping
from planwrite.study.statistics.vote_arrays import Array


@dataclass(frozen=True)
class Estimate:
    margin: float
    interval: list[float] | None
    p_value: float | None


def estimate_margin(outcomes: Array, clusters: Clusters, largest: int = 1) -> Estimate:
    """The mean of outcomes from -`largest` to `largest`, with a cluster jackknife."""
    margin, freedom = float(outcomes.mean()), clusters.degrees_of_freedom
    if not freedom:
        return Estimate(margin, None, None)
    variance = clusters.variance(partial(_jackknife, outcomes - margin))
    # A few unanimous votes have no variance, and must not pass for certainty.
    padded = np.append(outcomes, [largest, -largest])
    error = float(np.sqrt(max(variance, padded.var() / len(padded))))
    reach = float(stdtrit(freedom, 1 - LEVEL / 2)) * error
    return Estimate(
        margin,
        np.clip([margin - reach, margin + reach], -largest, largest).tolist(),
        float(2 * stdtr(freedom, -abs(margin) / error)),
    )


def _jackknife(residuals: Array, grouping: Grouping) -> Array:
    sizes = np.bincount(grouping.groups)
    sums = np.bincount(grouping.groups, residuals[grouping.votes])
    shifts = sums / (len(residuals) - sizes).clip(1)
    return np.asarray((shifts**2).sum() * (len(sizes) - 1) / len(sizes))
