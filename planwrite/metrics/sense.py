"""The critic's score for each story, and a table with a row for each."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from operator import itemgetter

from tqdm import tqdm

from planwrite.errors import PlanWriteError
from planwrite.metrics.figure import Figure, Figures
from planwrite.metrics.measures import Sample, score
from planwrite.metrics.scoring import StorySource, read_sets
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
        return {"sense": Figure.mean(self.of_each(stories))}


def csv_of_each(sources: Sequence[StorySource], sense: Sense | None, most_words: int | None) -> str:
    """A row for each story, in the files' order."""
    rows: list[list[object]] = []
    for source in sources:
        systems = read_sets([source], most_words).systems
        named = sorted(
            ((s.line, name, s) for name, own in systems.items() for s in own), key=itemgetter(0)
        )
        samples = [sample for *_, sample in named]
        figures = score(samples).figures
        blank = [math.nan] * len(samples)
        columns = [figures[key].each if key in figures else blank for key in _MEASURES_OF_ONE_STORY]
        columns += [sense.of_each(samples)] if sense else []
        for (line, name, sample), *values in zip(named, *columns, strict=True):
            cells = ("" if math.isnan(value) else float(value) for value in values)
            rows.append([name, line, sample.title, sum(map(len, sample.tokens)), *cells])
    header = ["system", "line", "title", "tokens", *_MEASURES_OF_ONE_STORY]
    return as_csv(header + ["sense"] * bool(sense), rows)
