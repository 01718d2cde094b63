"""Figures as a table shows them."""

from collections.abc import Callable, Sequence

UNDEFINED = "n/a"


def percent(share: float | None) -> str:
    return UNDEFINED if share is None else f"{100 * share:z.1f}"


def two_places(value: float | None) -> str:
    return UNDEFINED if value is None else f"{value:z.2f}"


def p_value(value: float | None) -> str:
    return UNDEFINED if value is None else "<0.001" if value < 0.001 else f"{value:.3f}"


def interval(bounds: Sequence[float] | None, show: Callable[[float], str]) -> str:
    return " to ".join(map(show, bounds)) if bounds else UNDEFINED
