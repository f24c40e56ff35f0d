"""Kernels that index records by a sample of their words, and count the words that two share."""

from typing import Any

import numpy as np

from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import at, prefetch, put
from seqpat.core import Array

_FEW_WORDS = 4
_AHEAD = 12


@bare_kernel
def sketch(source: Any, form: Any, latest: Array, rows: Any) -> None:
    """List the distinct buckets that each record's sampled words hash to.

    Unlike `count_kmers` this keeps no vocabulary, which would take most of a run's time.
    `latest` holds the stamp of the last record in each bucket. With `only_seen`, a bucket that
    is still empty is left out: no query will ask for it.
    """
    codes, starts, ends, stamps, known = source
    length, only_seen, base, power, largest_kept = form
    offsets, words = rows
    used = 0
    for record in range(len(starts)):
        key, whole, found = np.uint64(0), at(starts, record) + length - 1, used
        for place in range(at(starts, record), at(ends, record)):
            code = at(codes, place)
            key = (key + np.uint64(code + 1)) * base
            if code >= known:
                whole = place + length
            if place - length >= at(starts, record):
                key -= np.uint64(at(codes, place - length) + 1) * power
            mixed = (key ^ key >> np.uint64(32)) * base
            put(words, found, np.int64(mixed >> np.uint64(16)) & len(latest) - 1)
            found += (mixed <= largest_kept) & (place >= whole)
        for entry in range(used, found):
            word = at(words, entry)
            put(words, used, word)
            stamp = at(latest, word)
            wanted = (stamp != 0) | (not only_seen)
            used += wanted & (stamp != at(stamps, record))
            put(latest, word, at(stamps, record) * wanted)
        put(offsets, record + 1, used)


@piece
def _fetch_ahead(words: Array, entry: int, spans: Array, holders: Array) -> None:
    last = len(words) - 1
    prefetch(spans, 2 * at(words, min(entry + 2 * _AHEAD, last)))
    prefetch(holders, at(spans, 2 * at(words, min(entry + _AHEAD, last))))


@bare_kernel
def enter(rows: Any, records: Array, step: int, spans: Array, holders: Array) -> None:
    """Append records to the holders of each of their words, or with a step of -1 take them off."""
    offsets, words = rows
    for record in records:
        for entry in range(at(offsets, record), at(offsets, record + 1)):
            _fetch_ahead(words, entry, spans, holders)
            end = 2 * at(words, entry) + 1
            if step > 0:
                put(holders, at(spans, end), record)
            put(spans, end, at(spans, end) + step)


@bare_kernel
def count_shared(rows: Any, index: Any, queries: Any, space: Any, out: Array) -> int:
    """List (query, earlier record, shared words) for the pairs that share enough.

    Of the records before `settled`, only the `most` that share the most are listed. Tallies are
    never cleared: each query counts up from a base above all that the last one left.
    """
    offsets, words = rows
    spans, holders = index
    numbers, own_rows, needed, firsts, settled, most = queries
    tallies, reached, histogram = space
    base = used = 0
    for k in range(len(numbers)):
        query, row, count = at(numbers, k), at(own_rows, k), 0
        goal, size = base + at(needed, k), at(offsets, row + 1) - at(offsets, row)
        for entry in range(at(offsets, row), at(offsets, row + 1)):
            _fetch_ahead(words, entry, spans, holders)
            word = at(words, entry)
            for place in range(at(spans, 2 * word), at(spans, 2 * word + 1)):
                record = at(holders, place)
                if record >= query:
                    break
                tally = max(at(tallies, record), base) + 1
                put(tallies, record, tally)
                put(reached, count, record)
                count += (tally == goal) & (record >= at(firsts, k))
        if size < _FEW_WORDS:  # a run of one letter, say: try its neighbours in the order
            for record in range(max(at(firsts, k), query - most), query):
                if at(tallies, record) < goal:
                    put(tallies, record, base)
                    put(reached, count, record)
                    count += 1
        for shared in range(size + 1):
            put(histogram, shared, 0)
        for j in range(count):
            shared = at(tallies, at(reached, j)) - base
            put(histogram, shared, at(histogram, shared) + (at(reached, j) < settled))
        least, ties = size, most
        while least and at(histogram, least) < ties:
            ties -= at(histogram, least)
            least -= 1
        for j in range(count):
            record = at(reached, j)
            shared = at(tallies, record) - base
            if record < settled:
                ties -= shared == least
                if shared < least or (shared == least and ties < 0):
                    continue
            put(out, 3 * used, k)
            put(out, 3 * used + 1, record)
            put(out, 3 * used + 2, shared)
            used += 1
        base += size + 1
    return used
