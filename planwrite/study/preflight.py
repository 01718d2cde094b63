"""What the owner should know before a launch."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean

from planwrite.evaluation.inference import detectable_margin
from planwrite.store.database import Database
from planwrite.store.pairs import Pair
from planwrite.store.studies import StoryRecord
from planwrite.study import blinding
from planwrite.study.design import Design
from planwrite.study.generation import Backlog, collect
from planwrite.study.pairing import OTHER_TITLE, SHUFFLED, Matching, checked_aspect, match
from planwrite.study.places import checks_within, pairs_per_rater
from planwrite.study.stored import StoredStudy, open_study
from planwrite.text.phrasing import listed, number_of

MAX_PAIRS = 50_000
_WORDS_A_MINUTE = 200
_SECONDS_A_QUESTION = 5
_SECONDS_TO_BEGIN = 90
_TITLES_NAMED = 5


@dataclass(frozen=True)
class Preflight:
    stories: list[StoryRecord]
    backlog: Backlog
    matching: Matching
    pairs: list[Pair]
    """As raters will see them."""
    notes: list[str]
    warnings: list[str]
    """Whatever could unblind a system."""
    forecast: list[str]
    obstacle: str


def preflight(database: Database, study_id: str) -> Preflight:
    with open_study(database, study_id) as study:
        backlog = collect(study)
    with open_study(database, study_id, reading=True) as study:
        return inspect(study, backlog)


def inspect(study: StoredStudy, backlog: Backlog) -> Preflight:
    design = study.design
    stories = study.transaction.studies.stories(study.id)
    matching = match([story for story in stories if story.text], design)
    pairs = matching.pairs if len(matching.pairs) <= MAX_PAIRS else []
    pairs = blinding.show_alike(pairs) if design.alike else pairs
    obstacle = ""
    if backlog.waiting:
        obstacle = (
            f"The model has {number_of(backlog.waiting, 'story')} still to write. Wait for it."
        )
    elif len({story.system for story in stories}) < 2:
        obstacle = "A study compares two or more systems. Add another system's stories."
    elif not matching.pairs:
        obstacle = "No two systems have a story for the same title. Check the titles."
    elif not pairs:
        obstacle = f"A study has at most {MAX_PAIRS:,} pairs. Use fewer titles or comparisons."
    return Preflight(
        stories,
        backlog,
        matching,
        pairs,
        list(_notes(matching, pairs, backlog)),
        blinding.warnings(pairs, design),
        list(_forecast(pairs, design)) if pairs else [],
        obstacle,
    )


def _notes(matching: Matching, pairs: list[Pair], backlog: Backlog) -> Iterator[str]:
    if backlog.errors:
        yield f"{number_of(len(backlog.errors), 'story')} could not be written. {backlog.errors[0]}"
    if backlog.waiting:
        return
    for system, titles in matching.unmatched.items():
        yield f"Left out of {system}, with no story to compare: {_some(titles)}."
    for system, titles in matching.repeated.items():
        yield f"Listed again in {system}, where only the first story is used: {_some(titles)}."
    for system, count in matching.partly_matched.items():
        yield f"{system} has no story for {count} of the titles on which others are compared."
    if same := sum(pair.text_1 == pair.text_2 for pair in pairs):
        yield f"In {number_of(same, 'pair')} the two stories are the same text."


def _some(titles: list[str]) -> str:
    more = len(titles) - _TITLES_NAMED
    named = ", ".join(repr(title[:60]) for title in titles[:_TITLES_NAMED])
    return named + (f" and {more:,} more" if more > 0 else "")


def _forecast(pairs: list[Pair], design: Design) -> Iterator[str]:
    total = len(pairs) * design.judgments
    each = pairs_per_rater(len(pairs), design)
    raters = math.ceil(total / each)
    yield (
        f"{number_of(len(pairs), 'pair')} with {number_of(design.judgments, 'judgment')} each: "
        f"{total:,} in all. "
        f"That takes at least {number_of(raters, 'rater')}, at up to {each:,} each."
    )
    sizes = Counter((pair.system_1, pair.system_2) for pair in pairs)
    smallest = min(sizes.values())
    margin = detectable_margin(smallest, design.judgments, raters)
    yield (
        f"With {smallest:,} pairs in a comparison, the study can expect to detect a margin of "
        f"{100 * margin:.0f} points between wins and losses (80% power, before Holm's "
        "correction). More titles or more raters would detect a smaller one."
        if margin
        else "There are too few pairs or raters to detect any difference."
    )
    if design.check_every:
        asked = listed(checked_aspect(kind, design) for kind in (OTHER_TITLE, SHUFFLED))
        yield f"A rater passes an attention check by choosing the intact story on {asked}."
    words = fmean(len(f"{p.title} {p.text_1} {p.text_2}".split()) for p in pairs)
    seconds = 60 * words / _WORDS_A_MINUTE + _SECONDS_A_QUESTION * len(design.aspects)
    checks = checks_within(each, design)
    hours = ((total + raters * checks) * seconds + raters * _SECONDS_TO_BEGIN) / 3600
    minutes = ((each + checks) * seconds + _SECONDS_TO_BEGIN) / 60
    yield (
        f"At about {seconds:.0f} s a pair, a rater needs up to {minutes:,.0f} minutes. In all that "
        f"is {hours:,.1f} hours: {hours * design.hourly_rate:,.2f} at {design.hourly_rate:g} an "
        "hour, before any platform fee."
    )
