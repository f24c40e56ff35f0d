"""X-drop extension (Zhang 1998) in a band that follows the best cell (Suzuki and Kasahara 2018).

The band is 64 diagonals wide on every CPU. Its cells are filled by anti-diagonals, so no lane
waits for another: a row is the anti-diagonal of the odd diagonals and then that of the even ones.
No directions are stored. As in `_walk`, a step back is whichever move accounts for the score.
"""

from typing import Any, NamedTuple

import numpy as np

from seqpat.compute import simd
from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.scalars import signed
from seqpat.compute.simd import at, load, maximum, put, select, shift_in, shift_out, store
from seqpat.core import Array

LANES = 32
BLOCK = 8  # rows between two looks at the best cell, after which the band may move by a lane
MARGIN = 4 * LANES  # of the copied symbols, before the first and after the last
LOW = -20_000  # below any score, and far enough from the end of 16 bits to take costs off it
DROPPED, GOES_ON, AT_CORNER, DOUBTFUL = range(4)
"""The last is no end: it is how an extension from a lone anchor starts."""

_REGISTERS = 2 * LANES // simd.REGISTER_BYTES
_TRANSITION = 2  # A and G, like C and T, differ in this bit alone


class Band(NamedTuple):
    """Scores in 16 bits, and the room to work in. Each task needs its own."""

    table: Array
    """`table[code in b * stride + code in a]`, whose last code stands for no symbol."""
    stride: int
    """Zero to score by identity."""
    match: int
    transition: int
    mismatch: int
    known: int
    opening: int
    extension: int
    drop: int
    rows: int
    """The most that one call fills: so many matches fit in 16 bits, and their cells in a cache."""
    first_drop: int
    down: Array
    """The symbols of a, last first."""
    across: Array
    cells: Array
    shifts: Array
    """For each block, half the diagonal `j - i` of its first lane."""


class Reach(NamedTuple):
    """Where an extension ends, why, and how many segments there are by then."""

    i: int
    j: int
    state: int
    used: int


@piece
def shorts() -> Any:
    return simd.wide(np.int16, _REGISTERS)


@piece
def pair_score(band: Band, x: Any, y: Any) -> int:
    if band.stride:
        return signed(at(band.table, signed(y) * band.stride + signed(x)))
    unequal = band.transition if x ^ y == _TRANSITION else band.mismatch
    return (band.match if x == y else unequal) if max(x, y) < band.known else band.mismatch


@piece
def _pair_scores(band: Band, x: Any, y: Any) -> Any:
    if band.stride:
        places = simd.convert(y, np.int32) * band.stride + simd.convert(x, np.int32)
        return simd.gather_lanes(band.table, places)
    unequal = select(x ^ y == _TRANSITION, simd.splat(x, band.transition), band.mismatch)
    return select(x == y, simd.splat(x, band.match), unequal)


@piece
def _symbol(band: Band, codes: Array, start: int, step: int, k: int, size: int, none: int) -> int:
    """The kth symbol away from a border. Past `size`, or if unknown, one that matches nothing."""
    if 0 <= k < size:
        code = signed(at(codes, start + step * k - (step < 0)))
        if code < band.known:
            return int(code) & 0x7FFF
    return band.stride - 1 if band.stride else none


@piece
def _cell(band: Band, i: int, j: int) -> int:
    if i + j == 0:
        return 0
    lane = (j - i >> 1) - at(band.shifts, (i + j - 1) // (2 * BLOCK))
    return (signed(at(band.cells, (i + j - 1) * LANES + lane))) if 0 <= lane < LANES else LOW


@piece
def _best_cell(band: Band, block: int, best: int) -> tuple[int, int]:
    """The first cell of a block that has this score."""
    for sum_ in range(2 * BLOCK * block + 1, 2 * BLOCK * (block + 1) + 1):
        found = simd.bits(load(band.cells, (sum_ - 1) * LANES, shorts()) == best)
        if found:
            half = at(band.shifts, block) + signed(simd.trailing_zeros(found))
            return (sum_ >> 1) - half, (sum_ + 1 >> 1) + half
    return 0, 0


@piece
def _fill(
    band: Band, a: Array, b: Array, start: Reach, step: int, height: int, width: int
) -> tuple[int, int, int, bool]:
    """Returns the rows filled, the best score, its block, and whether the score is still near."""
    top, opening, extension = len(band.down) - MARGIN, band.opening, band.extension
    odd = nothing = simd.splat(shorts(), LOW)
    even = select(simd.iota(odd) == LANES // 2, simd.splat(odd, 0), LOW)
    right = below = even - opening  # what a gap would bring to the next anti-diagonal
    half, row, copied, best, best_block = -LANES // 2, 0, -LANES, 0, -1
    floor = -band.first_drop if start.state == DOUBTFUL else LOW
    while row < band.rows and 2 * row < height + width:
        while copied < row + abs(half) + 2 * LANES:  # well ahead, or loads would wait for stores
            put(band.down, top - copied, _symbol(band, a, start.i, step, copied, height, -1))
            put(band.across, MARGIN + copied, _symbol(band, b, start.j, step, copied, width, -2))
            copied += 1
        put(band.shifts, row // BLOCK, half)
        peak = nothing
        for _ in range(BLOCK):
            y, first = load(band.across, MARGIN + row + half, odd), top - row + half
            below = shift_out(below, LOW, 1)
            odd += _pair_scores(band, load(band.down, first + 1, odd), y)
            odd = maximum(maximum(odd, right), below)
            right = shift_in(maximum(right - extension, odd - opening), LOW, 1)
            below = maximum(below - extension, odd - opening)
            even += _pair_scores(band, load(band.down, first, odd), y)
            even = maximum(maximum(even, below), right)
            right = maximum(right - extension, even - opening)
            below = maximum(below - extension, even - opening)
            store(band.cells, 2 * row * LANES, odd)
            store(band.cells, (2 * row + 1) * LANES, even)
            peak = maximum(peak, maximum(odd, even))
            row += 1
        highest = signed(simd.largest(peak))
        if highest > best:
            best, best_block = highest, row // BLOCK - 1
        elif highest < max(best - band.drop, floor):
            return row, best, best_block, False
        lane = signed(simd.trailing_zeros(simd.bits(peak == highest)))
        if lane > LANES // 2:
            odd, even = shift_out(odd, LOW, 1), shift_out(even, LOW, 1)
            right, below, half = shift_out(right, LOW, 1), shift_out(below, LOW, 1), half + 1
        elif lane < LANES // 2 - 1:
            odd, even = shift_in(odd, LOW, 1), shift_in(even, LOW, 1)
            right, below, half = shift_in(right, LOW, 1), shift_in(below, LOW, 1), half - 1
    return row, best, best_block, True


@piece
def _gap_before(band: Band, i: int, j: int, score: int) -> tuple[int, int]:
    """The cell in which the gap that ends in this one was opened."""
    for length in range(1, max(i, j) + 1):
        before = score + band.opening + band.extension * (length - 1)
        if length <= i and _cell(band, i - length, j) == before:
            return i - length, j
        if length <= j and _cell(band, i, j - length) == before:
            return i, j - length
    return 0, 0


@piece
def write_segment(out: Array, row: int, i: int, j: int, length: int) -> None:
    out[row, 0], out[row, 1], out[row, 2] = i, j, length


@piece
def turn_round(out: Array, first: int, end: int) -> None:
    for k in range((end - first) // 2):
        for field in range(3):
            near, far = out[first + k, field], out[end - 1 - k, field]
            out[first + k, field], out[end - 1 - k, field] = far, near


@bare_kernel
def extend_once(
    band: Band,
    a: Array,
    b: Array,
    start: Reach,
    limit: tuple[int, int],
    step: int,
    to_corner: bool,
    out: Array,
) -> Reach:
    """Align on from a point towards a limit, for `band.rows` at most; backwards if `step` is -1.

    It ends at its best cell, or if asked at the limit itself, should the band come there alive.
    Its ungapped segments `(a, b, length)` are added to `out`, the nearest first.
    """
    height, width = step * (limit[0] - start.i), step * (limit[1] - start.j)
    rows, score, block, alive = _fill(band, a, b, start, step, height, width)
    through = 2 * rows >= height + width
    if to_corner and through and _cell(band, height, width) >= score - band.drop:
        i, j, state = height, width, AT_CORNER
    else:
        i, j = _best_cell(band, block, score) if block >= 0 else (0, 0)
        state = GOES_ON if alive and not through and block >= 0 else DROPPED
    end_i, end_j, used, top = i, j, start.used, len(band.down) - MARGIN
    while i and j:
        score, length = _cell(band, i, j), 0
        while i and j:
            x, y = at(band.down, top - i + 1), at(band.across, MARGIN + j - 1)
            pair = pair_score(band, x, y) if min(x, y) >= 0 else band.mismatch
            if _cell(band, i - 1, j - 1) != score - pair:
                break
            i, j, score, length = i - 1, j - 1, score - pair, length + 1
        if length:
            back = length if step < 0 else 0
            write_segment(out, used, start.i + step * i - back, start.j + step * j - back, length)
            used += 1
        if i and j:
            i, j = _gap_before(band, i, j, score)
    turn_round(out, start.used, used)
    return Reach(start.i + step * end_i, start.j + step * end_j, state, used)
