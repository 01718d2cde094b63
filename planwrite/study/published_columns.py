"""Which of the other columns of a study's stories go into its archive."""

import re
from collections import defaultdict
from collections.abc import Iterable

from planwrite.store.studies import StoryRecord

_MOST_VALUES = 50
_PERSONAL_HEADER = re.compile(
    r"id$|mail|name|phone|address|author|user|worker|participant|prolific|^ip\b|path|file", re.I
)
_PERSONAL_VALUE = re.compile(r"\S@\S|^[/~\\]|^[a-z]:[/\\]|://|\b[0-9a-f]{24}\b", re.I)


def sorted_columns(stories: Iterable[StoryRecord]) -> tuple[list[str], list[str]]:
    """Those that group the stories, and those that could name a person or a place on a disk."""
    values = defaultdict(set)
    for story in stories:
        for header, value in (story.details or {}).items():
            values[header].add(value)
    private = [
        header
        for header, own in values.items()
        if len(own) > _MOST_VALUES
        or _PERSONAL_HEADER.search(header)
        or any(map(_PERSONAL_VALUE.search, own))
    ]
    return [header for header in values if header not in private], private
