"""A vocabulary of whole words."""

import copy
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from planwrite.text.casing import as_prose
from planwrite.text.forms import forms
from planwrite.text.words import words_and_marks

# No text tokenises to one of these, since "<" is always a token of its own.
SPECIALS = ("<PAD>", "<UNK>", "<BOS>", "<EOS>", "<EOT>")
PADDING, UNKNOWN, START, END_OF_SENTENCE, END_OF_TITLE = range(len(SPECIALS))


def commonest_words(texts: Iterable[str], most: int) -> list[str]:
    counts = Counter(word for text in texts for word in words_and_marks(text))
    return [*SPECIALS, *sorted(counts, key=lambda word: (-counts[word], word))[:most]]


class WordTokenizer:
    def __init__(self, words: Sequence[str], spellings: Mapping[str, str]) -> None:
        self.words, self.spellings = words, spellings
        self._tokens = {word: token for token, word in enumerate(words)}
        self.pieces = [word if word == "n't" else f" {word}" for word in words]
        self.pieces[: len(SPECIALS)] = ["\n" if word == "<EOS>" else "" for word in SPECIALS]

    def respelled(self, spellings: Mapping[str, str]) -> "WordTokenizer":
        other = copy.copy(self)
        other.spellings = {**self.spellings, **spellings}
        return other

    def encode(self, text: str) -> list[int]:
        return [self._tokens.get(word, UNKNOWN) for word in words_and_marks(text)]

    def decode(self, tokens: Sequence[int]) -> str:
        return as_prose([self.words[t] for t in tokens if t >= len(SPECIALS)], self.spellings)

    def known_forms(self, keyword: str) -> list[str]:
        """The keyword and its inflections, as far as it can say them."""
        return [form for form in forms(keyword) if UNKNOWN not in self.encode(form)]
