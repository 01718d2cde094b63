"""Split text into words, list stopwords and vague words, and measure two texts' similarity."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

import regex

_FUNCTION_WORDS = """
a an the this that these those each every some any no all both either neither such another other
i me my mine myself we us our ours ourselves you your yours yourself he him his himself she her
hers herself it its itself they them their theirs themselves who whom whose which what one
someone something anyone anything everyone everything nobody nothing
am is are was were be been being have has had having do does did doing done
will would shall should can could may might must cannot
about above across after against along among around as at before behind below beside between by
down during for from in inside into near of off on onto out over since through to toward towards
under until up upon with within without and but or nor so yet if because although though while
than then when where why how whether however
not very too also just only even still already again ever never always often once now here there
more most much many few less own same quite rather really soon later finally suddenly eventually
get gets got getting go goes went going gone said says mr mrs ms dr
"""
STOPWORDS = frozenset(_FUNCTION_WORDS.split())
_VAGUE_WORDS = """
find make take give come want try use put keep let look see become turn end start begin decide
happen seem need ask tell know feel thing way time day lot bit kind good great nice new big little
right wrong back away instead okay ok well able enough first last next two three people person
man woman friend happy perfect successful success hope long wish dream
spend together early late rid group member thanks create realize eager excited excite reveal
hidden high happiness manage discover learn stay avoid
"""
VAGUE_WORDS = frozenset(_VAGUE_WORDS.split())
"""Words that say too little of a plot to be good keywords."""

MARKERS = ("and", "but", "because", "when", "if", "so", "before", "though")
"""The words by which the second paper names the relation between two sentences."""

_TITLES = """
Mr Mrs Ms Mx Messrs Mme Mlle Dr Drs Prof Rev Fr Sr Jr St Ste Mt Ft Hon Pres Gov Sen Rep Gen Col Maj
Capt Cmdr Adm Lt Lieut Sgt Cpl Pvt Det Insp Supt
"""
TITLES = frozenset(_TITLES.split())
"""Short forms whose full stop comes before a name."""

# Unlike `re`, `regex` counts accents and vowel signs as parts of a word.
_ENDING = r"['’](?:s|d|m|ll|re|ve)\b"
_WORD = regex.compile(r"[^\W_]+(?:['’-][^\W_]+)*")
_LAST_ENDING = regex.compile(rf"(?:{_ENDING}){{1,2}}$", regex.IGNORECASE)
_WORD_OR_MARK = regex.compile(
    rf"\w+(?=n't\b)|n't\b|{_ENDING}|\b(?:can(?=not\b)|gon(?=na\b)|wan(?=na\b))"
    rf"|\w+(?:[-.,:]\w+|(?!{_ENDING})'\w+)*|\.{{3}}|\S",
    regex.IGNORECASE,
)
_STRAIGHT = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "…": "..."})


def words(text: str) -> list[str]:
    return cased_words(text.lower())


def cased_words(text: str) -> list[str]:
    """Each whole, with any apostrophe or hyphen inside it: O’Brien’s, Jean-Luc, didn't."""
    return list(_WORD.findall(text))


def word_spans(text: str, start: int = 0) -> Iterator[tuple[int, int]]:
    """Where each of `cased_words` begins and ends."""
    return (word.span() for word in _WORD.finditer(text, start))


def without_ending(word: str) -> str:
    """O’Brien for O’Brien’s, and "they" for "they're"."""
    return word if word.isalpha() else str(_LAST_ENDING.sub("", word))


def words_and_marks(text: str) -> list[str]:
    """Lower-cased, and cut as ROCStories is: `did n't`, `tom 's`, and each mark on its own."""
    return cased_words_and_marks(text.lower())


def cased_words_and_marks(text: str) -> list[str]:
    if not text.isascii():
        text = text.translate(_STRAIGHT)
    return list(_WORD_OR_MARK.findall(text.replace("``", '"').replace("''", '"')))


def ngrams(tokens: Sequence[str], length: int) -> list[tuple[str, ...]]:
    return list(zip(*(tokens[start:] for start in range(length)), strict=False))


def content_words(text: str) -> set[str]:
    return set(words(text)) - STOPWORDS


def similarity(first: str, second: str) -> float:
    """From 0 to 1: the share of their words that two texts have in the same order."""
    return SequenceMatcher(None, words(first), words(second), autojunk=False).ratio()
