"""Pair like words of three amino acids, and screen each pair by the ungapped score around it.

All the places of one word meet all the places of the words like it. So the first lie in lanes, with
a profile of their surroundings, and a column of a whole register of pairs costs two operations.
"""

from typing import Any, NamedTuple

import numpy as np

from seqpat.alignment._strip import small_table_row
from seqpat.alignment.scheme import SMALL_TABLE
from seqpat.compute import simd
from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.scalars import signed
from seqpat.compute.simd import at, bits, load, prefetch, put, store, trailing_zeros, without_lowest
from seqpat.core import PROTEIN, Array
from seqpat.kmers import PositionIndex
from seqpat.kmers.seeding import AHEAD, entries_of
from seqpat.searching.fast._tiles import SEEDS, Tiles, judge
from seqpat.searching.fast.layout import Layout
from seqpat.searching.fast.sieve import ALIKE, LOWEST, Sieve

_COLUMNS = 48  # around a word
_BEFORE = _COLUMNS // 2 - 2
_AMINO_ACIDS = 20
_ROWS = len(PROTEIN) + 1
_LANES = max(simd.REGISTER_BYTES, 32)
_REGISTERS = _LANES // simd.REGISTER_BYTES
_UNIT = 8  # bytes in which offsets count, so that they fit 16 bits
_AT_ONCE = 4  # sums that do not wait for each other
_MOST_PARTNERS = 1 << 12  # laid out at once


class Side(NamedTuple):
    codes: Array
    words: PositionIndex
    table: Array
    """With a row for each of its symbols."""
    shift: int
    """That of its positions in a seed."""


class Room(NamedTuple):
    """Scratch."""

    partners: Array
    """The positions of the words like the one in the lanes."""
    offsets: Array
    """For each column around those, where its symbol's scores lie in the profile."""
    flanks: Array
    profile: Array
    """By symbol, column and lane."""
    seeds: Array

    @classmethod
    def beside(cls, few: Side) -> "Room":
        return cls(
            np.zeros(len(few.words.positions) + AHEAD, np.uint32),
            simd.aligned((_MOST_PARTNERS + _AT_ONCE) * _COLUMNS, np.uint16),
            simd.aligned(_COLUMNS * _LANES, np.uint8),
            simd.aligned(_ROWS * _COLUMNS * _LANES, np.int8),
            np.empty(SEEDS + _AT_ONCE * _LANES, np.int64),
        )


@piece
def _bytes() -> Any:
    return simd.wide(np.int8, _REGISTERS)


@piece
def _reaching(table: Array, symbol: int, score: int) -> Any:
    """A bit for each amino acid that scores at least this with the symbol."""
    enough = small_table_row(table, symbol) >= min(max(score, LOWEST), 127)
    return bits(enough) & np.uint64((1 << _AMINO_ACIDS) - 1)


@piece
def _partners(table: Array, word: int, index: PositionIndex, out: Array) -> int:
    """List the positions of the words that are this one, or score enough with it."""
    x, y, z = word // _AMINO_ACIDS**2, word // _AMINO_ACIDS % _AMINO_ACIDS, word % _AMINO_ACIDS
    count = 0
    for first in range(_AMINO_ACIDS):
        for second in range(_AMINO_ACIDS):
            begun = at(table, x * SMALL_TABLE + first) + at(table, y * SMALL_TABLE + second)
            itself = np.uint64(((first == x) & (second == y)) << z)
            thirds = _reaching(table, z, ALIKE - begun) | itself
            while thirds:
                third, thirds = signed(trailing_zeros(thirds)), without_lowest(thirds)
                other = (first * _AMINO_ACIDS + second) * _AMINO_ACIDS + third
                begin, end = entries_of(index, other)
                for entry in range(begin, end):
                    put(out, count + entry - begin, at(index.positions, entry))
                count += end - begin
    return count


@piece
def _lay_out(codes: Array, first: int, count: int, room: Room) -> None:
    for k in range(count):
        prefetch(codes, at(room.partners, first + k + AHEAD))
        start = at(room.partners, first + k) - _BEFORE
        for column in range(_COLUMNS):
            offset = (at(codes, start + column) * _COLUMNS + column) * _LANES
            put(room.offsets, k * _COLUMNS + column, offset // _UNIT)


@piece
def _profile(table: Array, side: Side, first: int, filled: int, room: Room) -> None:
    positions = side.words.positions
    for lane in range(filled):
        prefetch(side.codes, at(positions, min(first + lane + _LANES, len(positions) - 1)))
        start = at(positions, first + lane) - _BEFORE
        for column in range(_COLUMNS):
            put(room.flanks, column * _LANES + lane, at(side.codes, start + column))
    for row in range(_ROWS):
        scores = small_table_row(table, row)
        for column in range(_COLUMNS):
            symbols = load(room.flanks, column * _LANES, _bytes())
            store(room.profile, (row * _COLUMNS + column) * _LANES, simd.lookup(scores, symbols))


@piece
def _step(room: Room, place: int, state: Any) -> Any:
    """The score that ends in one more column, and the best so far. Zero is stored as `LOWEST`."""
    scores = load(room.profile, _UNIT * at(room.offsets, place), _bytes())
    score = simd.add_saturating(state[0], scores)
    return score, simd.maximum(state[1], score)


@piece
def _screened(room: Room, k: int, least: int) -> Any:
    """For `_AT_ONCE` partners from the kth, a bit for each lane that passes."""
    lowest = simd.splat(_bytes(), LOWEST)
    w = x = y = z = lowest, lowest
    for place in range(k * _COLUMNS, (k + 1) * _COLUMNS):
        w, x = _step(room, place, w), _step(room, place + _COLUMNS, x)
        y, z = _step(room, place + 2 * _COLUMNS, y), _step(room, place + 3 * _COLUMNS, z)
    cut = least + LOWEST
    return bits(w[1] >= cut), bits(x[1] >= cut), bits(y[1] >= cut), bits(z[1] >= cut)


@bare_kernel
def pair_words(
    sieve: Sieve,
    a: Layout,
    b: Layout,
    few: Side,
    many: Side,
    span: tuple[int, int],
    room: Room,
    tiles: Tiles,
) -> None:
    """Judge the seeds of a span of the words of `many`, which is a or b."""
    used = 0
    for word in range(*span):
        begin, end = entries_of(many.words, word)
        total = _partners(many.table, word, few.words, room.partners) if end > begin else 0
        for done in range(0, total, _MOST_PARTNERS):
            count = min(total - done, _MOST_PARTNERS)
            _lay_out(few.codes, done, count, room)
            for first in range(begin, end, _LANES):
                filled = min(_LANES, end - first)
                _profile(few.table, many, first, filled, room)
                for k in range(0, count, _AT_ONCE):
                    found = _screened(room, k, sieve.screen)
                    for step in range(min(_AT_ONCE, count - k)):
                        passed = found[step] & ~np.uint64(0) >> np.uint64(64 - filled)
                        i = signed(at(room.partners, done + k + step)) << few.shift
                        while passed:
                            j = signed(at(many.words.positions, first + trailing_zeros(passed)))
                            put(room.seeds, used, i | j << many.shift)
                            used, passed = used + 1, without_lowest(passed)
                    if used >= SEEDS:
                        judge(sieve, a, b, room.seeds[:used], tiles)
                        used = 0
    judge(sieve, a, b, room.seeds[:used], tiles)
