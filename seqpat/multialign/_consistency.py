"""Kernels on a sparse matrix of letters by letters: the chance that two lie in one column.

Letters are numbered so that each member begins at a multiple of `LANES`. A row holds its entries
member by member.
"""

from typing import NamedTuple

import numpy as np

from seqpat.compute.jit import bare_kernel
from seqpat.compute.simd import at, load, multiply_add, put, store
from seqpat.core import Array
from seqpat.multialign._posteriors import LANES, eight_floats


class Sparse(NamedTuple):
    starts: Array
    places: Array
    chances: Array
    """One for each place; or in blocks, `LANES` from each place on."""


@bare_kernel
def mirror(rows: Array, places: Array, chances: Array, full: Sparse) -> None:
    """From the entries above the diagonal. `full.starts` is zeros, and two longer than the rows."""
    starts = full.starts
    for k in range(len(rows)):
        put(starts, at(rows, k) + 2, at(starts, at(rows, k) + 2) + 1)
        put(starts, at(places, k) + 2, at(starts, at(places, k) + 2) + 1)
    for row in range(1, len(starts)):
        put(starts, row, at(starts, row) + at(starts, row - 1))
    for k in range(len(rows)):
        for row, place in ((at(rows, k), at(places, k)), (at(places, k), at(rows, k))):
            slot = at(starts, row + 1)
            put(starts, row + 1, slot + 1)
            put(full.places, slot, place)
            put(full.chances, slot, at(chances, k))


@bare_kernel
def gather_blocks(matrix: Sparse, slots: Array, blocks: Sparse) -> None:
    """`slots` is scratch of -1 for each block of a row."""
    count = 0
    for row in range(len(matrix.starts) - 1):
        first = count
        for k in range(at(matrix.starts, row), at(matrix.starts, row + 1)):
            block, lane = at(matrix.places, k) >> 3, at(matrix.places, k) & (LANES - 1)
            if at(slots, block) < first:
                put(slots, block, count)
                put(blocks.places, count, block * LANES)
                store(blocks.chances, count * LANES, eight_floats())
                count += 1
            put(blocks.chances, at(slots, block) * LANES + lane, at(matrix.chances, k))
        put(blocks.starts, row + 1, count)


@bare_kernel
def through_others(
    matrix: Sparse,
    blocks: Sparse,
    weights: Array,
    first: int,
    last: int,
    least: float,
    sums: Array,
    upper: Sparse,
) -> int:
    """For one member's rows, the chances of its pairs with later members by way of every member.

    `weights` has each letter's member's. Here `upper.starts` takes each entry's row.
    """
    zero, count = eight_floats(), 0
    for row in range(first, last):
        for place in range(last, len(sums), LANES):
            store(sums, place, zero)
        for k in range(at(matrix.starts, row), at(matrix.starts, row + 1)):
            if at(matrix.chances, k) < least:
                continue
            third = at(matrix.places, k)
            factor, block = (
                zero + at(matrix.chances, k) * at(weights, third),
                at(blocks.starts, third + 1) - 1,
            )
            stop = at(blocks.starts, third)
            while block >= stop and at(blocks.places, block) >= last:
                place, own = at(blocks.places, block), load(blocks.chances, block * LANES, zero)
                store(sums, place, multiply_add(own, factor, load(sums, place, zero)))
                block -= 1
        for k in range(at(matrix.starts, row), at(matrix.starts, row + 1)):
            place = at(matrix.places, k)
            direct = at(matrix.chances, k) * (at(weights, row) + at(weights, place))
            put(upper.starts, count, row)
            put(upper.places, count, place)
            put(upper.chances, count, direct + at(sums, place))
            count += (place >= last) & (direct + at(sums, place) >= least / 4)
    return count


@bare_kernel
def join(
    matrix: Sparse, weights: Array, a: Array, b: Array, columns: Array, sums: Array, scratch: Array
) -> int:
    """Align the columns of letters `a` with those of `b`, so that most pairs are expected to hold.

    `sums` is zeros, with one more row and column than they have columns. `scratch` is zeros too.
    Returns the number of joined columns.
    """
    height, width, targets = sums.shape[0] - 1, sums.shape[1], scratch
    for letter in b:
        put(targets, letter, at(columns, letter) + 1)
    for letter in a:
        row, weight = (at(columns, letter) + 1) * width, at(weights, letter)
        for k in range(at(matrix.starts, letter), at(matrix.starts, letter + 1)):
            place = at(matrix.places, k)
            if at(targets, place):
                cell = row + at(targets, place)
                put(
                    sums, cell, at(sums, cell) + at(matrix.chances, k) * weight * at(weights, place)
                )
    for row in range(width, (height + 1) * width, width):
        best = np.float32(0)
        for cell in range(row + 1, row + width):
            paired = at(sums, cell - width - 1) + at(sums, cell)
            best = max(max(paired, at(sums, cell - width)), best)
            put(sums, cell, best)

    # Back from the end. Columns that gain nothing either way are paired, to keep the rows short.
    i, j, steps = height, width - 1, 0
    while i or j:
        here = at(sums, i * width + j)
        alone_a = i > 0 and at(sums, (i - 1) * width + j) == here
        alone_b = j > 0 and at(sums, i * width + j - 1) == here
        paired = (
            i > 0
            and j > 0
            and (at(sums, (i - 1) * width + j - 1) == here or not (alone_a or alone_b))
        )
        if paired or alone_a:
            i -= 1
            put(scratch, i, steps)
        if paired or not alone_a:
            j -= 1
            put(scratch, height + j, steps)
        steps += 1
    for letter in a:
        put(columns, letter, steps - 1 - at(scratch, at(columns, letter)))
    for letter in b:
        put(columns, letter, steps - 1 - at(scratch, height + at(columns, letter)))
    return steps
