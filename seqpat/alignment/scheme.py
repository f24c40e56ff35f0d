"""A scoring and a mode in the form that the kernels take."""

from functools import lru_cache
from typing import NamedTuple, get_args

import numpy as np

from seqpat.alignment.options import Mode
from seqpat.core import Array, Scoring
from seqpat.core.arrays import frozen
from seqpat.core.options import one_of
from seqpat.errors import OptionError

SMALL_TABLE = 32  # so many symbols, with scores that fit a byte, are looked up inside registers
ROWS = 32  # strips are a multiple of this high: a whole number of registers on any CPU
PATH_HEIGHT = 512  # rows of a strip whose cells are all kept: about a second-level cache
SAME, DIFFERENT, ONLY_A, ONLY_B = range(4)
"""The kinds of column. A path is an array of runs, each `length << 2 | kind`."""

_TALLEST = 2048  # rows of a strip: a column, with its gaps and profile, stays in the cache
_LARGEST_TABLE = 4096
"""The most symbols for which every pair's score is tabulated: 64 MB in 32 bits."""

NEVER = -(1 << 61)  # below any score


class Scheme(NamedTuple):
    """Scaled scores. The table's integer type is the one that the cells are computed in."""

    table: Array
    """`table[code in b * stride + code in a]`, or empty to score by identity."""
    stride: int
    match: int
    """With a table, its highest score; never below zero."""
    mismatch: int
    """With a table, its lowest score."""
    known: int
    opening: int
    extension: int
    tallest: int
    """The most rows whose scores, taken relative to their top row, are sure to fit the type."""
    local: bool
    free_a: bool
    """Whether the ends of a may be left out at no cost."""
    free_b: bool


class End(NamedTuple):
    """The cell in which an alignment stops."""

    score: int
    row: int
    column: int


def _width(step: int, margin: int) -> tuple[type, int]:
    """The narrowest type that holds a strip of a useful height, and the greatest such height.

    A row adds at most `step`. A quarter of the range is left for the drift of the strip's base.
    """
    for dtype in (np.int16, np.int32, np.int64):
        rows = (np.iinfo(dtype).max * 3 // 4 - margin) // max(step, 1)
        if rows >= 4 * ROWS:
            break
    return dtype, min(_TALLEST, rows // ROWS * ROWS)


@lru_cache(maxsize=64)
def scheme_of(scoring: Scoring, mode: Mode, flipped: bool = False) -> Scheme:
    """The scheme for aligning a with b or, if `flipped`, for the same job with the two swapped."""
    one_of(get_args(Mode), mode=mode)
    opening, extension = scoring.scaled(scoring.gap_open), scoring.scaled(scoring.gap_extend)
    if opening < extension:
        raise OptionError(
            "`gap_open` is the cost of a gap's first symbol and cannot be below `gap_extend`; "
            "for BLAST's costs, add the extension to the opening"
        )
    size = len(scoring.alphabet)
    best, worst = scoring.scaled(scoring.match), scoring.scaled(scoring.mismatch)
    if best < 0 and size > _LARGEST_TABLE:
        raise OptionError(f"`match` cannot be negative with over {_LARGEST_TABLE:,} symbols")
    table = np.empty((0, 0), int)
    if scoring.matrix is not None or best < 0:
        table = scoring.table if flipped else scoring.table.T
        best, worst = max(int(table.max()), 0), int(table.min())
        table = np.pad(table, ((0, 0), (0, max(0, SMALL_TABLE - size))))
    dtype, tallest = _width(best + 3 * extension, 8 * opening + abs(worst))
    free = mode in ("local", "overlap"), mode != "global"
    return Scheme(
        frozen(table.astype(dtype).ravel()),
        table.shape[1],
        best,
        worst,
        scoring.alphabet.known,
        opening,
        extension,
        tallest,
        mode == "local",
        free[flipped],
        free[not flipped],
    )
