"""The pairs that have a right answer: attention checks, gold pairs and practice."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from planwrite.store.ratings import PRACTICE, Judgment, Pair
from planwrite.study.blinding import show_alike
from planwrite.study.check_stories import CHECK_STORIES
from planwrite.study.design import Design, KnownPair
from planwrite.text.sentences import split_sentences
from planwrite.votes import choice_and_strength

SHUFFLED, OTHER_TITLE, GOLD = "shuffled", "other title", "gold"
_CHECKED_ASPECTS = {SHUFFLED: ("coherence", "logicality"), OTHER_TITLE: ("fidelity", "relevance")}
_OTHER_SIDE = {"a": "b", "b": "a"}


def keyed_pairs(pairs: Sequence[Pair], design: Design, generator: random.Random) -> list[Pair]:
    """The checks and the practice for a study of these pairs, made to look like them."""
    known = [_as_pair(each, GOLD, design) for each in design.gold]
    known += [_as_pair(each, PRACTICE, design) for each in design.practice]
    built_in = _built_in_checks(generator) if design.check_every and not design.gold else ()
    # Among lower-cased stories, a check with capitals would stand out.
    case = _same_case(text for pair in pairs for text in (pair.text_1, pair.text_2))
    title_case = _same_case(pair.title for pair in pairs)
    return [
        replace(p, title=title_case(p.title), text_1=case(p.text_1), text_2=case(p.text_2))
        for p in [*built_in, *(show_alike(known) if design.alike else known)]
    ]


def check_kinds(design: Design) -> list[str]:
    """The kinds of check that the study's questions can test. The default is a shuffled story."""
    if design.gold:
        return [GOLD]
    names = set(design.aspect_names)
    asked = [kind for kind, aspects in _CHECKED_ASPECTS.items() if names.intersection(aspects)]
    return asked or [SHUFFLED]


def checked_aspect(kind: str, design: Design) -> str:
    """The question on which the intact story of a built-in check has to win."""
    asked = (name for name in _CHECKED_ASPECTS[kind] if name in design.aspect_names)
    return next(asked, design.main_aspect)


def right_answer(judgment: Judgment, design: Design) -> tuple[str, str]:
    """The aspect, and the choice as the pair was shown."""
    key = judgment.answer_key or {"aspect": checked_aspect(judgment.check_kind, design)}
    answer = key.get("answer", "a")
    return key["aspect"], _OTHER_SIDE.get(answer, answer) if judgment.flipped else answer


def passed(judgment: Judgment, design: Design) -> bool:
    aspect, answer = right_answer(judgment, design)
    return choice_and_strength((judgment.answers or {})[aspect])[0] == answer


def is_check(judgment: Judgment) -> bool:
    return judgment.check_kind not in ("", PRACTICE)


def _as_pair(known: KnownPair, kind: str, design: Design) -> Pair:
    aspect = known.aspect or design.main_aspect
    key = {"aspect": aspect, "answer": known.answer, "feedback": known.feedback}
    return Pair(known.title, "", "", *known.stories, kind, answer_key=key)


def _built_in_checks(generator: random.Random) -> Iterator[Pair]:
    """A story beside itself shuffled, or beside a story for another title.

    None is a system's story. Raters would see that one twice, and a poor one can be no better
    than its spoiled copy.
    """
    stories = generator.sample(list(CHECK_STORIES.items()), len(CHECK_STORIES))
    for index, (title, text) in enumerate(stories):
        yield Pair(title, "", "", text, _shuffled(text, generator), SHUFFLED)
        yield Pair(title, "", "", text, stories[index - 1][1], OTHER_TITLE)


def _same_case(texts: Iterable[str]) -> Callable[[str], str]:
    return str.lower if all(text == text.lower() for text in texts) else str


def _shuffled(text: str, generator: random.Random) -> str:
    """The ending comes first and the opening last, so that no shuffle is a near miss."""
    opening, *middle, ending = split_sentences(text)
    return " ".join([ending, *generator.sample(middle, len(middle)), opening])
