"""All that a rater's browser is ever sent. Nothing here names a system or the study."""

from typing import Any
from urllib.parse import urlencode

from planwrite.store.pairs import Pair
from planwrite.store.raters import Rater
from planwrite.study.design import Design

Screen = dict[str, Any]

_PROLIFIC_RETURN = "https://app.prolific.com/submissions/complete?"


def welcome(design: Design, items: int) -> Screen:
    return {
        "screen": "welcome",
        "consent": design.consent,
        "instructions": design.instructions,
        "items": items,
        "mayStop": not design.pairs_per_rater,
    }


def pair_screen(
    design: Design, pair: Pair, flipped: bool, ticket: str, done: int, items: int
) -> Screen:
    return {
        "screen": "pair",
        "ticket": ticket,
        "title": pair.title,
        "stories": [pair.text_2, pair.text_1] if flipped else [pair.text_1, pair.text_2],
        "questions": [aspect.question for aspect in design.aspects],
        "instructions": design.instructions,
        "done": done,
        "items": max(items, done + 1),
        "mayStop": not design.pairs_per_rater and done > 0,
    }


def finished(design: Design, rater: Rater, done: int, more: bool) -> Screen:
    back = _PROLIFIC_RETURN + urlencode({"cc": design.completion_code})
    return {
        "screen": "finished",
        "code": design.completion_code,
        "rater": rater.pseudonym,
        "done": done,
        "returnUrl": back if rater.prolific_pid else "",
        "more": more,
    }


def nothing_to_rate(closed: bool) -> Screen:
    return {"screen": "nothing", "closed": closed}
