"""Move a border down the matrix, strip by strip, over the columns that can still matter.

A cell is live if perfect matches from there on would reach the goal's score (Ukkonen 1985). Any
path that does reach it runs through live cells only, so leaving the others out loses nothing.
"""

from typing import NamedTuple

import numpy as np

from seqpat.alignment._strip import strip
from seqpat.alignment.scheme import NEVER, End, Scheme
from seqpat.compute.jit import kernel, piece
from seqpat.compute.simd import at, put
from seqpat.core import Array


class Goal(NamedTuple):
    """A cell to reach with at least this score."""

    score: int
    row: int
    column: int
    loose: bool
    """Whether the path may stop short of it, where the mode has free ends."""


class Borders(NamedTuple):
    """The border above each strip or, if there is room for only one, the latest."""

    scores: Array
    """By border and column: the cell's score, and a vertical gap's in the cell below."""
    windows: Array
    """By border: the first and the last column that hold scores."""


@piece
def gap_cost(scheme: Scheme, length: int) -> int:
    return scheme.opening + (length - 1) * scheme.extension if length else 0


@piece
def ceiling(scheme: Scheme, goal: Goal, row: int, column: int) -> int:
    """The most that a path from this cell to the goal can add."""
    rows, columns = goal.row - row, goal.column - column
    free = scheme.free_a if rows > columns else scheme.free_b and goal.loose
    return scheme.match * min(rows, columns) - (
        0 if free else scheme.extension * abs(rows - columns)
    )


@piece
def first_live(scheme: Scheme, goal: Goal, row: int, border: Array, left: int, right: int) -> int:
    while left <= right and at(border, 2 * left) + ceiling(scheme, goal, row, left) < goal.score:
        left += 1
    return left


@piece
def extend(scheme: Scheme, border: Array, known: int, right: int) -> None:
    """Continue a border past its last known column with a horizontal gap."""
    score = at(border, 2 * known) - scheme.opening
    for j in range(known + 1, right + 1):
        score = max(score, 0) if scheme.local else score
        put(border, 2 * j, score)
        put(border, 2 * j + 1, score - scheme.opening)
        score -= scheme.extension


@piece
def _reach(scheme: Scheme, goal: Goal, row: int, border: Array, right: int) -> int:
    """The last column that a live path could drift to, counted along its diagonal to this row."""
    while at(border, 2 * right) + ceiling(scheme, goal, row, right) < goal.score:
        right -= 1
    score = at(border, 2 * right) + scheme.opening
    while right < goal.column and score + ceiling(scheme, goal, row, right) >= goal.score:
        right, score = right + 1, score - scheme.extension
    return right


@piece
def start(scheme: Scheme, columns: int, count: int, starts: int) -> Borders:
    """Room for `count` borders. On the top one, paths start in the first `starts` columns."""
    borders = Borders(np.empty((count, columns + 1, 2), np.int64), np.empty((count, 2), np.int64))
    right = columns if scheme.free_b else starts - 1
    for j in range(right + 1):
        put(borders.scores, 2 * j, 0)
        put(borders.scores, 2 * j + 1, -scheme.opening)
    put(borders.windows, 0, 0)
    put(borders.windows, 1, right)
    return borders


@piece
def first_end(scheme: Scheme, columns: int) -> End:
    """The end of an alignment that pairs nothing, if it may end at the top."""
    if scheme.free_b:
        return End(0 if scheme.free_a else NEVER, 0, 0 if scheme.local else columns)
    return End(-gap_cost(scheme, columns) if scheme.free_a else NEVER, 0, columns)


@kernel
def sweep(
    scheme: Scheme,
    a: Array,
    b: Array,
    taken: Array,
    borders: Borders,
    first: int,
    stop: int,
    height: int,
    goal: Goal,
    end: End,
) -> tuple[int, End]:
    """Sweep from row `first` to row `stop`, in strips of this height.

    Returns the row reached before no cell was live, and the best end, which may still be `end`.
    """
    row = first
    scores, windows = borders
    slot, step = 0, min(1, len(scores) - 1)
    while row < stop:
        top, last = scores[slot], min(row + height, stop)
        known = min(at(windows, 2 * slot + 1), goal.column)
        left = first_live(scheme, goal, row, top, at(windows, 2 * slot), known)
        if left > known:
            return row, end
        right = goal.column
        if goal.score > NEVER:
            right = min(right, _reach(scheme, goal, row, top, known) + last - row)
        extend(scheme, top, known, right)
        put(windows, 2 * slot + 1, max(known, right))
        slot += step
        bottom = scores[slot]
        found = strip(scheme, a, b, taken, top, bottom, row, last, left, right, np.bool_(False))[2]
        if found.score > end.score or (found.score == end.score and found.column < end.column):
            end = found
        put(windows, 2 * slot, left)
        put(windows, 2 * slot + 1, right)
        row = last
    if row == len(a) and not scheme.local:
        bottom, known = scores[slot], at(windows, 2 * slot + 1)
        extend(scheme, bottom, known, len(b))
        for j in range(at(windows, 2 * slot) if scheme.free_b else len(b), len(b) + 1):
            if at(bottom, 2 * j) > end.score:
                end = End(at(bottom, 2 * j), row, j)
    return row, end
