"""What a new sentence or keyword must be, whichever model writes it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from planwrite.errors import PlanWriteError
from planwrite.story import Place
from planwrite.text.forms import find_keyword, forms, roots
from planwrite.text.limits import MAX_KEYWORD
from planwrite.text.names import content_words_and_names, is_common, names_in
from planwrite.text.sentences import is_whole
from planwrite.text.words import STOPWORDS, similarity, words

_FEWEST_WORDS = 3
_ECHO = 0.7
_TOLD_SHARE = 0.8


def tells(text: str, event: str) -> bool:
    """Whether the text has nearly all of the event's words."""
    wanted = content_words_and_names(event) or set(words(event))
    return sum(bool(find_keyword(word, text)) for word in wanted) >= _TOLD_SHARE * len(wanted)


def known_names(place: Place) -> list[str]:
    """The names that the story has been given, anywhere, less any that the writer avoids."""
    cues = [beat.cue for beat in place.beats]
    keywords = cues if place.traits.has_keywords else []
    title = names_in(place.title)
    found = [
        *(name for text in (*place.style.characters, *keywords) for name in _names_of(text)),
        *(name for text in (*cues, *place.before, *place.after) for name in names_in(text)),
        # A title may have a capital on every word.
        *(name for name in title if not is_common(name)),
    ]
    avoid = place.style.avoid
    return [
        name
        for name in dict.fromkeys(found)
        if name not in avoid and (is_common(name) or name.lower() not in avoid)
    ]


def _names_of(entry: str) -> list[str]:
    """An entry in a list is no sentence, so the capital of its first word counts."""
    return names_in(f"with {entry}")


@dataclass(frozen=True)
class Brief:
    keyword: str
    others: tuple[str, ...]
    """The texts that it must not echo."""
    avoid: tuple[str, ...]
    withheld: tuple[str, ...] = ()
    """Events that it must not tell, and names that it must not say."""
    names: tuple[str, ...] = ()
    """The story's names. Rose can be named where "rose" is avoided."""

    @staticmethod
    def for_story(place: Place, *, with_keyword: bool = True) -> "Brief":
        others = *place.before, *place.after, *place.already_seen
        names = tuple(known_names(place))
        brief = Brief("", tuple(filter(None, others)), place.style.avoid, names=names)
        return brief.with_keyword(place.keyword) if with_keyword else brief

    @staticmethod
    def for_outline(place: Place) -> "Brief":
        cues = (beat.cue for beat in place.beats)
        others = place.title, *cues, *place.already_seen
        names = tuple(known_names(place))
        return Brief("", tuple(filter(None, others)), place.style.avoid, names=names)

    def with_keyword(self, keyword: str) -> "Brief":
        """A keyword outranks the list of words to avoid."""
        avoid = (
            entry
            for entry in self.avoid
            if not (find_keyword(entry.lower(), keyword) or find_keyword(keyword, entry))
        )
        return replace(self, keyword=keyword, avoid=tuple(avoid))

    @property
    def wanted(self) -> list[str]:
        """The words that can be said even if they begin as an avoided one does."""
        said = forms(self.keyword) if self.keyword else ()
        return [*self.names, *said, *(form[0].upper() + form[1:] for form in said)]

    def is_met(self, sentence: str) -> bool:
        return not self.keyword or find_keyword(self.keyword, sentence) is not None

    def avoids(self, text: str) -> bool:
        """Whether the text has a word to avoid."""
        for name in self.names if self.avoid else ():
            while use := find_keyword(name, text):
                text = text[: use.start()] + "%" + text[use.end() :]
        return any(find_keyword(entry.lower(), text) for entry in self.avoid)

    def allows(self, sentence: str, siblings: Sequence[str]) -> bool:
        """Whether it is fit to show, keyword aside."""
        return (
            is_whole(sentence)
            and len(sentence.split()) >= _FEWEST_WORDS
            and not self.avoids(sentence)
            and not any(tells(sentence, event) for event in self.withheld)
            and all(similarity(sentence, other) < _ECHO for other in (*self.others, *siblings))
        )

    def failure(self, model: str) -> PlanWriteError:
        wanted = f" with {self.keyword!r}" if self.keyword else ""
        fewer = ", or fewer words to avoid" if self.avoid else ""
        return PlanWriteError(
            f"{model} could not write a whole, new sentence{wanted}. "
            f"Try another seed, keyword or model{fewer}."
        )


class TakenWords:
    """The words that a storyline cannot be given again, in any form."""

    def __init__(self, place: Place) -> None:
        texts = *(beat.cue for beat in place.beats), *place.already_seen
        self.words = {word for text in (*texts, *place.style.avoid) for word in words(text)}
        self._roots = {root for word in self.words for root in roots(word)}

    def allow(self, word: str) -> bool:
        fits = 3 <= len(word) <= MAX_KEYWORD and word.isalpha() and word not in STOPWORDS
        return fits and not roots(word) & self._roots

    def add(self, word: str) -> None:
        self.words.add(word)
        self._roots |= roots(word)

    @staticmethod
    def failure(model: str) -> PlanWriteError:
        return PlanWriteError(
            f"{model} could not plan another word. Type one, or try another model."
        )
