"""When a winner may be named, however often the report is read while the votes come in.

With no true difference, a test's z score times the root of the share of judgments that are in
moves like Brownian motion. A flat barrier for that motion is O'Brien and Fleming's boundary.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtri

from planwrite.significance import holm

KEPT_FOR_THE_END = 0.8
"""The share of the error that the test on all planned judgments gets."""

_LEVELS = np.logspace(0, -100, 10_000)
# By reflection, a path touches height h and ends below z as often as it ends above 2h - z. These
# heights give such paths the rest of the error.
_BARRIERS = (
    -(ndtri(_LEVELS * KEPT_FOR_THE_END / 2) + ndtri(_LEVELS * (1 - KEPT_FOR_THE_END) / 2)) / 2
)


def watched(p_value: float | None, share_in: float) -> float | None:
    """The lowest level whose boundary the test is beyond, with this share of the judgments in."""
    if p_value is None:
        return None
    if share_in >= 1:
        return min(1.0, p_value / KEPT_FOR_THE_END)
    return float(np.interp(-ndtri(p_value / 2) * np.sqrt(share_in), _BARRIERS, _LEVELS))


def adjusted(p_values: Sequence[float | None], primary: int | None) -> list[float | None]:
    """The test at index `primary` has all the error, and hands it on only if it passes."""
    if primary is None:
        return holm(p_values)
    gate, others = p_values[primary], holm([*p_values[:primary], *p_values[primary + 1 :]])
    gated = [None if p is None or gate is None else max(p, gate) for p in others]
    return [*gated[:primary], gate, *gated[primary:]]
