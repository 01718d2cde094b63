"""The smallest margin that a study of a given size can expect to decide."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr, stdtrit

from planwrite.significance import LEVEL
from planwrite.study.statistics.clusters import two_way
from planwrite.study.statistics.verdicts import KEPT_FOR_THE_END
from planwrite.study.statistics.vote_arrays import Array

POWER = 0.8
TIES = 0.2
# The assumed shares of a vote's variance. With one pair a title, the first two act as one.
TITLE_SHARE, PAIR_SHARE, RATER_SHARE, WRITER_SHARE = 0.15, 0.15, 0.02, 0.05
_DRAWS = 4_000
_HIGHEST_MARGIN = 0.75


class Size(NamedTuple):
    """Of one comparison."""

    titles: float
    pairs: int
    judgments: int
    """Of each pair."""
    raters: int
    writers: tuple[float, ...] = ()
    """For each system that has several."""


def detectable_margin(size: Size, tests: int) -> float | None:
    """The smallest true margin for which a winner is named with 80% power.

    `tests` is the number of p-values under Holm's correction. The others are taken to show no
    difference, so this one must pass the strictest step.
    """
    freedom = min(size.titles, size.raters, *size.writers) - 1
    if freedom < 1:
        return None
    true, estimated = _variances(size)
    critical = stdtrit(freedom, 1 - KEPT_FOR_THE_END * LEVEL / 2 / tests)
    # A vote's variance is 1 - TIES - margin², so a large margin shrinks its own standard error.
    ratio = critical**2 * estimated
    needed = np.sqrt((1 - TIES) * ratio / (1 + ratio))

    def spare_power(margin: float) -> float:
        error = np.sqrt((1 - TIES - margin**2) * true)
        return float(ndtr((margin - needed) / error).mean()) - POWER

    if spare_power(_HIGHEST_MARGIN) < 0:
        return None
    return float(brentq(spare_power, 0, _HIGHEST_MARGIN))


def _variances(size: Size) -> tuple[float, Array]:
    """The margin's variance over a vote's, and draws of how the test would estimate that."""
    votes, generator = size.pairs * size.judgments, np.random.default_rng(0)

    def estimate(variance: float, groups: float) -> Array:
        return variance * generator.chisquare(groups - 1, _DRAWS) / (groups - 1)

    noise = (1 - TITLE_SHARE - PAIR_SHARE - RATER_SHARE - WRITER_SHARE * len(size.writers)) / votes
    of_stories = TITLE_SHARE / size.titles + PAIR_SHARE / size.pairs
    of_raters = RATER_SHARE / size.raters
    # Raters who all see the same pairs cannot differ by the pairs that they saw.
    by_luck = (1 / votes - noise) * max(0, size.raters - size.judgments) / (size.raters - 1)
    estimated = two_way(
        estimate(of_stories + noise + WRITER_SHARE * len(size.writers) / size.pairs, size.titles),
        estimate(of_raters + noise + by_luck, size.raters),
        np.full(_DRAWS, 1 / votes),
    )
    true = of_stories + of_raters + noise
    for writers in size.writers:
        true += WRITER_SHARE / writers
        of_their_pairs = (TITLE_SHARE + PAIR_SHARE) / size.pairs + noise
        shared = WRITER_SHARE * max(0, 1 / writers - 1 / size.pairs)
        estimated += (estimate(shared + of_their_pairs, writers) - of_their_pairs).clip(0)
    return true, estimated.clip(1 / votes)
