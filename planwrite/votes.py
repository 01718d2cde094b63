"""A vote: one rater's answer to one question about one pair."""

from typing import Literal, NamedTuple, get_args

Choice = Literal["a", "b", "equal"]
CHOICES: tuple[Choice, ...] = get_args(Choice)
Strength = Literal["", "slightly", "much"]
Pick = Literal["a", "b", "equal", "much-a", "slightly-a", "slightly-b", "much-b"]
"""What a rater ticks: a choice, with its strength if the question is graded."""
GRADES: tuple[Pick, ...] = ("much-a", "slightly-a", "equal", "slightly-b", "much-b")
OVERALL = "overall"

_PARTS: dict[str, tuple[Choice, Strength]] = {
    **{choice: (choice, "") for choice in CHOICES},
    "much-a": ("a", "much"),
    "slightly-a": ("a", "slightly"),
    "slightly-b": ("b", "slightly"),
    "much-b": ("b", "much"),
}
PICKS = tuple(_PARTS)


def choice_and_strength(pick: str) -> tuple[Choice, Strength]:
    return _PARTS[pick]


class Vote(NamedTuple):
    item: str
    prompt: str
    rater: str
    """Empty if the raters are not known."""
    system_a: str
    """The system whose story was shown first."""
    system_b: str
    aspect: str
    choice: Choice
    strength: Strength = ""
    writer_a: str = ""
    writer_b: str = ""
    details: tuple[tuple[str, str], ...] = ()
    """Names and values, such as a genre, by which a report can be split."""


BASIC_FIELDS = Vote._fields[:7]
OPTIONAL_FIELDS = ("strength", "writer_a", "writer_b")
