"""An 8-bit linear layer, compiled for this processor by Numba.

Inputs and weights are both turned by a Hadamard transform before they are rounded. Their product
stays the same, but the few huge activations that would swamp an 8-bit scale are spread thin.
"""

from typing import Any

import numpy as np
from numba import njit, prange

from planwrite.models.cpu.tiles import BIAS, COLUMNS, LANES, RUN, in_tiles, multiply
from planwrite.models.interface import Floats, Words

# As a vector, neither side of a run's sum is longer than this, or 2 more once it is rounded.
# So the sum is at most 181 times 181, which fits in 16 bits.
_LONGEST = 179
# Mixing closer neighbours than this would not vectorise.
_SHORTEST_STRIDE = 16
_HUGE_PAGE = 2**21


class Linear:
    def __init__(self, words: Words, outputs: int, norm_epsilon: float = 0.0) -> None:
        """`words` are from `rounded_layer`. With an epsilon, inputs are RMS-normalised first."""
        self._outputs, self._epsilon = outputs, norm_epsilon
        columns = _columns(outputs)
        self._packed = words[:-columns].reshape(columns // COLUMNS, -1)
        self._scales = words[-columns:].view(np.float32)

    def __call__(self, inputs: Floats) -> Floats:
        rounded, scales = _quantise(inputs, self._epsilon, False)
        outputs: Floats = multiply(in_tiles(rounded), scales, self._packed, self._scales)
        return np.ascontiguousarray(outputs[:, : self._outputs])


def rounded_layer(weight: Floats) -> Words:
    """Of [outputs, inputs]: the weights in the order that they are read, and then their scales."""
    columns, words = _columns(len(weight)), _aligned(layer_words(*weight.shape))
    if spare := columns - len(weight):
        weight = np.pad(weight, ((0, spare), (0, 0)))
    rounded, words[-columns:].view(np.float32)[:] = _quantise(weight, 0.0, True)
    tiles = rounded.view(np.int32).reshape(columns // LANES, LANES, -1).transpose(0, 2, 1)
    words[:-columns].reshape(tiles.shape)[...] = tiles
    return words


def layer_words(outputs: int, inputs: int) -> int:
    return _columns(outputs) * (_depth(inputs) + 1)


def _columns(outputs: int) -> int:
    return outputs + -outputs % COLUMNS


@njit(cache=True)
def _depth(width: int) -> int:
    """The words that hold that many bytes, in whole runs."""
    return -(-width // (4 * RUN)) * RUN


def _aligned(count: int) -> Words:
    """Room that starts on a huge page if it fills one, or else on a cache line."""
    boundary = _HUGE_PAGE if 4 * count >= 2 * _HUGE_PAGE else 64
    room = np.empty(count + boundary // 4, np.int32)
    return room[-room.ctypes.data % boundary // 4 :][:count]


@njit(parallel=True, nogil=True, cache=True, fastmath=True)
def _quantise(rows: Floats, norm_epsilon: float, are_weights: bool) -> tuple[Any, Floats]:
    count, width = rows.shape
    rounded, scales = np.empty((count, 4 * _depth(width)), np.int8), np.empty(count, np.float32)
    for row in prange(count):
        values = np.zeros(rounded.shape[1], np.float32)
        for i in range(width):
            values[i] = rows[row, i]
        scale = _turn(values[:width], norm_epsilon)
        step = _step(values, are_weights)
        inverse, bias, out = np.float32(1 / step), np.int32(BIAS * are_weights), rounded[row]
        for i in range(len(values)):
            out[i] = np.int32(np.rint(values[i] * inverse)) + bias
        scales[row] = step * scale
    return rounded, scales


@njit(cache=True, fastmath=True)
def _turn(values: Floats, norm_epsilon: float) -> float:
    """In place. Returns what the values must still be multiplied by."""
    width, scale = len(values), 1.0
    if norm_epsilon:
        squares = np.float32(0)
        for value in values:
            squares += value * value
        scale /= np.sqrt(squares / width + norm_epsilon)
    span = width
    while span % 2 == 0 and span >= 2 * _SHORTEST_STRIDE:
        for start in range(0, width, span):
            low, high = values[start : start + span // 2], values[start + span // 2 : start + span]
            for i in range(span // 2):
                low[i], high[i] = low[i] + high[i], low[i] - high[i]
        span //= 2
        scale *= 0.5**0.5
    return scale


@njit(cache=True, fastmath=True)
def _step(values: Floats, are_weights: bool) -> float:
    """The finest rounding with which nothing overflows."""
    pairs, squares = np.empty((2, len(values) // 2), np.float32)
    for i in range(len(pairs)):
        first, second = values[2 * i], values[2 * i + 1]
        pairs[i], squares[i] = first + second, first * first + second * second
    runs = np.zeros((len(squares) // (2 * RUN), 2), np.float32)
    for run in range(len(runs)):
        for word in range(RUN):
            for half in range(2):
                runs[run, half] += squares[2 * (RUN * run + word) + half]
    step = max(_largest(values) / 127, np.sqrt(_largest(runs.ravel())) / _LONGEST, 1e-22)
    # AVX2 clips the sum of two neighbours' products to 16 bits.
    return float(step if are_weights else max(step, _largest(pairs) / 127))


@njit(cache=True, fastmath=True)
def _largest(values: Floats) -> float:
    # Without their sign bit, floats order as integers do, and that comparison vectorises.
    bits, top = values.view(np.int32), np.int32(0)
    for i in range(len(bits)):
        top = max(top, np.int32(bits[i] & 0x7FFFFFFF))
    return float(np.int32(top).view(np.float32))
