"""Index the k-mers of a sequence by a counting sort, and screen hits by their flanks.

A bucket may hold other k-mers than the one asked for, so a hit is a seed to be checked.

The index can keep the symbols on both sides of each k-mer, two bits to a symbol, so that a screen
reads consecutive memory and tests several hits at once. Folding a larger alphabet into two bits
can hide a mismatch but never make one, so the screen loses nothing that its limit allows.
"""

from typing import Any, NamedTuple

import numpy as np

from seqpat.compute import simd
from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import at, lanes, load, put
from seqpat.core import Array
from seqpat.errors import LimitError
from seqpat.kmers.codes import Coder
from seqpat.kmers.indexes import POSITION_BITS, PositionIndex
from seqpat.kmers.rolling import bucket_of, is_whole, key_of, moved_to, roll, window_at

FLANK = 32  # the most symbols in a flank: two bits of each fill a machine word
AHEAD = 16  # k-mers between fetching a bucket and using it: about the fetches a core keeps open
_FLANK_REGISTERS = {64: -2, 32: 1, 16: 2}[simd.REGISTER_BYTES]  # for FLANK bytes; -2 is a half
_SPARE_FLANKS = 32  # a screen loads whole registers, also past the last entry


class Seeding(NamedTuple):
    """Which k-mers are indexed, and what is kept beside them."""

    coder: Coder
    step: int = 1
    """One starts at every this many positions."""
    flank: int = 0
    """The symbols kept on each side. If any are, pad the codes with `FLANK` more at each end."""


def index_positions(codes: Array, borders: Array, seeding: Seeding) -> PositionIndex:
    """Index the k-mers from the first of these rising borders to the last, that cross none."""
    if len(codes) >> POSITION_BITS:
        raise LimitError(f"an index of words holds at most {(1 << POSITION_BITS) - 1:,} symbols")
    size = int(borders[-1] - borders[0])
    count = max(0, (size - seeding.coder.k) // seeding.step + 1)
    # Over two buckets to an entry keep collisions rare; more than one to a k-mer would stay empty.
    bits = min((seeding.coder.kinds - 1).bit_length(), (size // seeding.step).bit_length() + 1)
    index = PositionIndex(
        starts=np.zeros((1 << bits) + 2, np.uint32),
        positions=np.empty(count, np.uint32),
        flanks=np.zeros(2 * count * bool(seeding.flank) + _SPARE_FLANKS, np.uint64),
    )
    _build(codes, borders, seeding, index, np.zeros(count + AHEAD, np.uint32))
    return index


@piece
def _no_kmer(index: PositionIndex) -> int:
    """The empty bucket, whose number is also that of the real ones."""
    return len(index.starts) - 2


@piece
def fill_buckets(
    coder: Coder, index: PositionIndex, codes: Array, first: int, step: int, count: int, out: Array
) -> None:
    """The buckets of `count` k-mers, `step` apart."""
    nothing, window = _no_kmer(index), window_at(first)
    for row in range(count):
        if step == 1 and row:
            window = roll(coder, window, codes)
        else:
            window = moved_to(coder, window, codes, first + row * step)
        bucket = bucket_of(coder, key_of(coder, window), nothing)
        put(out, row, bucket if is_whole(coder, window) else nothing)


@piece
def entries_of(index: PositionIndex, bucket: int) -> tuple[int, int]:
    """Where a bucket starts and ends. Signed, or Numba's differences would be unsigned."""
    return np.int64(at(index.starts, bucket)), np.int64(at(index.starts, bucket + 1))  # type: ignore[return-value]


@piece
def flank_at(codes: Array, start: int) -> Any:
    """`FLANK` symbols, as bytes."""
    return load(codes, start, simd.wide(np.uint8, _FLANK_REGISTERS))


@piece
def packed(codes: Array, start: int) -> Any:
    """The lowest bit of `FLANK` symbols, and above those their second bit."""
    symbols = flank_at(codes, start)
    return simd.bits(symbols & 1 != 0) | simd.bits(symbols & 2 != 0) << np.uint64(FLANK)


@bare_kernel
def _build(
    codes: Array, borders: Array, seeding: Seeding, index: PositionIndex, buckets: Array
) -> None:
    """`buckets` is zeroed scratch for each k-mer, and `AHEAD` more."""
    (coder, step, flank), starts = seeding, index.starts
    first, count, nothing = at(borders, 0), len(buckets) - AHEAD, _no_kmer(index)
    fill_buckets(coder, index, codes, first, step, count, buckets)
    for border in borders:
        crossing = max((border - coder.k - first) // step + 1, 0)
        for row in range(crossing, min((border - 1 - first) // step + 1, count)):
            put(buckets, row, nothing)
    for row in range(count):
        simd.prefetch(starts, at(buckets, row + AHEAD))
        put(starts, at(buckets, row), at(starts, at(buckets, row)) + 1)
    put(starts, nothing, 0)
    for bucket in range(1, len(starts)):
        put(starts, bucket, at(starts, bucket) + at(starts, bucket - 1))
    # Each bucket fills from its end, which leaves `starts` at its start.
    for row in range(count - 1, -1, -1):
        simd.prefetch(starts, at(buckets, max(row - AHEAD, 0)))
        soon = np.int64(at(starts, at(buckets, max(row - AHEAD // 2, 0)))) - 1
        simd.prefetch(index.positions, soon)
        if flank:
            simd.prefetch(index.flanks, 2 * soon)
        if at(buckets, row) != nothing:
            entry, position = np.int64(at(starts, at(buckets, row))) - 1, first + row * step
            put(starts, at(buckets, row), entry)
            put(index.positions, entry, position)
            if flank:
                put(index.flanks, 2 * entry, packed(codes, position - flank))
                put(index.flanks, 2 * entry + 1, packed(codes, position + coder.k))


@piece
def flanks_at(seeding: Seeding, index: PositionIndex, codes: Array, position: int) -> Any:
    """A vector of a query k-mer's left and right flanks by turns, for `screen`."""
    left = simd.splat(index.flanks, packed(codes, position - seeding.flank))
    return simd.select(simd.iota(left) & 1 == 0, left, packed(codes, position + seeding.coder.k))


@piece
def screen(
    seeding: Seeding, index: PositionIndex, flanks: Any, mismatches: int, entry: int, end: int
) -> Any:
    """Bit 2n is set if the n-th entry from this one has a flank with at most so many mismatches.

    It tests `lanes(flanks) // 2` entries, or those before `end`. Without flanks, all pass.
    """
    different = load(index.flanks, 2 * entry if seeding.flank else 0, flanks) ^ flanks
    different = (different | different >> FLANK) & ((1 << seeding.flank) - 1)
    close = simd.bits(simd.popcount(different) <= mismatches)
    within = (1 << 2 * min(end - entry, lanes(flanks) // 2)) - 1
    return (close | close >> np.uint64(1)) & np.uint64(within & 0x5555)  # the even bits
