"""Read files of stories to be scored, and sort them by system."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from planwrite.corpus.files import Source
from planwrite.corpus.formats import Skipped, read_corpus
from planwrite.evaluation.story_scores import Sample


@dataclass
class StorySets:
    systems: dict[str, list[Sample]] = field(default_factory=dict)
    skipped: list[Skipped] = field(default_factory=list)

    @property
    def stories(self) -> list[Sample]:
        return [story for stories in self.systems.values() for story in stories]


def read_sets(sources: Sequence[Source], most_words: int | None = None) -> StorySets:
    """A system is named by its rows, or else by its file. Two files never share one."""
    sets = StorySets()
    for source in sources:
        corpus, own = read_corpus(source), defaultdict(list)
        sets.skipped += corpus.skipped
        for story in corpus.stories:
            name = story.system or Path(source.name).stem
            sample = Sample(
                story.title, story.sentences, story.storyline, story.outline, story.model
            )
            own[name].append(sample.cut(most_words) if most_words else sample)
        for name, stories in own.items():
            while name in sets.systems:
                name += f" ({source.name})"
            sets.systems[name] = stories
    return sets
