"""The keywords of a written story, by RAKE."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from planwrite.text.forms import roots
from planwrite.text.names import names_in
from planwrite.text.words import STOPWORDS, without_ending, word_spans

# Corpora cut these in two: "ca n't", "tom 's", "gon na".
_CONTRACTION = re.compile(
    r"\b\w+ ?n['’]t\b| ['’](?:s|d|m|ll|re|ve)\b|\b(?:gon|wan) na\b", re.IGNORECASE
)
_LONGEST_WORD = 40
_BREAK = "."


def _tokens(sentence: str) -> list[str]:
    """Words, with anything that cannot be a keyword turned into a phrase break."""
    text = _CONTRACTION.sub(_BREAK, sentence)
    tokens, done = [], 0
    for start, end in word_spans(text):
        if text[done:start].strip():
            tokens.append(_BREAK)
        word = without_ending(text[start:end])
        tokens.append(word if len(word) <= _LONGEST_WORD else _BREAK)
        done = start + len(word)
    return tokens


def _rake(sentences: Sequence[list[str]], longest_phrase: int = 100_000) -> Any:
    from rake_nltk import Rake  # With NLTK, this takes most of a second.

    # RAKE's own tokenizers and stopwords would need an NLTK download.
    rake = Rake(
        stopwords=set(STOPWORDS),
        punctuations={_BREAK},
        max_length=longest_phrase,
        sentence_tokenizer=lambda text: [text],
        word_tokenizer=str.split,
    )
    rake.extract_keywords_from_sentences(list(map(" ".join, sentences)))
    return rake


def key_phrases(sentences: Sequence[str], most: int) -> list[str]:
    """The best phrases of up to three words, in the story's order and spelling."""
    tokenised = list(map(_tokens, sentences))
    text = " ".join(token for tokens in tokenised for token in [*tokens, _BREAK])
    places = (
        re.search(rf"(?<!\S){re.escape(phrase)}(?!\S)", text, re.IGNORECASE)
        for phrase in dict.fromkeys(_rake(tokenised, 3).get_ranked_phrases())
        if len(phrase) > 1
    )
    best = list(islice(filter(None, places), most))
    return [place[0] for place in sorted(best, key=re.Match.start)]


def extract_storyline(sentences: Sequence[str], taken: Iterable[str] = ()) -> list[str]:
    """Each sentence's best word, by RAKE's word degree; "" if it has no word.

    A word that is `taken`, or that an earlier sentence took, is chosen only for lack of another.
    """
    names = {"I", *(name for sentence in sentences for name in names_in(sentence))}
    tokenised = list(map(_tokens, sentences))
    degree = _rake(tokenised).get_word_degrees()
    used = {root for word in taken for root in roots(word)}

    def merit(word: str) -> tuple[bool, bool, bool, int, int]:
        key = word.lower()
        is_telling = key not in STOPWORDS or (word != "I" and word in names)
        # A name has a high degree, but a common word tells more of the plot.
        return is_telling, not roots(key) & used, word.islower(), degree[key], len(word)

    storyline = []
    for tokens in tokenised:
        said = (token for token in tokens if token != _BREAK)
        candidates = [word if word in names else word.lower() for word in said]
        best = max(candidates, key=merit, default="")
        used |= roots(best) if best else set()
        storyline.append(best)
    return storyline
