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
"""When sampling, a k-mer with more hits than this is used so seldom that it averages this many."""
_DIAGONALS_A_TILE = 4
"""A tile is about a pixel, so a sample stops following hits there once so many runs cross it."""
_GROUP = 4
"""Entries that are sampled together, whatever a register holds, so that machines agree."""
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
        count = min(block, last - first)
        fill_buckets(seeding.coder, index, plane.a, first, 1, count + AHEAD, buckets)
        for k in range(count):
            simd.prefetch(index.starts, at(buckets, k + AHEAD))
            if seeding.flank:
                soon = 2 * entries_of(index, at(buckets, k + AHEAD // 2))[0]
                simd.prefetch(index.flanks, soon)
                simd.prefetch(index.flanks, soon + 8)
                simd.prefetch(index.flanks, soon + 15)
            start, end = entries_of(index, at(buckets, k))
            i, skip = first + k, 1
            credit = min(credit + allowance, most)
            usual = sampling.hits if credit > 0 else HITS_A_ROW
            if sampling.tile and end - start > usual:
                draw = hashed(np.uint64(i + (sampling.seed << 32)))
                chance: Any = np.int64(draw >> np.uint64(32))
                if chance * min(end - start, most) >> 32 >= usual:
                    continue
                skip = (end - start + most - 1) // most
                start += _GROUP * (chance % skip)
            flanks = flanks_at(seeding, index, plane.a, i)
            for group in range(start, end, _GROUP * skip):
                for entry in range(group, group + _GROUP, lanes(flanks) // 2):
                    hits = screen(seeding, index, flanks, mismatches, entry, max(end, entry))
                    while hits:
                        passed = entry + simd.trailing_zeros(hits) // 2
                        j: Any = np.int64(at(index.positions, passed))
                        hits, credit = simd.without_lowest(hits), credit - 1
                        _try_hit(plane, table, sink, sampling, done, i, j, length)
        if is_full(sink):
            return
