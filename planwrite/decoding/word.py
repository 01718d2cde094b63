"""Decode a storyline word that the storyline does not have yet."""

import math
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from planwrite.decoding.sampling import Candidate, draw, sample, temperature_for
from planwrite.decoding.vocabulary import Vocabulary
from planwrite.errors import PlanWriteError
from planwrite.models.interface import LanguageModel
from planwrite.story import Progress, Sampling
from planwrite.text.forms import forms, in_dictionary, roots
from planwrite.text.limits import MAX_KEYWORD
from planwrite.text.words import STOPWORDS, words

_ROUNDS = 5


class WordSearch:
    """One request for words. No form of a word in `taken` is proposed."""

    budget = 5

    def __init__(self, model: LanguageModel, vocabulary: Vocabulary, taken: Iterable[str]) -> None:
        self._model = model
        self._vocabulary = vocabulary
        taken_words = {word for text in taken for word in words(text)}
        self._taken_roots = {root for word in taken_words for root in roots(word)}
        self._starts = vocabulary.word_start.clone()
        for word in STOPWORDS.union(*map(forms, taken_words)):
            self._starts[vocabulary.spelling(word)] = False

    def run(
        self, prompt: Sequence[int], count: int, sampling: Sampling, progress: Progress
    ) -> list[str]:
        generator = torch.Generator().manual_seed(sampling.seed)
        temperature = temperature_for(sampling.creativity)

        def choose(scores: Tensor) -> int:
            token = draw(scores, temperature, generator)
            self._starts[token] = False  # No two candidates begin alike.
            return token

        found: list[str] = []
        for _ in range(_ROUNDS):
            candidates = [Candidate() for _ in range(count + 2)]
            sample(self._model, prompt, candidates, self, choose, lambda: progress(""))
            for candidate in candidates:
                word = "".join(words(candidate.text)[:1])
                if self._is_new(word):
                    found.append(word)
                    self._taken_roots |= roots(word)
            if len(found) >= count:
                break
        if not found:
            raise PlanWriteError(
                f"{self._model.name} could not plan another word. Type one, or try another model."
            )
        return sorted(found, key=lambda word: not in_dictionary(word))[:count]

    def steer(self, candidate: Candidate, log_probs: Tensor) -> Tensor:
        if candidate.tokens:
            # Any token but more letters ends the word.
            return log_probs.masked_fill(
                self._vocabulary.inside_word & ~self._vocabulary.lower_case, -math.inf
            )
        return log_probs.masked_fill(~self._starts, -math.inf)

    def is_over(self, candidate: Candidate) -> bool:
        return not candidate.text[1:].isalpha() or len(candidate.tokens) >= self.budget

    def _is_new(self, word: str) -> bool:
        return (
            3 <= len(word) <= MAX_KEYWORD
            and word not in STOPWORDS
            and not roots(word) & self._taken_roots
        )
