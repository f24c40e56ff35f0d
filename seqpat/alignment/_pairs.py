"""Whole pairs that are short enough to fill the matrix in one call."""

import numpy as np

from seqpat.alignment._sweep import Borders, Goal, first_end, start, sweep
from seqpat.alignment._walk import Step, finish, walk
from seqpat.alignment.scheme import NEVER, PATH_HEIGHT, SAME, Scheme
from seqpat.compute.jit import kernel, piece
from seqpat.compute.simd import at, put
from seqpat.core import Array


@piece
def _fill(
    scheme: Scheme, a: Array, b: Array, borders: Borders, height: int
) -> tuple[int, int, int]:
    goal, taken = Goal(NEVER, len(a), len(b), True), np.empty((0, 0), np.int64)
    rows = np.int64(0), len(a), height
    return sweep(scheme, a, b, taken, borders, rows, goal, first_end(scheme, len(b)))[1]  # type: ignore[arg-type]


@kernel
def score(scheme: Scheme, a: Array, b: Array) -> int:
    return _fill(scheme, a, b, start(scheme, len(b), 1, 1), scheme.tallest)[0]


@kernel
def scores(scheme: Scheme, a: Array, b: Array, ranges: Array, out: Array) -> None:
    for k in range(len(ranges)):
        x, y = a[ranges[k, 0] : ranges[k, 1]], b[ranges[k, 2] : ranges[k, 3]]
        out[k] = _fill(scheme, x, y, start(scheme, len(y), 1, 1), scheme.tallest)[0]


@kernel
def path(scheme: Scheme, a: Array, b: Array, out: Array) -> tuple[int, int, int, int, int, int]:
    """The score, the spans in a and in b, and how many runs were written."""
    height, taken = min(scheme.tallest, PATH_HEIGHT), np.empty((0, 0), np.int64)
    borders = start(scheme, len(b), len(a) // height + 2, 1)
    best, i, j = _fill(scheme, a, b, borders, height)
    step = walk(scheme, a, b, taken, borders, height, Step(best, i, j, False, 0), out)
    return best, step.row, i, step.column if scheme.free_b else 0, j, finish(scheme, step, out)


@kernel
def paths(scheme: Scheme, a: Array, b: Array, ranges: Array, out: Array, runs: Array) -> int:
    """Fill the rows that `Aligned.of` takes, write the runs end to end, and return their number."""
    used = 0
    for k in range(len(ranges)):
        x, y = a[ranges[k, 0] : ranges[k, 1]], b[ranges[k, 2] : ranges[k, 3]]
        found = path(scheme, x, y, runs[used:])
        identical = columns = 0
        for r in range(used, used + found[5]):
            columns += at(runs, r) >> 2
            identical += at(runs, r) >> 2 if at(runs, r) & 3 == SAME else 0
        for field in range(5):
            out[k, field] = found[field]
        out[k, 5], out[k, 6], out[k, 7] = identical, columns, found[5]
        used += found[5]
    return used


@kernel
def rotations(scheme: Scheme, a: Array, doubled: Array, ranges: Array, out: Array) -> None:
    """The best score of each pair over the rotations of b, and that rotation.

    Each range of b is followed by a copy. One sweep in which paths may start at any of a block
    of rotations bounds them all; the block with the highest bound is divided until that bound
    is a single rotation's own score (Marzal and Barrachina 2000).
    """
    for k in range(len(ranges)):
        x, origin, length = (
            a[ranges[k, 0] : ranges[k, 1]],
            ranges[k, 2],
            ranges[k, 3] - ranges[k, 2],
        )
        count = max(length, 1)
        bounds, blocks = np.empty(count, np.int64), np.empty(count, np.int64)
        chosen, size, sweeps = 0, 1, 0
        while size < count:
            size *= 2
        while True:
            low = chosen // size * size
            high = min(low + size, count)
            y = doubled[origin + low : origin + high - 1 + length]
            borders = start(scheme, len(y), 1, high - low)
            best = _fill(scheme, x, y, borders, scheme.tallest)[0]
            for r in range(low, high):
                if not sweeps or at(blocks, r) > size:
                    own = best if scheme.free_b else at(borders.scores, 2 * (r - low + length))
                    put(bounds, r, own)
                    put(blocks, r, size)
            chosen, best, size = 0, at(bounds, 0), at(blocks, 0)
            for r in range(1, count):
                if at(bounds, r) > best or (at(bounds, r) == best and at(blocks, r) < size):
                    chosen, best, size = r, at(bounds, r), at(blocks, r)
            if size == 1:
                break
            # Between close relatives the first guess is right, and proves itself.
            size, sweeps = max(size // 4, 1) if sweeps else 1, sweeps + 1
        out[k, 0], out[k, 1] = best, chosen
