"""Read an answer that was typed or coded elsewhere as a choice."""

import re
from functools import lru_cache

from planwrite.votes import Choice

_NOUN = r"(?:text|story|model|system|option|response|answer|output)"
_SIDES: dict[Choice, str] = {"a": "a|1", "b": "b|2"}
_WORDS: dict[Choice, str] = {
    "a": "a|1|left|first",
    "b": "b|2|right|second",
    "equal": r"equal|tied?|draw|same|both|neither|=|tie\W*both ?bad\W*",
}
# "Text 1 and Text 2 are alike" and "Text 1 is worse" name a side without choosing it.
_NOT_A_CHOICE = r"\s*(?:(?:and|or|vs)\b|[&/]|(?:is|was) (?:worse|not\b))"


@lru_cache(maxsize=4096)
def read_choice(answer: str) -> Choice | None:
    """A side's label, alone or, as in "Text 2. It flows better", at the start of free text."""
    answer = answer.strip().lower()
    for choice, words in _WORDS.items():
        if re.fullmatch(rf"(?:{words})(?: wins?| is better|\.0?)?", answer):
            return choice
    for choice, labels in _SIDES.items():
        if re.match(rf"{_NOUN}[ _-]*(?:{labels})\b(?!{_NOT_A_CHOICE})", answer):
            return choice
    return None
