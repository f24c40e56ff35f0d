"""Local scores in eight bits, with a different target in each lane (Rognes 2011).

Zero is stored as -128, so saturation is both the floor at zero and the sign of an overflow.
"""

from typing import Any

import numpy as np

from seqpat.alignment._strip import small_table_row
from seqpat.alignment.scheme import SMALL_TABLE
from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import (
    add_saturating,
    at,
    lanes,
    load,
    lookup,
    maximum,
    put,
    splat,
    store,
    sub_saturating,
)
from seqpat.core import Array

ZERO = -128
STEP = 4  # columns a pass: enough to keep most of the recurrence in registers


@piece
def _cell(diagonal: Any, score: Any, across: Any, down: Any, costs: Any) -> tuple[Any, Any, Any]:
    """A cell's score, and those of the gaps that leave it across and down."""
    opening, extension = costs
    cell = maximum(maximum(add_saturating(diagonal, score), down), across)
    opened = sub_saturating(cell, opening)
    across, down = sub_saturating(across, extension), sub_saturating(down, extension)
    return cell, maximum(across, opened), maximum(down, opened)


@piece
def _begin(table: Array, query: Array, work: Array, done: int) -> int:
    """Clear the rows' state unless some columns are done, and count the codes up to the highest."""
    count, symbols = lanes(table), 0
    for i in range(len(query)):
        symbols = max(symbols, at(query, i) + 1)
    for k in range(0 if done else 2 * len(query)):
        store(work, (SMALL_TABLE * STEP + k) * count, splat(table, ZERO))
    return symbols


@piece
def _best(table: Array, costs: Any, query: Array, symbols: int, columns: Array, work: Array) -> Any:
    count, zero = lanes(table), splat(table, ZERO)
    rows = SMALL_TABLE * STEP * count  # in `work`, the rows' state follows the profile
    best = zero
    for column in range(0, len(columns), STEP * count):
        for symbol in range(symbols):
            for k in range(STEP):
                targets = load(columns, column + k * count, zero)
                scores = lookup(small_table_row(table, symbol), targets)
                store(work, (STEP * symbol + k) * count, scores)
        # Four columns stay in registers. In column k, dk is the cell on the diagonal, fk the gap
        # from above and hk the new cell; e is the gap that runs across all four.
        f0 = f1 = f2 = f3 = d0 = d1 = d2 = d3 = zero
        for i in range(len(query)):
            row, profile = rows + 2 * i * count, np.intp(at(query, i)) * STEP * count
            e = load(work, row + count, zero)
            h0, e, f0 = _cell(d0, load(work, profile, zero), e, f0, costs)
            h1, e, f1 = _cell(d1, load(work, profile + count, zero), e, f1, costs)
            h2, e, f2 = _cell(d2, load(work, profile + 2 * count, zero), e, f2, costs)
            h3, e, f3 = _cell(d3, load(work, profile + 3 * count, zero), e, f3, costs)
            best = maximum(best, maximum(maximum(h0, h1), maximum(h2, h3)))
            d0, d1, d2, d3 = load(work, row, zero), h0, h1, h2
            store(work, row, h3)
            store(work, row + count, e)
    return best


@bare_kernel
def local_scores(
    table: Array,
    opening: int,
    extension: int,
    a: Array,
    in_a: Array,
    b: Array,
    in_b: Array,
    window: tuple[int, int, int, int],
    columns: Array,
    work: Array,
    out: Array,
) -> None:
    """Raise `out[query, stretch, target]` to the best score that ends there, or to 255 for more.

    The queries are ranges of the buffer a, and the targets of b, longest first. The window is the
    first target's place in `out`, how many symbols of each are done, how many to do, and how many
    make a stretch. To go on from those that are done takes one query and one register of targets.
    """
    count, costs = lanes(table), (splat(table, opening), splat(table, extension))
    place, done, slab, stretch = window
    for first in range(0, len(in_b), count):
        filled = min(count, len(in_b) - first)
        width = (min(in_b[first, 1] - in_b[first, 0] - done, slab) + STEP - 1) // STEP * STEP
        for j in range(width):
            store(columns, j * count, splat(table, SMALL_TABLE - 1))
        for k in range(filled):
            start = in_b[first + k, 0] + done
            for j in range(min(in_b[first + k, 1] - start, slab)):
                put(columns, j * count + k, at(b, start + j))
        for q in range(len(in_a)):
            query = a[in_a[q, 0] : in_a[q, 1]]
            symbols, low = _begin(table, query, work, done), 0
            while low < width:
                part = (done + low) // stretch
                high = min((part + 1) * stretch - done, width)
                some = columns[low * count : high * count]
                store(work, 0, _best(table, costs, query, symbols, some, work))
                for k in range(filled):
                    best = out[q, part, place + first + k]
                    out[q, part, place + first + k] = max(best, at(work, k) - ZERO)
                low = high
