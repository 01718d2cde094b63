"""An 8-bit linear layer, compiled for this processor by Numba.

Inputs and weights are both turned by a Hadamard transform before they are rounded. Their product
stays the same, but the few huge activations that would swamp an 8-bit scale are spread thin.
Sums are exact integers, so a row's result does not depend on the rows beside it.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, prange, types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from planwrite.models.interface import Floats, Words

ROWS = 4
"""Rows are multiplied this many at a time, so their count must be a multiple of it."""

_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
INSTRUCTIONS = next((name for name in ("avx512vnni", "avx2") if f"+{name}" in _FEATURES), "plain")
# A tile's sums must fit in registers: ROWS x _VECTORS of them, each with _LANES outputs.
_LANES, _VECTORS = {"avx512vnni": (16, 4), "avx2": (8, 2), "plain": (4, 2)}[INSTRUCTIONS]
_COLUMNS = _LANES * _VECTORS
# x86 takes its inputs unsigned.
_BIAS = 0 if INSTRUCTIONS == "plain" else 128
# Mixing closer neighbours than this would not vectorise.
_SHORTEST_STRIDE = 16
_HUGE_PAGE = 2**21
_BYTES = ir.VectorType(ir.IntType(8), _LANES * 4)
_SUMS = ir.VectorType(ir.IntType(32), _LANES)


class Linear:
    def __init__(self, outputs: int, inputs: int, norm_epsilon: float = 0.0) -> None:
        """Blank until `round` is called or `words` is filled.

        With an epsilon, inputs are RMS-normalised first.
        """
        self.shape, self._epsilon = (outputs, inputs), norm_epsilon
        columns = outputs + -outputs % _COLUMNS
        self.words = _aligned(columns * (inputs // 4 + 2))
        """All that the layer knows."""
        packed, scales, self._bias_sums = np.split(self.words, [-2 * columns, -columns])
        self._packed = packed.reshape(-1, _COLUMNS * inputs // 4)
        self._scales = scales.view(np.float32)

    def round(self, weight: Floats) -> None:
        """`weight` is [outputs, inputs]."""
        if spare := len(self._scales) - len(weight):
            weight = np.pad(weight, ((0, spare), (0, 0)))
        rounded, self._scales[:] = _quantise(weight, 0, 0.0, True)
        self._bias_sums[:] = rounded.sum(axis=1, dtype=np.int32) * _BIAS
        tiles = rounded.view(np.int32).reshape(-1, _LANES, self.shape[1] // 4).transpose(0, 2, 1)
        self._packed.reshape(tiles.shape)[...] = tiles

    def __call__(self, inputs: Floats) -> Floats:
        rounded, scales = _quantise(inputs, _BIAS, self._epsilon, False)
        outputs: Floats = _multiply(
            rounded.view(np.int32), scales, self._packed, self._scales, self._bias_sums
        )
        return np.ascontiguousarray(outputs[:, : self.shape[0]])


def _aligned(count: int) -> Words:
    """Room that starts on a huge page if it fills one, or else on a cache line."""
    boundary = _HUGE_PAGE if 4 * count >= 2 * _HUGE_PAGE else 64
    room = np.empty(count + boundary // 4, np.int32)
    return room[-room.ctypes.data % boundary // 4 :][:count]


@njit(parallel=True, nogil=True, cache=True, fastmath=True)
def _quantise(rows: Floats, bias: int, norm_epsilon: float, paired: bool) -> tuple[Any, Floats]:
    count, width = rows.shape
    rounded, scales = np.empty((count, width), np.int8), np.empty(count, np.float32)
    for row in prange(count):
        scales[row] = _quantise_row(rows[row].copy(), rounded[row], bias, norm_epsilon, paired)
    return rounded, scales


@njit(cache=True, fastmath=True)
def _quantise_row(
    values: Floats, rounded: Any, bias: int, norm_epsilon: float, paired: bool
) -> float:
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
    # Without their sign bit, floats order as integers do, and that comparison vectorises.
    bits, top = values.view(np.int32), np.int32(0)
    for i in range(width):
        top = max(top, np.int32(bits[i] & 0x7FFFFFFF))
    largest = max(float(np.int32(top).view(np.float32)), 1e-20)
    if paired:
        # AVX2 adds two neighbours' products in 16 bits. With their sum in 8, that cannot overflow.
        for i in range(0, width, 2):
            largest = max(largest, abs(values[i] + values[i + 1]))
    step = largest / 127
    inverse = np.float32(1 / step)
    for i in range(width):
        rounded[i] = np.int32(np.rint(values[i] * inverse)) + np.int32(bias)
    return float(step * scale)


@njit(parallel=True, nogil=True, cache=True)
def _multiply(inputs: Any, input_scales: Floats, packed: Any, scales: Floats, bias: Any) -> Floats:
    count, depth = inputs.shape
    outputs = np.empty((count, len(scales)), np.float32)
    # Between them, the tiles of one block fetch the next block from memory.
    fetch_step = -(-_LANES * 4 * ROWS // count)
    for block in prange(len(packed)):
        sums = np.empty((ROWS, _COLUMNS), np.int32)
        first = block * _COLUMNS
        block_scales, block_bias = scales[first:], bias[first:]
        for top in range(0, count, ROWS):
            fetch_from = depth * _LANES * 4 * top // count
            _tile(inputs[top:], packed[block], sums, fetch_from, fetch_step)  # type: ignore[call-arg]
            for row in range(ROWS):
                out, scale = outputs[top + row, first:], input_scales[top + row]
                for i in range(_COLUMNS):
                    exact = np.float32(np.int32(sums[row, i] - block_bias[i]))
                    out[i] = exact * block_scales[i] * scale
    return outputs


@intrinsic
def _tile(_: Any, inputs: Any, block: Any, sums: Any, fetch_from: Any, fetch_step: Any) -> Any:
    """The first ROWS inputs times a block of weights, [_VECTORS, depth, _LANES] words of 4."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        rows, weights, out = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args[:3], arguments, strict=False)
        )
        depth = builder.extract_value(rows.shape, 1)
        number, word = depth.type, _SUMS.element
        vectors = builder.bitcast(weights.data, _BYTES.as_pointer())
        totals = [cgutils.alloca_once_value(builder, _SUMS(None)) for _ in range(ROWS * _VECTORS)]
        with cgutils.for_range(builder, depth) as loop:

            def at(array: Any, line: int, offset: Any = loop.index) -> Any:
                return builder.gep(array, [builder.add(builder.mul(depth, number(line)), offset)])

            ahead = builder.add(arguments[3], builder.mul(arguments[4], loop.index))
            columns = [builder.load(at(vectors, line), align=4) for line in range(_VECTORS)]
            for line in range(_VECTORS, 2 * _VECTORS):
                start = builder.bitcast(at(vectors, line, number(0)), cgutils.voidptr_t)
                hints = builder.gep(start, [ahead]), word(0), word(2), word(1)
                _call(builder, "prefetch.p0", ir.VoidType(), *hints)
            for row in range(ROWS):
                four = builder.load(at(rows.data, row))
                lane = builder.insert_element(_SUMS(None), four, word(0))
                spread = builder.bitcast(builder.shuffle_vector(lane, lane, _SUMS(None)), _BYTES)
                for column, total in zip(columns, totals[row * _VECTORS :], strict=False):
                    builder.store(
                        _add_products(builder, builder.load(total), spread, column), total
                    )
        results = builder.bitcast(out.data, _SUMS.as_pointer())
        for index, total in enumerate(totals):
            builder.store(builder.load(total), builder.gep(results, [number(index)]), align=4)

    return types.void(inputs, block, sums, fetch_from, fetch_step), emit


def _add_products(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    """Add to each lane the products of its four inputs and four weights."""
    if INSTRUCTIONS == "avx512vnni":
        return _call(builder, "x86.avx512.vpdpbusd.512", _SUMS, sums, inputs, weights)
    halves = ir.VectorType(ir.IntType(16), _LANES * 2)
    if INSTRUCTIONS == "avx2":
        pairs = _call(builder, "x86.avx2.pmadd.ub.sw", halves, inputs, weights)
        return builder.add(sums, _call(builder, "x86.avx2.pmadd.wd", _SUMS, pairs, halves(1)))

    def add_neighbours(vector: Any, wider: Any) -> Any:
        picks = ir.VectorType(_SUMS.element, vector.type.count // 2)
        even, odd = (
            builder.shuffle_vector(vector, vector, picks([*range(first, vector.type.count, 2)]))
            for first in (0, 1)
        )
        return builder.add(builder.sext(even, wider), builder.sext(odd, wider))

    wide = ir.VectorType(halves.element, _LANES * 4)
    products = builder.mul(builder.sext(inputs, wide), builder.sext(weights, wide))
    pairs = add_neighbours(products, ir.VectorType(_SUMS.element, _LANES * 2))
    return builder.add(sums, add_neighbours(pairs, _SUMS))


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(function, arguments)
