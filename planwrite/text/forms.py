"""Word forms: roots, tenses, a keyword's inflections, and finding them in a sentence."""

import re
from collections.abc import Iterator
from functools import lru_cache

from lemminflect import getAllInflections, getAllInflectionsOOV, getAllLemmas

from planwrite.text.names import is_common, is_name_at
from planwrite.text.words import content_words


def in_dictionary(word: str) -> bool:
    return bool(getAllLemmas(word))


@lru_cache(maxsize=16_384)
def roots(word: str) -> frozenset[str]:
    """Everything that the word could be a form of. Two words with a common root are one word."""
    word = word.lower()
    lemmas = {lemma for group in getAllLemmas(word).values() for lemma in group}
    return frozenset({word, *(lemmas or {word.removesuffix("s")})})


def meanings(text: str) -> set[str]:
    """The text's content words, each by its shortest root."""
    return {min(roots(word), key=lambda root: (len(root), root)) for word in content_words(text)}


def parts_of_speech(word: str) -> set[str]:
    return set(getAllLemmas(word))


def _inflect(word: str) -> set[str]:
    # A capital marks a name: Mark is not "marked", and Rose is not "risen".
    if not (word.isalpha() and word.islower()):
        return {word}
    # A headword keeps its own meaning: "wound" is not taken as the past of "wind".
    tables = [getAllInflections(word)]
    if not tables[0]:
        tables = [
            getAllInflections(lemma, upos=part_of_speech)
            for part_of_speech, lemmas in getAllLemmas(word).items()
            for lemma in lemmas
        ] or [getAllInflectionsOOV(word, upos="NOUN")]
    return {word, *(form for table in tables for group in table.values() for form in group)}


@lru_cache(maxsize=4096)
def forms(keyword: str) -> tuple[str, ...]:
    """The keyword, then its inflections. A phrase inflects at either end: "gave up", "hot dogs"."""
    first, *rest = keyword.split()
    found = {" ".join([form, *rest]) for form in _inflect(first)}
    if rest:
        found |= {" ".join([first, *rest[:-1], form]) for form in _inflect(rest[-1])}
    return (keyword, *sorted(found - {keyword}))


@lru_cache(maxsize=4096)
def _pattern(keyword: str) -> re.Pattern[str]:
    marks = {" ": "[ -]", "-": "[ -]", "'": "['’]", "’": "['’]"}
    spellings = (
        "".join(marks.get(letter, re.escape(letter)) for letter in form)
        for form in sorted(forms(keyword), key=len, reverse=True)
    )
    # An apostrophe does not end a word, but for 's and the like: "O" is not in "O'Malley".
    return re.compile(
        rf"(?<!\w)(?<!\w['’])(?:{'|'.join(spellings)})(?!\w|['’](?!(?:s|d|m|ll|re|ve)\b)\w)",
        re.IGNORECASE,
    )


def find_keyword(keyword: str, sentence: str) -> re.Match[str] | None:
    """The first whole-word use of the keyword, or of an inflection of it.

    A keyword with a capital is a name, and is found only as a name.
    """
    return next(uses_of(keyword, sentence), None)


def uses_of(keyword: str, text: str) -> Iterator[re.Match[str]]:
    uses = _pattern(keyword).finditer(text) if keyword else ()
    return (use for use in uses if keyword == keyword.lower() or _is_name(keyword, use))


def _is_name(keyword: str, use: re.Match[str]) -> bool:
    if use.string.islower():  # Some corpora have no capitals to go by.
        return " " in keyword or not is_common(keyword)
    has_capitals = set(filter(str.isupper, keyword)) <= set(use[0])
    return has_capitals and is_name_at(use.string, *use.span())
