"""What a study will take, what it will cost, and what it can expect to find."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

import numpy as np

from planwrite.store.ratings import Pair
from planwrite.store.studies import StoryRecord
from planwrite.study.checks import check_kinds, checked_aspect
from planwrite.study.design import Design
from planwrite.study.exclusion import rule_in_words
from planwrite.study.quotas import checks_within, pairs_per_rater
from planwrite.study.statistics.clusters import effective_number
from planwrite.study.statistics.power import Size, detectable_margin
from planwrite.text.phrasing import listed, number_of

_WORDS_A_MINUTE = 200
_SECONDS_A_QUESTION = 5
_SECONDS_A_REASON = {"none": 0, "optional": 10, "required": 20}
_SECONDS_TO_BEGIN = 90


def forecast(pairs: list[Pair], stories: Sequence[StoryRecord], design: Design) -> Iterator[str]:
    total, each = len(pairs) * design.judgments, pairs_per_rater(len(pairs), design)
    raters = _fewest_raters(pairs, design)
    yield (
        f"{number_of(len(pairs), 'pair')} with {number_of(design.judgments, 'judgment')} each: "
        f"{total:,} in all. "
        f"That takes at least {number_of(raters, 'rater')}, at up to {each:,} each."
    )
    yield power_in_words(pairs, stories, design)
    yield from _quality_control(design)
    words = fmean(len(f"{p.title} {p.text_1} {p.text_2}".split()) for p in pairs)
    seconds = 60 * words / _WORDS_A_MINUTE + _SECONDS_A_QUESTION * len(design.aspects)
    seconds += _SECONDS_A_REASON[design.reasons]
    besides = (checks_within(each, design) + len(design.practice)) * seconds + _SECONDS_TO_BEGIN
    besides += _SECONDS_A_QUESTION * len(design.ask_first + design.ask_last)
    hours, minutes = (total * seconds + raters * besides) / 3600, (each * seconds + besides) / 60
    yield (
        f"At about {seconds:.0f} s a pair, a rater needs up to {minutes:,.0f} minutes. In all that "
        f"is {hours:,.1f} hours, which cost {hours * design.hourly_rate:,.2f} at a rate of "
        f"{design.hourly_rate:g} an hour in your currency, before any platform fee."
    )


def power_in_words(pairs: list[Pair], stories: Sequence[StoryRecord], design: Design) -> str:
    by_systems = defaultdict(list)
    for pair in pairs:
        by_systems[frozenset((pair.system_1, pair.system_2))].append(pair)
    if design.primary and (declared := by_systems.get(frozenset(design.primary[:2]))):
        tested, tests, which, correction = [declared], 1, "the primary comparison", ""
    else:
        tested, tests = list(by_systems.values()), len(by_systems) * len(design.aspects)
        which, correction = (
            "a comparison",
            f", after Holm's correction for {number_of(tests, 'test')}",
        )
    sizes = {_size(own, stories, design, _fewest_raters(pairs, design)) for own in tested}
    margin, size = max((detectable_margin(size, tests) or 1.0, size) for size in sizes)
    if margin == 1:
        return (
            "There are too few titles, raters or writers for the study to expect to name a winner."
        )
    remedy = ", or one primary test," * (tests > 1)
    return (
        f"With {size.pairs:,} pairs in {which}, the study can expect to name a winner at a "
        f"margin of {100 * margin:.0f} points between wins and losses (80% power{correction}). "
        f"More titles or raters{remedy} would detect a smaller one."
    )


def _fewest_raters(pairs: list[Pair], design: Design) -> int:
    return math.ceil(len(pairs) * design.judgments / pairs_per_rater(len(pairs), design))


def _size(pairs: list[Pair], stories: Sequence[StoryRecord], design: Design, raters: int) -> Size:
    def in_effect(values: list[str]) -> float:
        return effective_number(np.array([*Counter(values).values()]))

    sides = zip(*((pair.story_1, pair.story_2) for pair in pairs), strict=True)
    named = ([w.casefold() for n in side if n and (w := stories[n - 1].writer)] for side in sides)
    writers = tuple(in_effect(names) for names in named if len(set(names)) > 1)
    titles = in_effect([pair.title for pair in pairs])
    return Size(titles, len(pairs), design.judgments, raters, writers)


def _quality_control(design: Design) -> Iterator[str]:
    if design.gold:
        yield f"Attention checks are drawn from your {number_of(len(design.gold), 'gold pair')}."
    elif design.check_every:
        asked = listed(checked_aspect(kind, design) for kind in check_kinds(design))
        yield (
            "An attention check shows short English stories that belong to no system. "
            f"A rater passes by choosing the intact one on {asked}."
        )
    if rule := rule_in_words(design):
        yield f"A rater is excluded at once who {rule}."
