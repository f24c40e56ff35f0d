"""The layout of a `RecordIndex`, with its kernels and the pieces for kernels that read it."""

from typing import NamedTuple

import numpy as np

from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import at, lanes, load, multiply_add, prefetch, put, store, wide
from seqpat.core import Array
from seqpat.kmers.counts import KmerRows

_AHEAD = 12  # entries between fetching a list and using it: about the fetches a core keeps open
_SUMMED_REGISTERS = 8  # independent sums, so that no multiply-add waits for the one before


class Postings(NamedTuple):
    """For each k-mer, a list of the records that hold it, or if it is common a row of counts."""

    spans: Array
    """Two numbers for each k-mer: where its list starts in `holders`, and where it ends so far."""
    holders: Array
    counts: Array
    """These lie as `holders` do. Empty if only presence is kept."""
    dense_rows: Array
    """The row of `dense` that each k-mer has, or -1. Empty if the index is one that grows."""
    dense: Array
    """Bytes, with a column for each record and then padding."""


@piece
def list_of(postings: Postings, kmer: int) -> tuple[int, int]:
    """Where a k-mer's records start and end in `holders`."""
    return at(postings.spans, 2 * kmer), at(postings.spans, 2 * kmer + 1)


@piece
def fetch_ahead(postings: Postings, kmers: Array, entry: int) -> None:
    """Start fetching the lists of the k-mers that come soon after this entry."""
    last = len(kmers) - 1
    prefetch(postings.spans, 2 * at(kmers, min(entry + 2 * _AHEAD, last)))
    prefetch(postings.holders, at(postings.spans, 2 * at(kmers, min(entry + _AHEAD, last))))


@bare_kernel
def enter(postings: Postings, rows: KmerRows, records: Array, step: int) -> None:
    """Append records to the list of each of their k-mers, or with a step of -1 take them off."""
    counted, width = len(rows.values) > 0, postings.dense.shape[1]
    for record in records:
        for entry in range(at(rows.offsets, record), at(rows.offsets, record + 1)):
            kmer, count = at(rows.kmers, entry), at(rows.values, entry) if counted else 1
            if len(postings.dense) and at(postings.dense_rows, kmer) >= 0:
                put(postings.dense, at(postings.dense_rows, kmer) * width + record, count)
                continue
            fetch_ahead(postings, rows.kmers, entry)
            end = at(postings.spans, 2 * kmer + 1)
            if step > 0:
                put(postings.holders, end, record)
                if counted:
                    put(postings.counts, end, count)
            put(postings.spans, 2 * kmer + 1, end + step)


@bare_kernel
def multiply(
    postings: Postings,
    rows: KmerRows,
    chosen: Array,
    dense_starts: Array,
    dense_weights: Array,
    out: Array,
) -> None:
    """Add to `out` the chosen rows' products with each record. The `dense_` two are scratch."""
    width, like = out.shape[1], wide(out, _SUMMED_REGISTERS)
    counted = len(postings.counts) > 0
    for k in range(len(chosen)):
        row, common = at(chosen, k), 0
        for entry in range(at(rows.offsets, row), at(rows.offsets, row + 1)):
            kmer = at(rows.kmers, entry)
            weight = np.float64(at(rows.values, entry) if len(rows.values) else 1)
            if len(postings.dense) and at(postings.dense_rows, kmer) >= 0:
                put(dense_starts, common, at(postings.dense_rows, kmer) * width)
                put(dense_weights, common, weight)
                common += 1
            start, end = list_of(postings, kmer)
            for holder in range(start, end):
                cell = k * width + at(postings.holders, holder)
                product = weight * at(postings.counts, holder) if counted else weight
                put(out, cell, at(out, cell) + product)
        for column in range(0, width if common else 0, lanes(like)):
            sums = load(out, k * width + column, like)
            for j in range(common):
                counts = load(postings.dense, at(dense_starts, j) + column, like)
                sums = multiply_add(counts, at(dense_weights, j), sums)
            store(out, k * width + column, sums)
