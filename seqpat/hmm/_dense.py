"""Kernels that hold every state in registers, compiled for each size of model.

The forward variable is the prediction p(t) = P(symbols before t, state at t), and the backward
one is r(t) = posterior(t) / p(t), so a posterior is one product and needs no normalising.
Rescaling is by an exact power of two, and only when needed.

All states share one scale, so a state can underflow while it may yet matter. It cannot matter as
long as every prediction stays above FLOOR, which dwarfs whatever was lost. `forward` watches for
that, and gives the job up to the kernels of `_sparse` if it fails.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import (
    REGISTER_BYTES,
    anywhere,
    at,
    convert,
    iota,
    lanes,
    largest,
    load,
    minimum,
    multiply_add,
    put,
    select,
    smallest,
    splat,
    store,
    total,
    wide,
)
from seqpat.compute.simd.matrices import (
    add_outer,
    max_plus,
    multiply_then_scale,
    scale_then_multiply,
    seldom,
    store_where,
)
from seqpat.core import Array
from seqpat.hmm.contexts import LAST, ROW

BLOCK = 512
"""Forward variables are kept once in so many positions, and computed again a block at a time."""
BOOST = 2.0**256
"""Rescales a prediction that has sunk to 1. It is a power of two, and so rounds nothing."""
FLOOR = 2.0**-500
"""The least prediction to trust: the product of two is still a normal double, above 2**-1022."""
_WIDEST_IN_REGISTERS = 8
"""Up to this width the transition counts stay in registers, and beyond it go through memory."""
_TALLEST_PAIRED = 40
"""Up to so many states, the matrix and its transpose fit in the fastest cache together."""
_LOG_BOOST = math.log(BOOST)
_TO_ONE_LANE = -(REGISTER_BYTES // 8)


class DenseKernels(NamedTuple):
    forward: Callable[..., bool]
    backward: Callable[..., None]
    viterbi: Callable[..., None]


@piece
def one_lane(array: Array) -> Any:
    return wide(array, _TO_ONE_LANE)


@piece
def _emission(emissions: Array, row: int, like: Any) -> Any:
    return load(emissions, (row & ROW) * lanes(like), like)


@piece
def _predict(predicted: Any, emitted: Any, transitions: Array, rows: Any) -> Any:
    """The next prediction, and the factor that was applied to keep it in range."""
    following = scale_then_multiply(predicted, emitted, transitions, rows)
    if seldom(not anywhere(predicted * emitted > 1.0)):
        return following * BOOST, BOOST
    return following, 1.0


@piece
def add_into(array: Array, offset: int, vector: Any) -> None:
    store(array, offset, load(array, offset, vector) + vector)


@piece
def _add_products(
    sums: Array, left: Array, right: Array, count: int, rows: int, width: int, panel: Any
) -> None:
    """`sums += left.T @ right` over `count` positions, four rows by one panel at a time."""
    for i in range(0, rows, 4):
        for j in range(0, rows, lanes(panel)):
            first = second = third = fourth = panel
            for place in range(0, count * width, width):
                values = load(right, place + j, panel)
                first = multiply_add(at(left, place + i), values, first)
                second = multiply_add(at(left, place + i + 1), values, second)
                third = multiply_add(at(left, place + i + 2), values, third)
                fourth = multiply_add(at(left, place + i + 3), values, fourth)
            add_into(sums, i * width + j, first)
            add_into(sums, (i + 1) * width + j, second)
            add_into(sums, (i + 2) * width + j, third)
            add_into(sums, (i + 3) * width + j, fourth)


@cache
def kernels(height: int, width: int) -> DenseKernels:
    """The kernels for a transition matrix padded to this shape."""
    small = width <= _WIDEST_IN_REGISTERS
    squared = width * width if small else 1
    paired = height <= _TALLEST_PAIRED

    @bare_kernel
    def forward(
        start: Array,
        transitions: Array,
        emissions: Array,
        zero_counts_as: Array,
        observed: Array,
        state: Array,
        checkpoints: Array,
        scores: Array,
    ) -> bool:
        """Advance `state`: a prediction, then its count of boosts. False if it is not safe."""
        like, rows = wide(one_lane(start), width), wide(one_lane(start), height)
        predicted, boosts = load(state, 0, like), state[width]
        lowest, record = splat(like, 1.0), 0
        for block in range(0, len(observed), BLOCK):
            store(checkpoints, block // BLOCK * width, predicted)
            for t in range(block, min(block + BLOCK, len(observed))):
                row = at(observed, t)
                emitted = _emission(emissions, row, like)
                joint = predicted * emitted
                predicted, scale = _predict(predicted, emitted, transitions, rows)
                if scale > 1.0 and not anywhere(joint > 1.0 / BOOST):
                    return False
                if seldom(row & LAST):
                    put(scores, record, math.log(total(joint) / BOOST) - boosts * _LOG_BOOST)
                    predicted, boosts, record = load(start, 0, like), 0.0, record + 1
                    continue
                if scale > 1.0:
                    boosts += 1.0
                checked = select(predicted == 0.0, load(zero_counts_as, 0, like), predicted)
                lowest = minimum(lowest, checked)
            if smallest(lowest) < FLOOR:
                return False
        store(state, 0, predicted)
        state[width] = boosts
        return True

    @bare_kernel
    def backward(
        start: Array,
        transitions: Array,
        emissions: Array,
        transposed: Array,
        observed: Array,
        checkpoints: Array,
        state: Array,
        work: Array,
        ratios: Array,
        posteriors: Array,
        pairs: Array,
        emitted_counts: Array,
        start_counts: Array,
    ) -> None:
        """Take `state`, a ratio and then its posterior, from the last position to the first.

        Each step of a block is paired with a forward step of the block before it. The two do not
        depend on each other, so the CPU runs them in the time of one. `work` holds the predictions
        of those two blocks, and then their scales. If there are `pairs` to count into, counts
        are taken in place of the posteriors.
        """
        like, rows = wide(one_lane(start), width), wide(one_lane(start), height)
        states, counting = posteriors.shape[1], len(pairs) > 0
        real = iota(like) < states
        ratio, posterior = load(state, 0, like), load(state, width, like)
        square, scales = wide(one_lane(start), squared), 2 * BLOCK * width
        for block in range(-(-len(observed) // BLOCK), -1, -1):
            first, here, before = block * BLOCK, block % 2 * BLOCK, (block + 1) % 2 * BLOCK
            size = max(0, min(BLOCK, len(observed) - first))
            ahead = min(BLOCK, len(observed) - first + BLOCK) if block else 0
            predicted = load(checkpoints, max(block - 1, 0) * width, like)
            lag = 0 if paired else ahead
            for k in range(max(lag + size, ahead)):
                if k < ahead:  # a forward step of the block before
                    row = at(observed, first - BLOCK + k)
                    store(work, (before + k) * width, predicted)
                    emitted = _emission(emissions, row, like)
                    predicted, scale = _predict(predicted, emitted, transitions, rows)
                    put(work, scales + before + k, scale)
                    if seldom(row & LAST):
                        predicted = load(start, 0, like)
                t = lag + size - 1 - k  # and a backward step of this block
                if t < 0 or k < lag:
                    continue
                row, prior = at(observed, first + t), load(work, (here + t) * width, like)
                emitted = _emission(emissions, row, like) * at(work, scales + here + t)
                emitted = select(prior == 0.0, 0.0, emitted)  # or a state never reached overflows
                joint, later = prior * emitted, ratio
                if seldom(row & LAST):
                    ratio, later = emitted / total(joint), like
                    if counting:
                        add_into(start_counts, 0, posterior)
                else:
                    ratio = multiply_then_scale(ratio, emitted, transposed, rows)
                posterior = prior * ratio
                if not counting:
                    store_where(posteriors, (first + t) * states, posterior, real)
                    continue
                add_into(emitted_counts, (row & ROW) * width, posterior)
                if small:
                    square = add_outer(square, joint, later)
                else:
                    store(work, (here + t) * width, joint)
                    store(ratios, t * width, later)
            if size:
                ratio /= total(posterior)  # or rounding would drift
            if counting and not small:
                panel = wide(start, 2)
                _add_products(pairs, work[here * width :], ratios, size, height, width, panel)
        if counting and small:
            add_into(pairs, 0, square)
        store(state, 0, ratio)
        store(state, width, posterior)

    @bare_kernel
    def viterbi(
        start: Array,
        transitions: Array,
        emissions: Array,
        observed: Array,
        state: Array,
        pointers: Array,
        scores: Array,
    ) -> None:
        """On logarithms. `pointers[t, j]` is the best state at t, given state j at t + 1."""
        like, rows = wide(one_lane(start), width), wide(one_lane(start), height)
        arriving, record = load(state, 0, like), 0
        for t in range(len(observed)):
            row = at(observed, t)
            best = arriving + _emission(emissions, row, like)
            if seldom(row & LAST):
                score = largest(best)
                put(scores, record, score)
                winner = smallest(select(best == score, iota(like), width))
                store(pointers, t * width, convert(splat(like, winner), np.int32))
                arriving, record = load(start, 0, like), record + 1
            else:
                arriving, sources = max_plus(best, transitions, rows)
                store(pointers, t * width, convert(sources, np.int32))
        store(state, 0, arriving)

    return DenseKernels(forward, backward, viterbi)
