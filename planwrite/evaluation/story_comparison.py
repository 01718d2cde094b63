"""Score several systems on equal numbers of stories, beside the human stories."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from planwrite.errors import PlanWriteError
from planwrite.evaluation.layout import Table
from planwrite.evaluation.story_scores import Embed, Measure, Sample, Scores, first_by_title, score
from planwrite.text.discourse import MARKERS
from planwrite.text.phrasing import number_of

HUMAN = "human reference"
MEASURES = {
    "stories": ("Stories", ","),
    "tokens_a_story": ("Tokens a story", ".1f"),
    "inter_repetition": ("Inter-story repetition", ".2%"),
    "intra_repetition": ("Intra-story repetition", ".3%"),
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


@dataclass(frozen=True)
class StoryComparison:
    scores: dict[str, Scores]
    basis: str
    """Which stories were scored."""


def compare(
    systems: Mapping[str, Sequence[Sample]],
    references: Sequence[Sample] = (),
    embed: Embed | None = None,
    measures: Sequence[Measure] = (),
) -> StoryComparison:
    """Repetition grows with the number of stories, so each system gives the same number."""
    everyone = {**systems, **({HUMAN: references} if references else {})}
    firsts = {name: first_by_title(stories) for name, stories in everyone.items()}
    shared = [key for key in next(iter(firsts.values())) if all(key in f for f in firsts.values())]
    fewest = min(map(len, everyone.values()))
    if 2 * len(shared) >= max(1, min(map(len, firsts.values()))):
        chosen = {name: [stories[key] for key in shared] for name, stories in firsts.items()}
        basis = f"One story each for the {number_of(len(shared), 'title')} that all have"
    else:
        chosen = {name: list(stories[:fewest]) for name, stories in everyone.items()}
        basis = f"The first {number_of(fewest, 'story')} of each, as their titles differ"
    scores = {
        name: score(stories, () if name == HUMAN else references, embed, measures)
        for name, stories in chosen.items()
    }
    return StoryComparison(scores, basis)


def check_references(scores: Scores, name: object) -> None:
    if not scores["stories_with_references"]:
        raise PlanWriteError(
            f"No story has a title that is in {name}. Give human stories for the same titles."
        )


def score_table(caption: str, scores: Mapping[str, Scores]) -> Table:
    """A column for each system, and a row for each measure that any has."""
    rows = [
        [
            label,
            *("" if own.get(key) is None else format(own[key], form) for own in scores.values()),
        ]
        for key, (label, form) in MEASURES.items()
        if any(own.get(key) is not None for own in scores.values())
    ]
    return Table(caption, ["Measure", *scores], rows)
