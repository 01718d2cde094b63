"""A story as it is shown for reading: its plan, the plan's words marked, and who wrote what."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby

from planwrite.text.forms import find_keyword
from planwrite.text.words import content_words
from planwrite.writing.draft import Beat, Draft, Version


@dataclass(frozen=True)
class Run:
    text: str
    is_planned: bool = False
    by_person: bool = False


@dataclass(frozen=True)
class Card:
    title: str
    schema: str
    plan: list[Run]
    paragraphs: list[list[list[Run]]]
    """Of sentences, each in runs. An unwritten sentence has none."""


def card_of(draft: Draft) -> Card:
    scenes = [[_runs(draft, beat, s.version) for s in beat.sentences] for beat in draft.beats]
    if draft.schema != "outline":
        scenes = [[sentence for scene in scenes for sentence in scene]]
    plan = [Run(beat.cue, True, beat.cue_source == "person") for beat in draft.beats]
    return Card(draft.title, draft.schema, plan if draft.schema != "direct" else [], scenes)


def _runs(draft: Draft, beat: Beat, version: Version) -> list[Run]:
    text, planned = version.text, [False] * len(version.text)
    for word in content_words(beat.cue) if draft.schema == "outline" else filter(None, [beat.cue]):
        if found := find_keyword(word, text):
            planned[found.start() : found.end()] = [True] * len(found[0])
    letters = zip(text, planned, _typed(version), strict=True)
    return [
        Run("".join(letter for letter, *_ in same), *kind)
        for kind, same in groupby(letters, key=lambda letter: letter[1:])
    ]


def _typed(version: Version) -> list[bool]:
    """For each character, whether a person wrote its word."""
    if version.author != "edited":
        return [version.author == "person"] * len(version.text)
    before, after = (re.findall(r"\w+|\W", text) for text in (version.model_text, version.text))
    changes = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    return [kind != "equal" for kind, _, _, a, b in changes for _ in "".join(after[a:b])]
