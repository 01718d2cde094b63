"""The second paper's measures: coherence, perplexity, and attention on the outline (Figure 2)."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from planwrite.errors import PlanWriteError
from planwrite.metrics.figure import Figure, Figures
from planwrite.metrics.measures import Sample, first_by_title
from planwrite.models.interface import Floats
from planwrite.papers.checkpoint import Checkpoint, checkpoint_at
from planwrite.papers.two_stage.coreference.tagger import find_clusters
from planwrite.papers.two_stage.discourse.clause_pairs import UNKNOWN, relation
from planwrite.text.outlines import extract_outline
from planwrite.text.prose import cut
from planwrite.text.words import MARKERS

if TYPE_CHECKING:
    from planwrite.papers.two_stage.trained_system import Surprise

CHAINS_COUNTED_IN = 1_000
"""The most stories in which chains are counted. That is enough for a mean."""

_MOST_STORIES = 2_000
_MOST_POSITIONS = (120, 40)


def chain_counts(stories: Sequence[Sample]) -> list[int]:
    return [len(find_clusters(story.prose)) for story in stories]


def chain_scores(stories: Sequence[Sample], _references: Sequence[Sample]) -> Figures:
    counts = chain_counts(stories[:CHAINS_COUNTED_IN])
    return {"coreference_chains": Figure.mean(counts, of=len(stories))}


class Discourse:
    """Tags stories as the training stories were tagged."""

    def __init__(self, tagger_folder: Path) -> None:
        from planwrite.papers.two_stage.discourse.tagger import MarkerClassifier

        self._classifier = MarkerClassifier.trained(tagger_folder)

    def counts(self, stories: Sequence[Sample]) -> list[Counter[str]]:
        guesses = self._classifier.tag([story.prose for story in stories])
        return [Counter(relation(*guess) for guess in pairs) for pairs in guesses]

    def __call__(self, stories: Sequence[Sample], _references: Sequence[Sample]) -> Figures:
        tagged = self.counts(stories)
        if not any(tagged):
            raise PlanWriteError("It needs stories of two or more sentences.")
        totals = [counts.total() for counts in tagged]
        return {
            f"relation_{name}": Figure.ratio([counts[name] for counts in tagged], totals)
            for name in (UNKNOWN, *MARKERS)
        }


def checked_writer(stories: Sequence[Sample]) -> Checkpoint:
    """The checkpoint that wrote them all, which must be of the second paper's kind."""
    needs = "It needs stories from a two-stage, gpt2, gpt2p, conv-s2s or fusion checkpoint"
    model, *others = dict.fromkeys(story.model for story in stories)
    if others:
        raise PlanWriteError(f"{needs}, and these do not all name the same model.")
    if not model:
        raise PlanWriteError(f"{needs}, and these name no model.")
    if not (checkpoint := checkpoint_at(model)):
        raise PlanWriteError(
            f"{needs}, and there is no checkpoint at {model}. If it is one that has moved, "
            "correct the stories' model field."
        )
    if not checkpoint.subword:
        raise PlanWriteError(
            f"{needs}. {checkpoint.folder.name} is the first paper's {checkpoint.system} system, "
            "whose perplexity PlanWrite does not measure."
        )
    return checkpoint


def writer_of(stories: Sequence[Sample]) -> Checkpoint | None:
    try:
        return checked_writer(stories)
    except PlanWriteError:
        return None


def training_cuts(systems: Iterable[Sequence[Sample]]) -> list[int]:
    """The training length in words of each system that is a checkpoint of the second paper."""
    return [
        writer.subword.most_words for writer in map(writer_of, systems) if writer and writer.subword
    ]


class Perplexity:
    """Every system is measured on the same words: as many as the shortest-trained one saw."""

    def __init__(self, systems: Sequence[Sequence[Sample]], references: Sequence[Sample]) -> None:
        if not references:
            raise PlanWriteError("It is measured on human stories, and none were given.")
        self._most_words = min(training_cuts(systems), default=0)

    def surprises(
        self, stories: Sequence[Sample], references: Sequence[Sample]
    ) -> tuple[list["Surprise"], list["Surprise"]]:
        """Losses on each title's human story given the system's outline, and on its true one."""
        checkpoint, human = checked_writer(stories), first_by_title(references)
        tellings = [
            (story.title, story.outline, cut(human[key].prose, self._most_words))
            for key, story in first_by_title(stories).items()
            if key in human
        ]
        if not tellings:
            raise PlanWriteError("No human story has the title of a story that was scored.")
        # These load torch, so they wait until there is something to measure.
        from planwrite.papers.two_stage import trained_system
        from planwrite.papers.two_stage.trained_system import SubwordSystem

        system = SubwordSystem(stories[0].model, checkpoint)
        of_stories = trained_system.story_surprises(system, tellings)
        if not (kind := system.spec.outline):
            return of_stories, []
        true = [(title, extract_outline(kind, told), told) for title, _, told in tellings]
        return of_stories, trained_system.outline_surprises(system, true)

    def __call__(self, stories: Sequence[Sample], references: Sequence[Sample]) -> Figures:
        firsts, human, figures = first_by_title(stories), first_by_title(references), {}
        told = [n for n, s in enumerate(stories) if firsts.get(s.key) is s and s.key in human]
        for prefix, surprises in zip(
            ("", "outline_"), self.surprises(stories, references), strict=True
        ):
            for unit in ("word", "token") if surprises else ():
                nats, counts = np.zeros((2, len(stories)))
                nats[told] = [surprise.nats for surprise in surprises]
                counts[told] = [getattr(surprise, f"{unit}s") for surprise in surprises]
                if counts.any():
                    figures[f"{prefix}{unit}_perplexity"] = _perplexity(Figure.ratio(nats, counts))
        return figures


def _perplexity(loss: Figure) -> Figure:
    value, each, without = (
        np.exp(np.minimum(700, x)) for x in (loss.value, loss.each, loss.without)
    )
    return Figure(float(value), loss.stories, each, without)


@dataclass(frozen=True)
class AttentionMap:
    weights: Floats
    """[story positions, outline positions]: the mean over the stories that reach each."""
    orders: list[float]
    """For each story, the correlation of a token's position with where it looks, on average."""


def has_attention_map(stories: Sequence[Sample]) -> bool:
    checkpoint = writer_of(stories)
    return bool(checkpoint and checkpoint.schema == "outline" and any(s.outline for s in stories))


def attention_map(stories: Sequence[Sample]) -> AttentionMap:
    from planwrite.papers.two_stage.trained_system import SubwordSystem, outline_attention

    checkpoint = writer_of(stories)
    assert checkpoint
    tellings = [(s.title, s.outline, s.sentences) for s in stories if s.outline][:_MOST_STORIES]
    maps = outline_attention(SubwordSystem(stories[0].model, checkpoint), tellings)
    # Beyond the usual lengths, a mean would be of a few stories.
    shape = np.minimum(_MOST_POSITIONS, np.quantile([weights.shape for weights in maps], 0.75, 0))
    sums, counts = np.zeros((2, *shape.astype(int)), np.float32)
    for weights in maps:
        shown = weights[: sums.shape[0], : sums.shape[1]]
        sums[: len(shown), : shown.shape[1]] += shown
        counts[: len(shown), : shown.shape[1]] += 1
    orders = [_order(weights) for weights in maps if min(weights.shape) > 2]
    return AttentionMap(sums / counts.clip(1), [order for order in orders if np.isfinite(order)])


def _order(weights: Floats) -> float:
    focus = weights @ np.arange(weights.shape[1]) / weights.sum(1).clip(1e-30)
    return float(np.corrcoef(np.arange(len(focus)), focus)[0, 1])
