"""Numbers and lists in a sentence."""

from collections.abc import Iterable


def number_of(number: int, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith("y") else noun + "s"
    return f"{number:,} {noun if number == 1 else plural}"


def listed(items: Iterable[str]) -> str:
    """Each item once: "a, b and c"."""
    *most, last = dict.fromkeys(items)
    return f"{', '.join(most)} and {last}" if most else last
