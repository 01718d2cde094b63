"""What the rating page is sent for each of its screens. None of it names a system."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import urlencode

from planwrite.store.ratings import PRACTICE, Judgment, Pair, Rater
from planwrite.study.checks import passed, right_answer
from planwrite.study.design import BackgroundQuestion, Design

Screen = dict[str, Any]

LONGEST_REPLY = 1_000
"""Of a reason, or of a typed answer to a background question."""
_PROLIFIC_RETURN = "https://app.prolific.com/submissions/complete?"


def welcome(design: Design, items: int) -> Screen:
    return {
        "screen": "welcome",
        "consent": design.consent,
        "instructions": design.instructions,
        "items": items,
        "practice": len(design.practice),
        "mayStop": not design.pairs_per_rater,
    }


def background(questions: Sequence[BackgroundQuestion], when: str) -> Screen:
    return {
        "screen": "background",
        "when": when,
        "questions": [{"question": each.question, "options": each.options} for each in questions],
        "longest": LONGEST_REPLY,
    }


def pair(design: Design, shown: Pair, flipped: bool, ticket: str, done: int, items: int) -> Screen:
    """For practice, `done` and `items` count practice pairs only."""
    is_practice = shown.check_kind == PRACTICE
    return {
        "screen": "pair",
        "ticket": ticket,
        "title": shown.title,
        "stories": [shown.text_2, shown.text_1] if flipped else [shown.text_1, shown.text_2],
        "questions": [aspect.question for aspect in design.aspects],
        "graded": [aspect.graded for aspect in design.aspects],
        "reasons": design.reasons,
        "longest": LONGEST_REPLY,
        "instructions": design.instructions,
        "practice": is_practice,
        "done": done,
        "items": max(items, done + 1),
        "mayStop": not design.pairs_per_rater and done > 0 and not is_practice,
    }


def feedback(design: Design, shown: Pair, judgment: Judgment) -> Screen:
    aspect, answer = right_answer(judgment, design)
    return {
        "screen": "feedback",
        "title": shown.title,
        "stories": [shown.text_1, shown.text_2],
        "question": next(each.question for each in design.aspects if each.name == aspect),
        "given": (judgment.answers or {})[aspect],
        "expected": answer,
        "agrees": passed(judgment, design),
        "feedback": (shown.answer_key or {})["feedback"],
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
