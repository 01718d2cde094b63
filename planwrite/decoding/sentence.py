"""Decode one whole, new sentence that has its keyword."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial

import torch
from torch import Tensor

from planwrite.decoding.keyword import KeywordConstraint
from planwrite.decoding.sampling import Candidate, draw, sample, temperature_for
from planwrite.decoding.vocabulary import Vocabulary
from planwrite.errors import PlanWriteError
from planwrite.models.interface import LanguageModel
from planwrite.story import Progress, Sampling
from planwrite.text.sentences import is_whole, may_take_speech_tag, split_sentences
from planwrite.text.words import similarity, words

_USUAL_TOKENS = 24
_MOST_TOKENS = 64
_ENDING_PRESSURE = 0.4
_FEWEST_WORDS = 3
_ECHO = 0.7
_REPEAT_PENALTY = 5.0
_ROUNDS = 6
_FIRST_PLAIN_ROUND = 3


class SentenceSearch:
    """One request for sentences. `others` are the texts that they must not echo."""

    def __init__(
        self, model: LanguageModel, vocabulary: Vocabulary, keyword: str, others: Iterable[str]
    ) -> None:
        self._model = model
        self._vocabulary = vocabulary
        self._keyword = keyword
        self._constraint = KeywordConstraint(keyword, model.tokenizer) if keyword else None
        self._allowed = vocabulary.prose
        self._others: list[str] = []
        self._followers: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for text in filter(None, others):
            self._remember(text)
        self._keyword_tokens = self._constraint.longest if self._constraint else 0
        self.budget = _MOST_TOKENS + self._keyword_tokens

    def run(
        self, prompt: Sequence[int], count: int, sampling: Sampling, progress: Progress
    ) -> dict[str, float]:
        """Different sentences, at least `count` if they can be had, each with its fluency."""
        generator = torch.Generator().manual_seed(sampling.seed)
        found: dict[str, float] = {}

        def attempt(candidates: list[Candidate], temperature: float) -> None:
            choose = partial(draw, temperature=temperature, generator=generator)
            sample(
                self._model, prompt, candidates, self, choose,
                lambda: progress(_first_sentence(candidates[0].text)),
            )  # fmt: skip
            for candidate in sorted(candidates, key=lambda c: -c.fluency):
                if self._accepts(sentence := _first_sentence(candidate.text)):
                    found[sentence] = candidate.fluency
                    self._remember(sentence)

        for round_number in range(_ROUNDS):
            if round_number == _FIRST_PLAIN_ROUND:
                # A weak model trips over quotes and symbols, and can still write without them.
                self._allowed = self._vocabulary.plain_prose
            temperature = temperature_for(sampling.creativity) + 0.2 * round_number
            candidates = [Candidate() for _ in range(max(3, count + 1))]
            attempt(candidates, temperature)
            if len(found) < count and self._constraint:
                missed = [c for c in candidates if not self._has_keyword(_first_sentence(c.text))]
                if retries := self._constraint.rewind(missed):
                    attempt(retries, temperature)
            if len(found) >= count:
                break
        if not found:
            wanted = f" with {self._keyword!r}" if self._keyword else ""
            raise PlanWriteError(
                f"{self._model.name} could not write a whole, new sentence{wanted}. "
                "Try another seed, keyword or model."
            )
        return found

    def steer(self, candidate: Candidate, log_probs: Tensor) -> Tensor:
        vocabulary, text, step = self._vocabulary, candidate.text.strip(), len(candidate.tokens)
        allowed = self._allowed if step else self._allowed & vocabulary.sentence_start
        scores = log_probs.masked_fill(~allowed, -math.inf)
        if not is_whole(text):
            scores[vocabulary.line_break] = -math.inf
        if candidate.script and step == len(candidate.script):
            scores[vocabulary.inside_word] = -math.inf  # "car" must not become "carpet".
        overrun = step - _USUAL_TOKENS - self._keyword_tokens
        if overrun > 0:
            ending = vocabulary.line_break if is_whole(text) else vocabulary.full_stop
            scores[ending] += _ENDING_PRESSURE * overrun
        scores[self._followers.get(tuple(words(text)[-3:]), [])] -= _REPEAT_PENALTY
        if self._constraint:
            self._constraint.encourage(candidate, log_probs, scores)
        return scores

    def is_over(self, candidate: Candidate) -> bool:
        if len(candidate.tokens) <= len(candidate.script):
            return False
        if "\n" in candidate.text or len(candidate.tokens) >= self.budget:
            return True
        sentences = split_sentences(candidate.text)
        return len(sentences) > (2 if sentences and may_take_speech_tag(sentences[0]) else 1)

    def _has_keyword(self, sentence: str) -> bool:
        return self._constraint is None or self._constraint.is_met(sentence)

    def _accepts(self, sentence: str) -> bool:
        return (
            is_whole(sentence)
            and len(sentence.split()) >= _FEWEST_WORDS
            and self._has_keyword(sentence)
            and all(similarity(sentence, other) < _ECHO for other in self._others)
        )

    def _remember(self, text: str) -> None:
        self._others.append(text)
        said = words(text)
        for index in range(3, len(said)):
            if said[index] not in words(self._keyword):
                run = tuple(said[index - 3 : index])
                self._followers[run] += self._vocabulary.spelling(said[index])


def _first_sentence(text: str) -> str:
    return next(iter(split_sentences(text.partition("\n")[0])), "")
