"""Look up shared words, screen each hit by its flanks, and follow those that remain.

The index keeps the letters on both sides of each word, two bits to a letter, so the screen reads
consecutive memory and tests several hits at once. Folding a larger alphabet into two bits can
hide a mismatch but never make one, so the screen loses nothing that its limit allows.
"""

from typing import Any, NamedTuple

import numpy as np

from seqpat.compute import simd
from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import at, lanes, load, put
from seqpat.core import Array
from seqpat.dotmatrix._follow import Plane, Sink, follow, is_full

FLANK = 32
HITS_A_ROW = 8
"""When sampling, a word with more hits than this is used so seldom that it averages this many."""
_DIAGONALS_A_TILE = 4
_FLANK_REGISTERS = {64: -2, 32: 1, 16: 2}[simd.REGISTER_BYTES]
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_AHEAD = 16


class Words(NamedTuple):
    length: int
    step: int
    """B is indexed at every this many positions."""
    known: int
    symbol_bits: int
    bucket_bits: int
    flank: int
    mismatches: int
    """The most that the better flank may have."""


class Index(NamedTuple):
    words: Words
    starts: Array
    """Where each bucket's entries start. One more bucket, for unknown symbols, is empty."""
    positions: Array
    flanks: Array
    """Left and right for each entry."""


class Sampling(NamedTuple):
    tile: int
    """The side of the squares that share out the work; zero for no sampling."""
    seed: int
    spent: Array
    """The rows followed in each tile of the strip."""


@piece
def _int(array: Array, k: int) -> Any:
    """Signed, since Numba's arithmetic on two unsigned numbers stays unsigned."""
    return np.int64(at(array, k))


@piece
def _hash(value: int, bits: int) -> Any:
    mixed = np.uint64(value) * _GOLDEN
    return np.int64((mixed ^ mixed >> np.uint64(32)) * _GOLDEN >> np.uint64(64 - bits))


@piece
def _fill_buckets(
    codes: Array, words: Words, start: int, step: int, count: int, out: Array
) -> None:
    """The buckets of `count` words, `step` apart."""
    bits = words.length * words.symbol_bits
    mask, symbol_mask = (1 << bits) - 1, (1 << words.symbol_bits) - 1
    word, unknown, read = 0, -1, start
    for k in range(count):
        first = start + k * step
        for position in range(max(read, first), first + words.length):
            code = _int(codes, position)
            word = (word << words.symbol_bits | code & symbol_mask) & mask
            unknown = position if code >= words.known else unknown
        read = first + words.length
        hashed = _hash(word, words.bucket_bits)
        bucket = word if bits <= words.bucket_bits else hashed
        put(out, k, bucket if unknown < first else 1 << words.bucket_bits)


@piece
def _flank(codes: Array, start: int) -> Any:
    letters = load(codes, start, simd.wide(np.uint8, _FLANK_REGISTERS))
    return simd.bits(letters & 1 != 0) | simd.bits(letters & 2 != 0) << np.uint64(FLANK)


@bare_kernel
def build_index(codes: Array, first: int, index: Index, buckets: Array) -> None:
    """Sort the words from `first` on by bucket. `buckets` is scratch for each of them."""
    words, starts, count = index.words, index.starts, len(buckets) - _AHEAD
    nothing = 1 << words.bucket_bits
    _fill_buckets(codes, words, first, words.step, count, buckets)
    for k in range(count):
        simd.prefetch(starts, at(buckets, k + _AHEAD))
        put(starts, at(buckets, k), at(starts, at(buckets, k)) + 1)
    put(starts, nothing, 0)
    for bucket in range(1, len(starts)):
        put(starts, bucket, at(starts, bucket) + at(starts, bucket - 1))
    for k in range(count - 1, -1, -1):
        simd.prefetch(starts, at(buckets, max(k - _AHEAD, 0)))
        soon = _int(starts, at(buckets, max(k - _AHEAD // 2, 0))) - 1
        simd.prefetch(index.flanks, 2 * soon)
        simd.prefetch(index.positions, soon)
        if at(buckets, k) != nothing:
            entry, position = _int(starts, at(buckets, k)) - 1, first + k * words.step
            put(starts, at(buckets, k), entry)
            put(index.positions, entry, position)
            put(index.flanks, 2 * entry, _flank(codes, position - words.flank))
            put(index.flanks, 2 * entry + 1, _flank(codes, position + words.length))


@piece
def _own_flanks(codes: Array, index: Index, position: int) -> Any:
    left = simd.splat(index.flanks, _flank(codes, position - index.words.flank))
    return simd.select(simd.iota(left) & 1 == 0, left, _flank(codes, position + index.words.length))


@piece
def _screen(index: Index, flanks: Any, entry: int, end: int) -> Any:
    """Bit 2k is set if the k-th entry from this one has a flank that is close enough."""
    different = load(index.flanks, 2 * entry, flanks) ^ flanks
    different = (different | different >> FLANK) & ((1 << index.words.flank) - 1)
    close = simd.bits(simd.popcount(different) <= index.words.mismatches)
    within = (1 << 2 * min(end - entry, lanes(flanks) // 2)) - 1
    return (close | close >> np.uint64(1)) & np.uint64(within & 0x5555)


@bare_kernel
def survey(codes: Array, first: int, step: int, index: Index, buckets: Array, out: Array) -> None:
    """For words `step` apart, the hits and an estimate of those that pass the screen."""
    _fill_buckets(codes, index.words, first, step, len(buckets), buckets)
    for k in range(len(buckets)):
        start = _int(index.starts, at(buckets, k))
        hits = _int(index.starts, _int(buckets, k) + 1) - start
        flanks, passed, tried = _own_flanks(codes, index, first + k * step), 0, min(hits, 64)
        for entry in range(start, start + tried, lanes(flanks) // 2):
            passed += simd.popcount(_screen(index, flanks, entry, start + tried))
        put(out, 2 * k, hits)
        put(out, 2 * k + 1, passed * hits / max(tried, 1))


@piece
def _try_hit(
    plane: Plane,
    table: Array | None,
    sink: Sink,
    sampling: Sampling,
    done: Array,
    hit: tuple[int, int, int],
) -> None:
    """Follow the windows that hold a shared word.

    `done` remembers how far some diagonals were followed. Forgetting one only repeats runs.
    """
    i, j, length = hit
    diagonal, stop, tile = j - i, min(i + 1, sink.last), sampling.tile
    slot = 2 * (diagonal & (len(done) // 2 - 1))
    row = max(sink.first, i + length - plane.window)
    if at(done, slot) == diagonal:
        row = max(row, at(done, slot + 1))
    if row >= stop:
        return
    high = len(plane.b) // max(tile, 1) + 1
    if tile:
        square = (stop - 1 - sink.first) // tile * high + j // tile
        if at(sampling.spent, square) >= _DIAGONALS_A_TILE * (tile + 2 * plane.window):
            return
    end = follow(plane, table, sink, diagonal, row, stop)
    put(done, slot, diagonal)
    put(done, slot + 1, end)
    if tile and end > stop + lanes(np.uint8):  # it went on along a run
        end = min(end, sink.last, len(plane.b) - diagonal)
        for row in range(stop, end, tile // 2):
            square = (row - sink.first) // tile * high + (row + diagonal) // tile
            put(sampling.spent, square, at(sampling.spent, square) + min(tile // 2, end - row))


@bare_kernel
def look_up(
    plane: Plane,
    table: Array | None,
    sink: Sink,
    index: Index,
    sampling: Sampling,
    done: Array,
    buckets: Array,
) -> None:
    """Fill the sink from the words of every window in its strip. The last two are scratch."""
    words, starts = index.words, index.starts
    last, block = sink.last + plane.window - words.length, len(buckets) - _AHEAD
    most = HITS_A_ROW * sampling.tile // 2
    for first in range(sink.first, last, block):
        count = min(block, last - first)
        _fill_buckets(plane.a, words, first, 1, count + _AHEAD, buckets)
        for k in range(count):
            simd.prefetch(starts, at(buckets, k + _AHEAD))
            soon = 2 * _int(starts, at(buckets, k + _AHEAD // 2))
            simd.prefetch(index.flanks, soon)
            simd.prefetch(index.flanks, soon + 8)
            simd.prefetch(index.flanks, soon + 15)
            start = _int(starts, at(buckets, k))
            end = _int(starts, _int(buckets, k) + 1)
            i, skip = first + k, 1
            if sampling.tile and end - start > HITS_A_ROW:
                chance = _hash(i + (sampling.seed << 32), 32)
                if chance * min(end - start, most) >> 32 >= HITS_A_ROW:
                    continue
                skip = (end - start + most - 1) // most
                start += 4 * (chance % skip)
            flanks = _own_flanks(plane.a, index, i)
            for group in range(start, end, 4 * skip):  # four entries, whatever a register holds
                for entry in range(group, group + 4, lanes(flanks) // 2):
                    hits = _screen(index, flanks, entry, max(end, entry))
                    while hits:
                        j = _int(index.positions, entry + simd.trailing_zeros(hits) // 2)
                        hits = simd.without_lowest(hits)
                        _try_hit(plane, table, sink, sampling, done, (i, j, words.length))
        if is_full(sink):
            return
