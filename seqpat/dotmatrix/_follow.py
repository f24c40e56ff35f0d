"""Follow one diagonal, a register of windows at a time, to record its runs and paint its dots.

Moving a window by one cell adds the pair that enters and takes off the pair that leaves, so a
prefix sum of those changes scores a whole register of windows at once.

Row i of diagonal d is the window that starts at a[i] and b[i + d]. `table` is None for identity,
which compiles the matrix code away.
"""

from typing import Any, NamedTuple

import numpy as np

from seqpat.compute import simd
from seqpat.compute.jit import piece
from seqpat.compute.simd import at, lanes, load, put
from seqpat.core import Array
from seqpat.dotmatrix.views import PADDING

NO_SCORE = -(1 << 31)
RUN_FIELDS = 5  # a, b, windows, best score, identical pairs


class Plane(NamedTuple):
    """Two padded views, and the filter."""

    a: Array
    a_starts: Array
    a_ends: Array
    b: Array
    b_starts: Array
    b_ends: Array
    window: int
    threshold: int
    perfect: int
    """The highest score that a window can have."""
    symbols: int
    """The side of the table."""
    changes: Array
    """Empty, and of a type that holds the sum of a register of score changes."""


class Sink(NamedTuple):
    """What one strip of rows yields: the runs that start in it, and the dots that lie in it."""

    first: int
    last: int
    runs: Array
    """Empty if they are not wanted."""
    tally: Array
    """Holds the number of runs, which may pass the room for them."""
    pixels: Array
    """The best score of each pixel, column by column from `left`. Empty if not wanted."""
    left: int
    width: int
    height: int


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
def window_score(plane: Plane, table: Array | None, i: int, j: int) -> int:
    if table is None:
        return _identical(plane, i, j, plane.window)
    score = 0
    for k in range(plane.window):
        score += at(table, at(plane.a, i + k) * plane.symbols + at(plane.b, j + k))
    return score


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
def _pixel_of(codes: Array, start: int, window: int, pixels: int) -> tuple[int, int]:
    """The pixel of a window's centre, and how many windows from this one on share it."""
    twice, centre = 2 * (len(codes) - 2 * PADDING), start - PADDING + (window - 1) // 2
    pixel = _quotient((2 * centre + 1) * pixels, twice)
    return pixel, _quotient((pixel + 1) * twice + pixels - 1, 2 * pixels) - centre


@piece
def _record_run(plane: Plane, sink: Sink, start: int, end: int, diagonal: int, best: int) -> None:
    if sink.first <= start < sink.last:
        slot = at(sink.tally, 0) * RUN_FIELDS
        put(sink.tally, 0, at(sink.tally, 0) + 1)
        if slot < sink.runs.size:
            put(sink.runs, slot, start)
            put(sink.runs, slot + 1, start + diagonal)
            put(sink.runs, slot + 2, end - start)
            put(sink.runs, slot + 3, best)
            cells = end - start + plane.window - 1
            put(sink.runs, slot + 4, _identical(plane, start, start + diagonal, cells))


@piece
def _walk(
    plane: Plane, table: Array | None, sink: Sink, diagonal: int, rows: tuple[int, int, int, int]
) -> int:
    """Examine rows `i` to `stop`, and on to the end of a run, within `floor` to `limit`."""
    floor, i, stop, limit = rows
    window, threshold = plane.window, plane.threshold
    score = window_score(plane, table, i, i + diagonal)
    # Back up to a failing window. Going too far only finds an earlier run again.
    floor, stride = max(floor, sink.first - 1), 1
    while score >= threshold and i > floor:
        i, stride = max(floor, i - stride), 4 * stride
        score = window_score(plane, table, i, i + diagonal)

    wants_runs, in_run, start, best = sink.runs.size > 0, False, 0, NO_SCORE
    reach = 100 if table is None else 1 << 28  # past any sum of changes, yet within their type
    x = y = pixel = x_ends = y_ends = 0
    while i < limit and (i < stop or (in_run and (i < sink.last or start >= sink.first))):
        if i >= sink.last and not (wants_runs and start < sink.last):
            break
        n = min(lanes(plane.changes), limit - i)
        paints = sink.pixels.size > 0 and sink.first <= i < sink.last
        if paints:
            if i >= x_ends:
                x, x_ends = _pixel_of(plane.a, i, window, sink.width)
                x_ends += i
            if i >= y_ends:
                y, y_ends = _pixel_of(plane.b, i + diagonal, window, sink.height)
                y_ends += i
            pixel, leaves = (x - sink.left) * sink.height + y, min(x_ends, y_ends, sink.last, limit)
            if not wants_runs and at(sink.pixels, pixel) >= plane.perfect:
                i, score, in_run = leaves, NO_SCORE, True  # nothing could darken this pixel
                continue
            n = min(n, leaves - i)
        elif i < sink.first:
            n = 1
        if score == NO_SCORE:
            score = window_score(plane, table, i, i + diagonal)

        changes = _pair_scores(plane, table, i + window, i + window + diagonal)
        changes -= _pair_scores(plane, table, i, i + diagonal)
        sums = _prefix_sums(changes)
        gains = sums - changes
        passing = simd.bits(gains >= max(-reach, min(reach, threshold - score))) & _low_bits(n)

        if paints and passing:
            put(sink.pixels, pixel, max(at(sink.pixels, pixel), score + _largest_in(gains, 0, n)))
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
            i = _walk(plane, table, sink, diagonal, (floor, i, stop, limit))
    return i


@piece
def is_full(sink: Sink) -> bool:
    return bool(at(sink.tally, 0) * RUN_FIELDS > sink.runs.size)
