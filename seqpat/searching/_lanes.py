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
def _best(table: Array, costs: Any, query: Array, columns: Array, work: Array) -> Any:
    count, zero = lanes(table), splat(table, ZERO)
    rows = SMALL_TABLE * STEP * count  # in `work`, the rows' state follows the profile
    symbols, best = 0, zero
    for i in range(len(query)):
        symbols = max(symbols, at(query, i) + 1)
        store(work, rows + 2 * i * count, zero)
        store(work, rows + (2 * i + 1) * count, zero)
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
    columns: Array,
    work: Array,
    out: Array,
) -> None:
    """Fill `out[query, target]`, with 255 for any score from there up.

    The queries are ranges of the buffer a, and the targets of b, longest first.
    """
    count, costs = lanes(table), (splat(table, opening), splat(table, extension))
    for first in range(0, len(in_b), count):
        filled = min(count, len(in_b) - first)
        size = (in_b[first, 1] - in_b[first, 0] + STEP - 1) // STEP * STEP * count
        for place in range(0, size, count):
            store(columns, place, splat(table, SMALL_TABLE - 1))
        for k in range(filled):
            start = in_b[first + k, 0]
            for j in range(in_b[first + k, 1] - start):
                put(columns, j * count + k, at(b, start + j))
        for q in range(len(in_a)):
            best = _best(table, costs, a[in_a[q, 0] : in_a[q, 1]], columns[:size], work)
            store(work, 0, best)
            for k in range(filled):
                out[q, first + k] = at(work, k) - ZERO
