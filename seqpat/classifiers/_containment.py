"""Kernel: which of a query's k-mers its nearest records lack, and which they lack together."""

from typing import NamedTuple

import numpy as np

from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import (
    REGISTER_BYTES,
    Vector,
    aligned,
    anywhere,
    at,
    convert,
    gather_lanes,
    load,
    maximum,
    multiply_add,
    prefetch,
    put,
    splat,
    store,
    wide,
)
from seqpat.core import Array
from seqpat.kmers import KmerRows
from seqpat.kmers.postings import Postings, list_of

WIDTH = 32
"""The neighbours of one query: a whole number of registers of any size."""
_REGISTERS = 4 * WIDTH // REGISTER_BYTES
_BLOCK = 64  # k-mers at a time, whose 16 kB of marks stay in the first cache
_ROW = 2 * WIDTH  # the records that are no neighbours all write to the second half
_AHEAD = 4  # k-mers, whose lists of records are fetched early


class _Scratch(NamedTuple):
    places: Array
    """Each record's place among the query's neighbours, or WIDTH."""
    marks: Array
    """A row for each k-mer of a block: the root of its weight, for each neighbour that lacks it."""


def lacking_together(
    rows: KmerRows, queries: Array, nearest: Array, index: Postings, absent: Array
) -> tuple[Array, Array]:
    """For each query, the weight of its k-mers that each two of its `nearest` lack, and of all.

    A row of `nearest` holds up to WIDTH distinct records; what -1 gives is of no use. `absent`
    has a bit set for each zero of the index's dense rows, and so stays in the cache.
    """
    count = nearest.shape[1]
    records = np.full((len(queries), WIDTH), -1, np.int32)
    records[:, :count] = nearest
    out, totals = np.zeros((len(queries), WIDTH, WIDTH), np.float32), np.zeros(len(queries))
    places = np.full(index.dense.shape[1], WIDTH, np.uint8)
    scratch = _Scratch(places, aligned(_BLOCK * _ROW, np.float32))
    _sum_products(rows, queries, records, index, absent, scratch, out, totals)
    return out[:, :count, :count], totals


@piece
def _mark(
    kmer: int,
    root: float,
    index: Postings,
    absent: Array,
    chosen: Vector,
    scratch: _Scratch,
    row: int,
) -> bool:
    """Write `root` for each neighbour that lacks the k-mer, and say whether any may."""
    places, marks = scratch
    roots = splat(wide(marks, _REGISTERS), root)
    dense = at(index.dense_rows, kmer)
    if dense >= 0:
        lacks = gather_lanes(absent[dense], chosen >> 5) >> (chosen & 31) & 1
        store(marks, row, convert(lacks, marks) * roots)
        return bool(anywhere(lacks > 0))
    store(marks, row, roots)
    start, end = list_of(index, kmer)
    for holder in range(start, end):
        put(marks, row + at(places, at(index.holders, holder)), 0)
    return True


@piece
def _add_products(marks: Array, end: int, out: Array, first: int) -> None:
    like = wide(out, _REGISTERS)
    for i in range(0, WIDTH, 2):
        place = first + i * WIDTH
        upper, lower = load(out, place, like), load(out, place + WIDTH, like)
        for row in range(0, end, _ROW):
            lacks = load(marks, row, like)
            upper = multiply_add(lacks, at(marks, row + i), upper)
            lower = multiply_add(lacks, at(marks, row + i + 1), lower)
        store(out, place, upper)
        store(out, place + WIDTH, lower)


@bare_kernel
def _sum_products(
    rows: KmerRows,
    queries: Array,
    nearest: Array,
    index: Postings,
    absent: Array,
    scratch: _Scratch,
    out: Array,
    totals: Array,
) -> None:
    (offsets, kmers, weights), (places, marks) = rows, scratch
    for k in range(len(queries)):
        for j in range(WIDTH):
            if at(nearest, k * WIDTH + j) >= 0:
                put(places, at(nearest, k * WIDTH + j), j)
        chosen = load(nearest, k * WIDTH, wide(nearest, _REGISTERS))
        chosen, row, last = maximum(chosen, 0), 0, at(offsets, at(queries, k) + 1)
        for entry in range(at(offsets, at(queries, k)), last):
            soon = at(kmers, min(entry + _AHEAD, last - 1))
            prefetch(index.holders, list_of(index, soon)[0])
            weight = at(weights, entry)
            put(totals, k, at(totals, k) + weight)
            root = np.sqrt(weight)
            row += _ROW * _mark(at(kmers, entry), root, index, absent, chosen, scratch, row)
            if row == _BLOCK * _ROW or entry == last - 1:
                _add_products(marks, row, out, k * WIDTH * WIDTH)
                row = 0
        for j in range(WIDTH):
            put(places, max(at(nearest, k * WIDTH + j), 0), WIDTH)
