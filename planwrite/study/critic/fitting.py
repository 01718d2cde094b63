"""Fit a critic's weights to preferences, and test them on titles that they were not fitted to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from planwrite.study.critic.preferences import Preference
from planwrite.study.statistics.clusters import Clusters
from planwrite.study.statistics.inference import estimate_margin
from planwrite.study.statistics.vote_arrays import Array
from planwrite.text.tokenised import title_key

FOLDS = 5
_PENALTIES = np.logspace(-1.5, 2, 8)
"""Times the number of weights. The highest leaves little but the shipped critic."""


@dataclass(frozen=True)
class Agreement:
    """With the people who took a side, on held-out titles."""

    source: str
    pairs: int
    votes: int
    trained: float
    shipped: float
    gain_interval: list[float] | None


class Lessons:
    def __init__(self, preferences: Sequence[Preference], gaps: Array) -> None:
        """`gaps` is [pairs, numbers]: the first passage's reading less the second's."""
        self._preferences, self._gaps = preferences, gaps.astype(float)
        self._wanted = np.array([np.mean(each.grades) for each in preferences])
        self._votes = np.array([len(each.grades) for each in preferences])
        keys = np.array([title_key(each.first.title) for each in preferences], object)
        self._titles = pd.factorize(keys)[0]

    def weights(self, rows: Array | None = None) -> Array:
        """With the penalty that does best across folds of these rows."""
        rows = np.arange(len(self._gaps)) if rows is None else rows
        errors = np.zeros(len(_PENALTIES))
        for learned, tested in self._folds(rows):
            misses = self._gaps[tested] @ self._ridge(learned) - self._wanted[tested, None]
            errors += self._votes[tested] @ misses**2
        return self._ridge(rows)[:, errors.argmin()]

    def held_out(self) -> list[Agreement]:
        scores = np.zeros(len(self._gaps))
        for learned, tested in self._folds(np.arange(len(scores))):
            scores[tested] = self._gaps[tested] @ self.weights(learned)
        sources = dict.fromkeys(each.source for each in self._preferences)
        return [found for source in sources if (found := self._agreement(source, scores))]

    def _folds(self, rows: Array) -> Iterator[tuple[Array, Array]]:
        folds = pd.factorize(self._titles[rows])[0] % FOLDS
        return ((rows[folds != fold], rows[folds == fold]) for fold in np.unique(folds))

    def _ridge(self, rows: Array) -> Array:
        """[numbers, penalties]. The shipped critic's score counts for as much as all the rest."""
        scale = np.sqrt((self._gaps[rows] ** 2).mean(axis=0)).clip(1e-9)
        scale[-1] /= np.sqrt(len(scale))
        weight = np.sqrt(self._votes[rows] / self._votes[rows].mean())
        left, sizes, right = np.linalg.svd(self._gaps[rows] / scale * weight[:, None], False)
        shrunk = sizes[:, None] / (sizes[:, None] ** 2 + _PENALTIES * len(scale))
        along = left.T @ (self._wanted[rows] * weight)
        return np.asarray(right.T @ (shrunk * along[:, None]) / scale[:, None])

    def _agreement(self, source: str, scores: Array) -> Agreement | None:
        sided = [
            (row, np.sign(grade))
            for row, each in enumerate(self._preferences)
            for grade in each.grades
            if grade and each.source == source
        ]
        if not sided:
            return None
        rows, sides = np.array(sided).T
        # A critic that cannot tell two texts apart gets half a mark.
        trained, shipped = ((1 + np.sign(s[rows]) * sides) / 2 for s in (scores, self._gaps[:, -1]))
        gain = estimate_margin(
            trained - shipped, Clusters(self._titles[rows], np.arange(len(rows)))
        )
        shares = float(trained.mean()), float(shipped.mean())
        return Agreement(source, len(set(rows)), len(rows), *shares, gain.interval)
