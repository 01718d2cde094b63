"""Match stories by title, and make the pairs."""

import hashlib
import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations, cycle, islice

from planwrite.store.ratings import Pair
from planwrite.store.studies import StoryRecord
from planwrite.study.design import Design
from planwrite.text.tokenised import title_key

_Numbered = tuple[int, StoryRecord]


@dataclass
class Matching:
    pairs: list[Pair] = field(default_factory=list)
    unmatched: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """For each system, the titles that no system it is compared with has."""
    repeated: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """For each system, the titles of the rows that it has twice over. Each is used once."""
    partly_matched: dict[str, int] = field(default_factory=dict)
    """For each system, how many of the study's titles it lacks."""
    beyond_limit: int = 0
    reused: int = 0
    """The pairs in which a story stands again, because the other system has more for its title."""


def match(stories: Sequence[StoryRecord], design: Design) -> Matching:
    matching = Matching()
    by_title = _by_title(stories, design, matching)
    systems = list(dict.fromkeys(story.system for story in stories))
    chosen = {frozenset(comparison) for comparison in design.comparisons}
    comparisons = [c for c in combinations(systems, 2) if not chosen or frozenset(c) in chosen]
    compared = {system for comparison in comparisons for system in comparison}
    titles = 0
    for key in in_order_of_use(by_title, design):
        told = by_title[key]
        spellings = {system: own[0][1].title for system, own in told.items()}
        met = [(a, b) for a, b in comparisons if a in told and b in told]
        for system in (told.keys() & compared) - {name for pair in met for name in pair}:
            matching.unmatched[system].append(spellings[system])
        if not met or 0 < design.max_titles <= titles:
            continue
        titles += 1
        title = min(spellings.values(), key=str.islower)
        for a, b in met:
            matching.pairs += _pairs(title, told[a], told[b], design.seed)
            matching.reused += abs(len(told[a]) - len(told[b]))
        for system in sorted(compared - told.keys()):
            matching.partly_matched[system] = matching.partly_matched.get(system, 0) + 1
    return matching


def in_order_of_use(title_keys: Iterable[str], design: Design) -> list[str]:
    """A title's place in a random order is its own, so adding stories does not draw afresh."""
    if not design.random_titles:
        return list(title_keys)
    return sorted(title_keys, key=lambda k: hashlib.sha256(f"{design.seed} {k}".encode()).digest())


def _by_title(
    stories: Sequence[StoryRecord], design: Design, matching: Matching
) -> dict[str, dict[str, list[_Numbered]]]:
    by_title: dict[str, dict[str, list[_Numbered]]] = defaultdict(dict)
    seen = set()
    for number, story in enumerate(stories, 1):
        key = title_key(story.title)
        own = by_title[key].setdefault(story.system, [])
        if (row := (key, story.system, story.text, story.writer, str(story.details))) in seen:
            matching.repeated[story.system].append(story.title)
        elif 0 < design.stories_per_title <= len(own):
            matching.beyond_limit += 1
        else:
            own.append((number, story))
        seen.add(row)
    return by_title


def _pairs(title: str, first: list[_Numbered], second: list[_Numbered], seed: int) -> list[Pair]:
    """Every story is used, and those of the system with fewer are used equally often."""
    sides, count = [first, second], max(len(first), len(second))
    if count > 1:
        generator = random.Random(f"{seed} {first[0][0]} {second[0][0]}")
        sides = [list(islice(cycle(generator.sample(own, len(own))), count)) for own in sides]
    return [
        Pair(title, a.system, b.system, a.text, b.text, story_1=a_number, story_2=b_number)
        for (a_number, a), (b_number, b) in zip(*sides, strict=True)
    ]
