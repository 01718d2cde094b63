"""A vote: one rater's answer to one question about one pair."""

from typing import Literal, NamedTuple, get_args

Choice = Literal["a", "b", "equal"]
CHOICES: tuple[Choice, ...] = get_args(Choice)
OVERALL = "overall"


class Vote(NamedTuple):
    item: str
    prompt: str
    rater: str
    system_a: str
    """The system whose story was shown first."""
    system_b: str
    aspect: str
    choice: Choice
