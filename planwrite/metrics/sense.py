"""The critic's score for each story, and a table with a row for each."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from statistics import fmean

from tqdm import tqdm

from planwrite.errors import PlanWriteError
from planwrite.files.corpus import read_corpus
from planwrite.metrics.measures import Figure, Figures, Sample, score
from planwrite.metrics.scoring import StorySource
from planwrite.story import CoWriter, Judge
from planwrite.text.table import as_csv

_MEASURES_OF_ONE_STORY = ("intra_repetition", "keyword_coverage")


class Sense:
    """Reads each story once, however often it is asked about."""

    def __init__(self, load: Callable[[], CoWriter]) -> None:
        self._load = cache(load)  # Loading is slow, so it waits until the files have been read.
        self._known: dict[tuple[str, ...], float] = {}

    def of_each(self, stories: Sequence[Sample]) -> list[float]:
        model = self._load()
        if not isinstance(model, Judge):
            raise PlanWriteError(f"{model.name} cannot judge sense. Use a pretrained model.")
        keys = [(story.title, *story.prose) for story in stories]
        new = [key for key in dict.fromkeys(keys) if key not in self._known]
        pool = ThreadPoolExecutor(model.concurrency)
        try:
            found = pool.map(lambda key: model.sense(key[0], key[1:]), new)
            self._known |= zip(new, tqdm(found, "Reading", len(new), disable=None), strict=True)
        finally:
            pool.shutdown(cancel_futures=True)
        return [self._known[key] for key in keys]

    def __call__(self, stories: Sequence[Sample], _references: Sequence[Sample]) -> Figures:
        return {"sense": Figure(fmean(self.of_each(stories)), len(stories))}


def csv_of_each(sources: Sequence[StorySource], sense: Sense | None, most_words: int | None) -> str:
    """A row for each story, in the files' order."""
    rows: list[list[object]] = []
    samples = []
    for source in sources:
        corpus = read_corpus(source.file, source.columns, needs_titles=False, by_system=True)
        for story in corpus.stories:
            sample = Sample(story.title, story.sentences, story.storyline)
            samples.append(sample.cut(most_words) if most_words else sample)
            scores = score(samples[-1:])
            figures = ("" if scores[key] is None else scores[key] for key in _MEASURES_OF_ONE_STORY)
            system = story.system or Path(source.file.name).stem
            tokens = round(scores["tokens_a_story"] or 0)
            rows.append([system, story.where.line, story.title, tokens, *figures])
    header = ["system", "line", "title", "tokens", *_MEASURES_OF_ONE_STORY]
    if sense:
        header.append("sense")
        for row, value in zip(rows, sense.of_each(samples), strict=True):
            row.append(value)
    return as_csv(header, rows)
