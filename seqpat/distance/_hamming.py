"""Masked Hamming distances on bit planes: a lane for each sequence, 64 positions to a word.

Plane 0 says which positions are known, and the others hold the bits of the codes.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import (
    REGISTER_BYTES,
    aligned,
    at,
    bits,
    convert,
    load,
    minimum,
    popcount,
    put,
    select,
    splat,
    store,
    wide,
)
from seqpat.core import Array, SequenceSet

_REGISTERS = 4 if REGISTER_BYTES == 64 else 2
"""Registers of sequences that are compared at once, to hide latency."""
_LANES = _REGISTERS * REGISTER_BYTES // 8
_PER_WORD = 64 // REGISTER_BYTES


class _Records(NamedTuple):
    codes: Array
    starts: Array


class _Workspace(NamedTuple):
    spare: Array
    """One sequence twice over, so that any shift of it lies in one piece."""
    row_words: Array
    column_words: Array
    rest: Array
    """The distances of a last group that does not fill the lanes."""


def hamming_distances(
    a: SequenceSet,
    rows: Array,
    b: SequenceSet,
    columns: Array,
    *,
    planes: int,
    shifts: Array,
    least: int,
    normalize: bool,
) -> Array:
    """The best over the shifts of each row, among those with `least` positions to compare."""
    length = int(a.lengths[0])
    size = (length + 63) // 64 * planes
    space = _Workspace(
        np.zeros(2 * length + 64, a.codes.dtype),
        np.empty(len(rows) * len(shifts) * size, np.uint64),
        aligned(_LANES * size, np.uint64),
        np.empty(_LANES),
    )
    out = np.empty((len(rows), len(columns)))
    sides = _Records(a.codes, a.offsets[rows]), _Records(b.codes, b.offsets[columns])
    _kernel(planes)(*sides, length, a.alphabet.known - 1, shifts, least, normalize, space, out)
    return out


@piece
def _pack(codes: Array, start: int, length: int, last: int, planes: int, into: Any) -> None:
    """Write a sequence's planes to (array, place, step). Reads up to 63 codes past its end."""
    words, place, step = into
    like = wide(np.uint8, _PER_WORD)
    for position in range(0, length, 64):
        symbols = load(codes, start + position, convert(like, codes))
        inside = ~np.uint64(0) >> np.uint64(max(0, position + 64 - length))
        put(words, place, bits(symbols <= last) & inside)
        for plane in range(1, planes):
            put(words, place + plane * step, bits(symbols & 1 << plane - 1 != 0))
        place += planes * step


@piece
def _twice(codes: Array, start: int, length: int, spare: Array) -> None:
    for position in range(length):
        put(spare, position, at(codes, start + position))
    for position in range(length):
        put(spare, length + position, at(codes, start + position))


@piece
def _compare(row_words: Array, start: int, column_words: Array, size: int, planes: int) -> Any:
    """In each lane, the positions that differ and those known on both sides."""
    differing = compared = like = wide(column_words, _REGISTERS)
    for word in range(0, size, planes):
        both = load(column_words, word * _LANES, like) & at(row_words, start + word)
        differ = like
        for plane in range(word + 1, word + planes):
            differ |= load(column_words, plane * _LANES, like) ^ at(row_words, start + plane)
        differing += popcount(differ & both)
        compared += popcount(both)
    return convert(differing, np.float64), convert(compared, np.float64)


@cache
def _kernel(planes: int) -> Callable[..., None]:
    @bare_kernel
    def fill(
        a: _Records,
        b: _Records,
        length: int,
        last: int,
        shifts: Array,
        least: int,
        normalize: bool,
        space: _Workspace,
        out: Array,
    ) -> None:
        (a_codes, a_starts), (b_codes, b_starts) = a, b
        spare, row_words, column_words, rest = space
        size, count = (length + 63) // 64 * planes, len(b_starts)
        for row in range(len(a_starts)):
            _twice(a_codes, at(a_starts, row), length, spare)
            for k in range(len(shifts)):
                into = row_words, (row * len(shifts) + k) * size, 1
                _pack(spare, at(shifts, k), length, last, planes, into)
        for first in range(0, count, _LANES):
            used = min(_LANES, count - first)
            for lane in range(used):
                _twice(b_codes, at(b_starts, first + lane), length, spare)
                _pack(spare, 0, length, last, planes, (column_words, lane, _LANES))
            for row in range(len(a_starts)):
                best = splat(wide(out, _REGISTERS), np.inf)
                for turn in range(row * len(shifts), (row + 1) * len(shifts)):
                    found, compared = _compare(row_words, turn * size, column_words, size, planes)
                    found = found / compared if normalize else found
                    best = select(compared >= least, minimum(best, found), best)
                best = select(best == np.inf, np.nan, best)
                if used == _LANES:
                    store(out, row * count + first, best)
                else:
                    store(rest, 0, best)
                    for lane in range(used):
                        put(out, row * count + first + lane, at(rest, lane))

    return fill
