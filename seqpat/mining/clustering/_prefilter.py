"""Kernels that sketch records by a sample of their k-mers, and count those that two share."""

from typing import NamedTuple

from seqpat.compute.jit import bare_kernel
from seqpat.compute.simd import at, put
from seqpat.core import Array
from seqpat.kmers import Coder, KmerRows
from seqpat.kmers.postings import Postings, fetch_ahead, list_of
from seqpat.kmers.rolling import (
    bucket_of,
    is_sampled,
    is_whole,
    record_end,
    roll_around,
    window_at,
)

_FEW_KMERS = 4
"""A sketch with fewer says too little about which records are alike."""


class Sketched(NamedTuple):
    """Columns with a row for each record to sketch."""

    starts: Array
    ends: Array
    circular: Array
    stamps: Array
    """A number above zero that no other record has."""


class SketchQueries(NamedTuple):
    """Columns with a row for each query."""

    numbers: Array
    rows: Array
    """Its row among the sketches."""
    needed: Array
    """The k-mers that a record must share with it."""
    shortest: Array
    longest: Array
    """The lengths of the records that it could join."""


class TallyScratch(NamedTuple):
    """Zeros: two arrays as long as the records, and one longer than any query's sketch."""

    tallies: Array
    reached: Array
    histogram: Array


@bare_kernel
def sketch(
    coder: Coder,
    sample: int,
    codes: Array,
    records: Sketched,
    only_seen: bool,
    latest: Array,
    out: KmerRows,
) -> None:
    """List the distinct buckets of each record's sampled k-mers.

    Unlike `count_kmers` this keeps no vocabulary, which would take most of a run's time.
    `latest` holds the stamp of the last record in each bucket. With `only_seen`, a bucket that
    is still empty is left out: no query will ask for it.
    """
    used = 0
    for record in range(len(records.starts)):
        first, last = at(records.starts, record), at(records.ends, record)
        window, found, stamp = window_at(first), used, at(records.stamps, record)
        for _ in range(first, record_end(coder, first, last, at(records.circular, record))):
            window = roll_around(coder, window, codes, first, last)
            put(out.kmers, found, bucket_of(coder, window.forward, len(latest)))
            found += is_sampled(window.forward, sample) & is_whole(coder, window)
        for entry in range(used, found):
            bucket = at(out.kmers, entry)
            put(out.kmers, used, bucket)
            before = at(latest, bucket)
            wanted = (before != 0) | (not only_seen)
            used += wanted & (before != stamp)
            put(latest, bucket, stamp * wanted)
        put(out.offsets, record + 1, used)


@bare_kernel
def count_shared(
    sketches: KmerRows,
    index: Postings,
    lengths: Array,
    queries: SketchQueries,
    settled: int,
    most: int,
    scratch: TallyScratch,
    out: Array,
) -> int:
    """List (query, earlier record, shared k-mers) for the pairs that share enough.

    Of the records before `settled`, only the `most` that share the most are listed. Tallies are
    never cleared: each query counts up from a base above all that the last one left.
    """
    offsets, kmers, _ = sketches
    numbers, own_rows, needed, shortest, longest = queries
    tallies, reached, histogram = scratch
    base = used = 0
    for k in range(len(numbers)):
        query, row, count = at(numbers, k), at(own_rows, k), 0
        goal, size = base + max(at(needed, k), 1), at(offsets, row + 1) - at(offsets, row)
        for entry in range(at(offsets, row), at(offsets, row + 1)):
            fetch_ahead(index, kmers, entry)
            start, end = list_of(index, at(kmers, entry))
            for place in range(start, end):
                record = at(index.holders, place)
                if record >= query:
                    break
                tally = max(at(tallies, record), base) + 1
                put(tallies, record, tally)
                put(reached, count, record)
                count += tally == goal
        # Where words say nothing, as in a run of one letter, try its neighbours in the order.
        if size < _FEW_KMERS or not at(needed, k):
            for record in range(max(0, query - most), query):
                if at(tallies, record) < goal:
                    put(tallies, record, base)
                    put(reached, count, record)
                    count += 1
        found, count = count, 0
        for j in range(found):
            record = at(reached, j)
            put(reached, count, record)
            count += at(shortest, k) <= at(lengths, record) <= at(longest, k)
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
