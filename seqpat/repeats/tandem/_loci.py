"""Decide which proposed periods to fit, and which of the arrays to keep for each locus."""

import numpy as np

from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import at, put
from seqpat.core import Array
from seqpat.repeats.tandem import workspace as ws
from seqpat.repeats.tandem._consensus import around, copy, fit, near
from seqpat.repeats.tandem._periods import pair_score
from seqpat.repeats.tandem._wraparound import zero
from seqpat.repeats.tandem.log_odds import MIDDLING, LogOdds
from seqpat.repeats.tandem.workspace import FOUND, OPEN, POOL, SIMPLE, Call, Calls, Site, Workspace

_MULTIPLE = 1.4  # periods closer than this factor are variants of one unit
_INNER_BITS = 12  # that an array within one unit must save: about what chance gives in so little
_MONOMER_SHARE, _NEARLY_ALL = 1 / 3, 0.85
"""How much of a longer unit's saving a shorter one must make: as its monomer, and in any case."""
_MONOMER_COVER = 0.8  # of the longer unit's array; the rest allows for worn stretches
_PATTERN = 0.6  # differences in a longer unit, below which they cannot form a pattern
_RIVALS, _LEAD = 5, 1.15
"""So many periods are fitted at one place, and must lead by this factor to follow a long array."""
_LONG_RIVAL, _RESPITE = 8, 64
"""In `near`s: an array too long to align on a guess, and how far on a loser may try again."""
_MOST_SHARED = 1 / 4  # of a call, with better ones: neighbours' worn ends often overlap
_SETTLED, _UNRIVALLED = -2, -1


@piece
def _is_higher_order(period: int, rate: float, unit_bits: float) -> bool:
    """Whether one unit of this period is by itself an array of a shorter unit.

    That one saves `rate` bits a symbol, and takes `unit_bits` to spell out.
    """
    return period > SIMPLE and rate * period - unit_bits >= _INNER_BITS


@piece
def _rate(call: Call, entropy: float) -> float:
    """The bits that a call saves for each symbol, before it pays for its consensus."""
    return float((call.score + entropy * call.period) / (call.end - call.start))


@piece
def _holds(call: Call, anchor: int, period: int) -> bool:
    """Whether a unit lies in the call, but for a little at the end."""
    return bool(call.start <= anchor and anchor + period <= call.end + period // 8 + 2)


@piece
def _is_same_period(call: Call, period: int) -> bool:
    """Within what a few indels change, which the votes would put right anyway."""
    return bool(abs(call.period - period) <= min(period // 12, 4 + period // 100))


@piece
def _explains(shorter: Call, period: int, entropy: float) -> bool:
    """Whether an array of a much shorter unit leaves this period nothing to explain."""
    rate = _rate(shorter, entropy)
    rich = rate >= _MONOMER_SHARE * entropy
    is_monomer = rich and _is_higher_order(period, rate, shorter.period * entropy)
    return is_monomer or (1 - shorter.identity) * period < _PATTERN


@piece
def _rival(model: LogOdds, calls: Calls, anchor: int, period: int) -> int:
    """The long, open call here that this period has to beat, or `_SETTLED` if it need not try."""
    rivals, rival = 0, _UNRIVALLED
    for k in range(calls.used[OPEN]):
        known = calls.open[k]
        if not _holds(known, anchor, period):
            continue
        if _is_same_period(known, period):
            return _SETTLED
        if known.score and known.period < _MULTIPLE * period:
            if _MULTIPLE * known.period < period and _explains(known, period, model.entropy):
                return _SETTLED
            rivals += 1
            rival = k if known.end - known.start > _LONG_RIVAL * near(period) else rival
    return _SETTLED if rivals >= _RIVALS else rival


@piece
def _loses(call: Call, rival: Call, period: int, entropy: float) -> bool:
    """Whether a call that was fitted nearby would run on along its rival, and be no better."""
    runs_on = call.end - call.start > near(period)
    return bool(runs_on and _rate(call, entropy) < _LEAD * _rate(rival, entropy))


@piece
def _may_divide(model: LogOdds, table: Array | None, unit: Array, whole: int, part: int) -> bool:
    """A short part must show in the unit without gaps. A long one is left to the alignment."""
    score = 0
    for k in range(min(whole - part, 4 * SIMPLE)):
        x, y = np.int64(at(unit, k)), np.int64(at(unit, k + part))
        score += pair_score(model, table, MIDDLING, x, y)
    return score > 0 or part > 2 * SIMPLE


@piece
def _remember(calls: Calls, call: Call, anchor: int) -> None:
    """Open a call, and close those that end before the anchor."""
    kept = 0
    for k in range(calls.used[OPEN]):
        if calls.open[k].end > anchor and kept < len(calls.open) - 1:
            calls.open[kept] = calls.open[k]
            kept += 1
    calls.open[kept] = call
    calls.used[OPEN] = kept + 1


@piece
def _is_half_full(calls: Calls) -> bool:
    used = calls.used
    return bool(used[FOUND] > len(calls.found) // 2 or used[POOL] > len(calls.pool) // 2)


@bare_kernel
def fit_proposals(
    text: Array,
    borders: Array,
    model: LogOdds,
    table: Array | None,
    work: Workspace,
    calls: Calls,
    proposals: Array,
    longest: int,
    min_score: float,
) -> int:
    """Add calls for the sorted proposals while there is room. Returns how many it took.

    A call's consensus may be a multiple, so it becomes the parent of seeds a half as long, a
    third as long, and so on.
    """
    record = 0
    for done, proposal in enumerate(proposals):
        if _is_half_full(calls):
            return done
        anchor, whole = proposal >> ws.PERIOD_BITS, proposal & (1 << ws.PERIOD_BITS) - 1
        while record + 2 < len(borders) and borders[record + 1] <= anchor:
            record += 1
        site = Site(borders[record], anchor, borders[record + 1])
        if anchor < site.low or anchor + whole > site.high:
            continue
        if calls.used[OPEN] and calls.open[calls.used[OPEN] - 1].end <= site.low:
            calls.used[OPEN] = 0  # those of the record before

        parts, parent, parent_length = 0, zero(), zero()
        while parts < min(whole, ws.MOST_PARTS if parent_length else 1):
            parts += 1
            period = (whole + parts // 2) // parts
            rival = _rival(model, calls, anchor, period)
            if rival == _SETTLED:
                continue
            seed, call = calls.drafts[2, :period], calls.found[calls.used[FOUND]]
            if not parent_length:
                copy(text[anchor : anchor + period], seed)
            elif _may_divide(model, table, calls.pool[parent:], whole, period):
                copy(calls.pool[parent : parent + period], seed)
            else:
                continue

            for far in range(rival == _UNRIVALLED, 2):  # a long rival is first met nearby
                bounds = around(site, site.anchor, len(text) if far else near(period))
                fit(text, model, table, work, calls, bounds, seed, parent_length, min_score)
                if not far and _loses(call, calls.open[rival], period, model.entropy):
                    call.score = 0
                    call.end = min(calls.open[rival].end, anchor + _RESPITE * near(period))
                    break

            if call.score >= min_score and call.period <= longest:
                calls.used[FOUND] += 1
                calls.used[POOL] += call.period
                _remember(calls, call, anchor)
                if not model.period_given and (
                    not parent_length or _MULTIPLE * call.period < whole
                ):
                    parts, parent, parent_length = 1, call.unit, call.end - call.start
                    whole, site = call.period, Site(site.low, call.anchor, site.high)
            elif not parent_length:
                call.score, call.period = 0, period
                _remember(calls, call, anchor)
    return len(proposals)


@piece
def _paint(calls: Array, k: int, entropy: float, best: Array) -> None:
    """Note call k wherever it is the richest so far."""
    for position in range(calls[k].start, calls[k].end):
        held = at(best, position)
        if not held or _rate(calls[k], entropy) > _rate(calls[held - 1], entropy):
            put(best, position, k + 1)


@piece
def _is_multiple(call: Call, calls: Array, entropy: float, best: Array) -> bool:
    """Whether the shorter calls painted along this one explain it well enough."""
    in_monomers, saved, length = 0, 0.0, call.end - call.start
    for position in range(call.start, call.end):
        if at(best, position):
            shorter = calls[at(best, position) - 1]
            rate = _rate(shorter, entropy)
            in_monomers += _is_higher_order(call.period, rate, shorter.period * entropy)
            saved += rate
    share = saved / (_rate(call, entropy) * length)
    built_of_them = in_monomers >= _MONOMER_COVER * length and share >= _MONOMER_SHARE
    return bool(built_of_them or (call.period > SIMPLE and share >= _NEARLY_ALL))


@bare_kernel
def mark_multiples(calls: Array, entropy: float, best: Array, out: Array) -> None:
    """Among calls sorted by period, mark those that much shorter units explain well enough.

    `best` is zeroed scratch: for each position, one more than the richest shorter call on it.
    """
    shorter = zero()
    for k, call in enumerate(calls):
        while _MULTIPLE * calls[shorter].period < call.period:
            if not out[shorter]:
                _paint(calls, shorter, entropy, best)
            shorter += 1
        out[k] = _is_multiple(call, calls, entropy, best)


@bare_kernel
def mark_overlapped(calls: Array, taken: Array, out: Array) -> None:
    """Among calls sorted by merit, mark those that share too much with better ones."""
    for k, call in enumerate(calls):
        shared = 0
        for position in range(call.start, call.end):
            shared += at(taken, position)
        out[k] = shared > _MOST_SHARED * (call.end - call.start)
        if not out[k]:
            for position in range(call.start, call.end):
                put(taken, position, True)
