"""Kernels that list a sample of DNA's seeds, look them up among sorted entries, and list hits."""

from typing import Any

import numpy as np

from seqpat.compute import simd
from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.scalars import signed
from seqpat.compute.simd import at, load, prefetch, put
from seqpat.core import Array
from seqpat.kmers.rolling import hashed
from seqpat.kmers.seeding import AHEAD, FLANK, flank_at, packed
from seqpat.kmers.spaced import PICKERS, Seed

NEARBY = 8  # entries that fill a cache line, and are searched at once
_PICKER = {64: -4, 32: -2, 16: 1}[simd.REGISTER_BYTES]  # registers for 16 bytes
_NEARBY = 8 * NEARBY // simd.REGISTER_BYTES


@piece
def _picked(seed: Seed, codes: Array, start: int) -> Any:
    """A bit for each of `FLANK` places, set if its first symbols hash below the sample's share."""
    mixed = simd.splat(flank_at(codes, start), 0)
    for k in range(PICKERS):
        picker = load(seed.pickers, 16 * k, simd.wide(np.uint8, _PICKER))
        mixed ^= simd.lookup(picker, flank_at(codes, start + k) & 3)
    return simd.bits(mixed <= seed.highest)


@bare_kernel
def list_seeds(
    seed: Seed, codes: Array, ends: Array, labels: Array, hashes: Array, places: Array
) -> int:
    """List the seeds that start before `len(places)`, in records with these ends.

    The codes go on for two flanks more, and the last end is not before the last start.
    """
    count = record = 0
    for start in range(0, len(places), FLANK):
        picked = _picked(seed, codes, start)
        while picked:
            place, picked = (
                start + signed(simd.trailing_zeros(picked)),
                simd.without_lowest(picked),
            )
            if place >= len(places):
                break
            while at(ends, record) <= place:
                record += 1
            key = packed(codes, place) & seed.compared
            put(hashes, count, hashed(key + hashed(np.uint64(at(labels, record)))))
            put(places, count, place)
            definite = signed(simd.trailing_zeros(simd.bits(flank_at(codes, place) > 3)))
            count += min(definite, at(ends, record) - place) >= seed.span
    return count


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
        prefetch(starts, at(hashes, min(k + 2 * AHEAD, last)) >> top)
        soon = at(starts, at(hashes, min(k + AHEAD, last)) >> top)
        prefetch(entries, soon)
        prefetch(entries, soon + NEARBY - 1)
        least, most, bucket = at(hashes, k) & ~mask, at(hashes, k) | mask, at(hashes, k) >> top
        low, high = at(starts, bucket), at(starts, signed(bucket) + 1)
        if high - low <= NEARBY:
            nearby = load(entries, low, simd.wide(entries, _NEARBY))
            high = low + signed(simd.popcount(simd.bits(nearby < most)))
            low += signed(simd.popcount(simd.bits(nearby < least)))
        elif at(entries, low) < least or at(entries, high - 1) > most:
            low = _first_from(entries, low, high, least)
            high = _first_from(entries, low, high, most)
        spans[k, 0], spans[k, 1] = low, high - low


@piece
def _likeness(a: Array, b: Array, i: int, j: int) -> int:
    """Of two flanks: 2 for each identical pair, and 1 for a transition."""
    apart = flank_at(a, i) ^ flank_at(b, j)
    bits = simd.bits(apart == 0) | simd.bits(apart & 0xFD == 0) << np.uint64(FLANK)
    return signed(simd.popcount(bits))


@bare_kernel
def list_hits(
    entries: Array,
    mask: np.uint64,
    spans: Array,
    places: Array,
    a: Array,
    b: Array,
    span: int,
    alike: int,
    out: Array,
) -> int:
    """Rows `(a, b, length)` of the hits whose flanks are this alike. Two that overlap are one."""
    count, last = 0, len(places) - 1
    for row in range(len(places)):
        j, soon, later = at(places, row), min(row + 2, last), spans[min(row + 8, last), 0]
        for line in range(3 if alike else 1):
            prefetch(entries, later + line * NEARBY)
        for entry in range(spans[soon, 0], spans[soon, 0] + spans[soon, 1] * (alike > 0)):
            prefetch(a, signed(at(entries, entry) & mask) - FLANK)
            prefetch(a, signed(at(entries, entry) & mask) + span + FLANK - 1)
        screened = alike > 0 and FLANK <= j <= len(b) - span - FLANK
        for entry in range(spans[row, 0], spans[row, 0] + spans[row, 1]):
            i = signed(at(entries, entry) & mask)
            if screened and FLANK <= i <= len(a) - span - FLANK:
                before = _likeness(a, b, i - FLANK, j - FLANK)
                if before + _likeness(a, b, i + span, j + span) < alike:
                    continue
            if count and 0 < i - out[count - 1, 0] == j - out[count - 1, 1] < out[count - 1, 2]:
                out[count - 1, 2] = i + span - out[count - 1, 0]
            else:
                out[count, 0], out[count, 1], out[count, 2] = i, j, span
                count += 1
    return count
