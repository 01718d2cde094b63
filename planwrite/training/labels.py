"""The outline, discourse and coreference labels of a prepared corpus. Missing ones are built."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from planwrite.corpus.coreference_files import clusters_for, read_documents
from planwrite.corpus.formats import CorpusStory
from planwrite.corpus.label_cache import LabelCache
from planwrite.corpus.tagger_folder import LABELS, StoredTagger
from planwrite.errors import PlanWriteError
from planwrite.models.marker_classifier import MarkerClassifier
from planwrite.text.coreference import tagger as coreference
from planwrite.text.discourse import relation
from planwrite.text.outlines import OutlineKind, extract_outline
from planwrite.text.prose import as_running_prose, cut, word_count


@dataclass(frozen=True)
class CutStory:
    title: str
    sentences: list[str]
    is_whole: bool


def story_lengths(stories: Sequence[CorpusStory]) -> list[int]:
    return [word_count(" ".join(story.sentences)) for story in stories]


class Labels:
    def __init__(self, folder: Path, stories: Sequence[CorpusStory], most_words: int) -> None:
        self._folder = folder / LABELS
        self._wholes = [as_running_prose(story.sentences) for story in stories]
        self._texts = [cut(whole, most_words) for whole in self._wholes]
        self.stories = [
            CutStory(story.title, text, text == whole)
            for story, text, whole in zip(stories, self._texts, self._wholes, strict=True)
        ]

    def outlines(self, kind: OutlineKind) -> list[list[str]]:
        return self._cache(kind).get(
            self._texts, lambda some: [extract_outline(kind, s) for s in some], "Outlines"
        )

    def relations(self, tagger: StoredTagger) -> list[list[str]]:
        classifier = cache(lambda: MarkerClassifier.trained(tagger.folder))
        guesses = self._cache(f"discourse-{tagger.folder.name}").get(
            self._texts, lambda some: classifier().tag(some), "Discourse"
        )
        return [[relation(*guess) for guess in own] for own in guesses]

    def clusters(self) -> list[list[coreference.Cluster]]:
        """Those from the user's files, and the tagger's for any other story."""
        given = self._cache("coreference-given").known(self._wholes)
        untagged = [text for text, own in zip(self._texts, given, strict=True) if own is None]
        tagged = iter(
            self._cache(f"coreference-{coreference.VERSION}").get(
                untagged, lambda some: list(map(coreference.find_clusters, some)), "Coreference"
            )
        )
        return [
            next(tagged) if own is None else _within(own, len(" ".join(text)))
            for text, own in zip(self._texts, given, strict=True)
        ]

    def import_clusters(self, path: Path) -> int:
        """Returns how many stories the files cover. They are kept uncut, to serve any preset."""
        found = clusters_for(read_documents(path), [" ".join(whole) for whole in self._wholes])
        covered = [(s, own) for s, own in zip(self._wholes, found, strict=True) if own is not None]
        if not covered:
            raise PlanWriteError(
                f"No document in {path} is a story of this corpus. "
                "Give one document for each whole story, without its title."
            )
        self._cache("coreference-given").put(*zip(*covered, strict=True))
        return len(covered)

    def _cache(self, name: str) -> LabelCache:
        return LabelCache(self._folder / f"{name}.jsonl")


def _within(clusters: Sequence[coreference.Cluster], length: int) -> list[coreference.Cluster]:
    kept = ([span for span in cluster if span[1] <= length] for cluster in clusters)
    return [cluster for cluster in kept if len(cluster) > 1]
