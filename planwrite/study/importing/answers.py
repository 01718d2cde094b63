"""Decide what each answer in a file of votes means, and set the answers out for the user.

An answer is read unasked only if the whole of it can mean one thing. The user maps the rest.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from planwrite.votes import CHOICES, PICKS, Choice

SKIP = "skip"
SYSTEM = "system:"
"""A reading is a `Pick`, `SKIP`, or this and a system's name."""
READING = re.compile("|".join((*PICKS, SKIP, f"{SYSTEM}.+")))

_NOUN = r"text|story|model|system|option|response|answer|output"
_NUMBER = r"[-+]?\d+(?:[.,]\d+)?"
_CODE = rf"{_NUMBER}|[a-z]|left|right|first|second|third|fourth|fifth"
_LABEL = re.compile(rf"(?:({_NOUN})[ _-]*)?({_CODE})(?: wins?|[ _]is[ _]better| better)?\.?")
_GRADED = re.compile(
    rf"((?:(?:{_NOUN}) ?)?(?:a|b|left|right|first|second)|(?:{_NOUN}) ?[12])"
    r" (?:is )?(much|slightly) better\.?"
)
_OPENING = re.compile(rf"(?:{_NOUN})[ _-]*[ab12]\b", re.IGNORECASE)
_SIDES: dict[str, Choice] = {
    **dict.fromkeys(("a", "1", "left", "first"), "a"),
    **dict.fromkeys(("b", "2", "right", "second"), "b"),
}
_TIE = re.compile(
    r"(?:=|equal|tied?|draw|both|neither|no (?:preference|difference)|(?:about )?(?:the )?same"
    r"|(?:tie \(?)?both[ _]?(?:are )?(?:good|bad)\)?|equally (?:good|bad))\.?"
)

_FEWEST_IN_A_GROUP = 6
_IN_WORDS = {
    "a": "First story",
    "b": "Second story",
    "equal": "Equal",
    "much-a": "First, much",
    "slightly-a": "First, slightly",
    "slightly-b": "Second, slightly",
    "much-b": "Second, much",
    SKIP: "Left out",
    None: "Not read",
}


class _Label(NamedTuple):
    """A whole answer such as "Story A", "2" or "left"."""

    noun: str
    code: str

    @property
    def series(self) -> str:
        """A key shared by labels that could be points of one scale, such as 1, 2, 3 or A, B, C."""
        is_number = self.code[-1].isdigit()
        return self.noun + ("1" if is_number else "a" if len(self.code) == 1 else "left")


_BARE_NUMBERS = _Label("", "1").series


@dataclass
class AnswerMap:
    """The user's readings, of whole answers and of all the answers that begin a certain way."""

    whole: dict[str, str] = field(default_factory=dict)
    starts: dict[str, str] = field(default_factory=dict)


@dataclass
class Answer:
    """All the cells that say the same, but for case and spacing."""

    text: str
    count: int = 0
    places: Counter[str] = field(default_factory=Counter)
    """How often each file, or each column of answers, has it."""
    pairs: set[tuple[str, ...]] = field(default_factory=set)
    """The systems that it was given for, first and second."""
    reading: str | None = None
    start: str = ""
    """The start by which the user mapped it, if that is how it was read."""
    doubt: str = ""
    """Why it was not read, though it looks like a side."""

    @property
    def opening(self) -> str:
        """The "Text 1" of "Text 1. It flows better"."""
        found = _OPENING.match(self.text)
        key = answer_key(self.text)
        return found[0] if found and not (_label(key) or _GRADED.fullmatch(key)) else ""

    @property
    def runs_on(self) -> bool:
        """Whether the opening is part of a sentence ("Text 1 is weak"), and so not a verdict."""
        if _label(answer_key(self.text)):
            return False  # The whole of it can mean only one thing.
        if self.opening and len(self.start) > len(self.opening):
            return False  # The user has mapped more of it than the opening.
        rest = self.text[len(self.start or self.opening) :]
        return not re.match(r" ?(?:[.;:,(\u2013\u2014-]|$)", rest)

    @property
    def names_other_side(self) -> bool:
        sides = {_SIDES[found[-1]] for found in _OPENING.findall(self.text.lower())}
        return len(sides) > 1


@lru_cache(maxsize=4096)
def answer_key(text: str) -> str:
    """A column of whole numbers that has a gap is often saved as 1.0, 2.0."""
    key = " ".join(text.casefold().replace("\u2212", "-").split())
    return re.sub(r"^\+?(-?\d+)(?:[.,]0+)?$", r"\1", key)


def begins_with(answer: str, start: str) -> bool:
    """By whole words, so that "Text 12" does not begin with "Text 1"."""
    key, start = answer_key(answer), answer_key(start)
    is_cut = start[-1:].isalnum() and key[len(start) : len(start) + 1].isalnum()
    return bool(start) and key.startswith(start) and not is_cut


def decide_readings(answers: Collection[Answer], mapped: AnswerMap) -> None:
    """Set each answer's reading, in view of all the others from every file and aspect."""
    whole = {answer_key(text): reading for text, reading in mapped.whole.items()}
    starts = sorted(mapped.starts, key=len, reverse=True)
    for answer in answers:
        _read_alone(answer)
    scales = _scales(answers, whole)
    for answer in answers:
        key = answer_key(answer.text)
        is_name = (answer.reading or "").startswith(SYSTEM)
        if key in whole:
            answer.reading, answer.doubt = whole[key], ""
        elif not is_name and (start := next((s for s in starts if begins_with(key, s)), "")):
            answer.reading, answer.start = mapped.starts[start], start
            answer.doubt = ""
        elif not is_name and (label := _label(key)) and label.series in scales:
            answer.reading, answer.doubt = None, answer.doubt or "may be a point on a scale"


def plain_choice(text: str) -> Choice | None:
    """What an answer such as "Story A", "2" or "tie" means, if nothing speaks against it."""
    label = _label(key := answer_key(text))
    return _SIDES.get(label.code) if label else "equal" if _TIE.fullmatch(key) else None


def wording_of(text: str) -> str | None:
    """A key shared by "Story A" and "Story B", "" for a tie, or None for any other answer.

    A bare number could be the answer to any question.
    """
    key = answer_key(text)
    side = graded[1] if (graded := _GRADED.fullmatch(key)) else key
    if not plain_choice(side) or re.match(_NUMBER, side):
        return None
    return label.series if (label := _label(side)) else ""


def _read_alone(answer: Answer) -> None:
    key, strength = answer_key(answer.text), ""
    if graded := _GRADED.fullmatch(key):
        key, strength = graded[1], f"{graded[2]}-"
    choice = plain_choice(key)
    if choice and any(_names_another(key, choice, pair) for pair in answer.pairs):
        answer.doubt = "could also be a system's name"
    elif choice:
        answer.reading = strength + choice
    elif answer.pairs and all(key in map(answer_key, pair) for pair in answer.pairs):
        if re.fullmatch(r"-?\d", key):
            answer.doubt = "could be a code or a system's name"
        else:
            answer.reading = SYSTEM + answer.text


def _names_another(key: str, choice: Choice, pair: tuple[str, ...]) -> bool:
    """With a system named "A" or "Model A" shown second, the answer "A" could be for either."""
    label = _label(key)
    for side, name in zip(CHOICES, map(answer_key, pair), strict=False):
        named = _label(name)
        if side != choice and (name == key or (label and named and label.code == named.code)):
            return True
    return False


def _scales(answers: Collection[Answer], whole: dict[str, str]) -> set[str]:
    """The label series that may be rating scales: beside a 3 or a C, a 2 or a B may mean equal."""
    scales = set()
    for answer in answers:
        key = answer_key(answer.text)
        if (answer.reading or "").startswith(SYSTEM):
            continue
        if label := _label(key):
            if answer.reading is None or whole.get(key, answer.reading) != answer.reading:
                scales.add(label.series)
        elif re.match(_NUMBER, key):  # Such as "3 (no difference)".
            scales.add(_BARE_NUMBERS)
    # Unless both 1 and 2 occur, the coding could be 0/1 or 1/2/3.
    if not {"1", "2"} <= {answer_key(answer.text) for answer in answers}:
        scales.add(_BARE_NUMBERS)
    return scales


@lru_cache(maxsize=4096)
def _label(key: str) -> _Label | None:
    found = _LABEL.fullmatch(key)
    return _Label(found[1] or "", found[2]) if found else None


@dataclass(frozen=True)
class Group:
    start: str
    answers: list[Answer]

    @property
    def count(self) -> int:
        return sum(answer.count for answer in self.answers)

    @property
    def reading(self) -> str | None:
        return self.answers[0].reading

    @property
    def doubtful(self) -> list[Answer]:
        """Those whose start is part of a sentence, the ones that name both sides first."""
        found = [answer for answer in self.answers if answer.runs_on]
        return sorted(found, key=lambda answer: not answer.names_other_side)

    @property
    def suggestion(self) -> str | None:
        """The side that the start names, if nearly all give it as a verdict and then a reason."""
        if self.reading or len(self.doubtful) > len(self.answers) / 10:
            return None
        return "a" if self.start[-1] in "aA1" else "b"


def in_words(reading: str | None) -> str:
    return _IN_WORDS.get(reading) or f"The system {str(reading).removeprefix(SYSTEM)}"


def grouped(answers: Iterable[Answer]) -> tuple[list[Group], list[Answer]]:
    """The groups, and the answers in none: unread ones first, then the most common."""
    by_start = defaultdict(list)
    for answer in answers:
        start = answer.start if answer.reading else answer.opening
        by_start[answer_key(start), answer.reading].append(answer)
    groups, single = [], []
    for (start, reading), members in by_start.items():
        if start and (reading or len(members) >= _FEWEST_IN_A_GROUP):
            groups.append(Group(members[0].start or members[0].opening, members))
        else:
            single += members
    groups.sort(key=lambda group: answer_key(group.start))
    single.sort(key=lambda answer: (bool(answer.reading), -answer.count))
    return groups, single


def note_on(answer: Answer) -> str:
    if not (answer.start or (answer.opening and not answer.reading)):
        return answer.doubt
    notes = (
        "check: its start is part of a sentence" * answer.runs_on,
        "names both stories" * answer.names_other_side,
    )
    return "; ".join(filter(None, notes))
