"""Attention over a pool of cached tokens that many sequences share.

Keys and values are bfloat16, with elements `i` and `i + size / 2` of a head in one 32-bit word.
Rows attend in groups, so a prompt that they share is read once. A token that a row cannot see
adds an exact zero, so a row's result does not depend on its group.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, prange, types
from numba.core import cgutils
from numba.extending import intrinsic

from planwrite.models.cpu.activation import decay
from planwrite.models.interface import Floats, Integers, Words

GROUP = 4
HEAD_SIZE_UNIT = 32
# The pool grows a page at a time, so that memory is taken only as it is used.
_PAGE = 64
_FETCH_DISTANCE = 16
_LANES = HEAD_SIZE_UNIT // 2
_WORDS = ir.VectorType(ir.IntType(32), _LANES)
_FLOATS = ir.VectorType(ir.FloatType(), _LANES)


class Attention:
    def __init__(
        self, rotary: Sequence[int], key_heads: int, frequencies: Floats, capacity: int
    ) -> None:
        """`rotary` says, for each layer, whether it turns queries and keys by their position."""
        self._rotary, layers = rotary, len(rotary)
        self._frequencies, self._size = frequencies, 2 * len(frequencies)
        self._key_heads = key_heads
        self._layer_words = key_heads * _PAGE * self._size
        self._page_words = layers * self._layer_words
        pool = np.zeros(-(-capacity // _PAGE) * self._page_words + _LANES, np.uint32)
        self._pool = pool[-pool.ctypes.data % 64 // 4 :]  # Heads start on cache lines.

    def over(self, paths: Sequence[Integers]) -> Callable[[int, Floats], Floats]:
        """Attention, given a layer and its queries, keys and values, for each path's last slot."""
        angles = np.outer([len(path) - 1 for path in paths], self._frequencies.astype(np.float64))
        turns = np.stack([np.cos(angles), np.sin(angles)], axis=1).astype(np.float32)
        no_turns = np.zeros_like(turns)
        no_turns[:, 0] = 1
        own = self._offsets(np.array([path[-1] for path in paths]))
        groups = [_merge(paths[first : first + GROUP]) for first in range(0, len(paths), GROUP)]
        offsets = self._offsets(np.concatenate([slots for slots, _ in groups]))
        visible = np.concatenate([visible for _, visible in groups])
        bounds = np.cumsum([0, *(len(slots) for slots, _ in groups)])
        kernel = _kernel(self._size)

        def attend(layer: int, projected: Floats) -> Floats:
            heads = projected.reshape(len(projected), -1, self._size)
            pool = self._pool[layer * self._layer_words :]
            mixed: Floats = kernel(
                heads,
                self._key_heads,
                turns if self._rotary[layer] else no_turns,
                pool,
                own,
                offsets,
                visible,
                bounds,
            )
            return mixed.reshape(len(projected), -1)

        return attend

    def memory_of(self, slot: int) -> Words:
        """A view of a token's keys and values, [heads of all layers, words]."""
        page = self._pool[slot // _PAGE * self._page_words :][: self._page_words]
        return page.view(np.int32).reshape(-1, _PAGE, self._size)[:, slot % _PAGE]

    def _offsets(self, slots: Integers) -> Integers:
        return slots // _PAGE * self._page_words + slots % _PAGE * self._size


def _merge(paths: Sequence[Integers]) -> tuple[Integers, Floats]:
    """The slots of all the paths, once each and in order of position, and who sees each."""
    table = np.full((max(map(len, paths)), GROUP), -1)
    for row, path in enumerate(paths):
        table[: len(path), row] = path
    same = table[:, :, None] == table[:, None, :]
    first = (same.argmax(axis=2) == np.arange(GROUP)) & (table >= 0)
    return table[first], same[first].astype(np.float32)


@cache
def _kernel(size: int) -> Any:
    @njit(parallel=True, nogil=True, cache=True)
    def attend(
        heads: Floats, key_heads: int, turns: Floats, pool: Any,
        own: Integers, offsets: Integers, visible: Floats, bounds: Integers,
    ) -> Floats:  # fmt: skip
        """`heads` is [rows, query heads then key heads then value heads, size]."""
        query_heads = heads.shape[1] - 2 * key_heads
        mixed = np.zeros((len(heads), query_heads, size), np.float32)
        sharing = query_heads // key_heads
        for key_head in prange(key_heads):
            cached = pool[key_head * _PAGE * size :]
            for row in range(len(own)):
                key = heads[row, query_heads + key_head]
                _rotate(key, turns[row], key)
                _store(key, cached[own[row] :])
                _store(
                    heads[row, query_heads + key_heads + key_head], cached[own[row] + size // 2 :]
                )
            queries, sums = np.zeros((GROUP, size), np.float32), np.empty((GROUP, size), np.float32)
            for head in range(key_head * sharing, (key_head + 1) * sharing):
                for group in range(len(bounds) - 1):
                    first, start, stop = group * GROUP, bounds[group], bounds[group + 1]
                    rows = min(GROUP, len(own) - first)
                    for row in range(rows):
                        _rotate(heads[first + row, head], turns[first + row], queries[row])
                    weights = np.empty((stop - start, GROUP), np.float32)
                    _score(queries, cached, offsets[start:stop], weights, size)  # type: ignore[call-arg]
                    totals = _soften(weights, visible[start:stop], size**-0.5)
                    _mix(sums, cached[size // 2 :], offsets[start:stop], weights, size)
                    for row in range(rows):
                        for i in range(size):
                            mixed[first + row, head, i] = sums[row, i] * totals[row]
        return mixed

    return attend


@njit(cache=True)
def _rotate(head: Floats, turn: Floats, out: Floats) -> None:
    half = len(head) // 2
    for i in range(half):
        low, high, cosine, sine = head[i], head[half + i], turn[0, i], turn[1, i]
        out[i], out[half + i] = low * cosine - high * sine, high * cosine + low * sine


@njit(cache=True)
def _store(head: Floats, words: Any) -> None:
    bits, half = head.view(np.uint32), len(head) // 2
    for i in range(half):
        words[i] = (bits[i] + 0x8000) >> 16 | (bits[half + i] + 0x8000) & 0xFFFF0000


@njit(cache=True, error_model="numpy")
def _soften(scores: Floats, visible: Floats, scale: float) -> tuple[Any, ...]:
    """Turn scores into softmax weights. Each row's must be multiplied by what is returned."""
    flat, seen, hidden = scores.reshape(-1), visible.reshape(-1), np.float32(-1e30)
    for i in range(len(flat)):
        flat[i] = flat[i] * np.float32(scale) if seen[i] else hidden
    a = b = c = d = hidden
    for i in range(len(scores)):
        a, b = max(a, scores[i, 0]), max(b, scores[i, 1])
        c, d = max(c, scores[i, 2]), max(d, scores[i, 3])
    for i in range(len(scores)):
        scores[i, 0], scores[i, 1] = a - scores[i, 0], b - scores[i, 1]
        scores[i, 2], scores[i, 3] = c - scores[i, 2], d - scores[i, 3]
    for i in range(len(flat)):
        flat[i] = decay(flat[i]) * seen[i]
    a = b = c = d = np.float32(0)
    for i in range(len(scores)):
        a, b, c, d = a + scores[i, 0], b + scores[i, 1], c + scores[i, 2], d + scores[i, 3]
    return 1 / a, 1 / b, 1 / c, 1 / d


class _Emitter:
    """The arguments of `_score` and `_mix`, as vectors."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        self._builder = builder
        rows, self._pool, self._offsets, self.weights = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args[:4], arguments, strict=False)
        )
        self.vectors: int = signature.args[4].literal_value // _LANES
        self.tokens = cgutils.for_range(builder, self._offsets.nitems)
        start = builder.bitcast(rows.data, _FLOATS.as_pointer())
        self.rows = [
            [cgutils.gep(builder, start, row * self.vectors + i) for i in range(self.vectors)]
            for row in range(GROUP)
        ]

    def head_of(self, token: Any) -> list[Any]:
        builder = self._builder
        offset = builder.load(builder.gep(self._offsets.data, [token]))
        start = builder.bitcast(builder.gep(self._pool.data, [offset]), _WORDS.as_pointer())
        words = [
            builder.load(cgutils.gep(builder, start, i), align=4) for i in range(self.vectors // 2)
        ]
        lows = [builder.shl(word, _WORDS(16)) for word in words]
        highs = [builder.and_(word, _WORDS(-0x10000)) for word in words]
        return [builder.bitcast(bits, _FLOATS) for bits in lows + highs]

    def fetch_ahead(self, token: Any) -> None:
        """Start loading a later token's key and value. The processor cannot guess their place."""
        builder, count, word = self._builder, self._offsets.nitems, _WORDS.element
        later = builder.add(token, count.type(_FETCH_DISTANCE))
        later = builder.select(builder.icmp_signed("<", later, count), later, token)
        offset = builder.load(builder.gep(self._offsets.data, [later]))
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        prefetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        start = builder.bitcast(builder.gep(self._pool.data, [offset]), cgutils.voidptr_t)
        for line in range(self.vectors):
            builder.call(prefetch, [cgutils.gep(builder, start, 64 * line), *map(word, (0, 2, 1))])

    def weights_of(self, token: Any) -> Any:
        group = ir.VectorType(_FLOATS.element, GROUP).as_pointer()
        return self._builder.gep(self._builder.bitcast(self.weights.data, group), [token])

    def multiply_add(self, first: Any, second: Any, total: Any) -> Any:
        product = self._builder.fmul(first, second, flags=["contract"])
        return self._builder.fadd(product, total, flags=["contract"])

    def pick(self, first: Any, second: Any, lanes: Sequence[int]) -> Any:
        picks = ir.VectorType(_WORDS.element, len(lanes))(list(lanes))
        return self._builder.shuffle_vector(first, second, picks)


@intrinsic(prefer_literal=True)
def _score(_: Any, queries: Any, keys: Any, offsets: Any, scores: Any, size: Any) -> Any:
    """scores[token, row] = queries[row] · the token's key."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        code = _Emitter(context, builder, signature, arguments)
        rows = [[builder.load(vector, align=4) for vector in row] for row in code.rows]

        def add_neighbours(first: Any, second: Any) -> Any:
            even, odd = (code.pick(first, second, range(i, 2 * _LANES, 2)) for i in (0, 1))
            return builder.fadd(even, odd)

        with code.tokens as loop:
            code.fetch_ahead(loop.index)
            key, dots = code.head_of(loop.index), []
            for row in rows:
                dots.append(_FLOATS(None))
                for query_part, key_part in zip(row, key, strict=True):
                    dots[-1] = code.multiply_add(query_part, key_part, dots[-1])
            folded = add_neighbours(add_neighbours(*dots[:2]), add_neighbours(*dots[2:]))
            for _ in range(2):
                folded = add_neighbours(folded, folded)
            builder.store(code.pick(folded, folded, range(GROUP)), code.weights_of(loop.index), 4)

    return types.void(queries, keys, offsets, scores, size), emit


@intrinsic(prefer_literal=True)
def _mix(_: Any, sums: Any, values: Any, offsets: Any, weights: Any, size: Any) -> Any:
    """sums[row] = the sum over tokens of weights[token, row] times the token's value."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        code = _Emitter(context, builder, signature, arguments)
        totals = [
            [cgutils.alloca_once_value(builder, _FLOATS(None)) for _ in row] for row in code.rows
        ]
        with code.tokens as loop:
            value = code.head_of(loop.index)
            group = builder.load(code.weights_of(loop.index), align=4)
            for row, row_totals in enumerate(totals):
                weight = code.pick(group, group, [row] * _LANES)
                for part, total in zip(value, row_totals, strict=True):
                    builder.store(code.multiply_add(weight, part, builder.load(total)), total)
        for row_totals, row_sums in zip(totals, code.rows, strict=True):
            for total, out in zip(row_totals, row_sums, strict=True):
                builder.store(builder.load(total), out, align=4)

    return types.void(sums, values, offsets, weights, size), emit
