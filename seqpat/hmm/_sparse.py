"""Kernels that cost by a model's transitions and cannot underflow, for any number of states.

States go in blocks of LANES. A diagonal of a block joins it to as many consecutive states, lane by
lane, and only the diagonals that hold a transition are kept.

Each probability is a mantissa and an exponent of its own, both doubles: an array holds all its
mantissas, then all its exponents. So the first state of a left-to-right model can fall a million
orders of magnitude behind and still come back. Posteriors need no such range.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import (
    REGISTER_BYTES,
    at,
    convert,
    iota,
    largest,
    load,
    maximum,
    minimum,
    multiply_add,
    put,
    reinterpret,
    select,
    splat,
    store,
    total,
    wide,
)
from seqpat.compute.simd.bundles import LANES
from seqpat.compute.simd.matrices import store_where
from seqpat.core import Array
from seqpat.hmm._dense import BLOCK, add_into
from seqpat.hmm.contexts import LAST, ROW

ZERO = -(2.0**50)
"""The exponent of zero: far below any record's, and a sum of a few is still an exact double."""
_HIGHEST_POWER = 64.0
"""No share of a posterior needs more. The cap keeps a state that is never reached finite."""
_REGISTERS = LANES * 8 // REGISTER_BYTES
_BIAS = 2.0**52 + 1023  # added to an exponent, leaves its IEEE form in the lowest bits
_FRACTION, _ONE, _TWO_TO_52 = (1 << 52) - 1, 1023 << 52, 1075 << 52
"""As bits of an IEEE double: the mask of its fraction, and the numbers 1 and 2**52."""


class Diagonals(NamedTuple):
    """A transition matrix, as the diagonals of its blocks of rows."""

    firsts: Array
    """The first diagonal of each block, and then the number of them all."""
    others: Array
    """The state at the other end of each diagonal's first lane, counted from the margin."""
    weights: Array


@piece
def _power(exponent: Any) -> Any:
    """Two to the exponent, which is 0 below the range of doubles."""
    biased = maximum(exponent, -1023.0) + _BIAS
    return reinterpret(reinterpret(biased, np.int64) << 52, np.float64)


@piece
def _read(array: Array, place: int, gap: int) -> Any:
    like = wide(array, _REGISTERS)
    return load(array, place, like), load(array, place + gap, like)


@piece
def _write(array: Array, place: int, gap: int, mantissa: Any, exponent: Any) -> None:
    store(array, place, mantissa)
    store(array, place + gap, exponent)


@piece
def _normal(mantissa: Any, exponent: Any) -> Any:
    """The same number with a mantissa from 1 to 2. Zero shows in the exponent alone."""
    raw = reinterpret(mantissa, np.int64)
    exponent += reinterpret(raw >> 52 | _TWO_TO_52, np.float64) - _BIAS
    return reinterpret(raw & _FRACTION | _ONE, np.float64), maximum(exponent, ZERO)


@piece
def _emit(lattice: Array, place: int, emissions: Array, row: int, joint: Array, width: int) -> None:
    """The prediction at `place` times the emission, into `joint` between its margins."""
    for j in range(0, width, LANES):
        prior, scale = _read(lattice, place + j, width)
        emitted, shift = _read(emissions, (row & ROW) * 2 * width + j, width)
        _write(joint, LANES + j, width + 2 * LANES, prior * emitted, scale + shift)


@piece
def _sum(joint: Array, width: int) -> Any:
    gap, highest, mantissa = width + 2 * LANES, ZERO, 0.0
    for j in range(LANES, LANES + width, LANES):
        highest = max(highest, largest(_read(joint, j, gap)[1]))
    for j in range(LANES, LANES + width, LANES):
        values, exponents = _read(joint, j, gap)
        mantissa += total(values * _power(exponents - highest))
    return mantissa, highest


@piece
def _predict(joint: Array, inward: Diagonals, state: Array) -> None:
    firsts, others, weights = inward
    like, width = wide(joint, _REGISTERS), (len(firsts) - 1) * LANES
    gap = width + 2 * LANES
    for block in range(len(firsts) - 1):
        highest, mantissa = splat(like, ZERO), like
        for diagonal in range(at(firsts, block), at(firsts, block + 1)):
            exponents = load(joint, at(others, diagonal) + gap, like)
            highest = maximum(highest, exponents + load(weights, (2 * diagonal + 1) * LANES, like))
        for diagonal in range(at(firsts, block), at(firsts, block + 1)):
            values, exponents = _read(joint, at(others, diagonal), gap)
            weight, shift = _read(weights, 2 * diagonal * LANES, LANES)
            mantissa = multiply_add(values * weight, _power(exponents + shift - highest), mantissa)
        mantissa, highest = _normal(mantissa, highest)
        _write(state, block * LANES, width, mantissa, highest)


@piece
def _copy(source: Array, start: int, target: Array, place: int, count: int) -> None:
    for j in range(0, count, LANES):
        store(target, place + j, load(source, start + j, wide(source, _REGISTERS)))


@bare_kernel
def forward(
    start: Array,
    inward: Diagonals,
    emissions: Array,
    observed: Array,
    state: Array,
    checkpoints: Array,
    scores: Array,
    joint: Array,
    every: int,
) -> None:
    """Advance the prediction in `state`, and keep it in `checkpoints` once in `every` positions."""
    width, record, kept = len(start) // 2, 0, 0
    for t in range(len(observed)):
        if t == kept * every:
            _copy(state, 0, checkpoints, kept * 2 * width, 2 * width)
            kept += 1
        _emit(state, 0, emissions, at(observed, t), joint, width)
        if at(observed, t) & LAST:
            mantissa, exponent = _sum(joint, width)
            possible = exponent > ZERO / 2
            score = math.log(mantissa) + exponent * math.log(2) if possible else -math.inf
            put(scores, record, score)
            _copy(start, 0, state, 0, 2 * width)
            record += 1
        else:
            _predict(joint, inward, state)


@bare_kernel
def backward(
    start: Array,
    inward: Diagonals,
    outward: Diagonals,
    emissions: Array,
    observed: Array,
    checkpoints: Array,
    posterior: Array,
    joint: Array,
    ratio: Array,
    lattice: Array,
    scores: Array,
    posteriors: Array,
    pairs: Array,
    emitted_counts: Array,
    start_counts: Array,
) -> None:
    """Take `posterior` from the last position to the first, sharing it out among the sources.

    `joint`, `ratio`, `lattice` and `scores` are room to work in. If there are `pairs` to count
    into, counts are taken in place of the posteriors.
    """
    like, width = wide(start, _REGISTERS), len(start) // 2
    states, counting, gap = posteriors.shape[1], len(pairs) > 0, width + 2 * LANES
    firsts, others, weights = outward
    for first in range((len(observed) - 1) // BLOCK * BLOCK, -1, -BLOCK):
        part, state = observed[first : first + BLOCK], lattice[BLOCK * 2 * width :]
        _copy(checkpoints, first // BLOCK * 2 * width, state, 0, 2 * width)
        forward(start, inward, emissions, part, state, lattice, scores, joint, 1)
        _copy(state, 0, lattice, len(part) * 2 * width, 2 * width)
        for t in range(len(part) - 1, -1, -1):
            row, mantissa, exponent = at(part, t), 0.0, 0.0
            _emit(lattice, t * 2 * width, emissions, row, joint, width)
            if row & LAST:
                mantissa, exponent = _sum(joint, width)
            for j in range(0, width, LANES):
                later = load(posterior, j, like)
                prior, scale = _read(lattice, (t + 1) * 2 * width + j, width)
                _write(ratio, LANES + j, gap, later / prior, scale)
                if counting and row & LAST:
                    add_into(start_counts, j, later)
            for j in range(0, width, LANES):
                (values, exponents), summed = _read(joint, LANES + j, gap), like
                if row & LAST:
                    summed = values / mantissa * _power(exponents - exponent)
                else:
                    for diagonal in range(at(firsts, j // LANES), at(firsts, j // LANES + 1)):
                        weight, shift = _read(weights, 2 * diagonal * LANES, LANES)
                        share, scale = _read(ratio, at(others, diagonal), gap)
                        power = _power(minimum(exponents + shift - scale, _HIGHEST_POWER))
                        taken = values * weight * power * share
                        summed += taken
                        if counting:
                            add_into(pairs, diagonal * LANES, taken)
                store(posterior, j, summed)
                if counting:
                    add_into(emitted_counts, (row & ROW) * width + j, summed)
                else:
                    real = iota(like) < states - j
                    store_where(posteriors, (first + t) * states + j, summed, real)
        mass = 0.0
        for j in range(width):
            mass += at(posterior, j)
        for j in range(width):  # or rounding would drift
            put(posterior, j, at(posterior, j) / mass)


@bare_kernel
def viterbi(
    start: Array,
    inward: Diagonals,
    emissions: Array,
    observed: Array,
    state: Array,
    pointers: Array,
    scores: Array,
    best: Array,
) -> None:
    """On logarithms. `pointers[t, j]` is the best state at t, given state j at t + 1."""
    firsts, others, weights = inward
    like, width, record = wide(start, _REGISTERS), len(start), 0
    numbers = convert(iota(like), np.int64)
    for t in range(len(observed)):
        row = at(observed, t)
        for j in range(0, width, LANES):
            emitted = load(emissions, (row & ROW) * width + j, like)
            store(best, LANES + j, load(state, j, like) + emitted)
        if row & LAST:
            winner = 0
            for j in range(width):
                winner = j if at(best, LANES + j) > at(best, LANES + winner) else winner
            put(scores, record, at(best, LANES + winner))
            for j in range(0, width, LANES):
                store(pointers, t * width + j, splat(numbers, winner))
            _copy(start, 0, state, 0, width)
            record += 1
            continue
        for j in range(0, width, LANES):
            arriving, sources = splat(like, -math.inf), splat(numbers, 0)
            for diagonal in range(at(firsts, j // LANES), at(firsts, j // LANES + 1)):
                other = at(others, diagonal)
                offer = load(best, other, like) + load(weights, diagonal * LANES, like)
                sources = select(offer >= arriving, numbers + (other - LANES), sources)
                arriving = maximum(offer, arriving)
            store(state, j, arriving)
            store(pointers, t * width + j, select(arriving > -math.inf, sources, 0))
