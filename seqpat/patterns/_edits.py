"""Kernels for search with edits: a vector filter for short pieces, and an exact pass after it."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from seqpat.alignment._edit import advance
from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import (
    REGISTER_BYTES,
    aligned,
    at,
    bits,
    gather_lanes,
    iota,
    load,
    lookup,
    minimum,
    popcount,
    put,
    splat,
    store,
    wide,
)
from seqpat.core import Array
from seqpat.patterns._fold import append, fold, listed
from seqpat.patterns.symbol_sets import CLASSES

_REGISTERS = 4 if REGISTER_BYTES == 64 else 2  # AVX-512 has twice as many to spare
_LANES = _REGISTERS * REGISTER_BYTES // 4
_BLOCK = 16  # ends that pass or fail together
_RUN_UP = 64  # no match of a piece is longer
_STRIDE = 2080  # not a power of two, which would put every lane in one set of the cache


class PieceTables(NamedTuple):
    """A piece of under 32 positions takes the top rows of a word, below rows that match all."""

    tables: Array
    """Each piece's rows that accept each class."""
    rows: Array
    allowed: Array


class ShapeTables(NamedTuple):
    """A slot for each code, and the positions that accept each slot, read both ways."""

    slots: Array
    forward: Array
    backward: Array
    length: int
    anchored: bool


def screen(pieces: PieceTables, symbols: int, codes: Array, span: range) -> Array:
    """Columns (piece, first, stop) of the stretches in which a match of a piece may end."""
    stride = min(_STRIDE, -(-len(span) // (_LANES * _BLOCK)) * _BLOCK)
    chunk = aligned(_LANES * stride + _RUN_UP, np.uint8)
    columns = aligned(_LANES * (stride + _RUN_UP) // 4, np.uint32)
    scratch = chunk, chunk.view(np.uint32), columns, np.empty(stride // _BLOCK, np.uint64)
    fill = _screen(16 if symbols <= 16 else CLASSES)
    return listed(lambda out: fill(pieces, codes, span.start, span.stop, *scratch, out), 3)


@piece
def _list_runs(passed: Array, which: int, first: int, out: Array, count: int) -> int:
    """Append the runs of blocks that passed. A lane's blocks follow those of the lane before."""
    some = np.uint64(0)
    for block in range(len(passed)):
        some |= at(passed, block)
    for lane in range(_LANES):
        bit, start = np.uint64(1) << np.uint64(lane), first + lane * len(passed) * _BLOCK
        length = 0
        for block in range(len(passed) + 1 if some & bit else 0):
            if block < len(passed) and at(passed, block) & bit:
                length += _BLOCK
            elif length:
                stop = start + block * _BLOCK
                count, length = append(out, count, (which, stop - length, stop)), 0
    return count


@cache
def _screen(symbols: int) -> Callable[..., int]:
    registers = symbols * 4 // REGISTER_BYTES

    @bare_kernel
    def fill(
        pieces: PieceTables,
        codes: Array,
        begin: int,
        end: int,
        chunk: Array,
        quads: Array,
        columns: Array,
        passed: Array,
        out: Array,
    ) -> int:
        tables, rows, allowed = pieces
        stride, none, count = len(passed) * _BLOCK, wide(columns, _REGISTERS), 0
        for first in range(begin, end, _LANES * stride):
            # Each lane takes a stretch of the text, four symbols to a word.
            fold(codes, first - _RUN_UP, chunk)
            for quad in range((stride + _RUN_UP) // 4):
                store(
                    columns, quad * _LANES, gather_lanes(quads, iota(none) * (stride // 4) + quad)
                )
            for which in range(len(rows)):
                table = load(tables, which * CLASSES, wide(tables, registers))
                rises, falls, holds_above = splat(none, at(rows, which)), none, none + 1
                score = popcount(rises)
                for block in range(-_RUN_UP // _BLOCK, len(passed)):
                    least, quad = ~none, (block * _BLOCK + _RUN_UP) // 4
                    for step in range(_BLOCK):
                        symbol = load(columns, (quad + step // 4) * _LANES, none) >> step % 4 * 8
                        equal = lookup(table, symbol & symbols - 1)
                        rises, falls, holds, losses = advance(
                            equal, rises, falls, holds_above, none
                        )
                        score += (~holds >> 31) - (losses >> 31)
                        least = minimum(least, score)
                    put(passed, max(block, 0), bits(least <= at(allowed, which)))
                count = _list_runs(passed, which, first, out, count)
        return count

    return fill


@piece
def _restart(state: Array) -> None:
    for word in range(len(state)):
        put(state, 2 * word, ~np.uint64(0))
        put(state, 2 * word + 1, 0)


@piece
def _step(table: Array, slot: int, state: Array, length: int, anchored: bool) -> int:
    """Take one symbol of the text, and give the change in the whole pattern's distance."""
    hold, loss = np.uint64(not anchored), np.uint64(0)
    for word in range(len(state)):
        equal, top = at(table, slot * len(state) + word), np.uint64(min(63, length - 1 - 64 * word))
        rises, falls, holds, losses = advance(
            equal, at(state, 2 * word), at(state, 2 * word + 1), hold, loss
        )
        put(state, 2 * word, rises)
        put(state, 2 * word + 1, falls)
        hold, loss = holds >> top & np.uint64(1), losses >> top & np.uint64(1)
    return 1 - int(np.int64(hold + loss))


@piece
def _start(codes: Array, floor: int, end: int, edits: int, shape: ShapeTables, state: Array) -> int:
    """Of the starts that reach this end in so many edits, the one nearest the pattern's length."""
    slots, _, backward, length, _ = shape
    _restart(state)
    score, best = length, 0
    for taken in range(1, min(length + edits, end - floor) + 1):
        score += _step(backward, at(slots, at(codes, end - taken)), state, length, True)
        if score == edits and abs(taken - length) <= abs(best - length):
            best = taken
    return end - best


def best_ends(codes: Array, stretches: Array, shape: ShapeTables, most: int) -> Array:
    """Columns (start, end, edits) for each end that is within `most`, and beside no better one.

    A stretch is its record's first and last possible end, then its own.
    """
    states = np.empty((2, shape.forward.shape[1], 2), np.uint64)
    return listed(
        lambda out: _best_ends(codes, stretches, shape, most, states[0], states[1], out), 3
    )


@bare_kernel
def _best_ends(
    codes: Array,
    stretches: Array,
    shape: ShapeTables,
    most: int,
    ahead: Array,
    back: Array,
    out: Array,
) -> int:
    slots, forward, _, length, anchored = shape
    count = 0
    for row in range(0, stretches.size, 4):
        floor, ceiling = at(stretches, row), at(stretches, row + 1)
        first, last = at(stretches, row + 2), at(stretches, row + 3)
        _restart(ahead)
        before = score = length
        for end in range(floor if anchored else max(floor, first - 1 - length - most), last + 1):
            after = score
            if end < ceiling:
                after += _step(forward, at(slots, at(codes, end)), ahead, length, anchored)
            if end >= first and score <= most and (score <= min(before, after) or first == last):
                start = floor if anchored else _start(codes, floor, end, score, shape, back)
                count = append(out, count, (start, end, score))
            before, score = score, after
    return count


@bare_kernel
def keep_best(groups: Array, ends: Array, edits: Array, order: Array, kept: Array) -> None:
    """Take hits in this order, but none that ends within their summed edits of one taken.

    The hits lie sorted by group and end, and the order has those with fewer edits first.
    """
    for hit in order:
        free = True
        for direction in (-1, 1):
            other = hit + direction
            while free and 0 <= other < len(ends) and at(groups, other) == at(groups, hit):
                apart = abs(at(ends, other) - at(ends, hit))
                if apart > 2 * at(edits, hit):
                    break
                free = not at(kept, other) or apart > at(edits, hit) + at(edits, other)
                other += direction
        put(kept, hit, free)
