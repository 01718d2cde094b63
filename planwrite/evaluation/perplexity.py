"""The perplexity of human stories, under the checkpoint that wrote a set of stories."""

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from planwrite.errors import PlanWriteError
from planwrite.evaluation.story_scores import Sample, Scores, first_by_title
from planwrite.models.checkpoint import Checkpoint, checkpoint_at
from planwrite.text.outlines import extract_outline
from planwrite.text.prose import cut

if TYPE_CHECKING:
    from planwrite.models.subword.measuring import Surprise


def writer_of(stories: Sequence[Sample]) -> Checkpoint | None:
    """The checkpoint that wrote them all, if it is of the second paper's kind."""
    models = {story.model for story in stories}
    checkpoint = checkpoint_at(stories[0].model) if len(models) == 1 and all(models) else None
    return checkpoint if checkpoint and checkpoint.subword else None


def training_cuts(systems: Iterable[Sequence[Sample]]) -> list[int]:
    """In words, for each system that such a checkpoint wrote."""
    return [own.subword.most_words for own in map(writer_of, systems) if own and own.subword]


class Perplexity:
    """Every system is measured on the same words: as many as the shortest-trained one saw."""

    def __init__(self, systems: Sequence[Sequence[Sample]], references: Sequence[Sample]) -> None:
        cuts = training_cuts(systems)
        if not references:
            raise PlanWriteError(
                "Perplexity is measured on human stories. Add them (--references)."
            )
        if not cuts:
            raise PlanWriteError(
                "Perplexity needs stories from a two-stage, gpt2, gpt2p, conv-s2s or fusion "
                f"checkpoint, and their model ({systems[0][0].model!r}) is not one. If it has "
                "moved, move it back or correct the stories' model field."
            )
        self._most_words = min(cuts)

    def surprises(
        self, stories: Sequence[Sample], references: Sequence[Sample]
    ) -> tuple[list["Surprise"], list["Surprise"]]:
        """Of each title's human story, given the system's outline; and of its true outline."""
        from planwrite.models.subword import measuring
        from planwrite.models.subword.running import SubwordSystem

        checkpoint, human = writer_of(stories), first_by_title(references)
        if not checkpoint:
            return [], []
        system = SubwordSystem(stories[0].model, checkpoint)
        tellings = [
            (story.title, story.outline, cut(human[key].prose, self._most_words))
            for key, story in first_by_title(stories).items()
            if key in human
        ]
        of_stories = measuring.story_surprises(system, tellings)
        if not (kind := system.spec.outline):
            return of_stories, []
        true = [(title, extract_outline(kind, told), told) for title, _, told in tellings]
        return of_stories, measuring.outline_surprises(system, true)

    def __call__(self, stories: Sequence[Sample], references: Sequence[Sample]) -> Scores:
        scores = {}
        for prefix, own in zip(("", "outline_"), self.surprises(stories, references), strict=True):
            nats = sum(surprise.nats for surprise in own)
            for unit in ("word", "token"):
                if count := sum(getattr(surprise, f"{unit}s") for surprise in own):
                    scores[f"{prefix}{unit}_perplexity"] = math.exp(min(700, nats / count))
        return scores
