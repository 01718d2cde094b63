"""Labelled stories as the examples that each decoder learns from."""

from dataclasses import replace

from planwrite.corpus.tagger_folder import StoredTagger
from planwrite.models.subword.layout import NO_LABEL, Example, Layout
from planwrite.text.discourse import MARKERS
from planwrite.training.labels import Labels


def outline_examples(layout: Layout, labels: Labels) -> list[Example]:
    planned = zip(labels.stories, _outlines(layout, labels), strict=True)
    return [layout.outline_example(story.title, outline) for story, outline in planned]


def story_examples(
    layout: Layout, labels: Labels, tagger: StoredTagger | None, *, with_clusters: bool
) -> list[Example]:
    examples = [
        layout.story_example(story.title, outline, story.sentences, is_whole=story.is_whole)
        for story, outline in zip(labels.stories, _outlines(layout, labels), strict=True)
    ]
    if with_clusters:
        examples = [
            layout.with_clusters(example, story.sentences, clusters)
            for example, story, clusters in zip(
                examples, labels.stories, labels.clusters(), strict=True
            )
        ]
    if tagger:
        tagged = zip(examples, labels.relations(tagger), strict=True)
        examples = [_with_relations(example, relations) for example, relations in tagged]
    return examples


def _outlines(layout: Layout, labels: Labels) -> list[list[str]]:
    return labels.outlines(layout.outline) if layout.outline else [[] for _ in labels.stories]


def _with_relations(example: Example, relations: list[str]) -> Example:
    kept = relations[: max(0, len(example.sentences) - 1)]
    return replace(
        example, relations=[MARKERS.index(r) if r in MARKERS else NO_LABEL for r in kept]
    )
