"""Give new characters varied names, and keep the ones that a story has."""

from collections.abc import Iterable

import numpy as np

from planwrite.decoding.sampling import Candidate
from planwrite.decoding.vocabulary import Vocabulary
from planwrite.models.interface import Floats
from planwrite.story import Place
from planwrite.text.words import words

_WOMEN = """
Abigail Ada Alice Amanda Amelia Amy Ana Andrea Angela Ann Anna Anne Ashley Ava Barbara Bella Beth
Betty Carmen Carol Caroline Catherine Chloe Christina Christine Claire Clara Cynthia Deborah Diana
Diane Donna Dorothy Edith Eleanor Elena Elizabeth Ella Ellen Emily Emma Erin Esther Eva Fatima
Frances Hannah Harriet Heather Helen Irene Isabel Isabella Jane Janet Jasmine Jennifer Jenny Jessica
Jill Joan Judith Judy Julia Julie Karen Kate Katherine Kathleen Kathy Katie Laura Lauren Leah Lena
Lily Linda Lisa Louise Lucy Lydia Margaret Maria Marie Martha Mary Maya Megan Mei Melissa Mia
Michelle Monica Nancy Naomi Natalie Nicole Nina Nora Olivia Patricia Paula Rachel Rebecca Rita Rosa
Ruth Sally Samantha Sandra Sara Sarah Sharon Sofia Sophia Sophie Stephanie Sue Susan Teresa Tina
Wendy Zoe
"""
_MEN = """
Aaron Adam Ahmed Alan Albert Alex Alfred Ali Andrew Andy Anthony Antonio Arthur Ben Benjamin Bernard
Billy Bob Brian Bruce Carl Carlos Charles Charlie Chris Colin Craig Dan Daniel Dave David Dennis
Diego Douglas Edgar Edward Eric Ethan Felix Fernando Francis Fred Gabriel Gary George Gordon Greg
Hans Harold Harry Hassan Henry Howard Hugo Ian Isaac Ivan Jack Jacob Jake James Jason Jeff Jeremy
Jerry Jim Jimmy Joe Joel John Johnny Jonathan Jorge Joseph Josh Juan Julian Justin Keith Ken Kevin
Larry Leo Leonard Liam Louis Lucas Luis Luke Marco Marcus Mario Martin Matt Matthew Max Michael
Miguel Mike Nathan Neil Nick Noah Oliver Omar Oscar Owen Pablo Patrick Paul Pedro Peter Philip
Pierre Ralph Raymond Richard Rick Robert Roger Roy Ryan Sam Samuel Scott Sean Simon Stanley Stephen
Steve Ted Thomas Tim Tom Tommy Tony Victor Vincent Walter William
"""
NAMES = (_WOMEN.split(), _MEN.split())

# A new name at the head of a later sentence is mostly the hero's name, forgotten.
_NEW_SUBJECT_PENALTY = 4.0
_NEWCOMER_PENALTY = 1.0
_CAST_BONUS = 2.5


def given_name(character: str) -> str:
    """The first capitalised word of "Ana, a vet" or of "a vet called Ana", if there is one."""
    capitals = (word.strip(",:()") for word in character.split() if word[0].isupper())
    return next((word for word in capitals if word not in ("A", "An", "The")), "")


class Naming:
    """Left alone, a model calls everyone Lily or Tom.

    Its wish for any woman's or man's name that is new to the story goes to one drawn by lot.
    """

    def __init__(self, place: Place, vocabulary: Vocabulary, seed: int) -> None:
        told = [*place.before, *place.after, *(passage.cue for passage in place.passages)]
        known = _bare_words([place.title, *told, *place.style.characters])
        self._is_under_way = any(place.before) or place.passage > 0
        self._has_cast = bool(place.style.characters)
        self._vocabulary = vocabulary
        generator = np.random.default_rng(seed)
        self._pools = [
            generator.permutation(tokens)
            for names in NAMES
            if (tokens := self._tokens(name for name in names if name.lower() not in known))
        ]
        mentioned = _bare_words(told)
        self._unmet = {
            name: vocabulary.tokenizer.encode(f" {name}")[0]
            for name in map(given_name, place.style.characters)
            if name and not _bare_words([name]) <= mentioned
        }

    def adjust(self, candidate: Candidate, scores: Floats) -> None:
        penalty = 0.0
        if self._is_under_way or self._has_cast:
            penalty = _NEWCOMER_PENALTY if candidate.tokens else _NEW_SUBJECT_PENALTY
        for pool in self._pools:
            wish = np.logaddexp.reduce(scores[pool])
            scores[pool] = -np.inf
            scores[next((t for t in pool if t not in candidate.tokens), pool[0])] = wish - penalty
        for name, token in self._unmet.items():
            if name not in candidate.text:
                scores[token] += _CAST_BONUS

    def _tokens(self, names: Iterable[str]) -> list[int]:
        pieces = self._vocabulary.tokenizer.pieces
        spellings = (token for name in names for token in self._vocabulary.spelling(name))
        return [token for token in spellings if pieces[token].istitle()]


def _bare_words(texts: Iterable[str]) -> set[str]:
    return {word.replace("’", "'").partition("'")[0] for text in texts for word in words(text)}
