"""Part a region that holds several domains, by what paths drawn from its Forward matrix agree on.

The rules and their constants are HMMER3's. The random numbers are our own, and always the same.
"""

import numpy as np

from seqpat.compute.jit import kernel, piece
from seqpat.compute.simd import at, put
from seqpat.compute.unions import root
from seqpat.core import Array
from seqpat.hmm.profiles._forward import (
    CLOSE,
    ENDS,
    ENTRY,
    EXIT,
    FLANK,
    INSERT,
    MATCH,
    OPEN,
    SKIP,
    STEPS,
    Flanks,
    Striped,
    step_between,
    weight_at,
)
from seqpat.hmm.profiles._nulls import Model, null2

_PATHS = 200
_AGREED, _END_SHARE = 0.25, 0.02
"""The share of paths that makes a domain, and that of its copies that an end point must hold."""
_OVERLAP, _DRIFT = 0.8, 4
"""Two copies are of one domain if they share so much, and begin or end within so many diagonals."""
_FIRST, _LAST, _FIRST_COLUMN, _LAST_COLUMN, _COUNT, _NEXT = range(6)


@piece
def _uniform(state: Array) -> float:
    put(state, 0, at(state, 0) * np.uint64(6364136223846793005) + np.uint64(1442695040888963407))
    return float(np.int64(at(state, 0) >> np.uint64(11))) * 2.0**-53


@piece
def _matched(model: Striped, codes: Array, cells: Array, i: int, column: int) -> float:
    size, place = len(model.places), at(model.places, column)
    odds = at(model.odds, np.intp(at(codes, i - 1)) * size + place)
    return float(at(cells, (2 * i + 1) * size + place) * odds)


@piece
def _weight(model: Striped, column: int, kind: int) -> float:
    return float(at(model.weights, weight_at(at(model.places, column), kind)))


@piece
def _visit(model: Striped, use: Array, column: int) -> None:
    put(use, at(model.places, column), at(use, at(model.places, column)) + 1)


@piece
def _beginning(
    model: Striped,
    codes: Array,
    move: float,
    cells: Array,
    sums: Array,
    state: Array,
    end: Array,
    use: Array,
) -> tuple[int, int]:
    """The row and column in which a drawn domain begins, given those in which it ends.

    Each of its symbols counts as a use of its column, even if it is inserted there.
    """
    size, i, k = len(model.places), end[0], end[1]
    while True:
        _visit(model, use, k)
        if i == 1 or k == 0:
            break
        left = _uniform(state) * at(cells, (2 * i + 1) * size + at(model.places, k))
        left /= step_between(sums[i - 1, STEPS], sums[i, STEPS])
        left -= _matched(model, codes, cells, i - 1, k - 1) * _weight(model, k - 1, MATCH)
        if left < 0:
            i, k = i - 1, k - 1
            continue
        left -= sums[i - 1, FLANK] * move * _weight(model, k, ENTRY)
        if left < 0:
            break
        inserts = 2 * size + at(model.places, k - 1)  # in row 0
        scale = step_between(sums[i - 2, STEPS], sums[i - 1, STEPS])
        left -= at(cells, 2 * (i - 2) * size + inserts) * scale * _weight(model, k - 1, INSERT)
        i, k = i - 1, k - 1
        if left < 0:
            longer = True
            while longer and i > 1:
                _visit(model, use, k)
                i -= 1
                left = _uniform(state) * at(cells, 2 * i * size + inserts)
                longer = left > _matched(model, codes, cells, i, k)
            continue
        through = _weight(model, k, CLOSE)
        while left >= 0 and k > 0:
            k -= 1
            left -= _matched(model, codes, cells, i, k) * _weight(model, k, OPEN) * through
            through *= _weight(model, k, SKIP)
    return i, k


@piece
def _drawn(
    profile: Model,
    model: Striped,
    codes: Array,
    flanks: Flanks,
    cells: Array,
    sums: Array,
    odds: Array,
) -> Array:
    """The different domains of the paths, with their counts, in order of their first symbols."""
    count, state, end = len(codes), np.ones(1, np.uint64), np.empty(2, np.intp)
    found, latest, made = np.empty((_PATHS * count, 6), np.int32), np.full(count + 1, -1), 0
    use, means = (
        np.zeros(len(model.places), np.float32),
        np.empty(len(profile.background) + len(profile.meant)),
    )
    passed, some = np.ones(count + 1), 0.0  # that no domain ends there, and that any does
    for i in range(1, count + 1):
        ended = min(sums[i, ENDS] * flanks.again / sums[i, FLANK], 1.0)
        passed[i], some = 1 - ended, some * (1 - ended) + ended
    for _ in range(_PATHS):
        i, limit, rest = count, 1 - _uniform(state) * some, 1.0
        while i > 0:
            rest *= passed[i]
            if rest < limit:
                k, left = model.columns, _uniform(state) * sums[i, ENDS]
                while left >= 0 and k > 0:  # most domains end late in the profile
                    k -= 1
                    left -= _matched(model, codes, cells, i, k) * _weight(model, k, EXIT)
                end[0], end[1] = i, k
                i, first = _beginning(model, codes, flanks.move, cells, sums, state, end, use)
                null2(profile, model.places, use, codes[i - 1 : end[0]], means)
                for j in range(i, end[0]):  # HMMER leaves out the first symbol
                    put(odds, j, at(odds, j) + (at(means, at(codes, j)) - 1) / _PATHS)
                same = latest[i]
                while same >= 0 and not (
                    found[same, _LAST] == end[0]
                    and found[same, _FIRST_COLUMN] == first
                    and found[same, _LAST_COLUMN] == k
                ):
                    same = found[same, _NEXT]
                if same < 0:
                    found[made, _FIRST], found[made, _LAST], found[made, _COUNT] = i, end[0], 0
                    found[made, _FIRST_COLUMN], found[made, _LAST_COLUMN] = first, k
                    found[made, _NEXT], latest[i], same, made = latest[i], made, made, made + 1
                found[same, _COUNT] += 1
                limit, rest = 1 - _uniform(state), 1.0
            i -= 1
    ordered, made = np.empty((made, _NEXT), np.intp), 0
    for same in latest:
        while same >= 0:
            for field in range(_NEXT):
                ordered[made, field] = found[same, field]
            same, made = found[same, _NEXT], made + 1
    return ordered


@piece
def _overlap(rows: Array, a: int, b: int, first: int, fence: int) -> bool:
    last = first + 1
    shared = min(rows[a, last], rows[b, last]) - max(rows[a, first], rows[b, first]) + fence
    shorter = min(rows[a, last] - rows[a, first], rows[b, last] - rows[b, first]) + 1
    return bool(shared >= _OVERLAP * shorter)


@piece
def _drift(rows: Array, a: int, b: int, end: int) -> int:
    return int(abs(rows[a, end] - rows[a, end + 2] - rows[b, end] + rows[b, end + 2]))


@kernel
def envelopes(
    profile: Model,
    model: Striped,
    codes: Array,
    flanks: Flanks,
    cells: Array,
    sums: Array,
    odds: Array,
) -> Array:
    """Rows that begin with each domain's first and last symbol, counted from 1, in order.

    `odds` start at 1, and become each symbol's under the states that the paths use round it.
    """
    drawn = _drawn(profile, model, codes, flanks, cells, sums, odds)
    parents, counts = np.arange(len(drawn)), np.zeros(len(drawn), np.intp)
    for a in range(len(drawn)):
        for b in range(a + 1, len(drawn)):
            if drawn[b, _FIRST] > drawn[a, _LAST]:
                break
            if (
                parents[a] != parents[b]
                and min(_drift(drawn, a, b, _FIRST), _drift(drawn, a, b, _LAST)) <= _DRIFT
                and _overlap(drawn, a, b, _FIRST, 1)
                and _overlap(drawn, a, b, _FIRST_COLUMN, 0)
            ):
                x, y = root(parents, a), root(parents, b)
                parents[x] = parents[y] = parents[a] = parents[b] = min(x, y)
    lasts = np.arange(len(drawn))  # of each cluster's members
    for a in range(len(drawn)):
        parents[a] = root(parents, a)
        counts[parents[a]] += drawn[a, _COUNT]
        lasts[parents[a]] = a

    found, made, held = np.empty((len(drawn), 3), np.intp), 0, np.zeros(len(codes) + 1, np.intp)
    for a in range(len(drawn)):
        if counts[a] < _AGREED * _PATHS:
            continue
        for end in range(2):  # the outermost point that is held well, or else the best held
            best, point, outward = 0.0, 0, 2 * end - 1
            for sign in (1, -1):
                for b in range(a, lasts[a] + 1):
                    if parents[b] == a:
                        held[drawn[b, end]] += sign * drawn[b, _COUNT]
                        support = min(float(held[drawn[b, end]]), _END_SHARE * counts[a])
                        if (support, outward * drawn[b, end]) > (best, outward * point):
                            best, point = support, drawn[b, end]
            found[made, end] = point
        found[made, 2], made = counts[a], made + 1
        while made > 1 and _overlap(found, made - 2, made - 1, _FIRST, 1):
            made -= 1
            for field in range(3 * (found[made, 2] > found[made - 1, 2])):
                found[made - 1, field] = found[made, field]
    return found[:made]
