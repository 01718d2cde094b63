"""Decode sentences from a network that writes in whole words. It always returns its best."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np

from planwrite.decoding.brief import Brief
from planwrite.decoding.keyword import KeywordConstraint
from planwrite.decoding.rounds import search_in_rounds
from planwrite.decoding.sampling import Candidate, draw, sample
from planwrite.models.interface import Branches, Floats
from planwrite.models.recurrent.words import END_OF_SENTENCE, UNKNOWN, WordTokenizer
from planwrite.story import Progress, Sampling
from planwrite.text.forms import forms
from planwrite.text.sentences import is_whole

_ROUNDS = 5
_FIRST_PLAIN_ROUND = 2
_HEAT_A_ROUND = 0.25
_COLDEST = 1e-4
_USUAL_WORDS = 20
_MOST_WORDS = 40
_ENDING_PRESSURE = 0.5
_REPEAT_PENALTY = 3.0


class Grammar:
    """Classes of words, as scores to add that rule out all the others."""

    def __init__(self, tokenizer: WordTokenizer) -> None:
        def only(pattern: str) -> Floats:
            matches = map(re.compile(pattern).fullmatch, tokenizer.words)
            return np.array([0 if match else -np.inf for match in matches], np.float32)

        self.prose = only(r"<EOS>|(?!<\w+>).+")
        self.plain_prose = only(r"<EOS>|[^\W\d_]+|[,.]")
        self.opening = only(r"(?!n't)[^\W_].*|\"")
        self.stops = np.flatnonzero(only(r"[.!?]") == 0)
        self.clitics = np.flatnonzero(only(r"n't") == 0)


class WordSentenceSearch:
    """One request for sentences. Unconstrained, it is one plain sample, as in the paper."""

    def __init__(
        self, tokenizer: WordTokenizer, grammar: Grammar, brief: Brief, sampling: Sampling
    ) -> None:
        self._tokenizer, self._grammar, self._brief = tokenizer, grammar, brief
        self._sampling, self._is_constrained = sampling, sampling.rules.constrained
        self._allowed = grammar.prose
        known = tokenizer.known_forms(brief.keyword) if brief.keyword else []
        self._constraint = (
            KeywordConstraint(brief.keyword, tokenizer, known)
            if known and self._is_constrained
            else None
        )
        avoided = (tokenizer.encode(form) for entry in brief.avoid for form in forms(entry.lower()))
        self._avoided = [tokens for tokens in avoided if tokens and UNKNOWN not in tokens]

    def run(self, branch: Callable[[int], Branches], count: int, progress: Progress) -> list[str]:
        generator = np.random.default_rng(self._sampling.seed)
        tried: list[Candidate] = []

        def attempt(candidates: list[Candidate], round_number: int) -> int:
            if round_number == _FIRST_PLAIN_ROUND:
                self._allowed = self._grammar.plain_prose
            heat = _HEAT_A_ROUND * round_number
            temperature = max(_COLDEST, self._sampling.creativity + heat)
            choose = partial(draw, temperature=temperature, generator=generator)
            sample(
                branch(len(candidates)), self._tokenizer, candidates, self, choose,
                lambda: progress(candidates[0].text.strip()),
            )  # fmt: skip
            tried.extend(candidates)
            return len(self._acceptable(tried))

        if not self._is_constrained:
            attempt([Candidate() for _ in range(count)], 0)
            return list(dict.fromkeys(candidate.text.strip() for candidate in tried))
        search_in_rounds(_ROUNDS, count, attempt, self._constraint)
        return self._acceptable(tried)[:count] or [self._least_bad(tried)]

    def steer(self, candidate: Candidate, log_probs: Floats) -> Floats:
        grammar, tokens = self._grammar, candidate.tokens
        scores = log_probs + self._allowed
        if not tokens:
            scores += grammar.opening
        for *lead, last in self._avoided:
            if tokens[len(tokens) - len(lead) :] == lead:
                scores[last] = -np.inf
        if self._is_constrained:
            self._keep_whole(candidate, scores)
        if self._constraint:
            self._constraint.encourage(candidate, log_probs, scores)
        return scores

    def is_over(self, candidate: Candidate) -> bool:
        length = len(candidate.tokens) - len(candidate.script)
        return candidate.tokens[-1] == END_OF_SENTENCE or length >= _MOST_WORDS

    def _keep_whole(self, candidate: Candidate, scores: Floats) -> None:
        tokens, grammar = candidate.tokens, self._grammar
        if is_whole(candidate.text):
            if tokens[-1] in grammar.stops:
                scores[END_OF_SENTENCE] = np.finfo(np.float16).max
        else:
            scores[END_OF_SENTENCE] = -np.inf
        if len(tokens) == len(candidate.script):
            scores[grammar.clitics] = -np.inf  # "ca" must not become "can't".
        scores[grammar.stops] += _ENDING_PRESSURE * max(0, len(tokens) - _USUAL_WORDS)
        # Small networks loop: "a new car and a new car".
        loops = [tokens[i] for i in range(1, len(tokens)) if tokens[i - 1] == tokens[-1]]
        scores[loops + tokens[-1:]] -= _REPEAT_PENALTY

    def _has_keyword(self, text: str) -> bool:
        return not self._constraint or self._constraint.is_met(text)

    def _acceptable(self, tried: list[Candidate]) -> list[str]:
        texts: list[str] = []
        for candidate in sorted(tried, key=lambda candidate: -candidate.fluency):
            text = candidate.text.strip()
            if self._has_keyword(text) and self._brief.allows(text, texts):
                texts.append(text)
        return texts

    def _least_bad(self, tried: list[Candidate]) -> str:
        best = max(
            tried, key=lambda c: (self._has_keyword(c.text), is_whole(c.text.strip()), c.fluency)
        )
        return best.text.strip()
