"""How readily two stretches of symbols score by their compositions alone."""

import numpy as np

from seqpat.compute.jit import kernel, piece
from seqpat.compute.simd import at, put
from seqpat.core import Array

_MOST_STEPS, _TOLERANCE = 40, 1e-5
"""Newton's method doubles its digits at each step, so the last step's size overstates the error."""


@kernel
def solve_lambda(levels: Array, chances: Array) -> float:
    """The positive root of `sum(chances * exp(x * levels)) = 1`; 0 if scores drift upwards.

    It is infinite if nothing scores above zero. Newton's method starts above the root.
    """
    root, drift = np.inf, 0.0
    for k in range(len(levels)):
        drift += chances[k] * levels[k]
        if levels[k] > 0 and chances[k] > 0:
            root = min(root, -np.log(chances[k]) / levels[k])
    if drift >= 0 or root == np.inf:
        return 0.0 if drift >= 0 else root
    for _ in range(_MOST_STEPS):
        value = slope = 0.0
        for k in range(len(levels)):
            if chances[k] > 0:
                term = chances[k] * np.exp(root * levels[k])
                value, slope = value + term, slope + term * levels[k]
        change = np.log(value) * value / slope
        root -= change
        if change < _TOLERANCE * root:
            break
    return root


@piece
def _count(codes: Array, start: int, end: int, counts: Array, seen: Array) -> tuple[int, int]:
    """Count the definite symbols and list the distinct ones; returns how many of each."""
    kinds = total = 0
    for place in range(start, end):
        code = at(codes, place)
        if code < len(counts):
            put(seen, kinds, code)
            kinds += at(counts, code) == 0
            put(counts, code, at(counts, code) + 1)
            total += 1
    return kinds, total


@kernel
def pair_lambdas(
    a: Array,
    b: Array,
    ranges: Array,
    levels: Array,
    usual: Array,
    level_of: Array,
    symbols: int,
    prior: float,
    out: Array,
) -> None:
    """The ungapped lambda for the compositions of each pair of ranges.

    The middle four arguments are the fields of a `PairScores`. `prior` more pairs are counted at
    the usual chances.
    """
    in_a, in_b = np.zeros(symbols, np.int64), np.zeros(symbols, np.int64)
    seen_a, seen_b = np.empty(symbols + 1, np.int64), np.empty(symbols + 1, np.int64)
    chances = np.empty(len(levels))
    for k in range(len(ranges)):
        kinds_a, total_a = _count(a, ranges[k, 0], ranges[k, 1], in_a, seen_a)
        kinds_b, total_b = _count(b, ranges[k, 2], ranges[k, 3], in_b, seen_b)
        for level in range(len(levels)):
            chances[level] = 0
        for x in seen_a[:kinds_a]:
            if len(level_of):
                for y in seen_b[:kinds_b]:
                    chances[at(level_of, x * symbols + y)] += at(in_a, x) * at(in_b, y)
            else:
                chances[0] += at(in_a, x) * (total_b - at(in_b, x))
                chances[1] += at(in_a, x) * at(in_b, x)
            in_a[x] = 0
        for y in seen_b[:kinds_b]:
            in_b[y] = 0
        pairs = max(1, total_a * total_b)
        own = np.sqrt(total_a * total_b) / (np.sqrt(total_a * total_b) + prior)
        for level in range(len(levels)):
            chances[level] = own * chances[level] / pairs + (1 - own) * usual[level]
        out[k] = solve_lambda(levels, chances)
