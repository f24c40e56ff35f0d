"""Wraparound alignment: follow a sequence along a unit that repeats without end.

A band of 32 diagonals moves with the best score, so a symbol costs the same whatever the
period. Rows are kept for one tile at a time, and the next starts from the best cell of the last,
so memory does not grow with the array. The path is never stored: it is counted, and it votes.
"""

from typing import Any

import numpy as np

from seqpat.compute import simd
from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import at, load, put, store
from seqpat.core import Array
from seqpat.repeats.tandem import workspace as ws
from seqpat.repeats.tandem._periods import BYTES_32, gains_against, pair_score
from seqpat.repeats.tandem.log_odds import BIT, MIDDLING, LogOdds
from seqpat.repeats.tandem.workspace import BAND, LOST, TILE, Arm, Workspace

_MIDDLE = BAND // 2
_RECENTRE = 16  # rows: seldom enough to cost little, and too few for a path to leave the band
_LEAST_DROP, _DROP_PART = 11 * BIT, 6
"""An alignment ends once it falls this far below its best, and a sixth of the best further."""
_DROP_BITS, _EARNED_BITS, _MOST_DROP_BITS = 16, 40, 120
_EARNING = 64 * BIT
"""The drop's limit grows with the period, and by a bit for each 64 earned, up to those bounds."""
_LEAP_EARNED, _LEAP = 40 * BIT, 64
"""An alignment worth so much may leap an indel as long as the unit, or else so long."""
_LANDING = 20  # identical symbols of a band's worth: one in 100,000 by chance in DNA
_DRIFTING = 0.6  # symbols a copy: nearer to a whole indel than to none
_SOME_INSERT, _SOME_DELETE, _NEARLY_MOST = 0.2, 0.3, 0.8
"""Where copies drift, these shares of a column's votes do, if it has the most or nearly so."""


@piece
def zero() -> Any:
    """Not a literal, for which Numba would compile everything that it is passed to once more."""
    return np.int64(0)


@piece
def _with_deletions(scores: Any, ramp: Any, opening: int) -> Any:
    best = simd.running_maximum(simd.shift_in(scores + ramp, LOST, 1))
    return simd.maximum(scores, best - (ramp + opening))


@piece
def _moved(work: Workspace, values: Any, lanes: int) -> Any:
    """The lanes moved down by any amount, through a spare row between two lost ones."""
    store(work.rows, (TILE + 2) * BAND, values)
    return load(work.rows, (TILE + 2) * BAND + lanes, values)


@piece
def _fill(
    text: Array,
    model: LogOdds,
    table: Array | None,
    work: Workspace,
    arm: Arm,
    origin: int,
    used: int,
    height: int,
) -> tuple[int, int, bool]:
    """Fill a tile's rows. Returns the best cell, and whether the score fell away after it."""
    period, gap_open = arm.period, model.gap_opens[arm.level]
    # The more there is to lose, the further it is worth looking past a bad stretch.
    earned = int(work.sums[ws.SCORE]) * arm.voting
    bits = _DROP_BITS + period // 2 + min(earned // _EARNING, _EARNED_BITS)
    most = BIT * min(bits, _MOST_DROP_BITS)
    least = most if model.period_given else _LEAST_DROP
    blank = simd.convert(simd.wide(np.uint8, BYTES_32), np.int16)
    like, ramp = simd.convert(blank, text), simd.iota(blank) * model.gap_extend
    penalty, opening = model.penalties[arm.level], gap_open - model.gap_extend
    inserting = blank + LOST
    scores = _with_deletions(
        simd.select(simd.iota(blank) == _MIDDLE, blank, inserting), ramp, opening
    )
    base = used - _MIDDLE
    turn = base % period
    store(work.rows, 0, scores)
    put(work.bases, 0, base)
    best, best_row, fell = 0, 0, False
    for row in range(1, height + 1):
        symbol = np.int64(at(text, origin + arm.step * (row - 1)))
        gains = gains_against(model, table, arm.level, symbol, load(work.ring, turn, like))
        inserting = simd.maximum(inserting - model.gap_extend, scores - gap_open)
        inserting = simd.shift_out(inserting, LOST, 1)
        scores = simd.maximum(scores + (simd.convert(gains, blank) - penalty), inserting)
        top: Any = np.int64(simd.largest(scores))
        scores = _with_deletions(scores, ramp, opening)
        base, turn = base + 1, (turn + 1 if turn + 1 < period else 0)
        store(work.rows, row * BAND, scores)
        put(work.bases, row, base)
        best, best_row = max(best, top), (row if top > best else best_row)
        fell = top < best - min(most, least + (earned + best) // _DROP_PART)
        if fell:
            break
        if row % _RECENTRE == 0:
            off = simd.trailing_zeros(simd.bits(scores == top)) - _MIDDLE
            scores, inserting = _moved(work, scores, off), _moved(work, inserting, off)
            base, turn = base + off, (turn + off) % period
    lane = simd.trailing_zeros(simd.bits(load(work.rows, best_row * BAND, blank) == best))
    return best_row, at(work.bases, best_row) + lane, fell


@piece
def _cell(work: Workspace, row: int, used: int) -> Any:
    lane = used - at(work.bases, max(row, 0))
    return np.int64(at(work.rows, row * BAND + lane)) if row >= 0 and 0 <= lane < BAND else LOST


@piece
def _column(arm: Arm, turn: int) -> int:
    return turn if arm.step > 0 else arm.period - 1 - turn


@piece
def _vote(work: Workspace, column: int, symbol: Any) -> None:
    slots = work.votes.shape[1]
    slot = 2 * (column * slots + (symbol & slots - 1))
    lead = at(work.votes, slot + 1)
    if lead == 0:
        put(work.votes, slot, symbol)
    put(work.votes, slot + 1, lead + (1 if at(work.votes, slot) == symbol else -1))


@piece
def _vote_insertion(work: Workspace, column: int, start: int, length: int) -> None:
    indels = work.indels
    indels[column, ws.INSERTED] += 1
    if indels[column, ws.LEAD] == 0:
        indels[column, ws.EXAMPLE], indels[column, ws.EXAMPLE_LENGTH] = start, length
    indels[column, ws.LEAD] += 1 if indels[column, ws.EXAMPLE_LENGTH] == length else -1


@piece
def _trace(
    text: Array,
    model: LogOdds,
    table: Array | None,
    work: Workspace,
    arm: Arm,
    origin: int,
    row: int,
    used: int,
) -> None:
    """Go back from a cell to the tile's first, adding to the sums and the votes."""
    period, sums, first = arm.period, work.sums, at(work.bases, 0) + _MIDDLE
    score, turn = _cell(work, row, used), (used - 1) % period
    sums[ws.SCORE] += score
    same, paired, information = 0, 0, 0.0
    while row or used != first:
        place = origin + arm.step * (row - 1)
        symbol, own = np.int64(at(text, place)), np.int64(at(work.ring, turn))
        before = _cell(work, row - 1, used - 1)
        opened = score + model.gap_opens[arm.level]
        # Both ways put a gap as far left as it goes, or its votes would be split.
        early = arm.step < 0 and opened in (_cell(work, row, used - 1), _cell(work, row - 1, used))
        if before + pair_score(model, table, arm.level, symbol, own) == score and not early:
            if place == arm.landmark:
                sums[ws.LANDMARK] = _column(arm, turn) + 1
            if symbol < model.known:
                same += symbol == own
                information += (
                    at(model.surprise, own) if symbol == own else at(model.exclusion, own)
                )
                if arm.voting:
                    _vote(work, _column(arm, turn), symbol)
                    work.indels[np.uint64(_column(arm, turn)), ws.VISITS] += 1
            row, used, score, paired = row - 1, used - 1, before, paired + 1
            turn = turn - 1 if turn else period - 1
            continue
        length, score = 1, opened
        while _cell(work, row, used - length) != score != _cell(work, row - length, used):
            length, score = length + 1, score + model.gap_extend
        sums[ws.GAPS] += 1
        sums[ws.GAPPED] += length
        if _cell(work, row, used - length) == score:
            for _ in range(length):
                work.indels[_column(arm, turn), ws.DELETED] += arm.voting
                turn = turn - 1 if turn else period - 1
            used -= length
        else:
            if arm.voting:
                start = place + 1 - length if arm.step > 0 else place
                _vote_insertion(work, arm.step * used % period, start, length)
            row -= length
    sums[ws.SAME] += same
    sums[ws.DIFFERENT] += paired - same
    sums[ws.INFORMATION] += information


@piece
def _long_indel(
    text: Array, model: LogOdds, work: Workspace, arm: Arm, origin: int, used: int, room: int
) -> int:
    """The insertion after which the copies go on, or the deletion as a negative length, or 0."""
    affordable = int(work.sums[ws.SCORE]) // model.gap_extend
    longest = min(max(arm.period, _LEAP), ws.LONGEST_INDEL, affordable)
    for k in range(min(longest + BAND, room)):
        put(work.ahead, k, at(text, origin + arm.step * k))
    like, turn = simd.convert(simd.wide(np.uint8, BYTES_32), text), used % arm.period
    following, expected = load(work.ahead, 0, like), load(work.ring, turn, like)
    found, most = 0, _LANDING - 1
    for length in range(1, longest + 1):
        turn = turn + 1 if turn + 1 < arm.period else 0
        same = simd.popcount(simd.bits(following == load(work.ring, turn, like)))
        if same > most and length < arm.period:
            found, most = -length, same
        same = simd.popcount(simd.bits(load(work.ahead, length, like) == expected))
        if same > most and length + BAND <= room:
            found, most = length, same
    return found


@bare_kernel
def extend(
    text: Array,
    model: LogOdds,
    table: Array | None,
    work: Workspace,
    unit: Array,
    arm: Arm,
    anchor: int,
    room: int,
) -> tuple[int, int]:
    """Align away from `anchor`, where a copy of the unit begins, for at most `room` symbols.

    Returns how many symbols of the text, and of the unit, the best path takes.
    """
    period = arm.period
    if arm.step > 0:
        for k in range(period):
            put(work.ring, k, at(unit, k))
    else:
        for k in range(period):
            put(work.ring, k, at(unit, period - 1 - k))
    for k in range(BAND):
        put(work.ring, period + k, at(work.ring, k))
    taken = used = indel = zero()
    while taken < room:
        start, turn = taken + max(indel, 0), used + max(-indel, 0)
        origin, height = anchor + arm.step * start - (arm.step < 0), min(TILE, room - start)
        rows, turn, fell = _fill(text, model, table, work, arm, origin, turn, height)
        if indel:
            cost = model.gap_opens[arm.level] + (abs(indel) - 1) * model.gap_extend
            if _cell(work, rows, turn) <= cost:
                break
            work.sums[ws.SCORE] -= cost
            work.sums[ws.GAPS] += 1
            work.sums[ws.GAPPED] += abs(indel)
        _trace(text, model, table, work, arm, origin, rows, turn)
        taken, used, indel = start + rows, turn, zero()
        if fell or not rows or height < TILE:
            if period > ws.SIMPLE and work.sums[ws.SCORE] >= _LEAP_EARNED and room - taken >= BAND:
                origin += arm.step * rows
                indel = _long_indel(text, model, work, arm, origin, used, room - taken)
            if not indel:
                break
    return taken, used


@piece
def _majority(
    model: LogOdds, table: Array | None, work: Workspace, column: int, incumbent: Any
) -> Any:
    """The commonest symbol, or under a matrix the one that scores best. A tie keeps what was."""
    winner, most, slots = np.int64(incumbent), -(1 << 62), work.votes.shape[1]
    for slot in range(slots):
        symbol, lead = np.int64(work.votes[column, slot, 0]), work.votes[column, slot, 1]
        support: Any = np.int64(lead)
        if table is not None and lead:
            support = 0
            for other in range(slots):
                score = pair_score(model, table, MIDDLING, other, symbol)
                support += work.votes[column, other, 1] * score
        support = 2 * support + (symbol == incumbent)
        if lead and support > most:
            winner, most = symbol, support
    return winner


@bare_kernel
def next_consensus(
    text: Array,
    model: LogOdds,
    table: Array | None,
    work: Workspace,
    unit: Array,
    drift: float,
    out: Array,
) -> tuple[int, bool]:
    """Write the unit that the votes choose, from the landmark's column on if that was met.

    Returns its length, or 0 if it does not fit, and whether it changed. Differences near an indel
    scatter its votes, so if copies are longer or shorter by `drift`, the likeliest one is taken.
    """
    period, indels = len(unit), work.indels
    inserted = deleted = 2  # the most votes for either, of which a single one is no sign
    for column in range(period):
        inserted = max(inserted, indels[column, ws.INSERTED])
        deleted = max(deleted, indels[column, ws.DELETED])
    length, changed, first = 0, False, max(int(work.sums[ws.LANDMARK]) - 1, 0)
    for turn in range(first, first + period):
        column = turn - period * (turn >= period)
        insertions, deletions = indels[column, ws.INSERTED], indels[column, ws.DELETED]
        visits = indels[column, ws.VISITS] + deletions
        adds = 5 * insertions > 2 * visits + 1  # under half, as their votes scatter most
        if drift > _DRIFTING and inserted == insertions > _SOME_INSERT * visits:
            adds, inserted = True, -1
        likeliest = deletions > max(_NEARLY_MOST * deleted, _SOME_DELETE * visits)
        drops = 2 * deletions > visits or (drift < -_DRIFTING and likeliest)
        adds, drops = adds and not model.period_given, drops and not model.period_given
        added = indels[column, ws.EXAMPLE_LENGTH] * adds
        if length + added >= len(out):
            return 0, True
        for k in range(added):
            out[length + k] = text[indels[column, ws.EXAMPLE] + k]
        out[length + added] = _majority(model, table, work, column, unit[column])
        changed |= adds or drops or out[length + added] != unit[column]
        length += added + (not drops)
    return length, changed
