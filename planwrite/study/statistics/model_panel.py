"""What a model judge said, how far the order swayed it, and how far it agrees with people."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from planwrite.study.statistics.report import compare_all
from planwrite.study.statistics.vote_arrays import Array, code_votes
from planwrite.votes import Choice, Vote

LABEL = "model-labelled"

Leanings = tuple[float, float]
"""For the story shown first: in the vote's order, and then in the other."""


@dataclass(frozen=True)
class ModelComparison:
    """It has no verdict, because a model's taste is no finding about people's."""

    aspect: str
    systems: list[str]
    wins: list[int]
    ties: int
    margin: float
    interval: list[float] | None


@dataclass(frozen=True)
class Reliability:
    pairs: int
    position_bias: float
    """The share of its answers for the story shown first, less that for the second."""
    consistency: float
    """The share of pairs that get the same answer in both orders."""
    agreement_with_raters: float | None
    """This and the next two count only the people's votes, or majorities, that take a side."""
    agreement_with_majority: float | None
    agreement_among_raters: float | None
    majorities: int


@dataclass(frozen=True)
class ModelPanel:
    model: str
    comparisons: list[ModelComparison]
    reliability: dict[str, Reliability]
    """By aspect."""
    label: str = LABEL


def combined(leanings: Leanings) -> Choice:
    """A pull toward one position is the same in both orders, and so cancels."""
    return "equal" if leanings[0] == leanings[1] else "a" if leanings[0] > leanings[1] else "b"


def assess(
    model: str, answers: Sequence[tuple[Vote, Leanings]], people: Sequence[Vote], enough: int
) -> ModelPanel:
    """Each answer's vote has the `combined` choice, and no rater."""
    frame = code_votes([vote for vote, _ in answers])
    frame[["forth", "back"]] = np.sign([leanings for _, leanings in answers])
    comparisons = [
        ModelComparison(c.aspect, c.systems, c.wins, c.ties, c.margin, c.interval)
        for c in compare_all(frame, enough)
    ]
    counts = np.zeros((len(frame), 3), int)
    if people:
        theirs = code_votes(people)
        table = pd.crosstab([theirs["item"], theirs.aspect], theirs.outcome)
        asked = pd.MultiIndex.from_frame(frame[["item", "aspect"]])
        counts = table.reindex(index=asked, columns=[1, 0, -1], fill_value=0).to_numpy()
    reliability = {
        aspect: _reliability(rows, counts[rows.index], enough)
        for aspect, rows in frame.groupby("aspect", sort=False)
    }
    return ModelPanel(model, comparisons, reliability)


def _reliability(rows: pd.DataFrame, counts: Array, enough: int) -> Reliability:
    sides, votes = counts[:, [0, 2]], counts.sum(1, keepdims=True)
    chosen = rows.outcome.to_numpy()[:, None] == [1, -1]
    majorities = (2 * sides > votes) & (votes >= enough)
    sided = sides.sum(1)
    return Reliability(
        len(rows),
        float((rows.forth + rows.back).mean() / 2),
        float((rows.forth == -rows.back).mean()),
        _share(sides[chosen].sum(), sides.sum()),
        _share(majorities[chosen].sum(), majorities.sum()),
        _share((sides * (sides - 1)).sum(), (sided * (sided - 1)).sum()),
        int(majorities.sum()),
    )


def _share(part: int, whole: int) -> float | None:
    return float(part / whole) if whole else None
