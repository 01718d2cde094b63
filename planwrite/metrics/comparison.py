"""Score systems on equal numbers of stories, and set the scores out as a table or as JSON."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field

from planwrite.errors import PlanWriteError
from planwrite.metrics.correlation import Correlation
from planwrite.metrics.measures import Measure, Sample, Scores, first_by_title, score
from planwrite.metrics.uncertainty import Difference, differences, intervals
from planwrite.text import numbers
from planwrite.text.phrasing import listed, number_of
from planwrite.text.table import Table
from planwrite.text.words import MARKERS

HUMAN = "human reference"
_PARTIAL = {
    "bleu_1": ("BLEU", "the others have no human story with their title"),
    "keyword_coverage": ("Keyword use", "the others have no storyline"),
    "word_perplexity": ("Perplexity", "it takes one story for each title with a human story"),
}

Systems = Mapping[str, Sequence[Sample]]

ROWS = {
    "sense": ("Sense, by the critic", ".2f"),
    "tokens_a_story": ("Tokens a story", ".1f"),
    "inter_repetition": ("Inter-story repetition", ".2%"),
    "intra_repetition": ("Intra-story repetition", ".3%"),
    **{f"inter_repetition_{n}": (f"Inter-story repetition of {n}-grams", ".2%") for n in (4, 5)},
    **{f"intra_repetition_{n}": (f"Intra-story repetition of {n}-grams", ".3%") for n in (4, 5)},
    "repeated_4gram": ("Stories with a repeated 4-gram", ".1%"),
    "distinct_1": ("Distinct-1", ".1%"),
    "distinct_2": ("Distinct-2", ".1%"),
    "keyword_coverage": ("Keywords in their sentence", ".1%"),
    "keyword_in_story": ("Keywords in the story, as spelled", ".1%"),
    "greedy_match": ("Greedy storyline match", ".3f"),
    **{f"bleu_{n}": (f"BLEU-{n}", ".2f") for n in (1, 2, 3, 4)},
    **{f"storyline_bleu_{n}": (f"Storyline BLEU-{n}", ".2f") for n in (1, 2)},
    "word_perplexity": ("Perplexity a word", ",.1f"),
    "token_perplexity": ("Perplexity a token", ",.1f"),
    "outline_word_perplexity": ("Outline perplexity a word", ",.1f"),
    "outline_token_perplexity": ("Outline perplexity a token", ",.1f"),
    "coreference_chains": ("Coreference chains a story", ".2f"),
    "relation_unknown": ("Unknown discourse relations", ".1%"),
    **{f"relation_{marker}": (f"Relation: {marker}", ".1%") for marker in MARKERS},
}
_JSON_ONLY = ("distinct_3", "distinct_4")


@dataclass(frozen=True)
class StoryComparison:
    scores: dict[str, Scores]
    """By system, and then under `HUMAN` for the references."""
    basis: str
    """Which stories were scored."""
    warnings: list[str]
    intervals: dict[str, dict[str, list[float] | None]]
    """By system, and then by measure."""
    differences: list[Difference]
    correlations: list[Correlation] = field(default_factory=list)


def compare(
    systems: Systems,
    references: Sequence[Sample] = (),
    measures: Mapping[str, Measure] | None = None,
) -> StoryComparison:
    """A measure that cannot be taken is named in a warning, and the rest go on."""
    chosen, basis = _equal_numbers(systems, references)
    warnings = [
        f"Only {len(chosen[name]):,} of the {len(stories):,} stories of {name} are compared, "
        "because repetition grows with the number of stories. Score it alone to use them all."
        for name, stories in systems.items()
        if len(chosen[name]) < len(stories)
    ]
    scores = {name: score(stories, references) for name, stories in chosen.items()}
    failures = defaultdict(list)
    everyone = {**chosen, HUMAN: _alongside(chosen, references)} if references else chosen
    if references:
        scores[HUMAN] = score(everyone[HUMAN])
    for name, stories in everyone.items():
        for label, measure in (measures or {}).items():
            try:
                scores[name].figures.update(measure(stories, () if name == HUMAN else references))
            except PlanWriteError as error:
                # Human stories have no model, and seldom a storyline.
                if name != HUMAN:
                    failures[label, str(error)].append(name)
    warnings += _shortfalls(scores)
    warnings += [
        f"{label} was not measured for {listed(names)}. {cause}"
        for (label, cause), names in failures.items()
    ]
    bounds = {name: intervals(own) for name, own in scores.items()}
    return StoryComparison(scores, basis, warnings, bounds, differences(scores, list(ROWS)))


def _equal_numbers(systems: Systems, references: Sequence[Sample]) -> tuple[Systems, str]:
    firsts = [first_by_title(stories) for stories in systems.values()]
    fewest = min(map(len, systems.values()))
    if len(systems) == 1:
        titles = (
            f", for {number_of(len(firsts[0]), 'title')}" if 0 < len(firsts[0]) < fewest else ""
        )
        return systems, f"All stories{titles}"
    shared = [key for key in firsts[0] if all(key in by_title for by_title in firsts)]
    if 2 * len(shared) < max(1, min(map(len, firsts))):
        basis = f"The first {number_of(fewest, 'story')} of each, as their titles differ"
        return {name: stories[:fewest] for name, stories in systems.items()}, basis
    # A few references must not shrink the whole comparison to their own titles.
    human = first_by_title(references)
    if 2 * len(with_human := [key for key in shared if key in human]) >= len(shared):
        shared = with_human
    chosen = {
        name: [by_title[key] for key in shared]
        for name, by_title in zip(systems, firsts, strict=True)
    }
    return chosen, f"One story each for the {number_of(len(shared), 'title')} that all have"


def _alongside(chosen: Systems, references: Sequence[Sample]) -> list[Sample]:
    """As many human stories as each system has, beginning with one for each of their titles."""
    titles = {story.key for stories in chosen.values() for story in stories if story.title}
    firsts = first_by_title(references)
    ranked = sorted(references, key=lambda s: (s.key not in titles, firsts.get(s.key) is not s))
    return ranked[: len(next(iter(chosen.values())))]


def _shortfalls(scores: Mapping[str, Scores]) -> Iterator[str]:
    count = next(iter(scores.values())).stories
    if HUMAN in scores and scores[HUMAN].stories < count:
        yield (
            f"The {HUMAN} has {number_of(scores[HUMAN].stories, 'story')}, not {count:,}, so its "
            "inter-story repetition and Distinct-n cannot be compared with the others'."
        )
    for name, system in scores.items():
        if HUMAN in scores and name != HUMAN and not system.stories_with_references:
            yield f"BLEU was not measured for {name}. No human story has one of its titles."
        for key, (label, cause) in _PARTIAL.items():
            if key in system.figures and (measured := system.figures[key].stories) < system.stories:
                part = f"{measured:,} of the {system.stories:,} stories of {name}"
                yield f"{label} is for {part}: {cause}."


def score_table(comparison: StoryComparison) -> Table:
    """A column for each system, and a row for each measure that any has."""
    columns = comparison.scores.values()
    rows = [["Stories", *(f"{scores.stories:,}" for scores in columns)]]
    rows += [
        [label, *(_cell(scores, key, form) for scores in columns)]
        for key, (label, form) in ROWS.items()
        if any(key in scores.figures for scores in columns)
    ]
    return Table(comparison.basis, _header(comparison.scores), rows, name="scores")


def further_tables(comparison: StoryComparison) -> list[Table]:
    """The intervals, the paired tests and the correlations, as far as there are any."""
    bounds = comparison.intervals.values()
    ranges = [
        [label, *(_range(own[key], key) if key in own else "" for own in bounds)]
        for key, (label, _) in ROWS.items()
        if any(own.get(key) for own in bounds)
    ]
    tests = [
        [
            *(" vs ".join(d.systems), ROWS[d.measure][0], _shown(d.difference, d.measure)),
            *(_range(d.interval, d.measure), *map(numbers.p_value, (d.p_value, d.p_holm))),
        ]
        for d in comparison.differences
    ]
    with_votes = [
        [
            *(c.aspect, ROWS[c.measure][0], str(c.pairs), numbers.two_places(c.spearman)),
            numbers.interval(c.interval, numbers.two_places),
        ]
        for c in comparison.correlations
    ]
    tables = [
        Table("95% intervals, over titles", _header(comparison.scores), ranges, name="intervals"),
        Table(
            "Differences: the first system less the second, paired by title",
            ["Systems", "Measure", "Difference", "95% interval", "p", "p (Holm)"],
            tests,
            text_columns=2,
            name="differences",
        ),
        Table(
            "Correlation between a pair's difference in each measure and its mean vote",
            ["Aspect", "Measure", "Pairs", "Spearman", "95% interval"],
            with_votes,
            text_columns=2,
            name="correlations",
        ),
    ]
    return [table for table in tables if table.rows]


def _header(systems: Mapping[str, object]) -> list[str]:
    corner = "Measure"
    while corner in systems:  # No two columns of a table may share a name.
        corner += ":"
    return [corner, *systems]


def _shown(value: float, key: str) -> str:
    return format(value, "z" + ROWS[key][1])


def _range(bounds: list[float] | None, key: str) -> str:
    return numbers.interval(bounds, lambda bound: _shown(bound, key))


def _cell(scores: Scores, key: str, form: str) -> str:
    """The count goes in the cell, so that it is still there when the table is exported."""
    if key not in scores.figures:
        return ""
    value, stories = scores.figures[key].value, scores.figures[key].stories
    return format(value, form) + f" ({number_of(stories, 'story')})" * (stories < scores.stories)


def scores_as_json(scores: Scores, bounds: Mapping[str, object]) -> dict[str, object]:
    return {
        "stories": scores.stories,
        "stories_with_references": scores.stories_with_references,
        **{key: scores[key] for key in (*ROWS, *_JSON_ONLY)},
        **{f"{key}_by_sentence": rates for key, rates in scores.by_sentence.items()},
        "intervals": dict(bounds),
        "bleu_signature": scores.bleu_signature,
        "measured_on": {
            key: figure.stories
            for key, figure in scores.figures.items()
            if figure.stories < scores.stories
        },
    }


def comparison_as_json(comparison: StoryComparison) -> dict[str, object]:
    """One system's figures are at the top. Several systems' are never pooled there."""
    columns = {
        name: scores_as_json(scores, comparison.intervals[name])
        for name, scores in comparison.scores.items()
    }
    first, *others = (scores for name, scores in columns.items() if name != HUMAN)
    said = {
        "basis": comparison.basis,
        "warnings": comparison.warnings,
        "differences": list(map(asdict, comparison.differences)),
        "correlations": list(map(asdict, comparison.correlations)),
    }
    if others:
        return {**dict.fromkeys(first), "systems": columns, **said}
    return {**first, "reference": columns.get(HUMAN), **said}
