"""Analyse votes: margins and their tests, agreement, rankings and position bias."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from planwrite.errors import PlanWriteError
from planwrite.significance import LEVEL, holm
from planwrite.study.statistics import agreement, verdicts
from planwrite.study.statistics.bradley_terry import rank
from planwrite.study.statistics.clusters import Clusters
from planwrite.study.statistics.inference import Estimate, estimate_margin
from planwrite.study.statistics.vote_arrays import SHARED, Array, code_votes
from planwrite.votes import OVERALL, Vote

MOST_GROUPS = 50
_NO_VALUE = "(none)"


@dataclass(frozen=True)
class Plan:
    """What was fixed before any vote came in."""

    judgments: int | None = None
    primary: tuple[str, str, str] | None = None
    """Two systems and an aspect."""
    by_comparison: Mapping[frozenset[str], int] = field(default_factory=dict)
    """The judgments for each pair of systems. The default is equal shares."""

    def is_primary(self, comparison: "Comparison") -> bool:
        first, second = comparison.systems
        return self.primary in (
            (first, second, comparison.aspect),
            (second, first, comparison.aspect),
        )


NO_PLAN = Plan()


@dataclass(frozen=True)
class Grades:
    counts: list[int]
    """From "much better" for the first system to "much better" for the second."""
    mean: Estimate
    """Of 2, 1, 0, -1 and -2."""


@dataclass
class Comparison:
    aspect: str
    systems: list[str]
    wins: list[int]
    ties: int
    majority: agreement.Majority
    kappa: float | None
    alpha: float | None
    margin: float
    interval: list[float] | None
    p_value: float | None
    grades: Grades | None
    p_holm: float | None = None
    primary: bool = False
    decided: bool = False
    """Whether a winner may be named, given the other tests and how early this is."""

    @property
    def votes(self) -> int:
        return sum(self.wins) + self.ties

    @property
    def shares(self) -> list[float]:
        """Of the votes: for the first system, ties, for the second."""
        return [count / self.votes for count in (self.wins[0], self.ties, self.wins[1])]

    @property
    def winner(self) -> str | None:
        return self.systems[self.margin < 0] if self.decided else None


@dataclass
class Report:
    votes: int = 0
    votes_for_majority: int = agreement.ENOUGH_VOTES
    comparisons: list[Comparison] = field(default_factory=list)
    ranking: dict[str, dict[str, float] | None] = field(default_factory=dict)
    ranking_intervals: dict[str, dict[str, list[float]] | None] = field(default_factory=dict)
    regression: dict[str, float] | None = None
    position_bias: dict[str, Estimate] = field(default_factory=dict)
    rater_agreement: dict[str, float | None] = field(default_factory=dict)
    judgments: int = 0
    raters_known: bool = True
    writers: int = 0
    """How many count as a source of uncertainty."""

    @property
    def by_systems(self) -> list[Comparison]:
        return sorted(self.comparisons, key=lambda comparison: comparison.systems)


def analyse(
    votes: Sequence[Vote], enough: int = agreement.ENOUGH_VOTES, plan: Plan = NO_PLAN
) -> Report:
    """`enough` is the votes that a pair needs before it can have a majority."""
    report = Report(len(votes), enough)
    if not votes:
        return report
    frame = code_votes(votes)
    report.comparisons = compare_all(frame, enough)
    for aspect, rows in frame.groupby("aspect", sort=False):
        clusters = Clusters(*rows[SHARED].to_numpy().T)
        ranking = rank(rows, clusters)
        report.ranking[aspect] = ranking.strengths if ranking else None
        report.ranking_intervals[aspect] = ranking.intervals if ranking else None
        report.position_bias[aspect] = estimate_margin(rows.side.to_numpy(), clusters)
    report.judgments = len(frame.drop_duplicates(["pair", "rater_code"]))
    report.raters_known = bool((frame.rater != "").all())
    report.writers = int(frame[SHARED[2:]].to_numpy().max()) + 1
    _decide(report, plan)
    report.regression = _regress_overall(frame)
    report.rater_agreement = _agreement_by_rater(frame.assign(counts=1))
    return report


def compare_all(frame: pd.DataFrame, enough: int) -> list[Comparison]:
    """Each pair of systems on each aspect, in votes that `code_votes` has coded."""
    found = []
    for aspect, rows in frame.groupby("aspect", sort=False):
        codes = rows[["outcome", "grade", "pair", *SHARED]].to_numpy()
        is_graded = bool((rows.strength != "").any())
        for systems, members in sorted(rows.groupby(["first", "second"]).indices.items()):
            found.append(_compare(aspect, list(systems), codes[members], enough, is_graded))
    _adjust(found)
    return found


def split(votes: Sequence[Vote], column: str, enough: int) -> dict[str, list[Comparison]]:
    """The comparisons for each value of a column. These explore, so none is ever decided."""
    columns = dict.fromkeys(name for vote in votes for name, _ in vote.details)
    if not (names := {name for name in columns if name.casefold() == column.casefold()}):
        known = f"Name one of: {', '.join(columns)}." if columns else "They have no such columns."
        raise PlanWriteError(f"The votes cannot be split by {column!r}. {known}")
    groups: dict[str, list[Vote]] = {}
    spellings: dict[str, str] = {}
    for vote in votes:
        value = next((value for name, value in vote.details if name in names), "") or _NO_VALUE
        groups.setdefault(spellings.setdefault(value.casefold(), value), []).append(vote)
    if len(groups) > MOST_GROUPS:
        raise PlanWriteError(
            f"{column} has {len(groups):,} values. Split by a column with {MOST_GROUPS} or fewer."
        )
    found = {value: compare_all(code_votes(groups[value]), enough) for value in sorted(groups)}
    _adjust([comparison for group in found.values() for comparison in group])
    return found


def split_columns(votes: Sequence[Vote]) -> list[str]:
    """Those that tell some votes from others, and have few enough values."""
    values = Counter(name for name, _ in {cell for vote in votes for cell in vote.details})
    return sorted(name for name, count in values.items() if 1 < count < MOST_GROUPS)


def _adjust(comparisons: list[Comparison]) -> None:
    adjusted = holm([comparison.p_value for comparison in comparisons])
    for comparison, p_holm in zip(comparisons, adjusted, strict=True):
        comparison.p_holm = p_holm


def _compare(
    aspect: str, systems: list[str], codes: Array, enough: int, is_graded: bool
) -> Comparison:
    outcomes, grades, pairs, *shared = codes.T
    counts, clusters = agreement.count_votes(pairs, outcomes), Clusters(*shared)
    first, ties, second = counts.sum(0).tolist()
    estimate, graded = estimate_margin(outcomes, clusters), None
    if is_graded:
        graded = Grades(
            np.bincount(2 - grades, minlength=5).tolist(), estimate_margin(grades, clusters, 2)
        )
    return Comparison(
        aspect,
        systems,
        [first, second],
        ties,
        agreement.majority(counts, enough),
        agreement.fleiss_kappa(counts),
        agreement.krippendorff_alpha(counts),
        estimate.margin,
        estimate.interval,
        estimate.p_value,
        graded,
    )


def _decide(report: Report, plan: Plan) -> None:
    comparisons = report.comparisons
    p_values = [comparison.p_value for comparison in comparisons]
    if planned := plan.judgments:
        share_in = report.judgments / planned
        equal_part = planned / len({tuple(c.systems) for c in comparisons})
        for index, comparison in enumerate(comparisons):
            # One comparison may lag behind the rest, and must not be read as if it had kept up.
            own = comparison.votes / plan.by_comparison.get(
                frozenset(comparison.systems), equal_part
            )
            p_values[index] = verdicts.watched(
                comparison.p_value, share_in if share_in >= 1 else min(share_in, own)
            )
    primary = next((n for n, c in enumerate(comparisons) if plan.is_primary(c)), None)
    if plan.primary and primary is None:
        return  # The others wait for it.
    for comparison, p in zip(comparisons, verdicts.adjusted(p_values, primary), strict=True):
        comparison.decided = p is not None and p < LEVEL
        comparison.primary = plan.is_primary(comparison)


def _regress_overall(frame: pd.DataFrame) -> dict[str, float] | None:
    """Least squares with no intercept, so that it does not matter which system counts as +1."""
    others = [aspect for aspect in frame.aspect.unique() if aspect != OVERALL]
    judgments = frame.pivot_table("outcome", ["pair", "rater_code"], "aspect").dropna()
    if not others or OVERALL not in judgments or judgments.empty:
        return None
    weights, _, matrix_rank, _ = np.linalg.lstsq(judgments[others], judgments[OVERALL], rcond=None)
    return dict(zip(others, weights.tolist(), strict=True)) if matrix_rank == len(others) else None


def rater_agreement(counted: Sequence[Vote], left_out: Sequence[Vote]) -> dict[str, float | None]:
    """For each rater, even one who is left out, the share of others' counted votes that match."""
    if not (votes := [*counted, *left_out]):
        return {}
    counts = [1] * len(counted) + [0] * len(left_out)
    return _agreement_by_rater(code_votes(votes).assign(counts=counts))


def _agreement_by_rater(frame: pd.DataFrame) -> dict[str, float | None]:
    for name, keys in {"others": ["pair", "aspect"], "same": ["pair", "aspect", "outcome"]}.items():
        frame[name] = frame.groupby(keys).counts.transform("sum") - frame.counts
    totals = frame[frame.rater != ""].groupby("rater")[["same", "others"]].sum()
    return {rater: same / others if others else None for rater, same, others in totals.itertuples()}
