"""List and index the words of a sequence, but not again and again in a repeat."""

import numpy as np

from seqpat.compute import simd
from seqpat.compute.jit import bare_kernel
from seqpat.compute.scalars import signed
from seqpat.compute.simd import at, lanes, load, put, store
from seqpat.core import Array
from seqpat.kmers import PositionIndex
from seqpat.kmers.seeding import AHEAD, entries_of
from seqpat.searching.fast.layout import APART, OWNER_BITS, Layout
from seqpat.searching.fast.sieve import Sieve

_RECENT = 1 << 13  # words that are remembered: all those of three amino acids
_SPARE = APART + 64


def words(sieve: Sieve, codes: Array, start: int, stop: int) -> tuple[Array, Array]:
    """The key and place of each that starts in a range, unless it occurs just before as well."""
    keys, positions = (np.empty(stop - start + _SPARE, np.int32) for _ in range(2))
    count = _list(sieve, codes, start, stop, np.full(_RECENT, -1 << 32), keys, positions)
    return keys[:count], positions[:count]


def index_words(sieve: Sieve, layout: Layout, records: slice) -> PositionIndex:
    """Those of some records. Only the first `sieve.copies` of a word in each are kept."""
    span = int(layout.starts[records][0]), int(layout.ends[records][-1])
    keys, positions = words(sieve, layout.codes, *span)
    starts = np.zeros(sieve.base ** len(sieve.places) + 2, np.uint32)
    index = PositionIndex(starts, np.zeros(len(keys) + 1, np.uint32), np.empty(0, np.uint64))
    _enter(keys, positions, layout.owners, sieve.copies, index)
    return index


@bare_kernel
def _enter(keys: Array, positions: Array, owners: Array, copies: int, index: PositionIndex) -> None:
    starts, entries, last = index.starts, index.positions, len(keys) - 1
    for k in range(len(keys)):
        simd.prefetch(starts, at(keys, min(k + AHEAD, last)))
        put(starts, at(keys, k), at(starts, at(keys, k)) + 1)
    for word in range(1, len(starts)):
        put(starts, word, at(starts, word) + at(starts, word - 1))
    for k in range(last, -1, -1):  # each list fills from its end, which leaves its start
        simd.prefetch(starts, at(keys, max(k - 2 * AHEAD, 0)))
        simd.prefetch(entries, at(starts, at(keys, max(k - AHEAD, 0))) - 1)
        put(starts, at(keys, k), at(starts, at(keys, k)) - 1)
        put(entries, at(starts, at(keys, k)), at(positions, k))
    dropped = 0
    for word in range(len(starts) - 1):
        begin, end = entries_of(index, word)
        put(starts, word, begin - dropped)
        if dropped or end - begin > copies:
            first = begin - dropped
            for entry in range(begin, end):
                position, earlier = at(entries, entry), entry - dropped - copies
                put(entries, entry - dropped, position)
                if earlier >= first:
                    owner = at(owners, at(entries, earlier) >> OWNER_BITS)
                    dropped += owner == at(owners, position >> OWNER_BITS)
    put(starts, len(starts) - 1, len(keys) - dropped)


@bare_kernel
def _list(
    sieve: Sieve, codes: Array, start: int, stop: int, recent: Array, keys: Array, positions: Array
) -> int:
    like, first, base = simd.wide(np.int32, 1), max(start - APART, 0), sieve.base
    for position in range(first, stop, lanes(like)):
        key = highest = like
        for place in sieve.places:
            symbols = load(codes, position + place, like)
            key, highest = key * base + symbols, simd.maximum(highest, symbols)
        store(keys, position - first, simd.select(highest < base, key, -1))
    count = 0
    for position in range(first, stop):
        word = signed(at(keys, position - first))
        slot, entry = (word ^ word >> 13) & _RECENT - 1, word << 32 | position
        fresh = np.uint64(entry - at(recent, slot)) > APART
        put(recent, slot, entry)
        put(keys, count, word)
        put(positions, count, position)
        count += signed(fresh & (word >= 0) & (position >= start))
    return count
