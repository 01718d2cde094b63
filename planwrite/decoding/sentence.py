"""Decode whole, new sentences that have their keyword."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from planwrite.decoding.brief import Brief
from planwrite.decoding.keyword import KeywordConstraint
from planwrite.decoding.sampling import Candidate, draw, sample, temperature_for
from planwrite.decoding.steering import Steering
from planwrite.decoding.vocabulary import Vocabulary
from planwrite.models.interface import Continuer, Floats
from planwrite.story import Progress, Sampling
from planwrite.text.sentences import first_sentence, is_whole, may_take_speech_tag, split_sentences

_CANDIDATES = 4
_USUAL_TOKENS = 20
_MOST_TOKENS = 64
_ENDING_PRESSURE = 0.4
_ROUNDS = 6
_FIRST_PLAIN_ROUND = 3
# Unlike "Dr." or "$4.", this ends a sentence whatever comes next.
_SURE_END = re.compile(r" [a-z]{4,}\.$")


@dataclass(frozen=True)
class Found:
    text: str
    fluency: float
    forced: bool
    """The model did not reach the keyword by itself."""


class SentenceSearch:
    """One request for sentences."""

    def __init__(
        self,
        model: Continuer,
        vocabulary: Vocabulary,
        brief: Brief,
        steering: Sequence[Steering],
        draw: Callable[..., int] = draw,
    ) -> None:
        self._model, self._vocabulary, self._brief = model, vocabulary, brief
        self._steering, self._draw = steering, draw
        self._tried: list[Found] = []
        keyword = brief.keyword
        self._constraint = KeywordConstraint(keyword, model.tokenizer) if keyword else None
        self._allowed = vocabulary.only_prose
        self._keyword_tokens = self._constraint.longest if self._constraint else 0
        self.budget = _MOST_TOKENS + self._keyword_tokens

    def run(
        self,
        prompt: Sequence[int],
        count: int,
        sampling: Sampling,
        progress: Progress,
    ) -> list[Found]:
        """Different sentences, at least `count` if they can be had."""
        if found := self._search(prompt, count, sampling, progress, ()):
            return found
        raise self._brief.failure(self._model.name)

    def run_or_best(
        self,
        prompt: Sequence[int],
        count: int,
        sampling: Sampling,
        progress: Progress,
        scripts: Sequence[Sequence[int]] = (),
    ) -> list[Found]:
        """With no acceptable sentence, the least bad. The first candidates begin with `scripts`."""

        def merit(own: Found) -> tuple[bool, bool, bool, float]:
            text, brief = own.text, self._brief
            return not brief.avoids(text), brief.is_met(text), is_whole(text), own.fluency

        found = self._search(prompt, count, sampling, progress, scripts)
        return found or [max(self._tried, key=merit)]

    def _search(
        self,
        prompt: Sequence[int],
        count: int,
        sampling: Sampling,
        progress: Progress,
        scripts: Sequence[Sequence[int]],
    ) -> list[Found]:
        generator = np.random.default_rng(sampling.seed)
        found: list[Found] = []

        def attempt(candidates: list[Candidate], choose: Callable[[Floats], int]) -> None:
            def pulse() -> None:
                progress(first_sentence(candidates[0].text))

            branches = self._model.branch(prompt, len(candidates), pulse)
            sample(branches, self._model.tokenizer, candidates, self, choose, pulse)
            for candidate in sorted(candidates, key=lambda c: -c.fluency):
                text = first_sentence(candidate.text)
                self._tried.append(Found(text, candidate.fluency, bool(candidate.script)))
                if self._brief.is_met(text) and self._brief.allows(text, [f.text for f in found]):
                    found.append(self._tried[-1])

        for round_number in range(_ROUNDS):
            if round_number == _FIRST_PLAIN_ROUND:
                # A weak model trips over quotes and symbols, and can still write without them.
                self._allowed = self._vocabulary.only_plain_prose
            temperature = temperature_for(sampling.creativity) + 0.2 * round_number
            choose = partial(self._draw, temperature=temperature, generator=generator)
            given = [] if round_number >= _FIRST_PLAIN_ROUND else list(map(Candidate, scripts))
            candidates = given + [Candidate() for _ in range(max(_CANDIDATES, count) - len(given))]
            attempt(candidates, choose)
            if len(found) < count and self._constraint:
                missed = [c for c in candidates if not self._brief.is_met(first_sentence(c.text))]
                if retries := self._constraint.rewind(missed):
                    attempt(retries, choose)
            if len(found) >= count:
                break
        return found

    def steer(self, candidate: Candidate, log_probs: Floats) -> Floats:
        vocabulary, text, step = self._vocabulary, candidate.text.strip(), len(candidate.tokens)
        scores = log_probs + self._allowed
        if not step:
            scores += vocabulary.only_sentence_start
        if not is_whole(text):
            scores[vocabulary.line_break] = -np.inf
        if candidate.script and step == len(candidate.script):
            scores[vocabulary.inside_word] = -np.inf  # "car" must not become "carpet".
        overrun = step - _USUAL_TOKENS - self._keyword_tokens
        if overrun > 0:
            ending = vocabulary.line_break if is_whole(text) else vocabulary.full_stop
            scores[ending] += _ENDING_PRESSURE * overrun
        for steering in self._steering:
            steering.adjust(candidate, scores)
        if self._constraint:
            self._constraint.encourage(candidate, log_probs, scores)
        return scores

    def is_over(self, candidate: Candidate) -> bool:
        text = candidate.text
        if len(candidate.tokens) <= len(candidate.script):
            return False
        if "\n" in text or len(candidate.tokens) >= self.budget:
            return True
        if _SURE_END.search(text) and is_whole(text.strip()):
            return True
        sentences = split_sentences(text)
        return len(sentences) > (2 if sentences and may_take_speech_tag(sentences[0]) else 1)
