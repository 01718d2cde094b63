"""Multiply rounded inputs by rounded weights, with this processor's own instructions.

Sums are exact integers, so a row's result does not depend on the rows beside it. AVX2 multiplies
bytes into 16-bit sums, and widening those costs as much again, so it is done once for a whole run.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, prange, types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from planwrite.models.interface import Floats

ROWS = 4
"""Rows are multiplied this many at a time, so their count must be a multiple of it."""
RUN = 8
"""In words of four bytes. Two of each word's products go to one 16-bit sum, and two to another."""

_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
INSTRUCTIONS = next((name for name in ("avx512vnni", "avx2") if f"+{name}" in _FEATURES), "plain")
# A tile's sums must fit in registers: ROWS x _VECTORS of them, each with LANES outputs.
LANES, _VECTORS = {"avx512vnni": (16, 4), "avx2": (8, 2), "plain": (4, 2)}[INSTRUCTIONS]
COLUMNS = LANES * _VECTORS
# x86 takes one side unsigned: the weights. Each sum starts by taking off what that will add.
BIAS = 0 if INSTRUCTIONS == "plain" else 128
_IS_NARROW = INSTRUCTIONS == "avx2"
_BYTES = ir.VectorType(ir.IntType(8), LANES * 4)
_HALVES = ir.VectorType(ir.IntType(16), LANES * 2)
_SUMS = ir.VectorType(ir.IntType(32), LANES)


@njit(nogil=True, cache=True)
def in_tiles(rounded: Any) -> Any:
    """[tiles, runs, 1 + words, ROWS]. A run's first word is what its sums start from.

    With 32-bit sums, the whole row is one run.
    """
    count, depth = len(rounded), rounded.shape[1] // 4
    length = RUN if _IS_NARROW else depth
    tiles = np.empty((count // ROWS, depth // length, 1 + length, ROWS), np.int32)
    for row in range(count):
        own, words, inputs = tiles[row // ROWS], rounded[row].view(np.int32), rounded[row]
        for run in range(len(own)):
            first = second = 0
            for word in range(length):
                at = run * length + word
                own[run, 1 + word, row % ROWS] = words[at]
                first -= BIAS * (inputs[4 * at] + inputs[4 * at + 1])
                second -= BIAS * (inputs[4 * at + 2] + inputs[4 * at + 3])
            # In 16 bits it may wrap round, and then the run wraps it back.
            own[run, 0, row % ROWS] = (
                first & 0xFFFF | second << 16 if _IS_NARROW else first + second
            )
    return tiles


@njit(parallel=True, nogil=True, cache=True)
def multiply(tiles: Any, input_scales: Floats, packed: Any, scales: Floats) -> Floats:
    count, depth = len(input_scales), packed.shape[1] // COLUMNS
    outputs = np.empty((count, len(scales)), np.float32)
    # Between them, the tiles of one block fetch the next block from memory.
    fetch_step = -(-LANES * 4 * ROWS // count)
    for block in prange(len(packed)):
        sums = np.empty((ROWS, COLUMNS), np.int32)
        first = block * COLUMNS
        block_scales = scales[first:]
        for top in range(0, count, ROWS):
            fetch = depth * LANES * 4 * top // count, fetch_step
            _tile(tiles[top // ROWS], packed[block], sums, fetch)  # type: ignore[call-arg]
            for row in range(ROWS):
                out, scale = outputs[top + row, first:], input_scales[top + row]
                for i in range(COLUMNS):
                    out[i] = np.float32(sums[row, i]) * block_scales[i] * scale
    return outputs


@intrinsic
def _tile(_: Any, inputs: Any, block: Any, sums: Any, fetch: Any) -> Any:
    """A tile of inputs times a block of weights, [_VECTORS, depth, LANES] words of 4."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        tile, weights, out = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args[:3], arguments, strict=False)
        )
        runs, lines, _ = cgutils.unpack_tuple(builder, tile.shape)
        fetch_from, fetch_step = cgutils.unpack_tuple(builder, arguments[3])
        number, word = runs.type, _SUMS.element
        length = number(RUN) if _IS_NARROW else builder.sub(lines, number(1))
        depth = builder.mul(runs, length)
        vectors = builder.bitcast(weights.data, _BYTES.as_pointer())
        results = builder.bitcast(out.data, _SUMS.as_pointer())
        places = [(row, line) for row in range(ROWS) for line in range(_VECTORS)]
        totals = {p: builder.gep(results, [number(n)]) for n, p in enumerate(places)}
        partial = {place: cgutils.alloca_once(builder, _SUMS) for place in places}

        def at(line: int, index: Any) -> Any:
            return builder.gep(vectors, [builder.add(builder.mul(depth, number(line)), index)])

        def spread(words: Any, row: int) -> Any:
            four = builder.load(builder.gep(words, [number(row)]))
            lane = builder.insert_element(_SUMS(None), four, word(0))
            return builder.shuffle_vector(lane, lane, _SUMS(None))

        def fetch_ahead(index: Any) -> None:
            ahead = builder.add(fetch_from, builder.mul(fetch_step, index))
            for line in range(_VECTORS, 2 * _VECTORS):
                start = builder.bitcast(at(line, number(0)), cgutils.voidptr_t)
                hints = builder.gep(start, [ahead]), word(0), word(2), word(1)
                _call(builder, "prefetch.p0", ir.VoidType(), *hints)

        def add_word(starts: Any, first: Any, offset: Any, *, fetches: bool) -> None:
            index = builder.add(first, offset)
            if fetches:
                fetch_ahead(index)
            columns = [builder.load(at(line, index), align=4) for line in range(_VECTORS)]
            words = builder.gep(starts, [builder.mul(builder.add(offset, number(1)), number(ROWS))])
            for row in range(ROWS):
                inputs = builder.bitcast(spread(words, row), _BYTES)
                for line, column in enumerate(columns):
                    own = partial[row, line]
                    builder.store(_add_products(builder, builder.load(own), column, inputs), own)

        for total in totals.values():
            builder.store(_SUMS(None), total, align=4)
        with cgutils.for_range(builder, runs) as run:
            first = builder.mul(run.index, length)
            starts = builder.gep(
                tile.data, [builder.mul(builder.add(first, run.index), number(ROWS))]
            )
            for (row, _), own in partial.items():
                builder.store(spread(starts, row), own)
            if _IS_NARROW:
                for offset in range(RUN):  # Two of AVX2's vectors fill a cache line.
                    add_word(starts, first, number(offset), fetches=offset % 2 == 0)
            else:
                with cgutils.for_range(builder, length) as loop:
                    add_word(starts, first, loop.index, fetches=True)
            for place, total in totals.items():
                widened = _widened(builder, builder.load(partial[place]))
                builder.store(builder.add(builder.load(total, align=4), widened), total, align=4)

    return types.void(inputs, block, sums, fetch), emit


def _add_products(builder: Any, sums: Any, weights: Any, inputs: Any) -> Any:
    """Add to each lane the products of its four weights and four inputs."""
    if INSTRUCTIONS == "avx512vnni":
        return _call(builder, "x86.avx512.vpdpbusd.512", _SUMS, sums, weights, inputs)
    if _IS_NARROW:
        pairs = _call(builder, "x86.avx2.pmadd.ub.sw", _HALVES, weights, inputs)
        added = builder.add(builder.bitcast(sums, _HALVES), pairs)
        # This emits nothing. It stops LLVM from putting the additions off, and running out of
        # registers for the products.
        return builder.asm(ir.FunctionType(_SUMS, [_HALVES]), "", "=x,0", [added], True)

    def add_neighbours(vector: Any, wider: Any) -> Any:
        picks = ir.VectorType(_SUMS.element, vector.type.count // 2)
        even, odd = (
            builder.shuffle_vector(vector, vector, picks([*range(first, vector.type.count, 2)]))
            for first in (0, 1)
        )
        return builder.add(builder.sext(even, wider), builder.sext(odd, wider))

    wide = ir.VectorType(_HALVES.element, LANES * 4)
    products = builder.mul(builder.sext(inputs, wide), builder.sext(weights, wide))
    pairs = add_neighbours(products, ir.VectorType(_SUMS.element, LANES * 2))
    return builder.add(sums, add_neighbours(pairs, _SUMS))


def _widened(builder: Any, sums: Any) -> Any:
    if not _IS_NARROW:
        return sums
    return _call(builder, "x86.avx2.pmadd.wd", _SUMS, builder.bitcast(sums, _HALVES), _HALVES(1))


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(function, arguments)
