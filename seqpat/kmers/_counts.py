"""Kernels that list keys, and number them through a hash table with linear probing.

A slot of the table holds a k-mer's number plus one, or zero if it is free.
"""

from typing import NamedTuple

import numpy as np

from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import at, prefetch, put
from seqpat.core import Array
from seqpat.kmers.codes import Coder
from seqpat.kmers.rolling import (
    hashed_bucket,
    is_sampled,
    is_whole,
    key_of,
    record_end,
    roll_around,
    window_at,
)

_AHEAD = 16  # keys between fetching a slot and using it: about the fetches that a core keeps open


class Vocabulary(NamedTuple):
    """Columns with a row for each distinct k-mer."""

    keys: Array
    positions: Array
    """Of its first occurrence."""
    latest: Array
    """Its last entry so far."""


class Entries(NamedTuple):
    """Columns with a row for each distinct k-mer of each record."""

    kmers: Array
    counts: Array


class Progress(NamedTuple):
    record: int
    kmers: int
    entries: int


@bare_kernel
def list_stretch(
    coder: Coder,
    sample: int,
    codes: Array,
    offsets: Array,
    circular: Array,
    start: int,
    stop: int,
    keys: Array,
    positions: Array,
    reverse: Array,
) -> int:
    """List the sampled k-mers that begin from `start` to `stop`, and return their number."""
    record, beyond = 0, len(circular)
    while beyond - record > 1:  # bisect, for the record that holds the start
        middle = (record + beyond) // 2
        record, beyond = (middle, beyond) if at(offsets, middle) <= start else (record, middle)
    count = 0
    while record < len(circular) and at(offsets, record) < stop:
        first, last = at(offsets, record), at(offsets, record + 1)
        window = window_at(max(first, start))
        end = min(record_end(coder, first, last, at(circular, record)), stop + coder.k - 1)
        while window.end < end:
            window = roll_around(coder, window, codes, first, last)
            if is_whole(coder, window):
                key = key_of(coder, window)
                put(keys, count, key)
                put(positions, count, window.end - coder.k)
                put(reverse, count, key != window.forward)
                count += is_sampled(key, sample)
        record += 1
    return count


@piece
def _probe(table: Array, known: Array, key: np.uint64) -> int:
    """The key's slot, or the free one where it belongs."""
    slot = hashed_bucket(key, len(table))
    while at(table, slot) and at(known, at(table, slot) - 1) != key:
        slot = slot + 1 & len(table) - 1
    return slot


@piece
def _fetch_ahead(table: Array, keys: Array, row: int) -> None:
    prefetch(table, hashed_bucket(at(keys, min(row + _AHEAD, len(keys) - 1)), len(table)))


@bare_kernel
def fill_table(table: Array, known: Array) -> None:
    for number in range(len(known)):
        _fetch_ahead(table, known, number)
        put(table, _probe(table, known, at(known, number)), number + 1)


@bare_kernel
def look_up(table: Array, known: Array, keys: Array, numbers: Array) -> None:
    for row in range(len(keys)):
        _fetch_ahead(table, keys, row)
        put(numbers, row, np.int64(at(table, _probe(table, known, at(keys, row)))) - 1)


@bare_kernel
def tally(
    keys: Array,
    positions: Array,
    borders: Array,
    table: Array,
    vocabulary: Vocabulary,
    entries: Entries,
    offsets: Array,
    progress: Progress,
) -> tuple[int, int, int]:
    """Add k-mers to the vocabulary and to their records' entries, and return the new progress.

    `borders` are where the records start in the codes, and `offsets` where they do in `entries`.
    """
    record, size, filled = progress
    for row in range(len(keys)):
        _fetch_ahead(table, keys, row)
        key, position = at(keys, row), at(positions, row)
        while at(borders, record + 1) <= position:
            record += 1
            put(offsets, record, filled)
        slot = _probe(table, vocabulary.keys, key)
        if not at(table, slot):
            put(vocabulary.keys, size, key)
            put(vocabulary.positions, size, position)
            put(vocabulary.latest, size, -1)
            size += 1
            put(table, slot, size)
        kmer = at(table, slot) - 1
        if at(vocabulary.latest, kmer) < at(offsets, record):
            put(vocabulary.latest, kmer, filled)
            put(entries.kmers, filled, kmer)
            put(entries.counts, filled, 0)
            filled += 1
        entry = at(vocabulary.latest, kmer)
        put(entries.counts, entry, at(entries.counts, entry) + 1)
    return record, size, filled
