"""The path of one domain that is expected to place the most symbols rightly (Holmes 1998)."""

from typing import Any

import numpy as np

from seqpat.alignment.scheme import DIFFERENT, ONLY_A, ONLY_B, SAME
from seqpat.compute import simd
from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import at, load, maximum, put, shift_in, store
from seqpat.core import Array
from seqpat.hmm.profiles._forward import (
    INSERT,
    KINDS,
    LANES,
    STEPS,
    Flanks,
    Striped,
    sixteen_floats,
    to_chance,
)

_SLIGHT = 1e-20  # posteriors are kept above about this, as denormal floats are slow


@piece
def _before(values: Any) -> Any:
    """In each lane, the largest of the lanes before it. None is negative."""
    highest = simd.running_maximum(simd.reinterpret(values, np.int32))
    return shift_in(simd.reinterpret(highest, values), 0, 1)


@bare_kernel
def accuracies(
    model: Striped,
    codes: Array,
    flanks: Flanks,
    nats: float,
    cells: Array,
    mirrored: Array,
    sums: Array,
    borders: Array,
    use: Array,
) -> None:
    """Turn the forward cells into the best sums of posteriors up to each match and insert state.

    Column 0 of `borders` becomes that sum for the flank before a domain. `use` gets how often each
    match state is used.
    """
    size, zero, count = len(model.places), sixteen_floats(), len(codes)
    for q in range(0, size, LANES):
        store(use, q, zero)
        store(cells, q, zero)  # the best up to each state, but for deletions from other lanes
        store(mirrored, q, zero)  # likewise, with no deletion last
    carry, outside = zero, 0.0
    for i in range(1, count + 1):
        j, odds = count + 1 - i, np.intp(at(codes, i - 1)) * size
        row, opposite = (2 * i + 1) * size, (2 * j + 2) * size - LANES
        factor = to_chance(sums[0, i, STEPS] + sums[1, j, STEPS], flanks, nats)
        inserting = to_chance(sums[0, i - 1, STEPS] + sums[1, j - 1, STEPS], flanks, nats)
        least, least_insert = zero + _SLIGHT / factor, zero + _SLIGHT / inserting
        ahead = shift_in(maximum(load(cells, size - LANES, zero), carry), 0, 1)
        deleted = zero
        wrapped = simd.shift_out(simd.reverse(load(mirrored, opposite - size, zero)), 0, 1)
        for q in range(0, size, LANES):
            both = load(cells, row + q, zero) * simd.reverse(load(mirrored, opposite - q, zero))
            chance = maximum(both, least) * factor * load(model.odds, odds + q, zero)
            store(use, q, load(use, q, zero) + chance)
            matched = maximum(ahead, outside) + chance
            ahead = maximum(load(cells, q, zero), carry)

            after = simd.reverse(load(mirrored, opposite - size - q - LANES, zero))
            both = load(cells, row - size + q, zero) * (after if q + LANES < size else wrapped)
            both = maximum(both, least_insert) * inserting
            inserted = both * load(model.weights, q * KINDS + INSERT * LANES, zero)
            inserted += load(mirrored, q, zero)
            store(cells, row + q, matched)
            store(cells, row - size + q, inserted)
            store(mirrored, q, maximum(matched, inserted))
            deleted = maximum(deleted, matched)
            store(cells, q, maximum(deleted, inserted))
        carry, outside = _before(deleted), outside + max(1 - borders[i, 0], 0.0)
        borders[i, 0] = outside


@piece
def _best_match(model: Striped, cells: Array, i: int, limit: int) -> tuple[float, int]:
    """The highest match state of a row before this column, and the first column that has it."""
    size, zero = len(model.places), sixteen_floats()
    columns, best, where = simd.iota(zero) * (size // LANES), zero - 1, zero
    for q in range(0, size, LANES):
        matched = load(cells, (2 * i + 1) * size + q, zero)
        better = (matched > best) & (columns < limit)
        best, where = simd.select(better, matched, best), simd.select(better, columns, where)
        columns += 1
    top = simd.largest(best)
    return top, int(simd.smallest(simd.select(best == top, where, size)))


@piece
def _lead(runs: Array, first: int, kind: int, length: int) -> int:
    """Put columns before the runs from `first` on, which end with the array."""
    if length and not (first < len(runs) and at(runs, first) & 3 == kind):
        first -= 1
        put(runs, first, kind)
    if length:
        put(runs, first, at(runs, first) + 4 * length)
    return first


@bare_kernel
def trace(
    model: Striped, codes: Array, consensus: Array, cells: Array, borders: Array, runs: Array
) -> tuple[int, int, int, int, int, float]:
    """The path's spans in the profile and the codes, where its runs begin, and its accuracy."""
    size, count = len(model.places), len(codes)
    accuracy, end, last, outside = -1.0, 0, 0, 0.0
    for i in range(count, 0, -1):
        value, k = _best_match(model, cells, i, model.columns)
        if value + outside >= accuracy:
            accuracy, end, last = value + outside, i, k
        outside += borders[i - 1, 1]
    i, k, first = end, last, len(runs)
    while True:
        first = _lead(runs, first, SAME if codes[i - 1] == consensus[k] else DIFFERENT, 1)
        if i == 1 or k == 0:
            break
        place = at(model.places, k - 1)
        matched, inserted = (
            at(cells, (2 * i - 1) * size + place),
            at(cells, (2 * i - 2) * size + place),
        )
        deleted, column = _best_match(model, cells, i - 1, k - 1)
        if np.float32(borders[i - 1, 0]) > max(matched, inserted, deleted):
            break
        i, k = i - 1, k - 1
        if deleted > max(matched, inserted):
            first, k = _lead(runs, first, ONLY_A, k - column), column
            continue
        while i > 1 and at(cells, 2 * i * size + place) > at(cells, (2 * i + 1) * size + place):
            first, i = _lead(runs, first, ONLY_B, 1), i - 1
    return k, last + 1, i - 1, end, first, accuracy / count
