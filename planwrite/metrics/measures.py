"""Measures of a set of stories that need no model: repetition, keyword use and BLEU."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np
from sacrebleu.metrics.bleu import BLEU

from planwrite.metrics.figure import Array, Figure, Figures
from planwrite.metrics.repetition import repetition
from planwrite.text.forms import find_keyword
from planwrite.text.prose import as_running_prose, cut
from planwrite.text.rake import extract_storyline
from planwrite.text.tokenised import title_key
from planwrite.text.words import words_and_marks


@dataclass(frozen=True)
class Sample:
    """A story to be scored, or a human one to score it against."""

    title: str
    sentences: Sequence[str]
    storyline: Sequence[str] = ()
    outline: Sequence[str] = ()
    model: str = ""
    line: int = 0
    """In its file."""

    @cached_property
    def prose(self) -> list[str]:
        return as_running_prose(self.sentences)

    def cut(self, most_words: int) -> "Sample":
        kept = cut(self.prose, most_words)
        is_paired = len(self.storyline) == len(self.sentences) == len(self.prose)
        storyline = self.storyline[: len(kept)] if is_paired else ()
        return replace(self, sentences=kept, storyline=storyline)

    @cached_property
    def key(self) -> str:
        return title_key(self.title)

    @cached_property
    def tokens(self) -> list[list[str]]:
        return [words_and_marks(sentence) for sentence in self.sentences]

    @cached_property
    def text(self) -> str:
        return " ".join(chain.from_iterable(self.tokens))

    @cached_property
    def plan(self) -> str:
        """The storyline as a text. A human story has the one that RAKE finds."""
        keywords = self.storyline or extract_storyline([" ".join(said) for said in self.tokens])
        return " ".join(words_and_marks(" ".join(keywords)))


Measure = Callable[[Sequence[Sample], Sequence[Sample]], Figures]
"""More figures, from the stories and the references."""


@dataclass(frozen=True)
class Scores:
    stories: int
    stories_with_references: int
    figures: Figures
    by_sentence: dict[str, list[float]]
    """Each kind of repetition, at each position in the story."""
    bleu_signature: str | None
    titles: list[str]
    """Each story's title, as a key."""

    def __getitem__(self, key: str) -> float | None:
        return self.figures[key].value if key in self.figures else None


def first_by_title(stories: Sequence[Sample]) -> dict[str, Sample]:
    firsts: dict[str, Sample] = {}
    for story in stories:
        if story.title:
            firsts.setdefault(story.key, story)
    return firsts


def score(stories: Sequence[Sample], references: Sequence[Sample] = ()) -> Scores:
    """The measures that need no model."""
    figures, by_sentence = repetition([story.tokens for story in stories])
    figures["tokens_a_story"] = Figure.mean([sum(map(len, story.tokens)) for story in stories])
    by_title = defaultdict(list)
    for reference in references:
        by_title[reference.key].append(reference)
    matched = {
        n: (s, by_title[s.key]) for n, s in enumerate(stories) if s.title and s.key in by_title
    }
    texts = {n: (s.text, [r.text for r in humans]) for n, (s, humans) in matched.items()}
    plans = {
        n: (s.plan, [r.plan for r in humans])
        for n, (s, humans) in matched.items()
        if any(s.storyline)
    }
    bleu, signature = _bleu("bleu", texts, 4, len(stories))
    figures |= _keyword_use(stories) | bleu | _bleu("storyline_bleu", plans, 2, len(stories))[0]
    titles = [story.title and story.key for story in stories]
    return Scores(len(stories), len(matched), figures, by_sentence, signature, titles)


def keyword_pairs(story: Sample) -> list[tuple[str, list[str]]]:
    """Each keyword with its sentence, or with the whole story if they do not pair up."""
    is_paired = len(story.storyline) == len(story.sentences)
    return [
        (keyword, story.tokens[index] if is_paired else story.text.split())
        for index, keyword in enumerate(story.storyline)
        if keyword
    ]


def _keyword_use(stories: Sequence[Sample]) -> Figures:
    keywords, in_place, anywhere = np.zeros((3, len(stories)))
    for index, story in enumerate(stories):
        for keyword, sentence in keyword_pairs(story):
            spelled = " ".join(words_and_marks(keyword))
            keywords[index] += 1
            in_place[index] += bool(find_keyword(spelled, " ".join(sentence)))
            anywhere[index] += f" {spelled} " in f" {story.text} "
    found = {"keyword_coverage": in_place, "keyword_in_story": anywhere}
    return {key: Figure.ratio(hits, keywords) for key, hits in found.items() if keywords.any()}


def _bleu(
    name: str, pairs: Mapping[int, tuple[str, list[str]]], most: int, stories: int
) -> tuple[Figures, str | None]:
    """Corpus BLEU-1 to BLEU-`most`, and sacreBLEU's signature. Pairs are by their story's index."""
    if not pairs:
        return {}, None
    metric = BLEU(tokenize="none", force=True, max_ngram_order=most)
    alone = (metric.corpus_score([text], [[r] for r in humans]) for text, humans in pairs.values())
    parts = np.array([[s.sys_len, s.ref_len, *s.counts, *s.totals] for s in alone])
    whole, figures = parts.sum(0), {}

    def bleu(sums: Array, n: int) -> float:
        length, wanted, *counts = sums.tolist()
        found = counts[:n], counts[most : most + n], length, wanted
        return BLEU.compute_bleu(*found, "exp", max_ngram_order=n).score

    for n in range(1, most + 1):
        each, without = np.full((2, stories), np.nan)
        each[list(pairs)] = [bleu(own, n) for own in parts]
        without[list(pairs)] = [bleu(rest, n) for rest in whole - parts]
        figures[f"{name}_{n}"] = Figure(bleu(whole, n), len(pairs), each, without)
    # The signature's count of references is that of the last call, or -1 for one that varies.
    if len({len(humans) for _, humans in pairs.values()}) > 1:
        metric.num_refs = -1
    return figures, str(metric.get_signature())
