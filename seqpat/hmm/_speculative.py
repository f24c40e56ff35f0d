"""Posteriors of a small model, for eight parts of a span at once, by speculation.

With few states, one forward recursion spends its time waiting for itself. So a span is cut into
a part for each lane, and all but the first part start from a guess. Then each is run again from
where the part before it really ended, until it agrees with the earlier run at a checkpoint: a
model forgets how it started, usually within a block or two. One that never does takes eight rounds,
of which each settles one more lane, so the result is the same either way. Backward goes likewise.

Variables and the watch on their range are those of `_dense`, but a prediction stays near 1.

This second pair of recursions is here because, with a handful of states, `_dense` alone cannot give
posteriors at ten times hmmlearn's speed. With more states it has enough to do while it waits.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import (
    anywhere,
    at,
    convert,
    lane,
    load,
    minimum,
    put,
    reinterpret,
    shift_in,
    shift_out,
    smallest,
    store,
    total,
    wide,
)
from seqpat.compute.simd.bundles import (
    LANES,
    choose,
    entry_sum,
    least_entry,
    load_bundle,
    load_rows,
    store_bundle,
    store_rows,
    times,
    times_matrix,
)
from seqpat.core import Array
from seqpat.hmm._dense import BLOCK, BOOST, FLOOR, one_lane
from seqpat.hmm.contexts import LAST_BIT, ROW

STEPS = BLOCK // LANES
"""The positions of each part between two checkpoints."""
_AGREEMENT = 1e-12
"""Two runs agree within this ratio: loose enough for their rounding to differ, and no more."""
_FRACTION_BITS, _BIAS = 52, 1023
"""The layout of an IEEE double."""


class SpeculativeKernels(NamedTuple):
    forward: Callable[..., bool]
    backward: Callable[..., None]


@piece
def _lanes(array: Array) -> Any:
    return wide(one_lane(array), LANES)


@piece
def _emitted(emissions: Array, observed: Array, t: int, part: int, rows: Any, width: int) -> Any:
    """The emissions at position t of each part, and a bit for each part where a record ends."""
    found = (
        at(observed, t),
        at(observed, t + part),
        at(observed, t + 2 * part),
        at(observed, t + 3 * part),
        at(observed, t + 4 * part),
        at(observed, t + 5 * part),
        at(observed, t + 6 * part),
        at(observed, t + 7 * part),
    )
    ending = 0
    for k in range(LANES):
        ending |= found[k] >> LAST_BIT << k
    return load_rows(emissions, found, ROW, width, rows), ending


@piece
def _biased_exponent(values: Any) -> Any:
    return reinterpret(values, np.int64) >> _FRACTION_BITS


@piece
def _advance(predicted: Any, emitted: Any, ending: int, start: Any, transitions: Array) -> Any:
    """The next prediction, the same had no record ended, the mass, and the scale applied."""
    joint = times(predicted, emitted)
    mass = entry_sum(joint)
    scale = reinterpret((2 * _BIAS - _biased_exponent(mass)) << _FRACTION_BITS, np.float64)
    onward = times(times_matrix(joint, transitions), scale)
    if ending:  # a new record takes over the mass, so that the scales multiply to the likelihood
        return choose(ending, times(start, mass * scale), onward), onward, mass, scale
    return onward, onward, mass, scale


@piece
def _settle(checkpoints: Array, place: int, bundle: Any) -> bool:
    """Store a bundle, and say whether it agrees with what was there."""
    same = True
    for j in range(len(bundle)):
        new = bundle[j]
        old = load(checkpoints, place + j * LANES, new)
        same &= not anywhere((new - old > _AGREEMENT * new) | (old - new > _AGREEMENT * new))
    store_bundle(checkpoints, place, bundle)
    return same


@cache
def kernels(states: int, width: int) -> SpeculativeKernels:
    """Forward and backward, for an emission table of this width and whole blocks of rows."""
    size = states * LANES

    @bare_kernel
    def forward(
        start: Array,
        transitions: Array,
        emissions: Array,
        observed: Array,
        state: Array,
        checkpoints: Array,
        scores: Array,
    ) -> bool:
        """Advance the prediction in `state`, with a score for each block. False if not safe."""
        like, rows = _lanes(start), wide(one_lane(start), states)
        part, blocks = len(observed) // LANES, len(scores)
        for attempt in range(LANES):
            for j in range(states):
                ended = (
                    load(checkpoints, blocks * size + j * LANES, like) if attempt else like + 1.0
                )
                store(checkpoints, j * LANES, shift_in(ended, at(state, j), 1))
            predicted, settled = load_bundle(checkpoints, 0, rows), False
            for block in range(blocks):
                lowest, exponents = like + 1.0, convert(like, np.int64)
                for t in range(block * STEPS, (block + 1) * STEPS):
                    emitted, ending = _emitted(emissions, observed, t, part, rows, width)
                    predicted, onward, mass, _ = _advance(
                        predicted, emitted, ending, load_bundle(start, 0, rows), transitions
                    )
                    exponents += _biased_exponent(mass)
                    lowest = minimum(minimum(mass * (FLOOR * BOOST), least_entry(onward)), lowest)
                mass = entry_sum(predicted)
                if smallest(lowest) < FLOOR:
                    return False
                product = 1.0
                for k in range(LANES):
                    product *= lane(mass, k)
                doublings = total(exponents) - _BIAS * BLOCK
                put(scores, block, math.log(product) + doublings * math.log(2))
                predicted = times(predicted, 1.0 / mass)
                settled = _settle(checkpoints, (block + 1) * size, predicted) and attempt > 0
                if settled:
                    break
            if settled:
                break
        for j in range(states):
            put(state, j, at(checkpoints, blocks * size + j * LANES + LANES - 1))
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
        ratios: Array,
        work: Array,
        endings: Array,
        posteriors: Array,
    ) -> None:
        """Take the ratio in `state`, at any scale, from the last position to the first."""
        like, rows = _lanes(start), wide(one_lane(start), states)
        part, blocks = len(observed) // LANES, len(observed) // BLOCK
        for attempt in range(LANES):
            for j in range(states):
                begun = load(ratios, j * LANES, like) if attempt else like + 1.0
                store(ratios, blocks * size + j * LANES, shift_out(begun, at(state, j), 1))
            settled = False
            for block in range(blocks - 1, -1, -1):
                predicted, first = load_bundle(checkpoints, block * size, rows), block * STEPS
                for t in range(STEPS):
                    emitted, ending = _emitted(emissions, observed, first + t, part, rows, width)
                    store_bundle(work, 2 * t * size, predicted)
                    predicted, _, _, scale = _advance(
                        predicted, emitted, ending, load_bundle(start, 0, rows), transitions
                    )
                    store_bundle(work, (2 * t + 1) * size, times(emitted, scale))
                    put(endings, t, ending)
                ratio = load_bundle(ratios, (block + 1) * size, rows)
                ratio = times(ratio, 1.0 / entry_sum(times(ratio, predicted)))
                for t in range(STEPS - 1, -1, -1):
                    later = times_matrix(ratio, transposed)
                    if at(endings, t):
                        anew = entry_sum(times(ratio, load_bundle(start, 0, rows)))
                        later = choose(at(endings, t), anew, later)
                    ratio = times(later, load_bundle(work, (2 * t + 1) * size, rows))
                    posterior = times(ratio, load_bundle(work, 2 * t * size, rows))
                    store_rows(posteriors, (first + t) * states, part * states, posterior)
                settled = _settle(ratios, block * size, ratio) and attempt > 0
                if settled:
                    break
            if settled:
                break
        for j in range(states):
            put(state, j, at(ratios, j * LANES))

    return SpeculativeKernels(forward, backward)
