"""Look up shared k-mers, screen each hit by its flanks, and follow those that remain."""

from typing import Any, NamedTuple

import numpy as np

from seqpat.compute import simd
from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import at, lanes, put
from seqpat.core import Array
from seqpat.dotmatrix._follow import follow, is_full
from seqpat.dotmatrix.comparison import Plane, Sink
from seqpat.kmers import PositionIndex
from seqpat.kmers.rolling import hashed
from seqpat.kmers.seeding import AHEAD, Seeding, entries_of, fill_buckets, flanks_at, screen

HITS_A_ROW = 8
"""When sampling, a row tries so many of its k-mer's hits, from a place drawn at random.

Trying all the hits of a few rows would cost the same, but would draw those rows as stripes.
"""
_DIAGONALS_A_TILE = 4
"""A tile is about a pixel, so a sample stops following hits there once so many runs cross it."""
_SPARSE = 4
"""A small input's rows are too few to blur neighbouring hits, which would draw dashes. So if under
one in so many is tried, they are taken from all along B."""
_SURVEYED_HITS = 64
"""So many of a k-mer's hits stand for all, so that a repeat does not slow the survey."""


class Seeds(NamedTuple):
    """The k-mers of B that are indexed, and the hits that are followed."""

    seeding: Seeding
    mismatches: int
    """The most that the better flank may have."""


class Sampling(NamedTuple):
    tile: int
    """The side of the squares that share out the work; zero for no sampling."""
    hits: int
    """Stands for `HITS_A_ROW` in a small input, while few hits pass the screen."""
    seed: int
    spent: Array
    """The rows followed in each tile of the strip."""


@bare_kernel
def survey(
    codes: Array,
    first: int,
    step: int,
    seeds: Seeds,
    index: PositionIndex,
    buckets: Array,
    out: Array,
) -> None:
    """For k-mers `step` apart, the hits and an estimate of those that pass the screen."""
    seeding, mismatches = seeds
    fill_buckets(seeding.coder, index, codes, first, step, len(buckets), buckets)
    for k in range(len(buckets)):
        start, end = entries_of(index, at(buckets, k))
        flanks = flanks_at(seeding, index, codes, first + k * step)
        passed, tried = 0, min(end - start, _SURVEYED_HITS)
        for entry in range(start, start + tried, lanes(flanks) // 2):
            hits = screen(seeding, index, flanks, mismatches, entry, start + tried)
            passed += simd.popcount(hits)
        put(out, 2 * k, end - start)
        put(out, 2 * k + 1, passed * (end - start) / max(tried, 1))


@piece
def _try_hit(
    plane: Plane,
    table: Array | None,
    sink: Sink,
    sampling: Sampling,
    done: Array,
    i: int,
    j: int,
    length: int,
) -> None:
    """Follow the windows that hold the k-mer of this length at a[i] and b[j].

    `done` remembers how far some diagonals were followed. Forgetting one only repeats runs.
    """
    diagonal, stop, tile = j - i, min(i + 1, sink.last), sampling.tile
    high = len(plane.b) // max(tile, 1) + 1
    if tile:
        square = (stop - 1 - sink.first) // tile * high + j // tile
        if at(sampling.spent, square) >= _DIAGONALS_A_TILE * (tile + 2 * plane.window):
            return
    slot = 2 * (diagonal & (len(done) // 2 - 1))
    row = max(sink.first, i + length - plane.window)
    if at(done, slot) == diagonal:
        row = max(row, at(done, slot + 1))
    if row >= stop:
        return
    end = follow(plane, table, sink, diagonal, row, stop)
    put(done, slot, diagonal)
    put(done, slot + 1, end)
    if tile and end > stop + lanes(np.uint8):  # it went on along a run
        end = min(end, sink.last, len(plane.b) - diagonal)
        for row in range(stop, end, tile // 2):
            square = (row - sink.first) // tile * high + (row + diagonal) // tile
            put(sampling.spent, square, at(sampling.spent, square) + min(tile // 2, end - row))


@piece
def _first_tried(sampling: Sampling, i: int, start: int, end: int) -> Any:
    """The entry at which row i begins. Tries wrap round, so all entries have the same chance."""
    if not sampling.tile or end - start <= HITS_A_ROW:
        return start
    draw = hashed(np.uint64(i + (sampling.seed << 32))) >> np.uint64(32)
    return start + np.int64(draw * np.uint64(end - start) >> np.uint64(32))


@bare_kernel
def look_up(
    plane: Plane,
    table: Array | None,
    sink: Sink,
    seeds: Seeds,
    index: PositionIndex,
    sampling: Sampling,
    done: Array,
    buckets: Array,
) -> None:
    """Fill the sink from the k-mers of every window in its strip. The last two are scratch."""
    (seeding, mismatches), length = seeds, seeds.seeding.coder.k
    last, block = sink.last + plane.window - length, len(buckets) - AHEAD
    most, credit = HITS_A_ROW * sampling.tile // 2, 0
    allowance = HITS_A_ROW if seeding.flank else sampling.hits  # of hits that pass, for each row
    for first in range(sink.first, last, block):
        rows = min(block, last - first)
        fill_buckets(seeding.coder, index, plane.a, first, 1, rows + AHEAD, buckets)
        for k in range(rows):
            simd.prefetch(index.starts, at(buckets, k + AHEAD))
            if seeding.flank:
                start, end = entries_of(index, at(buckets, k + AHEAD // 2))
                soon = 2 * _first_tried(sampling, first + k + AHEAD // 2, start, end)
                simd.prefetch(index.flanks, soon)
                simd.prefetch(index.flanks, soon + 8)
                simd.prefetch(index.flanks, soon + 15)
                if end - start > 2 * HITS_A_ROW:  # a repeat, whose hits will pass
                    simd.prefetch(index.positions, soon // 2)
            start, end = entries_of(index, at(buckets, k))
            i, count = first + k, end - start
            credit = min(credit + allowance, most)
            entry, left, group, gap = _first_tried(sampling, i, start, end), count, count, 0
            if sampling.tile:
                left = min(count, sampling.hits if credit > 0 else HITS_A_ROW)
                if sampling.hits > HITS_A_ROW and count > _SPARSE * left:
                    group, gap = 1, count // left - 1
            flanks = flanks_at(seeding, index, plane.a, i)
            while left:
                n = min(left, group, end - entry, lanes(flanks) // 2)
                hits = screen(seeding, index, flanks, mismatches, entry, entry + n)
                while hits:
                    j: Any = np.int64(at(index.positions, entry + simd.trailing_zeros(hits) // 2))
                    hits, credit = simd.without_lowest(hits), credit - 1
                    _try_hit(plane, table, sink, sampling, done, i, j, length)
                entry, left = entry + n + gap, left - n
                entry -= count * (entry >= end)
        if is_full(sink):
            return
