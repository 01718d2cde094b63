"""The first paper's automatic measures of a set of stories."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, zip_longest
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sacrebleu.metrics.bleu import BLEU

from planwrite.evaluation import repetition
from planwrite.text.forms import find_keyword
from planwrite.text.prose import as_running_prose, cut
from planwrite.text.rake import extract_storyline
from planwrite.text.tokenised import title_key
from planwrite.text.words import words_and_marks

Scores = dict[str, Any]
Embed = Callable[[Collection[str]], Mapping[str, NDArray[np.float32]]]
"""Unit vectors for those of the words that it knows."""


@dataclass(frozen=True)
class Sample:
    """A story to be scored, or a human one to score it against."""

    title: str
    sentences: Sequence[str]
    storyline: Sequence[str] = ()
    outline: Sequence[str] = ()
    model: str = ""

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


Measure = Callable[[Sequence[Sample], Sequence[Sample]], Scores]
"""More scores, from the stories and the references."""


def first_by_title(stories: Sequence[Sample]) -> dict[str, Sample]:
    firsts: dict[str, Sample] = {}
    for story in stories:
        if story.title:
            firsts.setdefault(story.key, story)
    return firsts


def score(
    stories: Sequence[Sample],
    references: Sequence[Sample] = (),
    embed: Embed | None = None,
    measures: Sequence[Measure] = (),
) -> Scores:
    """Rates are fractions and BLEU is out of 100. What cannot be measured is None."""
    tokens = [story.tokens for story in stories]
    sentences = list(chain.from_iterable(tokens))
    inter, inter_by_sentence = repetition.inter_story(tokens)
    intra, intra_by_sentence = repetition.intra_story(tokens)
    return {
        "stories": len(stories),
        "tokens_a_story": sum(map(len, sentences)) / len(stories),
        "inter_repetition": inter,
        "intra_repetition": intra,
        "inter_repetition_by_sentence": inter_by_sentence,
        "intra_repetition_by_sentence": intra_by_sentence,
        "repeated_4gram": repetition.with_repeated_4gram(tokens),
        **{f"distinct_{n}": repetition.distinct(sentences, n) for n in (1, 2, 3, 4)},
        **_keyword_use(stories),
        "greedy_match": _greedy_match(stories, embed) if embed else None,
        **_against_references(stories, references),
        **{key: value for more in measures for key, value in more(stories, references).items()},
    }


def _keywords(story: Sample) -> list[tuple[str, list[str]]]:
    """Each keyword with its sentence, or with the whole story if they do not pair up."""
    is_paired = len(story.storyline) == len(story.sentences)
    return [
        (keyword, story.tokens[index] if is_paired else story.text.split())
        for index, keyword in enumerate(story.storyline)
        if keyword
    ]


def _keyword_use(stories: Sequence[Sample]) -> Scores:
    in_place, anywhere = [], []
    for story in stories:
        for keyword, sentence in _keywords(story):
            spelled = " ".join(words_and_marks(keyword))
            in_place.append(bool(find_keyword(spelled, " ".join(sentence))))
            anywhere.append(f" {spelled} " in f" {story.text} ")
    return {
        "keyword_coverage": fmean(in_place) if in_place else None,
        "keyword_in_story": fmean(anywhere) if anywhere else None,
    }


def _greedy_match(stories: Sequence[Sample], embed: Embed) -> float | None:
    """The cosine of each storyline word with the nearest token of its sentence, on average."""
    pairs = [
        (word, sentence)
        for story in stories
        for keyword, sentence in _keywords(story)
        for word in words_and_marks(keyword)
    ]
    vectors = embed({word for pair in pairs for word in (pair[0], *pair[1])}) if pairs else {}
    nearest = [
        max(float(vectors[word] @ vectors[token]) for token in sentence if token in vectors)
        for word, sentence in pairs
        if word in vectors and any(token in vectors for token in sentence)
    ]
    return fmean(nearest) if nearest else None


def _against_references(stories: Sequence[Sample], references: Sequence[Sample]) -> Scores:
    by_title = defaultdict(list)
    for reference in references:
        by_title[reference.key].append(reference)
    matched = [(s, by_title[s.key]) for s in stories if s.title and s.key in by_title]
    texts = [(story.text, [r.text for r in own]) for story, own in matched]
    plans = [(s.plan, [r.plan for r in own]) for s, own in matched if any(s.storyline)]
    story_bleu, signature = _bleu(texts, 4)
    return {
        "stories_with_references": len(matched),
        **{f"bleu_{n}": value for n, value in enumerate(story_bleu, 1)},
        **{f"storyline_bleu_{n}": value for n, value in enumerate(_bleu(plans, 2)[0], 1)},
        "bleu_signature": signature,
    }


def _bleu(pairs: Sequence[tuple[str, list[str]]], most: int) -> tuple[list[Any], str | None]:
    """Corpus BLEU-1 to BLEU-`most`, and sacreBLEU's signature."""
    if not pairs:
        return [None] * most, None
    metric = BLEU(tokenize="none", force=True, max_ngram_order=most)
    streams: Any = list(zip_longest(*(references for _, references in pairs)))
    whole = metric.corpus_score([text for text, _ in pairs], streams)
    lengths = whole.sys_len, whole.ref_len
    scores = [
        BLEU.compute_bleu(whole.counts[:n], whole.totals[:n], *lengths, "exp", max_ngram_order=n)
        for n in range(1, most + 1)
    ]
    return [each.score for each in scores], str(metric.get_signature())
