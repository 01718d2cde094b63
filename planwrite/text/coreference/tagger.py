"""A small coreference tagger for English fiction, trained on LitBank."""

import hashlib
from collections.abc import Sequence
from functools import cache

from planwrite.text.coreference.entities import clusters_of
from planwrite.text.coreference.linking import link_mentions
from planwrite.text.coreference.mentions import find_mentions
from planwrite.text.coreference.passage import Cluster, Span, read_passage
from planwrite.text.coreference.weights import FILE, Weights

__all__ = ["VERSION", "Cluster", "Span", "find_clusters", "tag"]

VERSION = hashlib.sha256(FILE.read_bytes()).hexdigest()[:16]
_shipped = cache(Weights.load)


def find_clusters(sentences: Sequence[str]) -> list[Cluster]:
    """Clusters of two or more mentions, in text order, as offsets into `" ".join(sentences)`."""
    return tag(sentences, _shipped())


def tag(sentences: Sequence[str], weights: Weights) -> list[Cluster]:
    passage = read_passage(sentences)
    mentions = find_mentions(passage, weights.choose)
    entities = link_mentions(passage, mentions, lambda _, __, options: weights.choose(options))
    return clusters_of(passage, entities)
