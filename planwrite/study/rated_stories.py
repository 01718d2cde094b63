"""A study's stories with its votes on them, for the measures and the critic to be set against."""

import json
from collections import defaultdict
from statistics import fmean

from planwrite.errors import PlanWriteError
from planwrite.files.reading import Upload
from planwrite.metrics.correlation import RatedPair
from planwrite.metrics.scoring import RatedStories, StorySource
from planwrite.store.studies import ERASED_TEXT
from planwrite.study.records import Records

_GRADES = {
    "much-a": 2,
    "slightly-a": 1,
    "a": 1,
    "equal": 0,
    "b": -1,
    "slightly-b": -1,
    "much-b": -2,
}


def grades_by_pair(records: Records) -> dict[tuple[int, str], list[int]]:
    """By pair's number and aspect, the votes that count, above 0 for the pair's first story."""
    if not records.rated_pairs:
        raise PlanWriteError(
            f"The study {records.study.name} has no rated stories. Name one that was launched here."
        )
    found = defaultdict(list)
    for judgment in records.counted:
        if not records.pairs[judgment.number - 1].withdrawn:
            for aspect, pick in (judgment.answers or {}).items():
                found[judgment.number, aspect].append(_GRADES[pick] * (-1) ** judgment.flipped)
    return found


def rated_stories(records: Records) -> RatedStories:
    """As a file in which each story's line is its number."""
    pairs = [
        RatedPair(pair.title, pair.story_1 or 0, pair.story_2 or 0, aspect, fmean(grades))
        for (number, aspect), grades in grades_by_pair(records).items()
        for pair in [records.pairs[number - 1]]
    ]
    used = {number for pair in records.rated_pairs for number in (pair.story_1, pair.story_2)}
    lines = []
    for number, story in enumerate(records.stories, 1):
        row = {"system": story.system, "title": story.title, "story": story.text}
        row |= {kind: plan for kind, plan in (story.plan or {}).items() if kind != "sentences"}
        lines.append(json.dumps(row) if number in used and story.text != ERASED_TEXT else "")
    file = Upload(f"{records.study.name}.jsonl", "\n".join(lines).encode())
    return RatedStories(StorySource(file), pairs)
