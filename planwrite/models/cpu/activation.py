"""The feed-forward gate, and an exponential that vectorises."""

import numpy as np
from numba import njit, prange

from planwrite.models.interface import Floats

# The series of 2**x, highest power first. Its error is below 3e-6 within 0.5 of zero.
_SERIES = tuple(np.float32(np.log(2) ** n / np.prod(range(1, n + 1))) for n in range(5, -1, -1))
_LOG2_E = np.float32(np.log2(np.e))
_LOWEST_POWER = np.float32(-60)


@njit(cache=True, inline="always")
def decay(distance: np.float32) -> np.float32:
    """exp(-distance), for a distance of zero or more."""
    power = -distance * _LOG2_E
    power = power if power > _LOWEST_POWER else _LOWEST_POWER
    whole = np.rint(power)
    x, (a, b, c, d, e, f) = power - whole, _SERIES
    series = ((((a * x + b) * x + c) * x + d) * x + e) * x + f
    return np.float32(series * np.int32((np.int32(whole) + 127) << 23).view(np.float32))


@njit(parallel=True, nogil=True, cache=True, error_model="numpy")
def gate(projected: Floats) -> Floats:
    """SiLU of each row's first half, times its second half."""
    width, one = projected.shape[1] // 2, np.float32(1)
    gated = np.empty((len(projected), width), np.float32)
    for row in prange(len(projected)):
        gates, values, out = projected[row, :width], projected[row, width:], gated[row]
        for i in range(width):
            small = decay(abs(gates[i]))
            out[i] = gates[i] * values[i] * (one if gates[i] > 0 else small) / (one + small)
    return gated
