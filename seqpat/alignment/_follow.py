"""Align along chains: from anchor to anchor, and on beyond both ends.

Where the band does not come from one anchor to the next, it is also run back from that one, and
the two are cut where together they score best. So a gap of any length costs the same.

Segments are rows `(a, b, length, opens)`, and `opens` marks the first after such a break.
"""

from typing import Any, NamedTuple

import numpy as np

from seqpat.alignment._band import (
    AT_CORNER,
    DOUBTFUL,
    GOES_ON,
    LANES,
    Band,
    Reach,
    extend_once,
    pair_score,
    shorts,
    turn_round,
    write_segment,
)
from seqpat.compute import simd
from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.scalars import signed
from seqpat.compute.simd import at, load, put
from seqpat.core import Array

BIN_BITS = 5  # of positions in b that count as one place
_BACK, _ON, _CORNER = range(3)  # how an extension runs: towards its limit, or also right up to it
_PLAIN = 3  # differences in `LANES` columns: two gaps could seldom win back what these lose


class Claims(NamedTuple):
    """The alignments that each place in b has so far."""

    diagonals: Array
    """A row for each place: how many, and then their diagonals."""
    copies: int
    """The most that one may have; -1 keeps no count, and allows any number."""
    turn: int
    """From here on b is its own reverse complement, and has the same places."""


class Found(NamedTuple):
    segments: Array
    pieces: Array
    """Rows of a piece's last segment plus one, its score, and its chain."""
    gains: Array
    """Scratch, as long as the longest gap between two anchors."""


@piece
def _row(claims: Claims, j: int) -> int:
    return (max(min(j, 2 * claims.turn - 1 - j), 0) >> BIN_BITS) * (claims.copies + 1)


@piece
def _is_aligned(claims: Claims, i: int, j: int) -> bool:
    """Whether an alignment goes through this cell, or near it."""
    row = _row(claims, j)
    for k in range(row + 1, row + 1 + at(claims.diagonals, row)):
        if abs(at(claims.diagonals, k) - (j - i)) <= LANES:
            return True
    return False


@piece
def _is_claimed(claims: Claims, i: int, j: int) -> bool:
    """`_is_aligned`, or else whether the place has all the alignments that it may."""
    return at(claims.diagonals, _row(claims, j)) == claims.copies or _is_aligned(claims, i, j)


@piece
def _claim(claims: Claims, out: Array, first: int, end: int) -> None:
    middle = out[first, 1] + (1 << BIN_BITS - 1)
    for k in range(first, end):
        while middle < out[k, 1] + out[k, 2]:
            row = _row(claims, middle)
            count = at(claims.diagonals, row) + 1
            if count <= claims.copies:
                put(claims.diagonals, row, count)
                put(claims.diagonals, row + count, out[k, 1] - out[k, 0])
            middle += 1 << BIN_BITS


@piece
def _is_plain(band: Band, a: Array, b: Array, i: int, j: int, length: int) -> bool:
    """Whether a stretch of one diagonal has too few differences to hold a gap."""
    if i + length + LANES > len(a) or j + length + LANES > len(b):
        return False
    for k in range(0, length, LANES):
        x = load(a, i + k, shorts())
        different = (x != load(b, j + k, x)) | (x >= min(band.known, 0x7FFF))
        if simd.popcount(simd.bits(different & (simd.iota(x) < min(length - k, LANES)))) > _PLAIN:
            return False
    return True


@piece
def _append(out: Array, first: int, used: int, i: int, j: int, length: int, opens: bool) -> int:
    """Add what lies beyond the last segment, and join the two if they touch."""
    if used > first:
        end_i, end_j = out[used - 1, 0] + out[used - 1, 2], out[used - 1, 1] + out[used - 1, 2]
        overlap = max(end_i - i, end_j - j, 0)
        i, j, length = i + overlap, j + overlap, length - overlap
        if length > 0 and i == end_i and j == end_j:
            out[used - 1, 2] += length
            return used
    write_segment(out, used, i, j, length)
    out[used, 3] = opens
    return used + (length > 0)


@piece
def _adopt(out: Array, first: int, used: int, source: int, end: int, opens: bool) -> int:
    """`_append` for each of the segments that an extension left further on."""
    before = used
    for k in range(source, end):
        used = _append(out, first, used, out[k, 0], out[k, 1], out[k, 2], opens and used == before)
    return used


@piece
def _extend(
    band: Band,
    a: Array,
    b: Array,
    claims: Claims,
    start: Reach,
    limit: tuple[int, int],
    goal: int,
    out: Array,
) -> Reach:
    """As far as it goes, or until it is among other alignments. Segments come in rising order."""
    reach, step, to_corner = start, signed(-1 if goal == _BACK else 1), goal == _CORNER
    while True:
        reach = extend_once(band, a, b, reach, limit, step, to_corner, out)
        if reach.state != GOES_ON or _is_claimed(claims, reach.i, reach.j):
            break
    if step < 0:
        turn_round(out, start.used, reach.used)
    return reach


@piece
def _gap_cost(band: Band, out: Array, k: int) -> int:
    """Of what lies between a segment and the one before it."""
    cost = 0
    for side in range(2):
        gap = out[k, side] - out[k - 1, side] - out[k - 1, 2]
        if gap:
            cost += band.opening + band.extension * (gap - 1)
    return cost


@piece
def _crossover(
    band: Band, a: Array, b: Array, found: Found, ahead: range, back: range, side: int
) -> int:
    """Where along one side to leave the segments that came ahead for those that came back."""
    out, gains = found.segments, found.gains
    low, high = out[back.start, side], out[ahead.stop - 1, side] + out[ahead.stop - 1, 2]
    for k in range(high - low):
        put(gains, k, 0)
    for k in range(ahead.start, back.stop):
        sign, start = 1 if k < ahead.stop else -1, out[k, side] - low
        if k != ahead.start and k != back.start and 0 <= start < high - low:
            gains[start] -= sign * _gap_cost(band, out, k)
        for column in range(max(-start, 0), min(high - low - start, out[k, 2])):
            x, y = at(a, out[k, 0] + column), at(b, out[k, 1] + column)
            gains[start + column] += sign * pair_score(band, x, y)
    best, cut, gain = 0, low, 0
    for k in range(high - low):
        gain += at(gains, k)
        if gain > best:
            best, cut = gain, low + k + 1
    return int(cut)


@piece
def _bridge(
    band: Band,
    a: Array,
    b: Array,
    claims: Claims,
    found: Found,
    first: int,
    here: Reach,
    anchor: tuple[int, int],
) -> tuple[int, bool]:
    """Align up to an anchor. Returns the number of segments, and whether the anchor opens."""
    out, used = found.segments, here.used
    ahead = _extend(band, a, b, claims, here, anchor, signed(_CORNER), out)
    if ahead.state == AT_CORNER:
        return _adopt(out, first, used, used, ahead.used, False), False
    start = Reach(anchor[0], anchor[1], GOES_ON, ahead.used)
    back = _extend(band, a, b, claims, start, (here.i, here.j), signed(_BACK), out)
    kept, side = ahead.used, int(anchor[0] - here.i > anchor[1] - here.j)
    if used < ahead.used < back.used and (back.j < ahead.j if side else back.i < ahead.i):
        parts = range(used, ahead.used), range(ahead.used, back.used)
        cut = _crossover(band, a, b, found, parts[0], parts[1], side)
        for k in range(used, ahead.used):
            out[k, 2] = min(out[k, 2], cut - out[k, side])
    used = _adopt(out, first, used, used, kept, False)
    after = _adopt(out, first, used, ahead.used, back.used, True)
    return after, after == used


@piece
def _next_part(band: Band, a: Array, b: Array, out: Array, first: int, end: int) -> tuple[int, ...]:
    """The first segments whose score peaks before it is all lost again, and that score."""
    best, start, score = (end, end, signed(0)), first, signed(0)
    for k in range(first, end):
        score -= _gap_cost(band, out, k) if k > first else 0
        if score <= 0:
            if best[2]:
                break
            start, score = k, 0
        i, j = out[k, 0], out[k, 1]
        gain: Any = np.int32(0)  # in 32 bits, twice as many are added at once
        for column in range(out[k, 2]):
            gain = np.int32(gain + pair_score(band, at(a, i + column), at(b, j + column)))
        score += gain
        if score > best[2]:
            best = start, k + 1, score
    return best


@bare_kernel
def follow(
    band: Band,
    a: Array,
    b: Array,
    anchors: Array,
    offsets: Array,
    order: Array,
    bounds: Array,
    least: int,
    claims: Claims,
    found: Found,
    room: int,
) -> tuple[int, int]:
    """Follow chains in this order, until there are over `room` segments.

    Returns how many chains were followed, and the number of pieces that scored at least `least`.
    """
    out, used, pieces = found.segments, signed(0), 0
    for done in range(len(order)):
        if used > room:
            return done, pieces
        chain, first = order[done], used
        state = DOUBTFUL if offsets[chain + 1] - offsets[chain] == 1 else GOES_ON
        for k in range(offsets[chain], offsets[chain + 1]):
            i, j, length, opens = anchors[k, 0], anchors[k, 1], anchors[k, 2], False
            if _is_claimed(claims, i, j):
                continue
            if used == first:
                limit = bounds[chain, 0], bounds[chain, 2]
                back = _extend(
                    band, a, b, claims, Reach(i, j, state, used), limit, signed(_BACK), out
                )
                used = _adopt(out, first, used, used, back.used, False)
            else:
                x, y = out[used - 1, 0] + out[used - 1, 2], out[used - 1, 1] + out[used - 1, 2]
                if i - x == j - y and _is_plain(band, a, b, x, y, i - x):
                    i, j, length = x, y, length + i - x
                elif i >= x and j >= y:
                    here = Reach(x, y, GOES_ON, used)
                    used, opens = _bridge(band, a, b, claims, found, first, here, (i, j))
            used = _append(out, first, used, i, j, length, opens)
        if used == first:
            continue
        x, y = out[used - 1, 0] + out[used - 1, 2], out[used - 1, 1] + out[used - 1, 2]
        limit = bounds[chain, 1], bounds[chain, 3]
        ahead = _extend(band, a, b, claims, Reach(x, y, state, used), limit, signed(_ON), out)
        last, start, used = _adopt(out, first, used, used, ahead.used, False), first, first
        for end in range(first + 1, last + 1):
            half = out[end - 1, 2] // 2
            known = _is_aligned(claims, out[end - 1, 0] + half, out[end - 1, 1] + half)
            if end == last or out[end, 3] or known:  # it may have run into another alignment
                while start < end - known:
                    low, start, score = _next_part(band, a, b, out, start, end - known)
                    if score >= max(least, 1):
                        _claim(claims, out, low, start)
                        used = _adopt(out, used, used, low, start, False)
                        write_segment(found.pieces, pieces, used, score, chain)
                        pieces += 1
                start = end
    return len(order), pieces
