"""Join two groups of aligned members, in a band that their places on a scaffold give.

A group is a row of floats for each of its columns: the share of members that have each kind of
symbol there, then a window of chances over the scaffold's columns, and then the fields below.
"""

from typing import NamedTuple

import numpy as np

from seqpat.compute import simd
from seqpat.compute.jit import bare_kernel, kernel, piece
from seqpat.compute.simd import at, load, multiply_add, put, store
from seqpat.core import Array
from seqpat.multialign._posteriors import LANES, eight_floats

WINDOW, (FIRST, LOW, HIGH, FILLED) = -2 * LANES, range(-LANES, 4 - LANES)
"""Where the window begins, the range on the scaffold, and the share of members with a letter."""
_LIKELY, _PLACED = 0.05, 0.3  # chances that widen a letter's range, and that put it in a column
FAR = 2000  # columns from the diagonal that are tried, where the scaffold says nothing
_APART = 50  # columns between two ranges, past which they are never paired
_PAIR, _A_ALONE, _B_ALONE, _A_GOES_ON, _B_GOES_ON = 0, 1, 2, 4, 8
_NEVER = np.float32(-1e30)


class Places(NamedTuple):
    """For each letter, a row `(first, low, high)` on the scaffold, and its window in 255ths."""

    ranges: Array
    windows: Array


class Rules(NamedTuple):
    scores: Array
    """Of two kinds of symbol; its rows are padded to whole vectors."""
    opening: float
    extension: float
    at_ends: float
    """The share of those costs that a gap at an end has."""
    hint: float
    """The score of lying surely in the same column of the scaffold."""
    margin: float
    scaffold: int


@bare_kernel
def place(
    letters: Array,
    columns: Array,
    chances: Array,
    codes: Array,
    owners: Array,
    places: Places,
    rows: Array,
) -> None:
    """From a model's posteriors. `rows` gets each member's symbols in the model's columns."""
    ranges, k = places.ranges, 0
    while k < len(letters):
        letter, best, stop = letters[k], k, k
        while stop < len(letters) and letters[stop] == letter:
            best = stop if chances[stop] > chances[best] else best
            stop += 1
        first = ranges[letter, 0] = columns[best] - LANES // 2
        for entry in range(k, stop):
            column = columns[entry]
            if 0 <= column - first < LANES:
                places.windows[letter, column - first] = 255 * chances[entry]
            if chances[entry] >= _LIKELY:
                ranges[letter, 1] = min(ranges[letter, 1], column)
                ranges[letter, 2] = max(ranges[letter, 2], column)
        if chances[best] >= _PLACED:
            rows[owners[letter], columns[best]] = codes[letter]
        k = stop


@piece
def _leaf(codes: Array, ranges: Array, windows: Array, rules: Rules) -> Array:
    """A letter whose range is empty lies between its neighbours."""
    size, count = rules.scores.shape[1] + 2 * LANES, len(codes)
    group, zero = np.empty((count, size), np.float32), eight_floats()
    low = high = -FAR
    for i in range(count):
        end = (i + 1) * size
        for k in range(i * size, end, LANES):
            store(group, k, zero)
        put(group, i * size + at(codes, i), 1)
        store(group, end + WINDOW, load(windows, i * LANES, zero) * (1 / 255))
        low = ranges[i, 1] if ranges[i, 1] <= ranges[i, 2] else low
        high = max(high, ranges[i, 2])
        put(group, end + FIRST, ranges[i, 0])
        put(group, end + LOW, low)
        put(group, end + HIGH, high)
        put(group, end + FILLED, 1)
    low = high = rules.scaffold + FAR
    for i in range(count - 1, -1, -1):
        end = (i + 1) * size
        high = ranges[i, 2] if ranges[i, 1] <= ranges[i, 2] else high
        low = min(low, at(group, end + LOW))
        put(group, end + LOW, low)
        put(group, end + HIGH, max(high, at(group, end + HIGH)))
    return group


@piece
def _band(a: Array, b: Array, margin: float, band: Array) -> int:
    """For each border of a, the first and last of b to try, and where its cells begin."""
    count, others, size = len(a), len(b), a.shape[1]
    low = high = 0
    centre, cells = -1, 0
    for i in range(count + 1):
        while (
            i and low < others and at(b, (low + 1) * size + HIGH) < at(a, i * size + LOW) - margin
        ):
            low += 1
        while high < others and (
            i == count or at(b, (high + 1) * size + LOW) <= at(a, (i + 1) * size + HIGH) + margin
        ):
            high += 1
        high = max(high, low)
        centre = min(max(centre + 1, low), high)
        band[i, 0] = max(low, centre - FAR) if i else 0
        band[i, 1], band[i, 2] = high, centre
    for i in range(count + 1):
        if i < count:
            band[i, 1] = min(band[i, 1], max(band[i, 2], band[i + 1, 0]) + FAR)
        band[i, 2] = cells - band[i, 0]
        cells += band[i, 1] + 1 - band[i, 0]
    return cells


@piece
def _score_row(
    a: Array, i: int, b: Array, first: int, last: int, rules: Rules, own: Array, out: Array
) -> None:
    """Column i of a with the columns of b that end at borders `first` to `last`."""
    size, kinds, zero = a.shape[1], rules.scores.shape[1], eight_floats()
    for k in range(0, kinds, LANES):
        mixed = zero
        for part in range(0, kinds, LANES):
            present = simd.bits(load(a, i * size + part, zero) > 0)
            while present:
                kind, present = part + simd.trailing_zeros(present), simd.without_lowest(present)
                mixed = multiply_add(
                    load(rules.scores, kind * kinds + k, zero), at(a, i * size + kind), mixed
                )
        store(own, k, mixed)
    store(own, kinds + LANES, load(a, i * size + kinds, zero) * rules.hint)
    start = at(a, (i + 1) * size + FIRST)
    for j in range(max(first, 1), last + 1):
        shift = int(min(max(at(b, j * size + FIRST) - start, -LANES), LANES))
        score = load(own, kinds + LANES + shift, zero) * load(b, j * size + WINDOW, zero)
        for k in range(0, kinds, LANES):
            score = multiply_add(load(own, k, zero), load(b, (j - 1) * size + k, zero), score)
        put(out, j, simd.total(score))


@piece
def _part_if_far(a: Array, i: int, b: Array, j: int, scores: Array) -> None:
    """The band's corners touch columns of any distance, as the ends of two fragments are."""
    own, other = i * a.shape[1], j * a.shape[1]
    before, after = at(b, other + LOW) - at(a, own + HIGH), at(a, own + LOW) - at(b, other + HIGH)
    if max(before, after) > _APART:
        put(scores, j, _NEVER)


@piece
def _gap_shares(group: Array, at_ends: float, out: Array) -> None:
    """Row 0: how full the column before each border is. Row 1: the share of a gap's cost there.

    An end is weighed like any border, or a gap would be cheaper inside a thin tip and tear it off.
    """
    count, size = len(group), group.shape[1]
    out[0, 0] = 0
    for j in range(1, count + 1):
        out[0, j] = at(group, j * size + FILLED)
    for j in range(1, count):
        out[1, j] = 0.5 * (out[0, j] + out[0, j + 1])
    out[1, 0], out[1, count] = at_ends * out[0, 1], at_ends * out[0, count]


@piece
def _fill(a: Array, b: Array, rules: Rules, band: Array, moves: Array) -> None:
    half, extension = np.float32(rules.opening / 2), np.float32(rules.extension)
    own = np.zeros(rules.scores.shape[1] + 3 * LANES, np.float32)
    of_a, of_b = np.empty((2, len(a) + 1), np.float32), np.empty((2, len(b) + 1), np.float32)
    _gap_shares(a, rules.at_ends, of_a)
    _gap_shares(b, rules.at_ends, of_b)
    bests, downs, scores = (
        np.empty(len(b) + 1, np.float32),
        np.empty(len(b) + 1, np.float32),
        np.empty(len(b) + 1, np.float32),
    )
    for j in range(len(b) + 1):
        bests[j], downs[j], scores[j] = _NEVER, _NEVER, 0
    for i in range(len(a) + 1):
        first, last, cells = band[i, 0], band[i, 1], band[i, 2]
        diagonal = np.float32(0)
        if i:
            _score_row(a, i - 1, b, first, last, rules, own, scores)
            _part_if_far(a, i, b, max(first, 1), scores)
            _part_if_far(a, i, b, min(band[i - 1, 1] + 1, len(b)), scores)
            diagonal = at(bests, first - 1) if first > band[i - 1, 0] else _NEVER
        filled, crossing, left, across = of_a[0, i], of_a[1, i], _NEVER, _NEVER
        for j in range(first, last + 1):
            above, share = at(bests, j), filled * at(of_b, len(b) + 1 + j)
            opened = above - half * share
            move = _A_GOES_ON * (at(downs, j) > opened)
            down = max(at(downs, j), opened) - extension * share
            put(downs, j, down)
            down -= half * share

            share = crossing * at(of_b, j)
            opened = left - half * share
            move |= _B_GOES_ON * (across > opened)
            across = max(across, opened) - extension * share
            paired, closed = diagonal + at(scores, j), across - half * share
            left = max(paired, down)
            put(
                moves, cells + j, move | (_B_ALONE if closed > left else _A_ALONE * (down > paired))
            )
            left, diagonal = max(left, closed), above
            put(bests, j, left)


@piece
def _trace(band: Array, moves: Array, in_a: Array, in_b: Array) -> int:
    """Number the columns of both from the end, and count the joined ones."""
    i, j, steps, held = len(in_a), len(in_b), 0, _PAIR
    while i or j:
        move = at(moves, band[i, 2] + j)
        way = held or move & 3
        held = way if move & way * _A_GOES_ON else _PAIR
        if way != _B_ALONE:
            i -= 1
            put(in_a, i, steps)
        if way != _A_ALONE:
            j -= 1
            put(in_b, j, steps)
        steps += 1
    return steps


@piece
def _pour(group: Array, share: float, columns: Array, joined: Array, spare: Array) -> None:
    """A joined column keeps the heavier of two windows, with what the other has inside it."""
    size, zero = group.shape[1], eight_floats()
    for i in range(len(group)):
        columns[i] = len(joined) - 1 - columns[i]
        end, to = (i + 1) * size, (columns[i] + 1) * size
        for k in range(3 * LANES, size + 1, LANES):
            store(
                joined,
                to - k,
                multiply_add(load(group, end - k, zero), share, load(joined, to - k, zero)),
            )
        kept, other = load(joined, to + WINDOW, zero), load(group, end + WINDOW, zero) * share
        shift = at(joined, to + FIRST) - at(group, end + FIRST)
        if shift and simd.total(other) > simd.total(kept):
            kept, other, shift = other, kept, -shift
            put(joined, to + FIRST, at(group, end + FIRST))
        if shift:
            store(spare, LANES, other)
            other = load(spare, LANES + int(min(max(shift, -LANES), LANES)), zero)
        store(joined, to + WINDOW, kept + other)
        added = at(group, end + FILLED) * share
        filled = at(joined, to + FILLED) + added
        put(joined, to + FILLED, max(filled, 1e-9))
        for field in (LOW, HIGH):
            old = at(joined, to + field)
            put(joined, to + field, old + (at(group, end + field) - old) * (added / filled))


@kernel
def merge(a: Array, b: Array, ratio: float, rules: Rules) -> tuple[Array, Array, Array]:
    """The joined group, and the new column of each old one. `ratio` is b's members over a's.

    Each side weighs the root of its size, since the members of a large one are alike.
    """
    share = 1 / (1 + np.sqrt(ratio))
    band, size = np.empty((len(a) + 1, 3), np.int64), a.shape[1]
    moves = np.empty(_band(a, b, rules.margin, band), np.uint8)
    _fill(a, b, rules, band, moves)
    in_a, in_b = np.empty(len(a), np.int32), np.empty(len(b), np.int32)
    joined = np.zeros((_trace(band, moves, in_a, in_b), size), np.float32)
    spare = np.zeros(3 * LANES, np.float32)
    _pour(a, share, in_a, joined, spare)
    _pour(b, 1 - share, in_b, joined, spare)

    # Ranges must rise. Only those of one side's own columns can be out of step, and they widen.
    for end in range(2 * size, joined.size + 1, size):
        put(joined, end + HIGH, max(at(joined, end + HIGH), at(joined, end - size + HIGH)))
    for end in range(joined.size - size, 0, -size):
        put(joined, end + LOW, min(at(joined, end + LOW), at(joined, end + size + LOW)))
    return joined, in_a, in_b


@kernel
def grow(
    steps: Array, codes: Array, spans: Array, places: Places, rules: Rules, columns: Array
) -> Array:
    """A branch's group, and its letters' columns. A step is a member, or -1 to join two groups.

    Without Python between the joins, threads do not wait for each other.
    """
    groups, firsts = [np.empty((0, 0), np.float32)], np.zeros(len(steps) + 2, np.int64)
    members, count = np.empty(len(steps), np.int64), 0
    for step in steps:
        if step >= 0:
            start, end = spans[step, 0], spans[step, 1]
            for letter in range(start, end):
                put(columns, letter, letter - start)
            firsts[len(groups)], members[count], count = count, step, count + 1
            groups.append(
                _leaf(codes[start:end], places.ranges[start:end], places.windows[start:end], rules)
            )
            continue
        b, a = groups.pop(), groups.pop()
        first, middle = firsts[len(groups)], firsts[len(groups) + 1]
        group, in_a, in_b = merge(a, b, (count - middle) / (middle - first), rules)
        groups.append(group)
        for k in range(first, count):
            moved = in_a if k < middle else in_b
            for letter in range(spans[members[k], 0], spans[members[k], 1]):
                put(columns, letter, at(moved, at(columns, letter)))
    return groups[-1]
