"""What a study asks, of whom and how often.

Designs are stored as these classes' fields. A new field needs a default; any other change to
them needs a migration.
"""

import re
import secrets
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, Literal

from pydantic import TypeAdapter

from planwrite.errors import PlanWriteError
from planwrite.text.limits import check_size
from planwrite.text.sentences import one_line
from planwrite.votes import OVERALL, Choice

MAX_ASPECTS = 12
MAX_NAME = 100
MAX_BACKGROUND = 20
_MOST_OPTIONS = 30
_USUAL_CHECK_EVERY = 10
_MOST_PAY = 1_000_000
RANGES = {
    "judgments": (1, 100),
    "pairs_per_rater": (0, 10_000),
    "check_every": (0, 1_000),
    "lease_minutes": (1, 1_440),
    "max_titles": (0, 1_000_000),
    "stories_per_title": (0, 50_000),
    "exclude_failed_checks": (0, 100),
    "exclude_under_seconds": (0, 3_600),
    "hourly_rate": (0, 10_000),
}
_CONSENT = (
    "You are invited to compare short stories for research. Some may have been written by a "
    "computer, and they have not all been read beforehand.\n\n"
    "We record your answers and how long each takes, and your Prolific ID if you came from "
    "Prolific. Answers may be published under a number, never under your name or ID. Taking "
    "part is voluntary, and you can stop at any time by closing this page."
)
_INSTRUCTIONS = (
    "You will see a title and two stories. Read both to the end, then answer each question on "
    "its own: one story can be better in one way and worse in another. Choose Equal when you "
    "cannot tell them apart. Which story comes first means nothing."
)

DEFAULT_PRESET = "plan-and-write"


@dataclass(frozen=True)
class Aspect:
    name: str
    question: str
    id: str = field(default="", compare=False)
    """Stays the same when the aspect is renamed or moves up, so that an edit finds it."""
    graded: bool = False
    """Whether raters say "much" or "slightly" better."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "id", self.id or self.name)


@dataclass(frozen=True)
class BackgroundQuestion:
    name: str
    question: str
    options: tuple[str, ...] = ()
    """With none, the answer is typed."""

    @staticmethod
    def from_line(line: str) -> "BackgroundQuestion":
        name, equals, rest = line.partition("=")
        if not equals:
            raise PlanWriteError(
                f"{line[:40]!r} is not a background question. Write NAME=QUESTION, "
                "with any options after it, as in age=How old are you?|Under 30|30 or over."
            )
        question, *options = map(one_line, rest.split("|"))
        return BackgroundQuestion(one_line(name), question, tuple(filter(None, options)))

    def to_line(self) -> str:
        return f"{self.name}=" + "|".join([self.question, *self.options])


@dataclass(frozen=True)
class KnownPair:
    """A pair whose right answer the researcher gives, for practice or as a check."""

    title: str
    stories: tuple[str, str]
    answer: Choice
    aspect: str = ""
    feedback: str = ""


@dataclass(frozen=True)
class Design:
    aspects: tuple[Aspect, ...]
    judgments: int
    by_majority: bool = False
    consent: str = _CONSENT
    instructions: str = _INSTRUCTIONS
    comparisons: tuple[tuple[str, str], ...] = ()
    """Empty for every pair of systems."""
    max_titles: int = 0
    """0 for no limit, as for `pairs_per_rater`."""
    pairs_per_rater: int = 0
    check_every: int = 0
    """One attention check for this many pairs; 0 for none."""
    lease_minutes: int = 15
    open_link: bool = True
    alike: bool = False
    hourly_rate: float = 12.0
    completion_code: str = ""
    seed: int = 0
    random_titles: bool = False
    """Whether the `max_titles` are drawn at random, and are not the first."""
    stories_per_title: int = 0
    """The most that are used from one system; 0 for all."""
    reasons: Literal["none", "optional", "required"] = "none"
    ask_first: tuple[BackgroundQuestion, ...] = ()
    ask_last: tuple[BackgroundQuestion, ...] = ()
    practice: tuple[KnownPair, ...] = ()
    gold: tuple[KnownPair, ...] = ()
    """If there are any, they are the attention checks."""
    exclude_failed_checks: int = 0
    """0 turns this part of the exclusion rule off, as for the next."""
    exclude_under_seconds: int = 0
    primary: tuple[str, str, str] | None = None
    """Two systems and an aspect."""
    planned: int = 0
    """The judgments that were planned for imported votes, if that is known."""
    pay: float | None = None
    """What each rater gets, if that has been recorded."""
    currency: str = ""

    @property
    def aspect_names(self) -> list[str]:
        return [aspect.name for aspect in self.aspects]

    @property
    def main_aspect(self) -> str:
        return OVERALL if OVERALL in self.aspect_names else self.aspects[0].name

    @staticmethod
    def from_document(document: dict[str, Any]) -> "Design":
        return _CODEC.validate_python(document)

    def to_document(self) -> dict[str, Any]:
        return dict(_CODEC.dump_python(self, mode="json"))


_CODEC = TypeAdapter(Design)

PRESETS = {
    "plan-and-write": Design(
        (
            Aspect("fidelity", "Which story keeps better to the title?"),
            Aspect("coherence", "Which story holds together and makes more sense?"),
            Aspect("interestingness", "Which story is more interesting?"),
            Aspect("overall", "Which story do you like better overall?"),
        ),
        judgments=5,
    ),
    "two-stage": Design(
        (
            Aspect("relevance", "Which story is more relevant to the prompt?"),
            Aspect("grammaticality", "Which story reads more naturally and fluently?"),
            Aspect("logicality", "In which story do events follow better from one another?"),
        ),
        judgments=3,
        by_majority=True,
    ),
}


def new_design(preset: str = DEFAULT_PRESET, **changes: Any) -> Design:
    defaults: dict[str, Any] = {
        "completion_code": secrets.token_hex(4).upper(),
        "seed": secrets.randbelow(2**31),
    }
    return checked(replace(PRESETS[preset], **defaults | changes))


def with_new_aspect(design: Design, aspect_id: str) -> Design:
    """Adding the same id twice adds one question."""
    if any(aspect.id == aspect_id for aspect in design.aspects):
        return design
    taken = {aspect.name for aspect in design.aspects}
    names = (f"aspect {number}" for number in count(len(taken) + 1))
    added = Aspect(next(n for n in names if n not in taken), "Which story is better?", aspect_id)
    return replace(design, aspects=(*design.aspects, added))


def with_edited_aspect(design: Design, aspect_id: str, **changes: Any) -> Design:
    if all(aspect.id != aspect_id for aspect in design.aspects):
        raise PlanWriteError("The question that you changed was dropped in another tab.")
    aspects = (replace(a, **changes) if a.id == aspect_id else a for a in design.aspects)
    return replace(design, aspects=tuple(aspects))


def without_aspect(design: Design, aspect_id: str) -> Design:
    return replace(design, aspects=tuple(a for a in design.aspects if a.id != aspect_id))


def with_graded(design: Design, names: Collection[str]) -> Design:
    """These aspects are graded, and no others."""
    wanted = set(map(aspect_name, names))
    if unknown := wanted - set(map(aspect_name, design.aspect_names)):
        raise PlanWriteError(
            f"There is no aspect {min(unknown)!r} to grade. "
            f"Name any of: {', '.join(design.aspect_names)}."
        )
    aspects = (replace(a, graded=aspect_name(a.name) in wanted) for a in design.aspects)
    return replace(design, aspects=tuple(aspects))


def with_gold(design: Design, gold: tuple[KnownPair, ...]) -> Design:
    """Gold pairs are shown only as checks, so they turn checks on."""
    every = design.check_every or _USUAL_CHECK_EVERY * bool(gold)
    return replace(design, gold=gold, check_every=every)


def aspect_name(text: str) -> str:
    return one_line(text).lower().rstrip(".")


def check_name(name: str, what: str) -> str:
    if not (name := one_line(check_size(name, MAX_NAME, f"{what}'s name"))):
        raise PlanWriteError(f"The {what} has no name. Give it one.")
    return name


def checked(design: Design) -> Design:
    aspects = tuple(
        replace(
            a,
            name=aspect_name(check_name(a.name, "aspect")),
            question=one_line(check_size(a.question, 500, "question")),
        )
        for a in design.aspects
    )
    if not 1 <= len(aspects) == len({aspect.name for aspect in aspects}) <= MAX_ASPECTS:
        raise PlanWriteError(f"A study needs 1 to {MAX_ASPECTS} aspects, each with its own name.")
    for aspect in aspects:
        if not aspect.question:
            raise PlanWriteError(f"The aspect {aspect.name} has no question. Write one.")
    for name, (low, high) in RANGES.items():
        number = getattr(design, name)
        if number is None or not low <= number <= high:
            raise PlanWriteError(f"Set {name.replace('_', ' ')} to a number from {low} to {high}.")
    for name in ("consent", "instructions"):
        if not check_size(getattr(design, name), 20_000, f"{name} text").strip():
            raise PlanWriteError(f"The {name} text is empty. Write what raters should read.")
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", design.completion_code.strip()):
        raise PlanWriteError("The completion code must be 1 to 64 letters and digits.")
    if design.pay is not None and not 0 <= design.pay <= _MOST_PAY:
        raise PlanWriteError(f"Set pay to a number from 0 to {_MOST_PAY:,}.")
    _check_background([*design.ask_first, *design.ask_last])
    return replace(
        design,
        aspects=aspects,
        completion_code=design.completion_code.strip(),
        currency=one_line(check_size(design.currency, 30, "currency")),
        primary=design.primary and (*design.primary[:2], aspect_name(design.primary[2])),
    )


def _check_background(questions: list[BackgroundQuestion]) -> None:
    names = {check_name(each.name, "background question").casefold() for each in questions}
    if not len(questions) == len(names) <= MAX_BACKGROUND:
        raise PlanWriteError(
            f"A study can ask {MAX_BACKGROUND} background questions, each with its own name."
        )
    for each in questions:
        if not check_size(each.question, 500, "question"):
            raise PlanWriteError(f"The background question {each.name} is empty. Write it.")
        if len(each.options) > _MOST_OPTIONS or any(len(o) > MAX_NAME for o in each.options):
            raise PlanWriteError(
                f"The background question {each.name} can have {_MOST_OPTIONS} options of "
                f"{MAX_NAME} characters. Give fewer, or shorter ones."
            )
