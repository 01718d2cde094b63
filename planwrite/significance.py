"""The level of every test, and its adjustment when there are several."""

from collections.abc import Sequence

LEVEL = 0.05


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's step-down adjustment over the p-values that are defined."""
    tests = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, (p, index) in enumerate(tests):
        adjusted[index] = highest = max(highest, min(1.0, p * (len(tests) - rank)))
    return adjusted
