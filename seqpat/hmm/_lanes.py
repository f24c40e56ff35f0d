"""Posteriors of a small model, for eight parts of a span at once.

With few states, one forward recursion spends its time waiting for itself. So a span is cut into
a part for each lane, and all but the first part start from a guess. Then each is run again from
where the part before it really ended, until it agrees with the earlier run at a mark: a model
forgets how it started, usually within a block or two. One that never does takes eight rounds, of
which each settles one more lane, so the result is the same either way. Backward goes likewise.

Variables and the watch on their range are those of `_dense`, but a prediction stays near 1.
"""

import math
from functools import cache
from typing import Any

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
from seqpat.hmm._dense import BOOST, FLOOR, one_lane
from seqpat.hmm.stream import BLOCK, ROW

STEPS = BLOCK // LANES
"""Between two marks."""
_AGREEMENT = 1e-12


@piece
def _lanes(array: Array) -> Any:
    return wide(one_lane(array), LANES)


@piece
def _emitted(emissions: Array, stream: Array, t: int, part: int, rows: Any, width: int) -> Any:
    """The emissions at position t of each part, and a bit for each part where a record ends."""
    found = (
        at(stream, t),
        at(stream, t + part),
        at(stream, t + 2 * part),
        at(stream, t + 3 * part),
        at(stream, t + 4 * part),
        at(stream, t + 5 * part),
        at(stream, t + 6 * part),
        at(stream, t + 7 * part),
    )
    ending = 0
    for k in range(LANES):
        ending |= found[k] >> 31 << k
    return load_rows(emissions, found, ROW, width, rows), ending


@piece
def _advance(predicted: Any, emitted: Any, ending: int, start: Any, transitions: Array) -> Any:
    """The next prediction, the same had no record ended, the mass, and the scale applied."""
    joint = times(predicted, emitted)
    mass = entry_sum(joint)
    scale = reinterpret((2046 - (reinterpret(mass, np.int64) >> 52)) << 52, np.float64)
    onward = times(times_matrix(joint, transitions), scale)
    if ending:  # a new record takes over the mass, so that the scales multiply to the likelihood
        return choose(ending, times(start, mass * scale), onward), onward, mass, scale
    return onward, onward, mass, scale


@piece
def _settle(marks: Array, place: int, bundle: Any) -> bool:
    """Store a bundle, and say whether it agrees with what was there."""
    same = True
    for j in range(len(bundle)):
        new = bundle[j]
        old = load(marks, place + j * LANES, new)
        same &= not anywhere((new - old > _AGREEMENT * new) | (old - new > _AGREEMENT * new))
    store_bundle(marks, place, bundle)
    return same


@cache
def kernels(states: int, width: int) -> tuple[Any, Any]:
    """Forward and backward, for an emission table of this width and whole blocks of rows."""
    size = states * LANES

    @bare_kernel
    def forward(
        start: Array,
        transitions: Array,
        emissions: Array,
        stream: Array,
        state: Array,
        marks: Array,
        scores: Array,
    ) -> bool:
        """Advance the prediction in `state`, with a score for each block. False if not safe."""
        like, rows = _lanes(start), wide(one_lane(start), states)
        part, blocks = len(stream) // LANES, len(scores)
        for attempt in range(LANES):
            for j in range(states):
                ended = load(marks, blocks * size + j * LANES, like) if attempt else like + 1.0
                store(marks, j * LANES, shift_in(ended, at(state, j), 1))
            predicted, settled = load_bundle(marks, 0, rows), False
            for block in range(blocks):
                lowest, exponents = like + 1.0, convert(like, np.int64)
                for t in range(block * STEPS, (block + 1) * STEPS):
                    emitted, ending = _emitted(emissions, stream, t, part, rows, width)
                    predicted, onward, mass, _ = _advance(
                        predicted, emitted, ending, load_bundle(start, 0, rows), transitions
                    )
                    exponents += reinterpret(mass, np.int64) >> 52
                    lowest = minimum(minimum(mass * (FLOOR * BOOST), least_entry(onward)), lowest)
                mass = entry_sum(predicted)
                if smallest(lowest) < FLOOR:
                    return False
                product = 1.0
                for k in range(LANES):
                    product *= lane(mass, k)
                put(
                    scores,
                    block,
                    math.log(product) + (total(exponents) - 1023 * BLOCK) * math.log(2),
                )
                predicted = times(predicted, 1.0 / mass)
                settled = _settle(marks, (block + 1) * size, predicted) and attempt > 0
                if settled:
                    break
            if settled:
                break
        for j in range(states):
            put(state, j, at(marks, blocks * size + j * LANES + LANES - 1))
        return True

    @bare_kernel
    def backward(
        start: Array,
        transitions: Array,
        transposed: Array,
        emissions: Array,
        stream: Array,
        marks: Array,
        state: Array,
        ratios: Array,
        work: Array,
        endings: Array,
        posteriors: Array,
    ) -> None:
        """Take the ratio in `state`, at any scale, from the stream's end to its start."""
        like, rows = _lanes(start), wide(one_lane(start), states)
        part, blocks = len(stream) // LANES, len(stream) // BLOCK
        for attempt in range(LANES):
            for j in range(states):
                begun = load(ratios, j * LANES, like) if attempt else like + 1.0
                store(ratios, blocks * size + j * LANES, shift_out(begun, at(state, j), 1))
            settled = False
            for block in range(blocks - 1, -1, -1):
                predicted, first = load_bundle(marks, block * size, rows), block * STEPS
                for t in range(STEPS):
                    emitted, ending = _emitted(emissions, stream, first + t, part, rows, width)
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

    return forward, backward
