"""The recurrence (Gotoh 1982) over one strip of rows, for every mode and integer width.

Rows follow a and columns follow b. A strip takes the border above it and leaves the one below:
for each column, the score of the border's cell and the score that a vertical gap would bring to
the cell under it. Borders hold true scores in 64 bits.

Inside the strip, a cell holds its score plus `extension * (row + column)`, less a base that
follows the top border. So extending a gap costs nothing, and 16 bits serve sequences of any
length. Rows are striped across the lanes (Farrar 2007). What vertical gaps carry from one lane to
the next is then a running maximum, stored after each column and applied when the column is read.
"""

from typing import Any

import numpy as np

from seqpat.alignment.scheme import NEVER, SMALL_TABLE, End, Scheme
from seqpat.compute.jit import kernel, piece
from seqpat.compute.simd import (
    REGISTER_BYTES,
    at,
    convert,
    iota,
    lane,
    lanes,
    largest,
    load,
    lookup,
    maximum,
    put,
    running_maximum,
    select,
    shift_in,
    splat,
    store,
    wide,
)
from seqpat.core import Array

_PROFILES = 32  # how many symbols of b have their scores against the strip at hand
_TABLE_REGISTERS = SMALL_TABLE // REGISTER_BYTES or -(REGISTER_BYTES // SMALL_TABLE)
"""How many registers hold a row of a small table; -n stands for an nth of one."""


@piece
def pair_score(scheme: Scheme, x: Any, y: Any) -> int:
    if scheme.stride:
        return int(np.int64(at(scheme.table, y * scheme.stride + x)))
    return scheme.match if x == y and x < scheme.known else scheme.mismatch


@piece
def small_table_row(table: Array, symbol: Any) -> Any:
    return load(table, symbol * SMALL_TABLE, wide(np.int8, _TABLE_REGISTERS))


@piece
def _place(row: int, segments: int, count: int) -> Any:
    """Where a row lies in a striped column, and its lane."""
    quotient = np.int64(np.uint32(row) // np.uint32(segments))
    return (row - quotient * segments) * count + quotient, quotient


@piece
def cell(cells: Array, column: int, height: int, row: int) -> Any:
    """The value in a row of the column that starts at an offset."""
    place, its_lane = _place(row, height // lanes(cells), lanes(cells))
    return np.int64(max(at(cells, column + place), at(cells, column + height + its_lane)))


@piece
def _profile(scheme: Scheme, striped: Array, rows: int, symbol: Any, out: Array, to: int) -> None:
    """Score a symbol of b against each row. Rows that only fill the last lanes cannot pair."""
    table, like = scheme.table, splat(out, 0)
    small = scheme.stride == SMALL_TABLE and scheme.mismatch >= -128 and scheme.match < 128
    same = splat(like, scheme.match if symbol < scheme.known else scheme.mismatch)
    row = iota(like) * (len(striped) // lanes(like))
    for k in range(0, len(striped), lanes(like)):
        codes = load(striped, k, convert(like, striped))
        if not scheme.stride:
            scores = select(codes == symbol, same, scheme.mismatch)
        elif small:
            choices = small_table_row(table, symbol)
            scores = convert(lookup(choices, convert(codes, np.int8)), like)
        else:
            for place in range(k, k + lanes(like)):
                put(out, to + place, at(table, symbol * scheme.stride + at(striped, place)))
            scores = load(out, to + k, like)
        scores = select(row < rows, scores + 2 * scheme.extension, -2 * scheme.opening - 1)
        store(out, to + k, scores)
        row += 1


@kernel
def strip(
    scheme: Scheme,
    a: Array,
    b: Array,
    taken: Array,
    top: Array,
    bottom: Array,
    first: int,
    last: int,
    left: int,
    right: int,
    keep: np.bool_,
) -> tuple[Array, Array, End]:
    """Fill the cells below row `first` to row `last`, from column `left` to column `right`.

    `taken[j]` lists the positions of a that b[j] may not pair with, if it has any rows.
    Returns the cells and each column's base, both whole only with `keep`, and the best cell in
    which a free end of a lets the alignment stop.

    The steps are marked by comments and not made pieces: they share some twenty values, and this
    kernel counts references to every array that it hands on.
    """
    rows, count = last - first, lanes(scheme.table)
    segments = (rows + count - 1) // count
    height = segments * count
    stride, kept = height + count, right - left + 1 if keep else 2
    extension, opening = scheme.extension, scheme.opening - scheme.extension
    limit = np.iinfo(scheme.table.dtype).max

    # One aligned block: the columns, then the horizontal gaps, then the profiles and a spare.
    gaps = kept * stride
    profiles = gaps + height
    cells = np.empty(profiles + (_PROFILES + 1) * height + count, scheme.table.dtype)
    cells = cells[-np.int64(cells.ctypes.data) % REGISTER_BYTES // cells.itemsize :]
    bases = np.empty(kept, np.int64)
    profiled = np.empty(_PROFILES, np.int64)
    for k in range(_PROFILES):
        put(profiled, k, -1)

    # Stripe the rows: lane k holds the kth run of `segments` rows. The last row fills the rest.
    striped = np.empty(height, a.dtype)
    for k in range(count):
        for segment in range(segments):
            put(striped, segment * count + k, at(a, min(first + k * segments + segment, last - 1)))

    # The left edge: a vertical gap down from the top border, or zero where a may start for free.
    lowest = splat(cells, -limit)
    ramp = (iota(lowest) * segments + 1) * extension
    base = at(top, 2 * left) + extension * left
    free = scheme.local or (scheme.free_a and left == 0)
    floor = ramp + max(extension * left - base, -opening - extension * height)
    down = at(top, 2 * left + 1)
    carry = splat(cells, down + extension * (left + 1) - base)
    for k in range(0, height, count):
        edge = maximum(carry, floor) if free else carry
        store(cells, k, edge)
        store(cells, gaps + k, edge - opening)
        floor += extension
    store(cells, height, carry)
    put(bases, 0, base)
    corner = down - extension * (rows - 1)
    put(bottom, 2 * left, max(corner, 0) if free else corner)
    put(bottom, 2 * left + 1, max(corner - extension, -scheme.opening if free else NEVER))

    # The columns. `source` and `target` are where the last one lies and where this one goes.
    last_place, last_lane = _place(rows - 1, segments, count)
    best, best_column, best_at, best_base = NEVER, 0, 0, 0
    source = target = above = 0
    for j in range(left + 1, right + 1):
        # The symbol's scores against the rows, copied and spoiled where a pairing is taken.
        symbol = np.int64(at(b, j - 1))
        profile = profiles + symbol % _PROFILES * height
        if at(profiled, symbol % _PROFILES) != symbol:
            put(profiled, symbol % _PROFILES, symbol)
            _profile(scheme, striped, rows, symbol, cells, profile)
        for k in range(taken.shape[1]):
            row = at(taken, (j - 1) * taken.shape[1] + k)
            if first <= row < last:
                spare = profiles + _PROFILES * height
                for place in range(0, height, count):
                    store(cells, spare + place, load(cells, profile + place, cells))
                profile = spare
                put(cells, spare + _place(row - first, segments, count)[0], -2 * scheme.opening - 1)

        if above > limit // 8:  # move the base up to the top border
            target = source + stride if keep else target
            for k in range(0, height, count):
                store(cells, target + k, load(cells, source + k, cells) - above)
                store(cells, gaps + k, load(cells, gaps + k, cells) - above)
            carry, base, above, source = carry - above, base + above, 0, target
        elif keep:
            target = source + stride
        shift = extension * j - base

        # Down all the lanes at once, as if no vertical gap went from one to the next.
        diagonal = maximum(load(cells, source + height - count, cells), carry)
        diagonal = shift_in(diagonal, above, 1)
        vertical = peak = lowest
        zero = max(shift, -2 * opening - extension * height)
        floor = ramp + zero
        for k in range(0, height, count):
            horizontal = load(cells, gaps + k, cells)
            score = maximum(diagonal + load(cells, profile + k, cells), horizontal)
            if scheme.local:
                score = maximum(score, floor)
                peak = maximum(peak, score - floor)
                floor += extension
            diagonal = maximum(load(cells, source + k, cells), carry)
            # No gap opens after a vertical one: the other order scores the same.
            opened = score - opening
            store(cells, gaps + k, maximum(horizontal, opened))
            store(cells, target + k, maximum(score, vertical))
            vertical = maximum(vertical, opened)

        # Those that do are the carry, which is stored under the column.
        above = at(top, 2 * j) + shift
        carry = shift_in(vertical, at(top, 2 * j + 1) + extension + shift, 1)
        carry = running_maximum(carry)
        store(cells, target + height, carry)

        # The bottom border in true scores, and the best local column so far.
        shift += extension * rows
        corner = max(at(cells, target + last_place), at(cells, target + height + last_lane))
        put(bottom, 2 * j, corner - shift)
        put(bottom, 2 * j + 1, lane(maximum(carry, vertical), count - 1) - shift - extension)
        source = target
        if keep:
            put(bases, j - left, base)
        elif scheme.local:
            found = largest(peak) + zero + base - extension * j
            if found > best:
                best, best_column, best_at, best_base = found, j, target, base
                target = stride - target  # spare this column

    # The best row of the best local column, or of the last column of b.
    best_row = first
    if scheme.free_a and not keep and (best > 0 if scheme.local else right == len(b)):
        if not scheme.local:
            best_column, best_at, best_base = right, source, base
        best = NEVER
        for k in range(count):
            carried = at(cells, best_at + height + k)
            for row in range(k * segments, min(rows, (k + 1) * segments)):
                value = max(at(cells, best_at + (row - k * segments) * count + k), carried)
                found = value + best_base - extension * (row + 1 + best_column)
                if found > best:
                    best, best_row = found, first + row + 1
    return cells, bases, End(best, best_row, best_column)
