"""Wraparound alignment: follow a sequence along a unit that repeats without end.

A band of 32 diagonals moves with the best score, so a symbol costs the same whatever the
period. Rows are kept for one tile at a time, and the next starts from the best cell of the last,
so memory does not grow with the array. The path is never stored: it is counted, and it votes.
"""

from typing import Any, NamedTuple

import numpy as np

from seqpat.compute import simd
from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import at, load, put, store
from seqpat.core import Array
from seqpat.repeats._periods import BYTES_32, gains_against, pair_score
from seqpat.repeats.odds import BIT, Odds

BAND, TILE = 32, 512
SCORE, SAME, DIFFERENT, GAPS, GAPPED, INFORMATION, LANDMARK = range(7)
"""The fields of `Desk.sums`. The last is one more than the column that the landmark is in."""
VISITS, DELETED, INSERTED, LEAD, EXAMPLE, EXAMPLE_LENGTH = range(6)
"""The fields of `Desk.indels`. The example is an insertion of the length that has the lead."""

_MIDDLE, _LOST, _LEAST_DROP = BAND // 2, -16_000, 11 * BIT


class Desk(NamedTuple):
    """Scratch for aligning, and what the paths add up to."""

    ring: Array
    rows: Array
    bases: Array
    """How many symbols of the ring the first cell of each row has used."""
    sums: Array
    ballots: Array
    """`[column, slot]`: a symbol and its lead. Symbols that share a slot vote each other down."""
    indels: Array

    @classmethod
    def make(cls, longest: int, symbols: int, dtype: Any) -> "Desk":
        return cls(
            np.empty(longest + BAND, dtype),
            np.full((TILE + 4) * BAND, _LOST, np.int16),
            np.empty(TILE + 1, np.int64),
            np.empty(7),
            np.empty((longest, 4 if symbols <= 4 else 32, 2), np.int32),
            np.empty((longest, 6), np.int64),
        )


class Walk(NamedTuple):
    period: int
    level: int
    step: int
    """1 along the sequence, and -1 against it."""
    votes: bool
    landmark: int
    """A position whose column is wanted."""


@piece
def zero() -> Any:
    """Not a literal, for which Numba would compile everything that it is passed to once more."""
    return np.int64(0)


@piece
def _with_deletions(scores: Any, ramp: Any, toll: int) -> Any:
    best = simd.running_maximum(simd.shift_in(scores + ramp, _LOST, 1))
    return simd.maximum(scores, best - (ramp + toll))


@piece
def _moved(desk: Desk, values: Any, lanes: int) -> Any:
    """The lanes moved down by any amount, through a spare row between two lost ones."""
    store(desk.rows, (TILE + 2) * BAND, values)
    return load(desk.rows, (TILE + 2) * BAND + lanes, values)


@piece
def _fill(
    text: Array, odds: Odds, table: Array | None, desk: Desk, walk: Walk, tile: tuple[int, int, int]
) -> tuple[int, int, bool]:
    """Fill a tile's rows. Returns the best cell, and whether the score fell away after it."""
    origin, used, height = tile
    period, gap_open = walk.period, odds.gap_opens[walk.level]
    # The more there is to lose, the further it is worth looking past a bad stretch.
    earned = int(desk.sums[SCORE]) * walk.votes
    most = BIT * min(16 + period // 2 + min(earned // 256, 40), 120)
    blank = simd.convert(simd.wide(np.uint8, BYTES_32), np.int16)
    like, ramp = simd.convert(blank, text), simd.iota(blank) * odds.gap_extend
    penalty, toll = odds.penalties[walk.level], gap_open - odds.gap_extend
    inserting = blank + _LOST
    scores = _with_deletions(simd.select(simd.iota(blank) == _MIDDLE, blank, inserting), ramp, toll)
    base = used - _MIDDLE
    turn = base % period
    store(desk.rows, 0, scores)
    put(desk.bases, 0, base)
    best, best_row, fell = 0, 0, False
    for row in range(1, height + 1):
        symbol = np.int64(at(text, origin + walk.step * (row - 1)))
        gains = gains_against(odds, table, walk.level, symbol, load(desk.ring, turn, like))
        inserting = simd.maximum(inserting - odds.gap_extend, scores - gap_open)
        inserting = simd.shift_out(inserting, _LOST, 1)
        scores = simd.maximum(scores + (simd.convert(gains, blank) - penalty), inserting)
        top: Any = np.int64(simd.largest(scores))
        scores = _with_deletions(scores, ramp, toll)
        base, turn = base + 1, (turn + 1 if turn + 1 < period else 0)
        store(desk.rows, row * BAND, scores)
        put(desk.bases, row, base)
        best, best_row = max(best, top), (row if top > best else best_row)
        fell = top < best - min(most, _LEAST_DROP + (earned + best) // 6)
        if fell:
            break
        if row % 16 == 0:
            off = simd.trailing_zeros(simd.bits(scores == top)) - _MIDDLE
            scores, inserting = _moved(desk, scores, off), _moved(desk, inserting, off)
            base, turn = base + off, (turn + off) % period
    lane = simd.trailing_zeros(simd.bits(load(desk.rows, best_row * BAND, blank) == best))
    return best_row, at(desk.bases, best_row) + lane, fell


@piece
def _cell(desk: Desk, row: int, used: int) -> Any:
    lane = used - at(desk.bases, max(row, 0))
    return np.int64(at(desk.rows, row * BAND + lane)) if row >= 0 and 0 <= lane < BAND else _LOST


@piece
def _column(walk: Walk, turn: int) -> int:
    return turn if walk.step > 0 else walk.period - 1 - turn


@piece
def _vote(desk: Desk, column: int, symbol: Any) -> None:
    slots = desk.ballots.shape[1]
    slot = 2 * (column * slots + (symbol & slots - 1))
    lead = at(desk.ballots, slot + 1)
    if lead == 0:
        put(desk.ballots, slot, symbol)
    put(desk.ballots, slot + 1, lead + (1 if at(desk.ballots, slot) == symbol else -1))


@piece
def _vote_insertion(desk: Desk, column: int, start: int, length: int) -> None:
    indels = desk.indels
    indels[column, INSERTED] += 1
    if indels[column, LEAD] == 0:
        indels[column, EXAMPLE], indels[column, EXAMPLE_LENGTH] = start, length
    indels[column, LEAD] += 1 if indels[column, EXAMPLE_LENGTH] == length else -1


@piece
def _trace(
    text: Array, odds: Odds, table: Array | None, desk: Desk, walk: Walk, end: tuple[int, int, int]
) -> None:
    """Go back from a cell to the tile's first, adding to the sums and the votes."""
    origin, row, used = end
    period, sums, first = walk.period, desk.sums, at(desk.bases, 0) + _MIDDLE
    score, turn = _cell(desk, row, used), (used - 1) % period
    sums[SCORE] += score
    same, paired, information = 0, 0, 0.0
    while row or used != first:
        place = origin + walk.step * (row - 1)
        symbol, own = np.int64(at(text, place)), np.int64(at(desk.ring, turn))
        before = _cell(desk, row - 1, used - 1)
        opened = score + odds.gap_opens[walk.level]
        # Both ways put a gap as far left as it goes, or its votes would be split.
        early = walk.step < 0 and opened in (_cell(desk, row, used - 1), _cell(desk, row - 1, used))
        if before + pair_score(odds, table, walk.level, symbol, own) == score and not early:
            if place == walk.landmark:
                sums[LANDMARK] = _column(walk, turn) + 1
            if symbol < odds.known:
                same += symbol == own
                information += at(odds.surprise, own) if symbol == own else at(odds.exclusion, own)
                if walk.votes:
                    _vote(desk, _column(walk, turn), symbol)
                    desk.indels[np.uint64(_column(walk, turn)), VISITS] += 1
            row, used, score, paired = row - 1, used - 1, before, paired + 1
            turn = turn - 1 if turn else period - 1
            continue
        length, score = 1, opened
        while _cell(desk, row, used - length) != score != _cell(desk, row - length, used):
            length, score = length + 1, score + odds.gap_extend
        sums[GAPS] += 1
        sums[GAPPED] += length
        if _cell(desk, row, used - length) == score:
            for _ in range(length):
                desk.indels[_column(walk, turn), DELETED] += walk.votes
                turn = turn - 1 if turn else period - 1
            used -= length
        else:
            if walk.votes:
                start = place + 1 - length if walk.step > 0 else place
                _vote_insertion(desk, walk.step * used % period, start, length)
            row -= length
    sums[SAME] += same
    sums[DIFFERENT] += paired - same
    sums[INFORMATION] += information


@bare_kernel
def extend(
    text: Array,
    odds: Odds,
    table: Array | None,
    desk: Desk,
    unit: Array,
    walk: Walk,
    anchor: int,
    room: int,
) -> tuple[int, int]:
    """Align away from `anchor`, where a copy of the unit begins, for at most `room` symbols.

    Returns how many symbols of the text, and of the unit, the best path takes.
    """
    period = walk.period
    if walk.step > 0:
        for k in range(period):
            put(desk.ring, k, at(unit, k))
    else:
        for k in range(period):
            put(desk.ring, k, at(unit, period - 1 - k))
    for k in range(BAND):
        put(desk.ring, period + k, at(desk.ring, k))
    taken = used = zero()
    while taken < room:
        origin, height = anchor + walk.step * taken - (walk.step < 0), min(TILE, room - taken)
        rows, used, fell = _fill(text, odds, table, desk, walk, (origin, used, height))
        _trace(text, odds, table, desk, walk, (origin, rows, used))
        taken += rows
        if fell or not rows or height < TILE:
            break
    return taken, used


@piece
def _winner(odds: Odds, table: Array | None, desk: Desk, column: int, incumbent: Any) -> Any:
    """The commonest symbol, or under a matrix the one that scores best. A tie keeps what was."""
    winner, most, slots = np.int64(incumbent), -(1 << 62), desk.ballots.shape[1]
    for slot in range(slots):
        symbol, lead = np.int64(desk.ballots[column, slot, 0]), desk.ballots[column, slot, 1]
        support: Any = np.int64(lead)
        if table is not None and lead:
            support = 0
            for other in range(slots):
                support += desk.ballots[column, other, 1] * pair_score(
                    odds, table, 1, other, symbol
                )
        support = 2 * support + (symbol == incumbent)
        if lead and support > most:
            winner, most = symbol, support
    return winner


@bare_kernel
def elect(
    text: Array, odds: Odds, table: Array | None, desk: Desk, unit: Array, drift: float, out: Array
) -> tuple[int, bool]:
    """Write the unit that the votes choose, from the landmark's column on if that was met.

    Returns its length, or 0 if it does not fit, and whether it changed. Differences near an indel
    scatter its votes, so if copies are longer or shorter by `drift`, the likeliest one is taken.
    """
    period, indels, inserted, deleted = len(unit), desk.indels, 2, 2
    for column in range(period):
        inserted = max(inserted, indels[column, INSERTED])
        deleted = max(deleted, indels[column, DELETED])
    length, changed, first = 0, False, max(int(desk.sums[LANDMARK]) - 1, 0)
    for turn in range(first, first + period):
        column = turn - period * (turn >= period)
        visits = indels[column, VISITS] + indels[column, DELETED]
        adds = 5 * indels[column, INSERTED] > 2 * visits + 1
        if drift > 0.6 and inserted == indels[column, INSERTED] > 0.2 * visits:
            adds, inserted = True, -1
        drops = 2 * indels[column, DELETED] > visits
        drops |= drift < -0.6 and indels[column, DELETED] > max(0.8 * deleted, 0.3 * visits)
        added = indels[column, EXAMPLE_LENGTH] * adds
        if length + added >= len(out):
            return 0, True
        for k in range(added):
            out[length + k] = text[indels[column, EXAMPLE] + k]
        out[length + added] = _winner(odds, table, desk, column, unit[column])
        changed |= adds or drops or out[length + added] != unit[column]
        length += added + (not drops)
    return length, changed
