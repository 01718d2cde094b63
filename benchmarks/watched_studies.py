"""Simulated studies whose report is read after every tenth of the judgments."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.stats import norm

from planwrite.significance import LEVEL, holm
from planwrite.study.statistics import power, verdicts
from planwrite.study.statistics.clusters import Clusters
from planwrite.study.statistics.inference import estimate_margin
from planwrite.study.statistics.vote_arrays import Array

LOOKS = 10


@dataclass(frozen=True)
class Layout:
    titles: int
    judgments: int
    raters: int
    stories: int = 1
    """Pairs for each title."""
    writers: int = 0
    """Of the first system's stories, or with `both_write` of both systems'."""
    both_write: bool = False
    comparisons: int = 1
    aspects: int = 1
    primary: bool = False
    skew: float = 0
    """A rater's share of the work falls as their rank to this power."""
    arrival: Literal["together", "in turn", "by title"] = "together"
    """Raters work at once or one after another, on the emptiest pairs or title by title."""

    @property
    def size(self) -> power.Size:
        writers = (self.writers,) * bool(self.writers) * (1 + self.both_write)
        pairs = self.titles * self.stories
        return power.Size(self.titles, pairs, self.judgments, self.raters, writers)

    @property
    def tests(self) -> int:
        return 1 if self.primary else self.comparisons * self.aspects


@dataclass(frozen=True)
class Leanings:
    """The standard deviations of what a vote adds up, and the least that is not a tie."""

    title: float
    pair: float
    rater: float
    writer: float
    noise: float = 1.0
    tie: float = 0.35
    advantage: float = 0.0
    """Of the first comparison, on the first aspect."""

    @staticmethod
    def as_forecast(margin: float, sides_with_writers: int) -> "Leanings":
        """With the forecast's ties and shares of variance."""
        low, high = norm.ppf((1 - power.TIES - margin) / 2), norm.isf((1 - power.TIES + margin) / 2)
        # Cutting a leaning into three answers keeps about this much of any correlation.
        kept = (norm.pdf(low) + norm.pdf(high)) ** 2 / (1 - power.TIES - margin**2)
        shares = [power.TITLE_SHARE, power.PAIR_SHARE, power.RATER_SHARE, power.WRITER_SHARE]
        title, pair, rater, writer = np.array(shares) / kept
        noise = 1 - title - pair - rater - writer * sides_with_writers
        spreads = np.sqrt([title, pair, rater, writer, noise]).tolist()
        return Leanings(*[*spreads, (high - low) / 2, -(high + low) / 2])


def _judgments(random: np.random.Generator, layout: Layout) -> Array:
    """[judgments, 6] as they arrive: comparison, pair, title, rater, and the two writers."""
    each = layout.titles * layout.stories
    order = random.permutation(each * layout.comparisons)
    pair = np.tile(order, layout.judgments)
    work = np.arange(1, layout.raters + 1) ** -float(layout.skew)
    if layout.arrival == "in turn":
        ends = random.permutation(work).cumsum() / work.sum()
        rater = np.searchsorted(ends, (np.arange(len(pair)) + 0.5) / len(pair))
    else:
        luck = random.gumbel(size=(len(order), layout.raters)) + np.log(work)
        rater = np.argsort(-luck)[:, : layout.judgments].T.ravel()
    writers = np.full((2, each), -1)
    for side in range(len(layout.size.writers)):
        writers[side] = random.permutation(each) % layout.writers
    title = pair % each // layout.stories
    found = np.column_stack([pair // each, pair, title, rater, *writers[:, pair % each]])
    return found[np.argsort(title, kind="stable")] if layout.arrival == "by title" else found


def _outcomes(
    random: np.random.Generator, judgments: Array, leanings: Leanings, lead: bool
) -> Array:
    _, pair, title, rater, first, second = judgments.T
    felt = leanings.advantage * lead + random.normal(0, leanings.noise, len(pair))
    for codes, spread in ((pair, leanings.pair), (title, leanings.title), (rater, leanings.rater)):
        felt += random.normal(0, spread, codes.max() + 1)[codes]
    skill = np.append(random.normal(0, leanings.writer, judgments[:, 4:].max() + 1), 0)
    felt += skill[first] - skill[second]
    # A graded answer takes the same side, and only sides decide a verdict.
    return np.asarray(np.sign(felt) * (abs(felt) > leanings.tie), int)


def looks(
    random: np.random.Generator, layout: Layout, leanings: Leanings
) -> Iterator[tuple[Array, Array]]:
    """At each look, which tests are decided, and which have a Holm p-value below the level."""
    everything = _judgments(random, layout)
    places = [np.flatnonzero(everything[:, 0] == n) for n in range(layout.comparisons)]
    outcomes = [
        [
            _outcomes(random, everything[own], leanings, n == aspect == 0)
            for aspect in range(layout.aspects)
        ]
        for n, own in enumerate(places)
    ]
    for share_in in np.arange(1, LOOKS + 1) / LOOKS:
        p_values = []
        for own, by_aspect in zip(places, outcomes, strict=True):
            seen = own[own < round(share_in * len(everything))]
            clusters = Clusters(*everything[seen, 2:].T)
            p_values += [estimate_margin(o[: len(seen)], clusters).p_value for o in by_aspect]
        watched = [verdicts.watched(p, share_in) for p in p_values]
        adjusted = verdicts.adjusted(watched, 0 if layout.primary else None)
        yield np.array(adjusted, float) < LEVEL, np.array(holm(p_values), float) < LEVEL


def false_winners(layout: Layout, leanings: Leanings, runs: int) -> tuple[float, float]:
    """The share of studies that ever name a winner: by the verdict, and by Holm's p alone."""
    random = np.random.default_rng(1)
    ever = [np.array([*looks(random, layout, leanings)]).any(axis=(0, 2)) for _ in range(runs)]
    ours, unguarded = np.mean(ever, axis=0).tolist()
    return ours, unguarded


def power_and_saving(layout: Layout, margin: float, runs: int) -> tuple[float, float]:
    """How often the first test is decided, and the share of judgments saved by stopping then."""
    random, stops = np.random.default_rng(1), []
    leanings = Leanings.as_forecast(margin, len(layout.size.writers))
    for _ in range(runs):
        decided = (n for n, (tests, _) in enumerate(looks(random, layout, leanings), 1) if tests[0])
        stops.append(next(decided, None))
    saved = sum(1 - stop / LOOKS for stop in stops if stop)
    return 1 - stops.count(None) / runs, saved / runs
