"""One pair of any length: a band that widens until it is proven, and a path from checkpoints.

The band is the set of live cells for a score that is first guessed. If a path reaches that score,
it is optimal. If not, the row at which the band died tells how much lower to guess.
"""

from math import isqrt
from typing import NamedTuple

import numpy as np

from seqpat.alignment._sweep import Borders, Goal, ceiling, first_end, first_live, start, sweep
from seqpat.alignment._walk import Step, finish, has_begun, walk
from seqpat.alignment.scheme import NEVER, PATH_HEIGHT, ROWS, Scheme
from seqpat.compute import tracked
from seqpat.compute.jit import kernel
from seqpat.core import Array

_CELLS = 1 << 32
"""The most cells for one call of a kernel, which Ctrl-C has to wait for."""
_CHECKPOINT_BYTES = 96 << 20
_BLOCK_BYTES = 32 << 20
_SPACING = 4096
_FIRST_BAND = 128

End = tuple[int, int, int]


class Pair(NamedTuple):
    scheme: Scheme
    a: Array
    b: Array
    taken: Array


class _Checkpoint(NamedTuple):
    row: int
    left: int
    scores: Array


@kernel
def _begin(scheme: Scheme, goal: Goal) -> tuple[Borders, End, int]:
    borders = start(scheme, goal.column, 1, 1)
    return borders, first_end(scheme, goal.column), ceiling(scheme, goal, 0, 0)


@kernel
def _first_live(scheme: Scheme, goal: Goal, row: int, border: Array) -> int:
    return first_live(scheme, goal, row, border, 0, min(len(border) - 1, goal.column))


@kernel
def _has_begun(scheme: Scheme, step: Step) -> bool:
    return has_begun(scheme, step)


@kernel
def _finish(scheme: Scheme, step: Step, path: Array) -> int:
    return finish(scheme, step, path)


def _descend(
    pair: Pair, borders: Borders, goal: Goal, end: End, height: int, spacing: int, label: str = ""
) -> tuple[int, End, list[_Checkpoint]]:
    """Sweep to the goal's row, copying the border every `spacing` rows if that is not zero.

    The copies thin out whenever they outgrow their memory.
    """
    rows = max(height, min(spacing or _CELLS, _CELLS // (goal.column + 1)) // height * height)
    checkpoints: list[_Checkpoint] = []
    reached, held = 0, 0
    firsts = range(0, max(goal.row, 1), rows)
    for first in tracked(firsts, len(firsts), label):
        if spacing and (not checkpoints or first + height > checkpoints[-1].row + spacing):
            if held > _CHECKPOINT_BYTES and len(checkpoints) > 2:
                checkpoints, spacing = checkpoints[::2], 2 * spacing
                held = sum(point.scores.nbytes for point in checkpoints)
            left, right = borders.windows[0].tolist()
            checkpoints.append(_Checkpoint(first, left, borders.scores[0, left : right + 1].copy()))
            held += checkpoints[-1].scores.nbytes
        stop = min(first + rows, goal.row)
        reached, end = sweep(*pair, borders, (first, stop, height), goal, end)
        if reached < stop:
            break
    return reached, end, checkpoints


def _best_end(pairs: list[Pair], spacing: int) -> tuple[End, list[_Checkpoint], int]:
    """The best end among pairs of one size, its checkpoints, and which pair has it.

    They widen their bands together, so the wrong strand costs no more than the right one.
    """
    scheme, rows, columns = pairs[0].scheme, len(pairs[0].a), len(pairs[0].b)
    gain = max(1, scheme.match + scheme.extension * (2 - scheme.free_b))
    loss = _FIRST_BAND * gain + scheme.opening
    while True:
        tries = []
        for pair in pairs:
            goal, height = Goal(NEVER, rows, columns, True), scheme.tallest
            borders, end, perfect = _begin(scheme, goal)
            if 3 * loss < gain * min(rows, columns):
                goal = goal._replace(score=perfect - loss)
                height = min(height, max(256, isqrt(400 * loss // gain) // ROWS * ROWS))
            tries.append(_descend(pair, borders, goal, end, height, spacing, "aligning"))
        best = max(range(len(pairs)), key=lambda k: tries[k][1][0])
        _, end, checkpoints = tries[best]
        if end[0] >= goal.score:
            return end, checkpoints, best
        # Go to the loss that this rate leads to or, if that is far, to a cheap probe short of it.
        growth = 1.1 * rows / max(1, max(row for row, _, _ in tries) - height // 2)
        growth = max(growth, 1.5) if growth < 12 else min(growth / 7, 8)
        loss = min(int(loss * growth), perfect - end[0])
        del tries, checkpoints


def _trace(pair: Pair, checkpoints: list[_Checkpoint], step: Step, path: Array) -> Step:
    """Walk back through the blocks of rows between checkpoints, using the checkpoints up."""
    while checkpoints and not _has_begun(pair.scheme, step):
        row, left, scores = checkpoints.pop()
        if row >= step.row:
            continue
        goal = Goal(step.score, step.row, step.column - left, False)
        dead = _first_live(pair.scheme, goal, row, scores)
        scores, left = scores[dead : goal.column + 1], left + dead
        block = Pair(
            pair.scheme if pair.scheme.local or not left else pair.scheme._replace(free_a=False),
            pair.a[row : step.row],
            pair.b[left : step.column],
            pair.taken[left : step.column] - row,
        )
        step = step._replace(row=step.row - row, column=step.column - left)
        step = _trace_block(block, scores, step, path)
        step = step._replace(row=step.row + row, column=step.column + left)
    return step


def _trace_block(block: Pair, top: Array, step: Step, path: Array) -> Step:
    rows, width = step.row, step.column + 1
    height = min(block.scheme.tallest, PATH_HEIGHT, max(1, _BLOCK_BYTES // width // ROWS) * ROWS)
    count = rows // height + 2
    whole = rows <= 2 * height or (16 * count * width <= _BLOCK_BYTES and rows * width <= _CELLS)
    count = count if whole else 1
    borders = Borders(np.empty((count, width, 2), np.int64), np.empty((count, 2), np.int64))
    borders.scores[0, : len(top)], borders.windows[0] = top, (0, len(top) - 1)
    goal, end = Goal(step.score, rows, step.column, False), (NEVER, 0, 0)
    if whole:
        sweep(*block, borders, (0, rows, height), goal, end)
        return walk(*block, borders, height, step, path)
    return _trace(block, _descend(block, borders, goal, end, height, rows // 8)[2], step, path)


def long_score(pairs: list[Pair]) -> tuple[int, int]:
    end, _, which = _best_end(pairs, 0)
    return end[0], which


def long_path(pair: Pair) -> tuple[list[int], Array]:
    """The score and the spans in a and in b, and the runs."""
    scheme, a, b, _ = pair
    (score, row, column), checkpoints, _ = _best_end([pair], _SPACING)
    path = np.empty(2 * min(len(a), len(b)) + 2 + len(b), np.int64)
    step = _trace(pair, checkpoints, Step(score, row, column, False, 0), path)
    spans = step.row, row, step.column if scheme.free_b else 0, column
    return [score, *spans], path[: _finish(scheme, step, path)].copy()
