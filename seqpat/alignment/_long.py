"""One pair of any length: a band that widens until it is proven, and a path from checkpoints.

The band is the set of live cells for a score that is first guessed. If a path reaches that score,
it is optimal. If not, the row at which the band died tells how much lower to guess.
"""

from math import isqrt
from typing import NamedTuple

import numpy as np

from seqpat.alignment import paths
from seqpat.alignment._sweep import Borders, Goal, ceiling, first_end, first_live, start, sweep
from seqpat.alignment._walk import Step, finish, has_begun, walk
from seqpat.alignment.options import Mode
from seqpat.alignment.scheme import NEVER, PATH_HEIGHT, ROWS, End, Scheme, scheme_of
from seqpat.compute import require_memory, tracked
from seqpat.compute.jit import kernel
from seqpat.core import Array, Scoring

_CELLS = 1 << 32  # the most cells for one call of a kernel, which Ctrl-C has to wait for
_CHECKPOINT_BYTES, _BLOCK_BYTES = 96 << 20, 32 << 20
"""For the saved rows, and for the borders between two of them: most of the stated 200 MB."""
_BYTES_PER_COLUMN = 200  # beyond those: a few borders, and the cells of one strip
_SPACING = 4096  # rows between checkpoints, until they outgrow their memory
_FIRST_BAND = 128  # the first guess allows for a loss of about this many columns
_LOWEST_STRIP, _STRIP_PER_BAND = 256, 400
"""A strip overhangs its band by its height, and has a fixed cost for each column. The best height
therefore goes with the square root of the band's width."""


class _Matrix(NamedTuple):
    """What the kernels' first four arguments say. Rows follow a and columns follow b."""

    scheme: Scheme
    a: Array
    b: Array
    taken: Array


class _Checkpoint(NamedTuple):
    row: int
    left: int
    scores: Array


class _Descent(NamedTuple):
    reached: int
    """The row at which the band died, or the last."""
    end: End
    checkpoints: list[_Checkpoint]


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
    pair: _Matrix,
    borders: Borders,
    goal: Goal,
    end: End,
    height: int,
    spacing: int,
    label: str = "",
) -> _Descent:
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
        reached, end = sweep(*pair, borders, first, stop, height, goal, end)
        if reached < stop:
            break
    return _Descent(reached, end, checkpoints)


def _growth(shortfall: float) -> float:
    """How much wider to try next, when the whole is this many times the rows that a band lasted.

    That is a tenth past the loss that this rate leads to, and at least half as wide again. If it
    is far off, the rate is unsure, and a cheap probe goes a seventh of the way.
    """
    growth = 1.1 * shortfall
    return max(growth, 1.5) if growth < 12 else min(growth / 7, 8)


def _best_end(pairs: list[_Matrix], spacing: int) -> tuple[End, list[_Checkpoint], int]:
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
            if 3 * loss < gain * min(rows, columns):  # a wider band would spare few cells
                goal = goal._replace(score=perfect - loss)
                suited = isqrt(_STRIP_PER_BAND * loss // gain) // ROWS * ROWS
                height = min(height, max(_LOWEST_STRIP, suited))
            tries.append(_descend(pair, borders, goal, end, height, spacing, "aligning"))
        best = max(range(len(pairs)), key=lambda k: tries[k].end.score)
        _, end, checkpoints = tries[best]
        if end.score >= goal.score:
            return end, checkpoints, best
        reached = max(1, max(one.reached for one in tries) - height // 2)
        loss = min(int(loss * _growth(rows / reached)), perfect - end.score)
        del tries, checkpoints


def _trace(pair: _Matrix, checkpoints: list[_Checkpoint], step: Step, path: Array) -> Step:
    """Walk back through the blocks of rows between checkpoints, using the checkpoints up."""
    while checkpoints and not _has_begun(pair.scheme, step):
        row, left, scores = checkpoints.pop()
        if row >= step.row:
            continue
        goal = Goal(step.score, step.row, step.column - left, False)
        dead = _first_live(pair.scheme, goal, row, scores)
        scores, left = scores[dead : goal.column + 1], left + dead
        block = _Matrix(
            pair.scheme if pair.scheme.local or not left else pair.scheme._replace(free_a=False),
            pair.a[row : step.row],
            pair.b[left : step.column],
            pair.taken[left : step.column] - row,
        )
        step = step._replace(row=step.row - row, column=step.column - left)
        step = _trace_block(block, scores, step, path)
        step = step._replace(row=step.row + row, column=step.column + left)
    return step


def _trace_block(block: _Matrix, top: Array, step: Step, path: Array) -> Step:
    rows, width = step.row, step.column + 1
    height = min(block.scheme.tallest, PATH_HEIGHT, max(1, _BLOCK_BYTES // width // ROWS) * ROWS)
    count = rows // height + 2
    whole = rows <= 2 * height or (16 * count * width <= _BLOCK_BYTES and rows * width <= _CELLS)
    count = count if whole else 1
    borders = Borders(np.empty((count, width, 2), np.int64), np.empty((count, 2), np.int64))
    borders.scores[0, : len(top)], borders.windows[0] = top, (0, len(top) - 1)
    goal, end = Goal(step.score, rows, step.column, False), End(NEVER, 0, 0)
    if whole:
        sweep(*block, borders, 0, rows, height, goal, end)
        return walk(*block, borders, height, step, path)
    finer = _descend(block, borders, goal, end, height, rows // 8).checkpoints
    return _trace(block, finer, step, path)


def _matrix(
    a: Array, b: Array, scoring: Scoring, mode: Mode, taken: Array, flipped: bool
) -> _Matrix:
    """Memory follows the number of columns, so as a rule the longer sequence makes the rows."""
    cure = "take a region, as FILE:START-END"
    rows, columns = (b, a) if flipped else (a, b)
    require_memory(_BYTES_PER_COLUMN * len(columns), "this alignment", cure)
    return _Matrix(scheme_of(scoring, mode, flipped), rows, columns, taken)


def long_score(strands: list[Array], b: Array, scoring: Scoring, mode: Mode) -> tuple[int, int]:
    """The best scaled score of any strand of a against b, and the first strand that has it."""
    none = np.empty((0, 0), np.int64)
    end, _, which = _best_end(
        [_matrix(a, b, scoring, mode, none, len(a) < len(b)) for a in strands], 0
    )
    return end.score, which


def long_path(
    a: Array,
    b: Array,
    scoring: Scoring,
    mode: Mode,
    avoid: list[tuple[Array, Array]],
    keep_sides: bool = False,
) -> tuple[list[int], Array]:
    """A row for `Aligned.of`, and the runs. No positions that are paired in `avoid` pair again."""
    flipped = len(a) < len(b) and not keep_sides
    taken = np.full((len(a) if flipped else len(b), len(avoid)), -1)
    for k, paired in enumerate(avoid):
        taken[paired[not flipped], k] = paired[flipped]
    pair = _matrix(a, b, scoring, mode, taken, flipped)
    end, checkpoints, _ = _best_end([pair], _SPACING)
    path = np.empty(3 * len(pair.b) + 2, np.int64)
    step = _trace(pair, checkpoints, Step(*end, False, 0), path)
    runs = path[: _finish(pair.scheme, step, path)].copy()
    in_a, in_b = (step.row, end.row), (step.column if pair.scheme.free_b else 0, end.column)
    if flipped:
        in_a, in_b, runs = in_b, in_a, paths.flip(runs)
    return [end.score, *in_a, *in_b, *paths.counts(runs), len(runs)], runs
