"""Add every label to a prepared corpus, and say what they hold."""

from collections import Counter
from pathlib import Path
from statistics import fmean

from planwrite.corpus.prepared import Prepared
from planwrite.corpus.splits import SIDES, TRAIN
from planwrite.corpus.tagger_folder import StoredTagger
from planwrite.text.discourse import CONFIDENCE, UNKNOWN
from planwrite.text.outlines import OUTLINE_KINDS
from planwrite.training.discourse_tagger import TOO_FEW_PAIRS, discourse_tagger
from planwrite.training.labels import Labels, story_lengths
from planwrite.training.runner import new_accelerator
from planwrite.training.subword_presets import SUBWORD_PRESETS


def add_labels(
    corpus: Prepared,
    preset_name: str,
    most_words: int | None = None,
    books8: Path | None = None,
    coreference: Path | None = None,
) -> list[str]:
    preset, sides = SUBWORD_PRESETS[preset_name], {side: corpus.read(side)[0] for side in SIDES}
    most_words = most_words or preset.most_words(story_lengths(sides[TRAIN]))
    labels = Labels(corpus.folder, [s for side in sides.values() for s in side], most_words)
    given = labels.import_clusters(coreference) if coreference else 0
    sizes = [fmean(map(len, labels.outlines(kind))) for kind in OUTLINE_KINDS]
    lines = [
        f"Labels for the first {most_words} words of each story:",
        f"Outlines: {sizes[0]:.1f} sentences or {sizes[1]:.1f} keywords a story.",
        f"Coreference: {fmean(map(len, labels.clusters())):.2f} chains a story"
        + (f", from your files for {given:,} of {len(labels.stories):,}." if given else "."),
    ]
    accelerator = new_accelerator(preset.tagging.precision)
    if not (tagger := discourse_tagger(accelerator, corpus, preset_name, books8)):
        return [*lines, TOO_FEW_PAIRS]
    counts = Counter(relation for own in labels.relations(tagger) for relation in own)
    unknown = counts[UNKNOWN] / max(1, counts.total())
    return [
        *lines,
        _described(tagger),
        f"Discourse: {unknown:.1%} of adjacent sentences are unknown (below {CONFIDENCE}).",
    ]


def _described(tagger: StoredTagger) -> str:
    return (
        "Discourse tagger: {model}, on {pairs:,} pairs from {source}. It is right on "
        "{accuracy:.1%} of {held_out_pairs:,} held-out pairs; "
        'always saying "{majority_marker}" is right on {majority_accuracy:.1%}.'
    ).format(**tagger.report)
