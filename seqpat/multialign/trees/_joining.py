"""Kernels of neighbour joining (Saitou and Nei 1987), with an exact search that skips most rows.

Each step joins the pair with the least d(i, j) - u(i) - u(j), where u is a node's sum of distances
over the number of nodes less two. Row i of a triangle holds its distances to older nodes, so no
later step changes it. A scan finds its least d(i, j) - u(j), which afterwards falls by no more than
the largest rise of any u in each step: the drift. The row is not scanned again until that floor is
below the best pair so far. Clausen (2023) keeps bounds by row too; these need no metric.
"""

from typing import Any, NamedTuple

import numpy as np

from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import (
    at,
    bits,
    iota,
    lanes,
    largest,
    load,
    maximum,
    minimum,
    prefetch,
    put,
    select,
    smallest,
    splat,
    store,
    trailing_zeros,
    wide,
    without_lowest,
)
from seqpat.core import Array

_REGISTERS = 2
_AHEAD = 24  # rows of a column that are fetched before they are needed


class Rows(NamedTuple):
    """Columns with a slot for each row of the triangle, and padding."""

    sums: Array
    means: Array
    """u. Like the sum, it is minus infinity in a slot that is joined, or not yet used."""
    floors: Array
    """The least d(i, j) - u(j) at the last scan, plus the drift until then."""
    nodes: Array


@piece
def _start(row: int) -> int:
    return row * (row - 1) >> 1


@piece
def _lowest(mask: int) -> int:
    return np.int64(trailing_zeros(mask))  # type: ignore[return-value]


@bare_kernel
def add_up(cells: Array, first: int, last: int, sums: Array) -> None:
    """Add these rows to the sums, in an order that is the same on every CPU."""
    for row in range(first, last):
        own, start = 0.0, _start(row)
        for column in range(row):
            own += at(cells, start + column)
            put(sums, column, at(sums, column) + at(cells, start + column))
        put(sums, row, own)


@bare_kernel
def close_up(cells: Array, first: int, last: int, kept: Array) -> None:
    """Write these rows of the triangle of the slots that are kept."""
    for row in range(first, last):
        old, new = _start(at(kept, row)), _start(row)
        for column in range(row):
            put(cells, new + column, at(cells, old + at(kept, column)))


@piece
def _update_means(rows: Rows, size: int, live: int) -> tuple[float, float]:
    """Gives the largest rise, and the least of the floors less their own means."""
    like = wide(rows.sums, _REGISTERS)
    rise, least = splat(like, -np.inf), splat(like, np.inf)
    for k in range(0, size, lanes(like)):
        means = load(rows.sums, k, like) * (1 / (live - 2))
        rise = select(means > -np.inf, maximum(rise, means - load(rows.means, k, like)), rise)
        least = minimum(least, load(rows.floors, k, like) - means)
        store(rows.means, k, means)
    return largest(rise), smallest(least)


@piece
def _less_means(values: Array, start: int, k: int, means: Array) -> Any:
    like = wide(means, _REGISTERS)
    return load(values, start + k, like) - load(means, k, like)


@piece
def _first_within(values: Array, start: int, means: Array, limit: float) -> int:
    """The first slot whose value less its mean is at most the limit. There is one."""
    k, found = 0, bits(_less_means(values, start, 0, means) <= limit)
    while not found:
        k += lanes(wide(means, _REGISTERS))
        found = bits(_less_means(values, start, k, means) <= limit)
    return k + _lowest(found)


@piece
def _scan(cells: Array, row: int, means: Array) -> float:
    least = splat(wide(means, _REGISTERS), np.inf)
    start, whole = _start(row), row - row % lanes(least)
    for k in range(0, whole, lanes(least)):
        least = minimum(least, _less_means(cells, start, k, means))
    rest = select(iota(least) < row - whole, _less_means(cells, start, whole, means), least)
    return float(smallest(minimum(least, rest)))


@piece
def _best_pair(
    cells: Array, rows: Rows, size: int, drift: float, least: float, tie: float
) -> tuple[int, int, int]:
    """The row and the column, and how many cells were read.

    Ties go to older nodes, so that copies of one sequence make a shallow tree.
    """
    means, floors = rows.means, rows.floors
    put(floors, size - 1, _scan(cells, size - 1, means) + drift)
    least = min(least, at(floors, size - 1) - at(means, size - 1))
    chosen = read = _first_within(floors, 0, means, least + tie)
    own = _scan(cells, chosen, means)
    put(floors, chosen, own + drift)
    limit = own - at(means, chosen) + drift - tie
    for k in range(0, size, lanes(wide(means, _REGISTERS))):
        hopeful = bits(_less_means(floors, 0, k, means) < limit)
        while hopeful:
            row, hopeful = k + _lowest(hopeful), without_lowest(hopeful)
            if at(floors, row) - at(means, row) < limit:
                found = _scan(cells, row, means)
                put(floors, row, found + drift)
                read += row
                if found - at(means, row) + drift < limit:
                    chosen, own, limit = row, found, found - at(means, row) + drift - tie
    return chosen, _first_within(cells, _start(chosen), means, own + tie), read


@piece
def _add_row(cells: Array, sums: Array, size: int, a: int, b: int) -> None:
    """The distances to the fork of a and the older b. Those of joined slots are never used."""
    new, row_a, row_b, apart = _start(size), _start(a), _start(b), at(cells, _start(a) + b)
    for k in range(b + 1):
        put(cells, new + k, at(cells, row_a + k) + at(cells, row_b + k))
    for k in range(b + 1, a + 1):
        prefetch(cells, _start(k + _AHEAD) + b)
        put(cells, new + k, at(cells, row_a + k) + at(cells, _start(k) + b))
    for k in range(a + 1, size):
        prefetch(cells, _start(k + _AHEAD) + a)
        prefetch(cells, _start(k + _AHEAD) + b)
        put(cells, new + k, at(cells, _start(k) + a) + at(cells, _start(k) + b))
    for k in range(size):
        both = at(cells, new + k)
        put(sums, k, at(sums, k) - (both + apart) / 2)
        put(cells, new + k, (both - apart) / 2)


@bare_kernel
def join(
    cells: Array,
    rows: Rows,
    slots: tuple[int, int],
    done: int,
    tie: float,
    budget: int,
    children: Array,
    lengths: Array,
) -> int:
    """Join pairs until two nodes are left, the slots are full or the budget of cells is spent.

    `slots` are those in use and all of them. Gives the joins that are now `done`.
    """
    sums, means, floors, nodes = rows
    (size, capacity), leaves, drift = slots, len(children) + 1, 0.0
    while done < leaves - 2 and size < capacity and budget > 0:
        live = leaves - done
        rise, least = _update_means(rows, size, live)
        drift += rise if rise > -np.inf else 0.0
        a, b, read = _best_pair(cells, rows, size, drift, least, tie)
        apart, lead = at(cells, _start(a) + b), at(means, a) - at(means, b)
        joined = (at(sums, a) + at(sums, b) - live * apart) / 2
        _add_row(cells, sums, size, a, b)
        for side, slot, length in ((0, b, apart - lead), (1, a, apart + lead)):
            put(children, 2 * done + side, at(nodes, slot))
            put(lengths, at(nodes, slot), length / 2)
            put(sums, slot, -np.inf)
            put(floors, slot, np.inf)
        put(sums, size, joined)
        put(means, size, np.inf)  # no floor counts on it yet, so it adds nothing to the drift
        put(nodes, size, leaves + done)
        size, done, budget = size + 1, done + 1, budget - read - 10 * size
    for slot in range(size):
        put(floors, slot, at(floors, slot) - drift)
    return done
