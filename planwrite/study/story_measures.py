"""Which of the second paper's measures a scoring includes, and on how much of each story."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from planwrite.corpus.files import Source
from planwrite.corpus.prepared import Prepared
from planwrite.corpus.tagger_folder import StoredTagger, find_taggers
from planwrite.errors import PlanWriteError
from planwrite.evaluation.coherence import Discourse, chain_scores
from planwrite.evaluation.perplexity import Perplexity, training_cuts
from planwrite.evaluation.story_scores import Measure, Sample
from planwrite.study.story_sets import StorySets, read_sets
from planwrite.text.prose import word_count


def chosen_measures(
    systems: Mapping[str, Sequence[Sample]],
    references: Sequence[Sample],
    discourse: Path | None,
    *,
    perplexity: bool,
) -> list[Measure]:
    """Those that load a model are only taken when asked for."""
    measures: list[Measure] = [chain_scores]
    if perplexity:
        measures.append(Perplexity(list(systems.values()), references))
    if discourse:
        measures.append(Discourse(best_tagger(discourse).folder))
    return measures


def read_references(
    sources: Sequence[Source], sets: StorySets, most_words: int | None
) -> tuple[StorySets, str]:
    """Beside stories that end at a checkpoint's training cut, they are cut too, with a note."""
    cuts = training_cuts(sets.systems.values())
    if most_words or not (cuts and sources):
        return read_sets(sources, most_words), ""
    if any(word_count(" ".join(story.sentences)) > max(cuts) for story in sets.stories):
        return read_sets(sources), ""
    note = f"The human stories are cut at {max(cuts)} words, as the training stories were."
    return read_sets(sources, max(cuts)), note


def best_tagger(corpus: Path) -> StoredTagger:
    if taggers := find_taggers(Prepared.open(corpus).folder):
        return taggers[0]
    raise PlanWriteError(
        f"{corpus} has no discourse tagger. Run `planwrite prepare` with --labels, and with "
        "--books8 if the corpus is too small to learn from."
    )
