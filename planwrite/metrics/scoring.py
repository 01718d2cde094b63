"""Score files of stories. The Metrics page and `planwrite score` both show what this returns."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Protocol

from planwrite.backends.registry import describe, trained_here
from planwrite.errors import PlanWriteError
from planwrite.files.corpus import read_corpus
from planwrite.files.reading import Source
from planwrite.files.stories import USUAL_COLUMNS, Skipped
from planwrite.files.story_tables import Columns
from planwrite.metrics.comparison import HUMAN, ROWS, StoryComparison, compare
from planwrite.metrics.correlation import Correlation, RatedPair, correlations
from planwrite.metrics.measures import Measure, Sample, Scores, first_by_title, score
from planwrite.text.phrasing import listed


@dataclass(frozen=True)
class StorySource:
    file: Source
    columns: Columns = USUAL_COLUMNS


@dataclass(frozen=True)
class RatedStories:
    """A study's stories, and what its raters made of them."""

    source: StorySource
    pairs: list[RatedPair]


@dataclass
class StorySets:
    systems: dict[str, list[Sample]] = field(default_factory=dict)
    skipped: list[Skipped] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def stories(self) -> list[Sample]:
        return [story for stories in self.systems.values() for story in stories]


def read_sets(
    sources: Sequence[StorySource], most_words: int | None = None, *, as_references: bool = False
) -> StorySets:
    """A system is named by its rows, or else by its file. Two files never share one."""
    sets = StorySets()
    for source in sources:
        file, per_system = source.file, defaultdict(list)
        corpus = read_corpus(
            file, source.columns, needs_titles=as_references, by_system=not as_references
        )
        sets.skipped += corpus.skipped
        sets.warnings += corpus.warnings
        located = cache(partial(_located, file))
        for story in corpus.stories:
            model = located(story.model, story.system) if story.model else ""
            sample = Sample(
                story.title,
                story.sentences,
                story.storyline,
                story.outline,
                model,
                story.where.line,
            )
            per_system[story.system].append(sample.cut(most_words) if most_words else sample)
        for system, stories in per_system.items():
            name = system or Path(file.name).stem
            while name in sets.systems or name == HUMAN or (not system and name in per_system):
                name += f" ({file.name})"
            sets.systems[name] = stories
            if not system and len(per_system) > 1 and not as_references:
                sets.warnings.append(f"The rows of {file} that name no system are under {name}.")
    return sets


def _located(file: Source, model: str, system: str) -> str:
    """A checkpoint is looked for beside the file, in the working folder, and then by name."""
    for folder in [file.parent, Path()] if isinstance(file, Path) else [Path()]:
        if describe(str(folder / model)).system:
            return str(folder / model)
    # What the app exports has a checkpoint's name, but not its path.
    named = [b for b in trained_here() if b.public_name == model and system.startswith(b.system)]
    return named[0].name if len(named) == 1 else model


class MoreMeasures(Protocol):
    """Measures beyond those of `measures.py`. The papers' own are given this way."""

    def human_cut(self, sets: StorySets) -> int | None:
        """The word count at which to cut the human stories for a fair comparison, if any."""

    def measures(self, sets: StorySets, human: StorySets) -> dict[str, Callable[[], Measure]]:
        """For each label, a function that builds the measure. It may raise PlanWriteError."""

    def methods(self, scores: Scores) -> list[str]: ...


@dataclass(frozen=True)
class Scoring:
    comparison: StoryComparison
    skipped: list[Skipped]
    methods: list[str]
    """What a paper must quote for the figures to be repeated."""
    has_outlines: bool


def score_files(
    stories: Sequence[StorySource],
    references: StorySource | None,
    more: MoreMeasures,
    most_words: int | None = None,
    sense: Measure | None = None,
    rated: RatedStories | None = None,
) -> Scoring:
    if not stories:
        raise PlanWriteError("There are no stories to score. Give some, or name a study.")
    sets = read_sets(stories, most_words)
    human = _read_references(references, sets, more, most_words) if references else StorySets()
    measures, failures = {"Sense": sense} if sense else {}, []
    for label, make in more.measures(sets, human).items():
        try:
            measures[label] = make()
        except PlanWriteError as error:
            failures.append(f"{label} was not measured. {error}")
    found = compare(sets.systems, human.stories, measures)
    if rated:
        pooled = read_sets([rated.source], most_words).stories
        found = replace(found, correlations=_with_votes(pooled, human.stories, measures, rated))
    warnings = [*sets.warnings, *human.warnings, *found.warnings, *failures]
    scores = found.scores.values()
    methods = [
        f"BLEU, on text lower-cased and tokenised first: {system.bleu_signature}"
        for system in scores
        if system.bleu_signature
    ]
    methods += [method for system in scores for method in more.methods(system)]
    return Scoring(
        replace(found, warnings=warnings),
        sets.skipped + human.skipped,
        list(dict.fromkeys(methods)),
        any(story.outline for story in sets.stories),
    )


def _with_votes(
    stories: list[Sample],
    references: list[Sample],
    measures: dict[str, Measure],
    rated: RatedStories,
) -> list[Correlation]:
    """All systems' stories are measured together, so that any two can be compared."""
    figures = score(stories, references).figures
    for measure in measures.values():
        with suppress(PlanWriteError):  # The comparison has warned of it.
            figures |= measure(stories, references)
    in_order = {key: figures[key] for key in ROWS if key in figures}
    return list(correlations(in_order, [story.line for story in stories], rated.pairs))


def _read_references(
    source: StorySource, sets: StorySets, more: MoreMeasures, most_words: int | None
) -> StorySets:
    cut = None if most_words else more.human_cut(sets)
    human = read_sets([source], most_words or cut, as_references=True)
    if not first_by_title(human.stories).keys() & first_by_title(sets.stories).keys():
        raise PlanWriteError(
            f"No story has a title that is in {source.file}. "
            "Give human stories for the same titles."
        )
    if cut:
        human.warnings.append(
            f"The human stories are cut at {cut} words, as the training stories were."
        )
    if len(human.systems) > 1:
        human.warnings.append(
            f"{source.file} has stories by {listed(human.systems)}. All are used as human stories."
        )
    return human
