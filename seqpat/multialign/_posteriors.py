"""The chance that each letter of a sequence aligns with each column of a model.

A path's weight is the product of its pairs' odds and its gaps' weights; gaps are short or long. The
backward sums are the forward sums of the mirrored model, so one sweep serves both. Columns are
striped over the lanes (Farrar 2007). Sums are linear, so what a deletion carries from lane to lane
is added exactly, when the next row reads it.
"""

from typing import Any, NamedTuple

import numpy as np

from seqpat.compute import simd
from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import at, load, multiply_add, put, shift_in, store
from seqpat.core import Array

LANES = 8  # on every machine, so that all sum alike
_FACTOR = {16: 2, 32: 1, 64: -2}[simd.REGISTER_BYTES]
INSERT, LEAVE, ENTER, SKIP, CARRIED, LONG_CARRIED, HOPS, LONG_HOPS, ODDS = range(9)
"""The rows of a table. From `ODDS` on there is one for each symbol."""
MOST_ENTRIES = 32  # for one letter
_TOP, _FLOOR = 1e12, 1e-16
"""A row is scaled to the first and kept above the second, so that products stay normal floats."""


class Striped(NamedTuple):
    """A model, forward and mirrored. Unused columns lie before and after its own."""

    tables: Array
    columns: int
    extend: float
    long_extend: float
    long_share: float
    overhang: float
    """The weight of leaving out one end of either side."""
    local: float
    """Likewise, of both sides."""


@piece
def eight_floats() -> Any:
    return simd.wide(np.float32, _FACTOR)


@piece
def _carried(tables: Array, hops: int, leaving: Any) -> Any:
    """What enters each lane, from what leaves each."""
    carry = shift_in(leaving, 0, 1)
    carry = multiply_add(load(tables, hops, carry), shift_in(carry, 0, 1), carry)
    carry = multiply_add(load(tables, hops + LANES, carry), shift_in(carry, 0, 2), carry)
    return multiply_add(load(tables, hops + 2 * LANES, carry), shift_in(carry, 0, 4), carry)


@piece
def _striped(column: int, size: int) -> int:
    return column % (size // LANES) * LANES + column // (size // LANES)


@piece
def _sweep(
    model: Striped, back: int, codes: Array, rows: Array, cells: Array, scales: Array
) -> Any:
    """Keep the weight of all paths up to each pair, but for its odds. Returns that of all paths."""
    tables, size, zero = model.tables, model.tables.shape[2], eight_floats()
    table, count = back * tables.shape[1] * size, len(codes)
    first = size - 1 - model.columns if back else 1
    before, last = _striped(first - 1, size), _striped(first + model.columns - 1, size)
    stripe, border = (
        before // LANES * LANES,
        simd.select(simd.iota(zero) == before % LANES, 1, zero),
    )
    for q in range(0, size, LANES):
        store(rows, q, zero + model.overhang)
        store(rows, size + q, zero)
        store(rows, 2 * size + q, zero)
    put(rows, before, 1 + 2 * model.overhang)

    carry, long_carry, scale, unit, total = zero, zero, _TOP, 1.0, 0.0
    for i in range(count):
        unit = unit * scale if unit > 1e-200 else 0.0
        put(scales, back * count + i, scale)
        odds = table + (ODDS + at(codes, count - 1 - i if back else i)) * size
        kept, fresh = (back * count + i) * size, zero + max(unit * model.local, _FLOOR)
        extend, long_extend = zero + scale * model.extend, zero + scale * model.long_extend
        q = size - LANES
        ahead = multiply_add(
            carry, load(tables, table + CARRIED * size + q, zero), load(rows, q, zero)
        )
        ahead = multiply_add(long_carry, load(tables, table + LONG_CARRIED * size + q, zero), ahead)
        ahead, short, long, sums = shift_in(ahead, 0, 1), zero, zero, zero
        for q in range(0, size, LANES):
            own, reached = table + q, multiply_add(ahead, scale, fresh)
            store(cells, kept + q, reached)
            paired = reached * load(tables, odds + q, zero)
            sums += paired
            ahead = multiply_add(
                carry, load(tables, own + CARRIED * size, zero), load(rows, q, zero)
            )
            ahead = multiply_add(long_carry, load(tables, own + LONG_CARRIED * size, zero), ahead)

            inserted = load(rows, size + q, zero) * extend
            long_inserted = load(rows, 2 * size + q, zero) * long_extend
            store(rows, size + q, inserted + paired)
            store(rows, 2 * size + q, long_inserted + paired)
            inserted = multiply_add(long_inserted, model.long_share, inserted)
            short, long = short * load(tables, own + SKIP * size, zero), long * model.long_extend
            deleted = multiply_add(long, model.long_share, short)
            ended = multiply_add(inserted, load(tables, own + INSERT * size, zero), paired)
            store(rows, q, multiply_add(deleted, load(tables, own + ENTER * size, zero), ended))
            leaving = paired * load(tables, own + LEAVE * size, zero)
            short, long = short + leaving, long + leaving
        carry = _carried(tables, table + HOPS * size, short)
        long_carry = _carried(tables, table + LONG_HOPS * size, long)
        store(rows, stripe, multiply_add(border, unit * model.overhang, load(rows, stripe, zero)))

        row, corner = simd.total(sums), at(cells, kept + last) * at(tables, odds + last)
        total = total * scale + row * model.local + corner * model.overhang
        if i == count - 1:
            total += row * model.overhang + corner
        scale = _TOP / max(row, total)
    return total


@bare_kernel
def posteriors(
    model: Striped,
    codes: Array,
    spans: Array,
    least: float,
    work: Array,
    scales: Array,
    found: Array,
    chances: Array,
) -> int:
    """Fill in rows `(letter, column)` with their chances, where those pass `least`; count them.

    `spans` has a row `(start, end)` in the codes for each sequence.
    """
    tables, size, zero, count = model.tables, model.tables.shape[2], eight_floats(), 0
    rows, cells, stripes = work[: 3 * size], work[3 * size :], size // LANES
    for k in range(len(spans)):
        start, length, total = spans[k, 0], spans[k, 1] - spans[k, 0], 0.0
        for back in range(1, -1, -1):
            total = _sweep(model, back, codes[start : start + length], rows, cells, scales)
        factor = 1 / total
        for i in range(length - 1, -1, -1):
            mirrored, odds = 2 * length - 1 - i, (ODDS + at(codes, start + i)) * size
            factor /= at(scales, mirrored)
            cut, first, sum_ = zero + max(least / factor, 1e-30), count, 0.0
            for q in range(0, size, LANES):
                after = simd.reverse(load(cells, (mirrored + 1) * size - LANES - q, zero))
                weights = load(cells, i * size + q, zero) * after * load(tables, odds + q, zero)
                passing = simd.bits(weights > cut)
                if passing:
                    store(rows, 0, weights)
                    while passing and count - first < MOST_ENTRIES:
                        lane, passing = simd.trailing_zeros(passing), simd.without_lowest(passing)
                        put(found, 2 * count, start + i)
                        put(found, 2 * count + 1, lane * stripes + q // LANES - 1)
                        put(chances, count, min(at(rows, lane) * factor, 1.0))
                        sum_ += at(chances, count)
                        count += 1
            if sum_ > 1.01:  # the floor has raised paths that one sweep had lost
                for entry in range(first, count):
                    put(chances, entry, at(chances, entry) / sum_)
            factor *= at(scales, i)
    return count
