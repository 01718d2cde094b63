"""Which subword tokens keep a text to one whole sentence of prose."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from planwrite.decoding.avoidance import Avoidance, spellings
from planwrite.decoding.brief import Brief
from planwrite.decoding.keyword import KeywordConstraint
from planwrite.decoding.sampling import Candidate
from planwrite.models.interface import Floats, Integers, TextCodec
from planwrite.text.quotations import has_open_quote, may_take_speech_tag
from planwrite.text.sentences import is_whole, split_sentences

MOST_TOKENS = 72
_USUAL_TOKENS = 28
_ENDING_PRESSURE = 0.4
_PROSE = r"""(?:[^\W_]|[.,;:!?'"‘’“”…—–$£€%&\ufffd-])"""
_LINE_BREAK = r" *\n\s*"
_FULL_STOP = r"""[.!?]["”]?(\n\s*)?"""
# Unlike "Dr." or "$4.", this ends a sentence whatever comes next.
_SURE_END = re.compile(r" [a-z]{4,}\.$")


class TokenClasses:
    """A class is either a list of its tokens, or a score to add that rules out all the others."""

    def __init__(self, tokenizer: TextCodec) -> None:
        self.tokenizer = tokenizer
        self.line_break = np.flatnonzero(self._matches(_LINE_BREAK))
        self.full_stop = np.flatnonzero(self._matches(_FULL_STOP))
        self.inside_word = np.flatnonzero(self._matches(r"[\w\ufffd-].*"))
        self.only_prose = self._only(rf" ?{_PROSE}+| |{_LINE_BREAK}|{_FULL_STOP}")
        self.only_plain_prose = self._only(rf" ?[A-Za-z]+|[,.]|{_LINE_BREAK}")
        self.only_sentence_start = self._only(r""" ["“]?[A-ZÀ-Þ]\w*| ["“]""")

    @cached_property
    def with_line_break(self) -> Integers:
        return np.flatnonzero(self._matches(r"(?s).*\n.*"))

    @cached_property
    def end(self) -> Integers:
        """The tokens that end an answer."""
        return np.array(
            [n for n in self.line_break if not self.tokenizer.decode([int(n)])], np.int64
        )

    @cached_property
    def only_running_prose(self) -> Floats:
        return self._only(rf"(?:{_PROSE}|[ ()\n])+")

    @cached_property
    def only_printed(self) -> Floats:
        """Prose that is more than white space."""
        return self._only(rf" ?{_PROSE}+")

    def beginning_with(self, text: str) -> Floats:
        """The tokens that say the start of the text, or all of it and perhaps more."""
        starts = (re.escape(text[:length]) for length in range(1, len(text)))
        return self._only("|".join([*starts, rf"{re.escape(text)}(?:{_PROSE}|\n)*"]))

    def _matches(self, pattern: str) -> NDArray[np.bool_]:
        matches = re.compile(pattern).fullmatch
        return np.array([bool(matches(piece)) for piece in self.tokenizer.pieces])

    def _only(self, pattern: str) -> Floats:
        return np.where(self._matches(pattern), 0, -np.inf).astype(np.float32)


class SubwordGrammar:
    def __init__(self, classes: TokenClasses, brief: Brief, *, nudged: bool) -> None:
        self._classes, self.tokenizer = classes, classes.tokenizer
        self.keyword = (
            KeywordConstraint(brief.keyword, self.tokenizer, nudged=nudged)
            if brief.keyword
            else None
        )
        self._keyword_tokens = self.keyword.longest if self.keyword else 0
        self.budget = MOST_TOKENS + self._keyword_tokens
        self._avoidance = Avoidance(self.tokenizer, brief.avoid, brief.wanted)
        self._opening = self._opening_with(brief.names)

    def restrict(self, candidate: Candidate, log_probs: Floats, *, plain: bool) -> Floats:
        classes, text, step = self._classes, candidate.text.strip(), len(candidate.tokens)
        scores = log_probs + (classes.only_plain_prose if plain else classes.only_prose)
        if not step:
            scores += self._opening
        if not is_whole(text):
            scores[classes.line_break] = -np.inf
        if candidate.script and step == len(candidate.script):
            scores[classes.inside_word] = -np.inf  # "car" must not become "carpet".
        if (overrun := step - _USUAL_TOKENS - self._keyword_tokens) > 0:
            ending = classes.line_break if is_whole(text) else classes.full_stop
            scores[ending] += _ENDING_PRESSURE * overrun
        self._avoidance.adjust(candidate, scores)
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
        if len(sentences) < 2 or has_open_quote(sentences[0]):
            return False
        return len(sentences) > 2 or not may_take_speech_tag(sentences[0])

    def _opening_with(self, names: Sequence[str]) -> Floats:
        """A name such as Łukasz may open a sentence too."""
        opening = self._classes.only_sentence_start.copy()
        capitalised = (name[0].upper() + name[1:] for name in names)
        opening[[tokens[0] for tokens in spellings(self.tokenizer, capitalised)]] = 0
        return opening
