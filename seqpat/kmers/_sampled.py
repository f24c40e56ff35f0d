"""Kernels that look hashes up among sorted entries, and list their positions."""

import numpy as np

from seqpat.compute import simd
from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import at, prefetch
from seqpat.core import Array
from seqpat.kmers.seeding import AHEAD, FLANK, flank_at


@piece
def _first_from(entries: Array, low: int, high: int, value: np.uint64) -> int:
    while low < high:
        middle = low + high >> 1
        low, high = (middle + 1, high) if at(entries, middle) < value else (low, middle)
    return low


@bare_kernel
def find_spans(
    entries: Array, starts: Array, shift: int, mask: np.uint64, hashes: Array, spans: Array
) -> None:
    """For each hash, its first entry and how many it has."""
    last, top = len(hashes) - 1, np.uint64(shift)
    for k in range(len(hashes)):
        prefetch(starts, at(hashes, min(k + AHEAD, last)) >> top)
        prefetch(entries, at(starts, at(hashes, min(k + AHEAD // 2, last)) >> top))
        bucket = np.int64(at(hashes, k) >> top)
        low = _first_from(entries, at(starts, bucket), at(starts, bucket + 1), at(hashes, k))
        high = _first_from(entries, low, at(starts, bucket + 1), at(hashes, k) | mask)
        spans[k, 0], spans[k, 1] = low, high - low


@bare_kernel
def list_hits(
    entries: Array,
    mask: np.uint64,
    spans: Array,
    places: Array,
    a: Array,
    b: Array,
    k: int,
    alike: int,
    out: Array,
) -> int:
    """Rows `(a, b, k)` of the hits with at least `alike` identical pairs in their two flanks."""
    count = 0
    for row in range(len(places)):
        j, soon = at(places, row), min(row + 2, len(places) - 1)
        prefetch(entries, spans[min(row + 4, len(places) - 1), 0])
        for entry in range(spans[soon, 0], spans[soon, 0] + spans[soon, 1] * (alike > 0)):
            prefetch(a, np.int64(at(entries, entry) & mask) - FLANK)
            prefetch(a, np.int64(at(entries, entry) & mask) + FLANK)
        for entry in range(spans[row, 0], spans[row, 0] + spans[row, 1]):
            i, same = np.int64(at(entries, entry) & mask), alike
            if alike and min(i, j, len(a) - i - k, len(b) - j - k) >= FLANK:
                left = simd.bits(flank_at(a, i - FLANK) == flank_at(b, j - FLANK))
                right = simd.bits(flank_at(a, i + k) == flank_at(b, j + k))
                same = np.int64(simd.popcount(left | right << np.uint64(FLANK)))
            if same >= alike:
                out[count, 0], out[count, 1], out[count, 2] = i, j, k
                count += 1
    return count
