"""Whole pairs that are short enough to fill the matrix in one call.

The two kernels on bytes take a `Scheme` as a plain tuple, and one returns a plain tuple: with
names, a pair that aligns in a microsecond would spend most of its time at the boundary.
"""

from typing import Any

import numpy as np

from seqpat.alignment._sweep import Borders, Goal, first_end, start, sweep
from seqpat.alignment._walk import Step, finish, walk
from seqpat.alignment.scheme import NEVER, PATH_HEIGHT, SAME, End, Scheme
from seqpat.compute.jit import kernel, piece
from seqpat.compute.simd import at
from seqpat.core import Array


@piece
def fill(scheme: Scheme, a: Array, b: Array, borders: Borders, height: int) -> End:
    goal, taken = Goal(NEVER, len(a), len(b), True), np.empty((0, 0), np.int64)
    top: Any = np.int64(0)  # for a literal, Numba would compile `sweep` once more
    return sweep(
        scheme, a, b, taken, borders, top, len(a), height, goal, first_end(scheme, len(b))
    )[1]


@piece
def _score(scheme: Scheme, a: Array, b: Array) -> int:
    return fill(scheme, a, b, start(scheme, len(b), 1, 1), scheme.tallest).score


@kernel
def score_of_bytes(fields: tuple[Any, ...], a: bytes, b: bytes) -> int:
    return _score(Scheme(*fields), np.frombuffer(a, np.uint8), np.frombuffer(b, np.uint8))


@kernel
def scores(scheme: Scheme, a: Array, b: Array, ranges: Array, out: Array) -> None:
    for k in range(len(ranges)):
        x, y = a[ranges[k, 0] : ranges[k, 1]], b[ranges[k, 2] : ranges[k, 3]]
        out[k] = _score(scheme, x, y)


@piece
def _path(scheme: Scheme, a: Array, b: Array, out: Array) -> tuple[int, ...]:
    """The score, the spans in a and in b, and how many runs were written."""
    height, taken = min(scheme.tallest, PATH_HEIGHT), np.empty((0, 0), np.int64)
    borders = start(scheme, len(b), len(a) // height + 2, 1)
    best, i, j = fill(scheme, a, b, borders, height)
    step = walk(scheme, a, b, taken, borders, height, Step(best, i, j, False, 0), out)
    return best, step.row, i, step.column if scheme.free_b else 0, j, finish(scheme, step, out)


@kernel
def path_of_bytes(fields: tuple[Any, ...], a: bytes, b: bytes, out: Array) -> tuple[int, ...]:
    return _path(Scheme(*fields), np.frombuffer(a, np.uint8), np.frombuffer(b, np.uint8), out)


@kernel
def paths(scheme: Scheme, a: Array, b: Array, ranges: Array, out: Array, runs: Array) -> int:
    """Fill the rows that `Aligned.of` takes, write the runs end to end, and return their number."""
    used = 0
    for k in range(len(ranges)):
        x, y = a[ranges[k, 0] : ranges[k, 1]], b[ranges[k, 2] : ranges[k, 3]]
        found = _path(scheme, x, y, runs[used:])
        identical = columns = 0
        for r in range(used, used + found[5]):
            columns += at(runs, r) >> 2
            identical += at(runs, r) >> 2 if at(runs, r) & 3 == SAME else 0
        for field in range(5):
            out[k, field] = found[field]
        out[k, 5], out[k, 6], out[k, 7] = identical, columns, found[5]
        used += found[5]
    return used
