"""Classes of tokens, as masks over a model's vocabulary."""

import re

import torch
from torch import Tensor

from planwrite.models.interface import Tokenizer

_PROSE = r"""(?:[^\W_]|[.,;:!?'"‘’“”…—–$£€%&\ufffd-])"""


class Vocabulary:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._pieces = tokenizer.pieces
        self.line_break = self._mask(r" ?\n\s*")
        self.full_stop = self._mask(r"""[.!?]["”]?(\n\s*)?""")
        self.prose = self._mask(rf" ?{_PROSE}+| ") | self.line_break | self.full_stop
        self.plain_prose = self._mask(r" ?[A-Za-z]+|[,.]") | self.line_break
        self.sentence_start = self._mask(r""" ["“]?[A-ZÀ-Þ]\w*| ["“]""")
        self.word_start = self._mask(r" [a-z]+")
        self.lower_case = self._mask(r"[a-z]+")
        self.inside_word = self._mask(r"[\w\ufffd-].*")
        self._by_word: dict[str, list[int]] = {}
        for token, piece in enumerate(self._pieces):
            if piece.startswith(" "):
                self._by_word.setdefault(piece[1:].lower(), []).append(token)

    def spelling(self, word: str) -> list[int]:
        """The tokens that are this whole word, in any case."""
        return self._by_word.get(word.lower(), [])

    def _mask(self, pattern: str) -> Tensor:
        matches = re.compile(pattern).fullmatch
        return torch.tensor([bool(matches(piece)) for piece in self._pieces])
