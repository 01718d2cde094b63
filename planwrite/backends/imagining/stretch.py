"""Which sentences are written together for a place, and what the model already has in mind."""

import math
from dataclasses import dataclass, replace
from itertools import islice, takewhile

from planwrite.backends.imagining.names import NAMES, draw_hero
from planwrite.backends.imagining.task import SceneTask, Task, Telling
from planwrite.decoding.brief import known_names
from planwrite.story import Place
from planwrite.text.forms import find_keyword
from planwrite.text.words import without_ending, words

LONGEST_STRETCH = 8
_SENTENCES_LEADING_IN = 2
"""A model goes on from its own answer more surely than from what a request says has happened."""
_LONGEST_LEAD_IN = 500
_SENTENCES_FORETOLD = 3
_NAMES_A_HERO = {"i", "me", "my", "we", "our", *map(str.lower, NAMES)}


@dataclass(frozen=True)
class Stretch:
    task: Task
    start: int
    """The position in the story of the first sentence to be written."""
    given: Telling
    """The written sentences before it, with which the answer begins."""


def as_imagined(place: Place) -> list[str]:
    """The story's sentences, with unwritten ones imagined for as far as that still fits.

    It stops fitting at a changed keyword or sentence, and does not fit at all if the text that it
    leads up to has changed.
    """
    texts = place.texts
    if len(place.imagined) != len(texts):
        return texts
    pairs = list(zip(texts, place.imagined, strict=True))
    if any(text and text != imagined for text, imagined in pairs):
        return texts
    for position, keyword in enumerate(_keywords(place)):
        imagined = place.imagined[position]
        if not texts[position] and keyword and not find_keyword(keyword, imagined):
            break
        texts[position] = imagined
    return texts


def stretch_at(place: Place, texts: list[str], seed: int) -> Stretch:
    """The unwritten sentences around the place. A scene is always taken from its beginning."""
    first, last, is_scene = 0, len(texts), place.traits.has_scenes
    if is_scene:
        first = place.position - place.sentence
        last = first + len(place.beats[place.beat].sentences)
    start = place.position - _blanks(texts[first : place.position][::-1][: LONGEST_STRETCH // 2])
    left = _blanks(texts[start:last])
    even_share = math.ceil(left / math.ceil(left / LONGEST_STRETCH))
    end = start + left if is_scene else max(start + even_share, place.position + 1)
    given = tuple(filter(None, texts[first:start]))
    if not is_scene:
        given = given[-_SENTENCES_LEADING_IN:]
        # Unlike the request, the answer cannot be cut to fit a short context.
        given = given if sum(map(len, given)) <= _LONGEST_LEAD_IN else ()
    task = Task(
        title=place.title,
        keywords=("",) * len(given) + tuple(_keywords(place)[start:end]),
        after=tuple(filter(None, texts[end:]))[:_SENTENCES_FORETOLD],
        ends_story=end == len(texts),
        style=place.style,
        hero="" if any(texts) or _has_hero(place) else draw_hero(place.title, seed),
    )
    if is_scene:
        earlier = _scenes(place, texts)[: place.beat]
        task = SceneTask(**vars(task), outline=tuple(place.plan), earlier=earlier)
    else:
        written = tuple(filter(None, texts[:start]))
        task = replace(task, before=written[: len(written) - len(given)])
    return Stretch(task, start, given)


def _scenes(place: Place, texts: list[str]) -> tuple[Telling, ...]:
    rest = iter(texts)
    return tuple(tuple(filter(None, [*islice(rest, len(beat.sentences))])) for beat in place.beats)


def _keywords(place: Place) -> list[str]:
    has_keywords = place.traits.has_keywords
    return [beat.cue if has_keywords else "" for beat in place.beats for _ in beat.sentences]


def _blanks(texts: list[str]) -> int:
    return len(list(takewhile("".__eq__, texts)))


def _has_hero(place: Place) -> bool:
    said = words(" ".join([place.title, *_keywords(place)]))
    named = _NAMES_A_HERO.intersection(map(without_ending, said))
    return bool(named or known_names(place) or (place.traits.has_scenes and any(place.plan)))
