"""Kernel: which of a query's words its nearest records lack, and which they lack together."""

from typing import Any

import numpy as np

from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import (
    REGISTER_BYTES,
    aligned,
    at,
    load,
    multiply_add,
    put,
    splat,
    store,
    wide,
)
from seqpat.core import Array

WIDTH = 32
"""The neighbours of one query: a whole number of registers of any size."""
_REGISTERS = 4 * WIDTH // REGISTER_BYTES
_BLOCK = 64
_ROW = 2 * WIDTH  # the records that are no neighbours all write to the second half


def lacking_together(rows: Any, queries: Array, nearest: Array, index: Any) -> tuple[Array, Array]:
    """For each query, the weight of its words that each two of its `nearest` lack, and of all.

    A row of `nearest` holds up to WIDTH distinct records. What -1 gives is of no use.
    """
    count, spare = nearest.shape[1], index.dense.shape[1]
    records = np.full((len(queries), WIDTH), spare)
    records[:, :count] = nearest % (spare + 1)
    out, totals = np.zeros((len(queries), WIDTH, WIDTH), np.float32), np.zeros(len(queries))
    room = np.full(spare + 1, WIDTH, np.uint8), aligned(_BLOCK * _ROW, np.float32)
    _sum_products(tuple(rows), queries, records, index, *room, (out, totals))
    return out[:, :count, :count], totals


@piece
def _mark(word: int, weight: Any, index: Any, nearest: Any, places: Array, to: Any) -> None:
    """Write the weight for each neighbour that lacks the word, and 0 for the others."""
    (records, first), (marks, row) = nearest, to
    width = index.dense.shape[1]
    dense = at(index.dense_rows, word) * width
    if dense >= 0:
        for j in range(WIDTH):
            held = at(index.dense, dense + min(at(records, first + j), width - 1))
            put(marks, row + j, weight - weight * np.float32(held))
    else:
        store(marks, row, splat(wide(marks, _REGISTERS), weight))
        for holder in range(at(index.starts, word), at(index.starts, word + 1)):
            put(marks, row + at(places, at(index.columns, holder)), 0)


@bare_kernel
def _sum_products(
    rows: Any, queries: Array, nearest: Array, index: Any, places: Array, marks: Array, sums: Any
) -> None:
    (offsets, words, weights), (out, totals) = rows, sums
    like = wide(out, _REGISTERS)
    for k in range(len(queries)):
        for j in range(WIDTH):
            put(places, at(nearest, k * WIDTH + j), j)
        last = at(offsets, at(queries, k) + 1)
        for start in range(at(offsets, at(queries, k)), last, _BLOCK):
            count = min(_BLOCK, last - start)
            for n in range(count):
                word, weight = at(words, start + n), at(weights, start + n)
                put(totals, k, at(totals, k) + weight)
                _mark(word, np.sqrt(weight), index, (nearest, k * WIDTH), places, (marks, n * _ROW))
            for i in range(0, WIDTH, 2):
                place = (k * WIDTH + i) * WIDTH
                upper, lower = load(out, place, like), load(out, place + WIDTH, like)
                for row in range(0, count * _ROW, _ROW):
                    lacks = load(marks, row, like)
                    upper = multiply_add(lacks, at(marks, row + i), upper)
                    lower = multiply_add(lacks, at(marks, row + i + 1), lower)
                store(out, place, upper)
                store(out, place + WIDTH, lower)
        for j in range(WIDTH):
            put(places, at(nearest, k * WIDTH + j), WIDTH)
