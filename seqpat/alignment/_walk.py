"""Recover the path from the borders that a sweep left.

Each strip is filled again, but only as far left of the cell where the path leaves it as that
cell's score needs. No directions are stored: a step is whichever move accounts for the score.
"""

from typing import NamedTuple

import numpy as np

from seqpat.alignment._strip import cell, pair_score, strip
from seqpat.alignment._sweep import Borders, Goal, first_live
from seqpat.alignment.scheme import DIFFERENT, ONLY_A, ONLY_B, SAME, Scheme
from seqpat.compute.jit import kernel, piece
from seqpat.compute.simd import at, lanes, put
from seqpat.core import Array

_DRIFT = 48  # how far left of its diagonal the path is first looked for


class Step(NamedTuple):
    """How far back the walk has come."""

    score: int
    row: int
    column: int
    in_gap: bool
    """Whether a vertical gap goes on below this cell, and has yet to be opened."""
    runs: int
    """How many runs are written. They are in reverse order."""


@piece
def add_run(path: Array, runs: int, kind: int, length: int) -> int:
    if runs and at(path, runs - 1) & 3 == kind:
        put(path, runs - 1, at(path, runs - 1) + (length << 2))
    elif length:
        put(path, runs, length << 2 | kind)
        runs += 1
    return runs


@piece
def has_begun(scheme: Scheme, step: Step) -> bool:
    """Whether the walk is at a free start of a."""
    return (
        step.score == 0 and not step.in_gap and (scheme.local or step.column == 0) and scheme.free_a
    )


@piece
def _cross(
    scheme: Scheme,
    a: Array,
    b: Array,
    taken: Array,
    top: Array,
    bottom: Array,
    corner: tuple[int, int],
    step: Step,
    path: Array,
) -> Step:
    """Walk back through the strip under a row, whose live columns start at the corner."""
    extension, opening = scheme.extension, scheme.opening - scheme.extension
    (first, live), (score, i, j, in_gap, runs) = corner, step
    left = max(live, j - (i - first) - _DRIFT)
    while True:
        cells, bases, _ = strip(scheme, a, b, taken, top, bottom, first, i, left, j, np.bool_(True))
        if left == live or at(bottom, 2 * j + in_gap) + extension * in_gap == score:
            break
        left = max(live, j - 3 * (j - left))
    height = (i - first + lanes(cells) - 1) // lanes(cells) * lanes(cells)

    def score_at(row: int, column: int) -> int:
        if row == first:
            return int(at(top, 2 * column))
        value = cell(cells, (column - left) * (height + lanes(cells)), height, row - first - 1)
        return int(value + at(bases, column - left) - extension * (row - first + column))

    while i > first and not has_begun(scheme, Step(score, i, j, in_gap, runs)):
        if j > left and not in_gap:
            x, y = np.int64(at(a, i - 1)), np.int64(at(b, j - 1))
            before = score - pair_score(scheme, x, y)
            allowed = True
            for k in range(taken.shape[1]):
                allowed &= at(taken, (j - 1) * taken.shape[1] + k) != i - 1
            if allowed and score_at(i - 1, j - 1) == before:
                runs = add_run(path, runs, SAME if x == y and x < scheme.known else DIFFERENT, 1)
                score, i, j = before, i - 1, j - 1
                continue
        for length in range(0 if in_gap else 1, max(i - first, j - left) + 1):
            before = score + opening + extension * length
            if length <= i - first:
                opens = score_at(i - length, j) == before
                enters = at(top, 2 * j + 1) + scheme.opening == before
                if opens or (enters and length == i - first):
                    runs = add_run(path, runs, ONLY_A, length)
                    score, i, in_gap = before - (0 if opens else opening), i - length, not opens
                    break
            if not in_gap and length <= j - left and score_at(i, j - length) == before:
                runs = add_run(path, runs, ONLY_B, length)
                score, j = before, j - length
                break
        else:
            raise AssertionError("no move accounts for a score")
    return Step(score, i, j, in_gap, runs)


@kernel
def walk(
    scheme: Scheme,
    a: Array,
    b: Array,
    taken: Array,
    borders: Borders,
    height: int,
    step: Step,
    path: Array,
) -> Step:
    """Walk back to the top row, or to a free start of a."""
    while step.row and not has_begun(scheme, step):
        slot = (step.row - 1) // height
        first, top, bottom = slot * height, borders.scores[slot], borders.scores[slot + 1]
        goal = Goal(step.score, step.row, step.column, False)
        left = first_live(scheme, goal, first, top, at(borders.windows, 2 * slot), step.column)
        step = _cross(scheme, a, b, taken, top, bottom, (first, left), step, path)
    return step


@piece
def finish(scheme: Scheme, step: Step, path: Array) -> int:
    """Go along the top row unless the start of b is free, put the runs in order, and count them."""
    runs = add_run(path, step.runs, ONLY_B, 0 if scheme.free_b else step.column)
    for k in range(runs // 2):
        path[k], path[runs - 1 - k] = path[runs - 1 - k], path[k]
    return runs
