"""Follow one diagonal, a register of windows at a time, to record its runs and paint its dots.

Moving a window by one cell adds the pair that enters and takes off the pair that leaves, so a
prefix sum of those changes scores a whole register of windows at once.

Row i of diagonal d is the window that starts at a[i] and b[i + d]. `table` is None for identity,
which compiles the matrix code away.
"""

from typing import Any

import numpy as np

from seqpat.compute import simd
from seqpat.compute.jit import piece
from seqpat.compute.simd import at, lanes, load, put
from seqpat.core import Array
from seqpat.dotmatrix.comparison import (
    A_START,
    B_START,
    BEST,
    IDENTICAL,
    LONGEST_STRETCH,
    NO_SCORE,
    RUN_FIELDS,
    SHADE_BITS,
    WINDOWS,
    Plane,
    Sink,
)

_IDENTITY_REACH, _MATRIX_REACH = 100, 1 << 28
"""Past any sum of a register of changes, yet within their type."""
_SHORTEST_STRETCH = 64
"""Of those that end inside a pixel. The widest register could hide a shorter one."""


@piece
def _low_bits(count: int) -> Any:
    return ~np.uint64(0) >> np.uint64(64 - count)


@piece
def _identical(plane: Plane, i: int, j: int, length: int) -> int:
    count, n = 0, lanes(np.uint8)
    for k in range(0, length, n):
        like = simd.convert(simd.splat(np.uint8, 0), plane.a)
        same = simd.bits(load(plane.a, i + k, like) == load(plane.b, j + k, like))
        count += simd.popcount(same & _low_bits(min(n, length - k)))
    return count


@piece
def _score(plane: Plane, table: Array | None, i: int, j: int, length: int) -> int:
    if table is None:
        return _identical(plane, i, j, length)
    score = 0
    for k in range(length):
        score += at(table, at(plane.a, i + k) * plane.symbols + at(plane.b, j + k))
    return score


@piece
def window_score(plane: Plane, table: Array | None, i: int, j: int) -> int:
    return _score(plane, table, i, j, plane.window)


@piece
def _pair_scores(plane: Plane, table: Array | None, i: int, j: int) -> Any:
    zero = simd.splat(plane.changes, 0)
    if table is None:
        like = simd.convert(zero, plane.a)
        return simd.select(load(plane.a, i, like) == load(plane.b, j, like), 1, zero)
    cells = load(plane.a, i, zero) * plane.symbols + load(plane.b, j, zero)
    return simd.convert(simd.gather_lanes(table, cells), zero)


@piece
def _prefix_sums(values: Any) -> Any:
    values += simd.shift_in(values, 0, 1)
    values += simd.shift_in(values, 0, 2)
    values += simd.shift_in(values, 0, 4)
    values += simd.shift_in(values, 0, 8)
    values += simd.shift_in(values, 0, 16)
    return values + simd.shift_in(values, 0, 32)


@piece
def _largest_in(values: Any, first: int, last: int) -> Any:
    index = simd.iota(values)
    inside = (index >= first) & (index < last)
    return np.int64(simd.largest(simd.select(inside, values, simd.lane(values, first))))


@piece
def _quotient(dividend: int, divisor: int) -> Any:
    """Unsigned, which spares the tests that rounding a negative quotient down would need."""
    return np.int64(np.uint64(dividend) // np.uint64(divisor))


@piece
def _pixel_of(centre: int, length: int, pixels: int) -> tuple[int, int]:
    """The pixel of a window's centre, and how many windows from this one on share it."""
    twice, centre = 2 * length, min(centre, length - 1)  # a codon may span a circle's origin
    pixel = _quotient((2 * centre + 1) * pixels, twice)
    return pixel, _quotient((pixel + 1) * twice + pixels - 1, 2 * pixels) - centre


@piece
def _record_run(plane: Plane, sink: Sink, start: int, end: int, diagonal: int, best: int) -> None:
    if sink.first <= start < sink.last:
        slot = at(sink.tally, 0) * RUN_FIELDS
        put(sink.tally, 0, at(sink.tally, 0) + 1)
        if slot < sink.runs.size:
            put(sink.runs, slot + A_START, start)
            put(sink.runs, slot + B_START, start + diagonal)
            put(sink.runs, slot + WINDOWS, end - start)
            put(sink.runs, slot + BEST, best)
            cells = end - start + plane.window - 1
            put(sink.runs, slot + IDENTICAL, _identical(plane, start, start + diagonal, cells))


@piece
def _record_stretch(
    plane: Plane, table: Array | None, sink: Sink, pixel: int, end: int, diagonal: int, count: int
) -> None:
    """Score the `count` windows before row `end` by the cells in their middle, if they are longest.

    The first and last windows of a run hang over the ends of the match, and would lower its score.
    """
    window, weight = plane.window, min(count, LONGEST_STRETCH)
    if weight > at(sink.stretches, pixel) >> SHADE_BITS:
        cells = max(window, count - window // 2)
        i = end - count + (count + window - 1 - cells) // 2
        score = _score(plane, table, i, i + diagonal, cells) * window / cells
        share = max(score - plane.threshold, 0) / max(plane.perfect - plane.threshold, 1)
        put(sink.stretches, pixel, weight << SHADE_BITS | int(share * ((1 << SHADE_BITS) - 1)))


@piece
def _is_settled(plane: Plane, sink: Sink, pixel: int, rows: int) -> bool:
    """Whether so many more rows could neither darken a pixel nor be a much longer match in it."""
    if at(sink.pixels, pixel) < plane.perfect:
        return False
    if not sink.stretches.size:
        return True
    return bool(2 * (at(sink.stretches, pixel) >> SHADE_BITS) >= min(rows, LONGEST_STRETCH))


@piece
def _back_up(
    plane: Plane, table: Array | None, diagonal: int, i: int, floor: int
) -> tuple[int, int]:
    """A row whose window fails, or the floor, and its score. Going too far only repeats a run."""
    score, stride = window_score(plane, table, i, i + diagonal), 1
    while score >= plane.threshold and i > floor:
        i, stride = max(floor, i - stride), 4 * stride
        score = window_score(plane, table, i, i + diagonal)
    return i, score


@piece
def _walk(
    plane: Plane,
    table: Array | None,
    sink: Sink,
    diagonal: int,
    i: int,
    stop: int,
    floor: int,
    limit: int,
    to_x: int,
    to_y: int,
) -> int:
    """Examine rows `i` to `stop`, and on to the end of a run, within `floor` to `limit`.

    The centre of the window of row i is at `i + to_x` and `i + to_y` on the axes.
    """
    window, threshold = plane.window, plane.threshold
    i, score = _back_up(plane, table, diagonal, i, max(floor, sink.first - 1))
    wants_runs, in_run, start, best = sink.runs.size > 0, False, 0, NO_SCORE
    reach = _IDENTITY_REACH if table is None else _MATRIX_REACH
    x = y = pixel = x_ends = y_ends = leaves = stretch = 0
    while i < limit and (i < stop or (in_run and (i < sink.last or start >= sink.first))):
        if i >= sink.last and not (wants_runs and start < sink.last):
            break

        # Take a register of windows, or as many as share a pixel.
        n = min(lanes(plane.changes), limit - i)
        paints = sink.pixels.size > 0 and sink.first <= i < sink.last
        if paints:
            if i >= x_ends:
                x, x_ends = _pixel_of(i + to_x, plane.a_length, sink.width)
                x_ends += i
            if i >= y_ends:
                y, y_ends = _pixel_of(i + to_y, plane.b_length, sink.height)
                y_ends += i
            pixel, leaves = (x - sink.left) * sink.height + y, min(x_ends, y_ends, sink.last, limit)
            if not wants_runs and not stretch and _is_settled(plane, sink, pixel, leaves - i):
                i, score, in_run = leaves, NO_SCORE, True
                continue
            n = min(n, leaves - i)
        elif i < sink.first:
            n = 1
        if score == NO_SCORE:
            score = window_score(plane, table, i, i + diagonal)

        # Score each by what it gains over the first.
        changes = _pair_scores(plane, table, i + window, i + window + diagonal)
        changes -= _pair_scores(plane, table, i, i + diagonal)
        sums = _prefix_sums(changes)
        gains = sums - changes
        passing = simd.bits(gains >= max(-reach, min(reach, threshold - score))) & _low_bits(n)

        # Paint the best, and open or close a run wherever passing changes.
        if paints and passing:
            put(sink.pixels, pixel, max(at(sink.pixels, pixel), score + _largest_in(gains, 0, n)))
        if paints and sink.stretches.size and (passing or stretch):
            failing = passing ^ _low_bits(n)
            if failing:
                more = simd.trailing_zeros(failing)
                if stretch + more >= _SHORTEST_STRETCH:
                    _record_stretch(plane, table, sink, pixel, i + more, diagonal, stretch + more)
                stretch = simd.leading_zeros(failing) - 64
            stretch += n
            if i + n == leaves:
                _record_stretch(plane, table, sink, pixel, leaves, diagonal, stretch)
                stretch = 0
        edges = (passing ^ (passing << np.uint64(1) | np.uint64(in_run))) & _low_bits(n)
        k = 0
        while wants_runs and k < n:
            edge = min(simd.trailing_zeros(edges), n)
            if in_run and edge > k and best < plane.perfect:
                best = max(best, score + _largest_in(gains, k, edge))
            if edge < n:
                if in_run:
                    _record_run(plane, sink, start, i + edge, diagonal, best)
                in_run, start, best = not in_run, i + edge, NO_SCORE
            k, edges = edge, simd.without_lowest(edges)
        in_run = passing >> np.uint64(n - 1) != 0
        score += simd.lane(sums, n - 1)
        i += n
    if in_run and wants_runs:
        _record_run(plane, sink, start, i, diagonal, best)
    return i


@piece
def _first_reaching(ends: Array, position: int) -> int:
    low, high = 0, len(ends)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if at(ends, middle) < position else (low, middle)
    return low


@piece
def follow(plane: Plane, table: Array | None, sink: Sink, diagonal: int, i: int, stop: int) -> int:
    """Deal with the whole windows in rows `i` to `stop`, and return the first row still open."""
    while i < stop:
        in_a = _first_reaching(plane.a_ends, i + plane.window)
        in_b = _first_reaching(plane.b_ends, i + diagonal + plane.window)
        if in_a == len(plane.a_ends) or in_b == len(plane.b_ends):
            return max(stop, sink.last)
        floor = max(at(plane.a_starts, in_a), at(plane.b_starts, in_b) - diagonal)
        limit = min(at(plane.a_ends, in_a), at(plane.b_ends, in_b) - diagonal) - plane.window + 1
        i = max(i, floor)
        if i < min(stop, limit):
            to_x, to_y = at(plane.a_centres, in_a), at(plane.b_centres, in_b) + diagonal
            i = _walk(plane, table, sink, diagonal, i, stop, floor, limit, to_x, to_y)
    return i


@piece
def is_full(sink: Sink) -> bool:
    return bool(at(sink.tally, 0) * RUN_FIELDS > sink.runs.size)
