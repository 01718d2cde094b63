"""Which of the second paper's measures a scoring includes."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from planwrite.corpus.prepared import Prepared
from planwrite.corpus.tagger_folder import StoredTagger, find_taggers
from planwrite.errors import PlanWriteError
from planwrite.evaluation.coherence import Discourse, chain_scores
from planwrite.evaluation.perplexity import Perplexity
from planwrite.evaluation.story_scores import Measure, Sample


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


def best_tagger(corpus: Path) -> StoredTagger:
    if taggers := find_taggers(Prepared.open(corpus).folder):
        return taggers[0]
    raise PlanWriteError(
        f"{corpus} has no discourse tagger. Run `planwrite prepare` with --labels."
    )
