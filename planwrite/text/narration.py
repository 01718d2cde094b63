"""Who tells a story, about whom, and in which tense. Speech in quotation marks does not count."""

import re
from itertools import pairwise

from planwrite.text.forms import verb_tense
from planwrite.text.words import words

_SPEECH = re.compile(r'["“][^"”]*["”]?')
_FIRST_PERSON = re.compile(r"\b(i|me|my|myself|we|our)\b", re.IGNORECASE)
_PRONOUNS = {"he": {"he", "him", "his", "himself"}, "she": {"she", "her", "hers", "herself"}}


def is_first_person(text: str) -> bool:
    return bool(_FIRST_PERSON.search(_SPEECH.sub("", text)))


def pronouns(text: str) -> set[str]:
    """Which of "he" and "she" the text has, in any case."""
    said = set(words(text))
    return {pronoun for pronoun, cases in _PRONOUNS.items() if said & cases}


def tense(text: str) -> int:
    """Below zero for the past, above for the present, and zero if it cannot be told."""
    said = words(_SPEECH.sub("", text))
    return sum(verb_tense(word, before) for before, word in pairwise(said))
