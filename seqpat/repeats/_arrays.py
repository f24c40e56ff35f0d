"""Decide which proposed periods to fit, and which of the arrays to keep for each locus."""

from typing import Any, NamedTuple

import numpy as np

from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import at, put
from seqpat.core import Array
from seqpat.repeats._fit import Ledger, around, copy, fit, near
from seqpat.repeats._periods import SIMPLE, pair_score
from seqpat.repeats._wrap import Desk, zero
from seqpat.repeats.odds import PERIOD_BITS, Odds

_MOST_PARTS = 16
_MULTIPLE = 1.4  # periods closer than this factor are variants of one unit
_INNER_BITS = 12
_MONOMER_SHARE, _NEARLY_ALL = 1 / 3, 0.85
"""How much of a longer unit's saving a shorter one must make: as its monomer, and in any case."""
_RIVALS, _LEAD = 5, 1.15
"""So many periods are fitted at one place, and must lead by this factor to follow a long array."""
_SETTLED, _UNRIVALLED = -2, -1


class Rules(NamedTuple):
    longest: int
    min_score: float


@piece
def _is_higher_order(period: int, rate: float, unit_bits: float) -> bool:
    """Whether one unit of this period is by itself an array of a shorter unit.

    That one saves `rate` bits a symbol, and takes `unit_bits` to spell out.
    """
    return period > SIMPLE and rate * period - unit_bits >= _INNER_BITS


@piece
def _rate(call: Any, entropy: float) -> Any:
    """The bits that a call saves for each symbol, before it pays for its consensus."""
    return (call.score + entropy * call.period) / (call.end - call.start)


@piece
def _rival(odds: Odds, ledger: Ledger, anchor: int, period: int) -> int:
    """The open call here that this period has to beat, if it is far longer than `near`.

    `_SETTLED` if the period was tried here, or a shorter one leaves it nothing to explain.
    """
    rivals, rival = 0, _UNRIVALLED
    for k in range(ledger.counts[2]):
        known = ledger.open[k]
        if known.start <= anchor and anchor + period <= known.end + period // 8 + 2:
            if abs(known.period - period) <= min(period // 12, 4 + period // 100):
                return _SETTLED
            if known.score and known.period < _MULTIPLE * period:
                rivals += 1
                rival = k if known.end - known.start > 8 * near(period) else rival
            if known.score and _MULTIPLE * known.period < period:
                rate = _rate(known, odds.entropy)
                rich = rate >= _MONOMER_SHARE * odds.entropy
                if rich and _is_higher_order(period, rate, known.period * odds.entropy):
                    return _SETTLED
                if (1 - known.identity) * period < 0.6:  # too few differences to form a pattern
                    return _SETTLED
    return _SETTLED if rivals >= _RIVALS else rival


@piece
def _may_divide(odds: Odds, table: Array | None, unit: Array, whole: int, part: int) -> bool:
    """A short part must show in the unit without gaps. A long one is left to the alignment."""
    score = 0
    for k in range(min(whole - part, 4 * SIMPLE)):
        score += pair_score(odds, table, 1, np.int64(at(unit, k)), np.int64(at(unit, k + part)))
    return score > 0 or part > 2 * SIMPLE


@piece
def _remember(ledger: Ledger, call: Any, anchor: int) -> None:
    kept = 0
    for k in range(ledger.counts[2]):
        if ledger.open[k].end > anchor and kept < len(ledger.open) - 1:
            ledger.open[kept] = ledger.open[k]
            kept += 1
    ledger.open[kept] = call
    ledger.counts[2] = kept + 1


@bare_kernel
def verify(
    text: Array,
    borders: Array,
    odds: Odds,
    table: Array | None,
    rules: Rules,
    desk: Desk,
    ledger: Ledger,
    proposals: Array,
) -> int:
    """Add calls for the sorted proposals until the ledger is nearly full. Returns how many it took.

    Each call's consensus is also tried in 2, 3, 4... parts, since it may be a multiple.
    """
    counts, record = ledger.counts, 0
    for done, proposal in enumerate(proposals):
        if counts[0] > len(ledger.calls) // 2 or counts[1] > len(ledger.pool) // 2:
            return done
        anchor, period = proposal >> PERIOD_BITS, proposal & (1 << PERIOD_BITS) - 1
        while record + 2 < len(borders) and borders[record + 1] <= anchor:
            record += 1
        place = borders[record], anchor, borders[record + 1]
        if anchor < place[0] or anchor + period > place[2]:
            continue
        whole, parts = period, 1
        parent = parent_length = zero()
        while parts <= min(whole, _MOST_PARTS if parent_length else 1):
            period = (whole + parts // 2) // parts
            parts += 1
            rival = _rival(odds, ledger, anchor, period)
            if rival == _SETTLED or (
                parent_length and not _may_divide(odds, table, ledger.pool[parent:], whole, period)
            ):
                continue
            seed, call = ledger.units[2, :period], ledger.calls[counts[0]]
            if parent_length:
                copy(ledger.pool[parent : parent + period], seed)
            else:
                copy(text[anchor : anchor + period], seed)
            for trial in range(rival == _UNRIVALLED, 2):  # a long rival is first met nearby
                bounds = around(place, place[1], len(text) if trial else near(period))
                fit(text, odds, table, desk, ledger, bounds, seed, parent_length, rules.min_score)
                if not trial and call.end - call.start > near(period):
                    known = ledger.open[rival]
                    if _rate(call, odds.entropy) < _LEAD * _rate(known, odds.entropy):
                        call.score, call.end = 0, min(known.end, anchor + 64 * near(period))
                        break
            if call.score >= rules.min_score and call.period <= rules.longest:
                counts[0] += 1
                counts[1] += call.period
                if not parent_length or _MULTIPLE * call.period < whole:
                    whole, parts, parent = call.period, 2, call.unit
                    place, parent_length = (place[0], call.anchor, place[2]), call.end - call.start
            elif parent_length:
                continue
            else:
                call.score, call.period = 0, period
            _remember(ledger, call, anchor)
    return len(proposals)


@bare_kernel
def mark_multiples(calls: Array, entropy: float, best: Array, out: Array) -> None:
    """Among calls sorted by period, mark those that much shorter units explain well enough.

    `best` is zeroed scratch: for each position, one more than the richest shorter call on it.
    """
    painted = 0
    for k, call in enumerate(calls):
        while _MULTIPLE * calls[painted].period < call.period:
            shorter, painted = calls[painted], painted + 1
            if out[painted - 1]:
                continue
            for position in range(shorter.start, shorter.end):
                held = at(best, position)
                if not held or _rate(shorter, entropy) > _rate(calls[held - 1], entropy):
                    put(best, position, painted)
        inner, score = 0, 0.0
        for position in range(call.start, call.end):
            if at(best, position):
                shorter = calls[at(best, position) - 1]
                rate = _rate(shorter, entropy)
                inner += _is_higher_order(call.period, rate, shorter.period * entropy)
                score += rate
        share = score / (_rate(call, entropy) * (call.end - call.start))
        built_of_them = inner >= 0.8 * (call.end - call.start) and share >= _MONOMER_SHARE
        out[k] = built_of_them or (call.period > SIMPLE and share >= _NEARLY_ALL)


@bare_kernel
def mark_overlapped(calls: Array, taken: Array, out: Array) -> None:
    """Among calls sorted by merit, mark those that share over a quarter with better ones."""
    for k, call in enumerate(calls):
        shared = 0
        for position in range(call.start, call.end):
            shared += at(taken, position)
        out[k] = 4 * shared > call.end - call.start
        if not out[k]:
            for position in range(call.start, call.end):
                put(taken, position, True)
