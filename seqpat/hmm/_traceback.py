"""Traceback, and the other kernels that follow a single path: to count along it or to draw it."""

import numpy as np

from seqpat.compute.jit import kernel, piece
from seqpat.compute.simd import REGISTER_BYTES, at, lane, load, put, reinterpret, wide
from seqpat.core import Array
from seqpat.hmm.contexts import LAST, ROW

_TO_EIGHT_BYTES = -(REGISTER_BYTES // 8)


@kernel
def add_contexts(rows: Array, successors: Array) -> None:
    """Turn symbols into rows of the emission table, in place."""
    context = 0
    for t in range(len(rows)):
        row = at(rows, t) + context
        put(rows, t, row)
        context = 0 if row & LAST else at(successors, row)


@kernel
def traceback(pointers: Array, state: int, path: Array) -> None:
    """Fill the path backwards, from the state that follows it."""
    width = pointers.shape[1]
    shifted = max(0, len(path) - 8) if width * pointers.itemsize <= 8 else 0
    for t in range(len(path) - 1, shifted - 1, -1):
        state = at(pointers, t * width + state)
        put(path, t, state)
    # A narrow row fits in 64 bits, and a shift takes a fifth of the time of a dependent load.
    eights, row = np.uint64(8 * state), wide(np.uint8, _TO_EIGHT_BYTES)
    for t in range(shifted - 1, -1, -1):
        packed = lane(reinterpret(load(pointers, t * width, row), np.uint64), 0)
        eights = packed << np.uint64(3) >> (eights & np.uint64(63))
        put(path, t, eights >> np.uint64(3) & np.uint64(7))


@kernel
def likeliest(posteriors: Array, path: Array) -> float:
    """Fill the path with the first largest posterior of each position, and return their sum."""
    states, summed = posteriors.shape[1], 0.0
    for t in range(len(path)):
        best, highest = 0, -1.0
        for j in range(states):
            value = at(posteriors, t * states + j)
            best, highest = (j if value > highest else best), max(value, highest)
        put(path, t, best)
        summed += highest
    return summed


@kernel
def count_path(rows: Array, path: Array, start: Array, transitions: Array, emitted: Array) -> None:
    """Count along a path, which goes on for one more position unless the last record ends."""
    for t in range(len(rows)):
        emitted[rows[t] & ROW, path[t]] += 1
        if not rows[t] & LAST:
            transitions[path[t], path[t + 1]] += 1
        elif t + 1 < len(path):
            start[path[t + 1]] += 1


@piece
def _draw(cumulative: Array, first: int, count: int, chance: float) -> int:
    """The first of `count` running sums that exceeds the chance."""
    low = first
    while count > 1:
        half = count // 2
        low += half if at(cumulative, low + half - 1) <= chance else 0
        count -= half
    return low - first


@kernel
def sample(
    transitions: Array,
    emissions: Array,
    successors: Array,
    chances: Array,
    length: int,
    cursor: Array,
    path: Array,
    codes: Array,
) -> None:
    """Draw from running sums, with the start as the last row of the transitions.

    `cursor` holds the position in the record, the state and the context, between calls.
    """
    states, contexts, symbols = emissions.shape
    position, state, context = cursor[0], cursor[1], cursor[2]
    for t in range(len(path)):
        if position == length:
            position, state, context = 0, states, 0
        state = _draw(transitions, state * states, states, chances[t, 0])
        code = _draw(emissions, (state * contexts + context) * symbols, symbols, chances[t, 1])
        path[t], codes[t], position = state, code, position + 1
        if contexts > 1:
            context = successors[context * (symbols + 1) + code] // (symbols + 1)
    cursor[0], cursor[1], cursor[2] = position, state, context
