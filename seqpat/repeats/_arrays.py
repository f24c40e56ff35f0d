"""Turn proposed periods into tandem arrays with a consensus, and keep one for each locus.

An array's score is the bits saved by describing it as copies of its consensus, after paying for
the consensus and for every difference. So a multiple of the true period scores less.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import at, put
from seqpat.core import Array
from seqpat.repeats import _wrap
from seqpat.repeats._periods import SIMPLE, pair_score
from seqpat.repeats._wrap import Desk, Walk, elect, extend, zero
from seqpat.repeats.odds import BIT, PERIOD_BITS, Odds

CALL = np.dtype(
    [
        *(
            (key, np.int64)
            for key in ("start", "end", "period", "unit", "anchor", "steps", "phase")
        ),
        *((key, np.float64) for key in ("identity", "score")),
    ]
)
"""`unit` is where the consensus lies in the pool, and a copy of it begins at `anchor`. The array
starts on its symbol number `phase`, and passes `steps` of its symbols."""

FEWEST_COPIES = 1.8
MOST_PARTS = 16
_ROUNDS, _NEAR_ROUNDS = 7, 3
_EVIDENCE, _HOPELESS = 13, 0
_EXACTING = (0.72, 0.9, 0.0)
"""The identity at which each level of scores gives way to the next."""
_PURE, _PURE_MARGIN = 0.8, 0.12
"""Below this identity, an array must stand out from its own composition too."""
_NO_GAP, _INNER_BITS, _CHANGE = 0.08, 12, 0.7
_RIVALS = 5
_VAST = 200_000
_SETTLED, _UNRIVALLED = -2, -1
_MONOMER_SHARE = 1 / 3


class Rules(NamedTuple):
    longest: int
    min_score: float


class Ledger(NamedTuple):
    calls: Array
    pool: Array
    open: Array
    """The calls and failures that reach the present position, so that none is tried twice."""
    counts: Array
    """How much of each of those three is in use."""
    units: Array
    """Three rows of scratch."""
    tally: Array
    """A zero for each symbol."""


@piece
def _log_factorial(count: float) -> float:
    return math.lgamma(count + 1) / math.log(2)


@piece
def _bits_saved(odds: Odds, sums: Array, unit: Array, period: int) -> Any:
    """By the better of two codes: the alignment's scores, or the array's own rates of change."""
    same, different, gaps = sums[_wrap.SAME], sums[_wrap.DIFFERENT], sums[_wrap.GAPS]
    same = max(same - period, 0)  # each column agrees with one copy in any case
    places = _log_factorial(same + different + gaps)
    places -= _log_factorial(same) + _log_factorial(different) + _log_factorial(gaps)
    changes = 1.2 * sums[_wrap.GAPPED] + _CHANGE * max(different + gaps - 3, 0) * min(
        1, 3 * period / max(same, 1)
    )
    saved = max(sums[_wrap.INFORMATION] - places - changes, _path_bits(sums))
    for k in range(period):
        saved -= at(odds.surprise, at(unit, k))
    return saved


@piece
def _identity(sums: Array, given: int) -> Any:
    """Identical columns over all columns, leaving out so many identical ones."""
    columns = sums[_wrap.SAME] + sums[_wrap.DIFFERENT] + sums[_wrap.GAPPED]
    return (sums[_wrap.SAME] - given) / max(columns - given, 1)


@piece
def _path_bits(sums: Array) -> Any:
    """The alignment's score, less what the freedom to open a gap costs each pair without one."""
    return sums[_wrap.SCORE] / BIT - _NO_GAP * (sums[_wrap.SAME] + sums[_wrap.DIFFERENT])


@piece
def _bias(text: Array, odds: Odds, start: int, end: int, counts: Array) -> float:
    """The bits that a stretch's own composition saves. `counts` is zero before and after."""
    for position in range(start, end):
        put(counts, at(text, position), at(counts, at(text, position)) + 1)
    saved = 0.0
    for position in range(start, end):
        symbol = at(text, position)
        if at(counts, symbol) > 1 and symbol < odds.known:
            count = at(counts, symbol)
            saved += count * (at(odds.surprise, symbol) + math.log2(count / (end - start))) - 1
        put(counts, symbol, 0)
    return max(saved, 0.0)


@piece
def _copy(source: Array, target: Array) -> None:
    for k in range(len(source)):
        put(target, k, at(source, k))


@piece
def _clear(array: Array, rows: int) -> None:
    for k in range(rows * (array.size // len(array))):
        put(array, k, 0)


@piece
def _near(period: int) -> int:
    """How far to align on each side while a consensus is still taking shape."""
    return 16 * period + 400


@bare_kernel
def _align(
    text: Array,
    odds: Odds,
    table: Array | None,
    desk: Desk,
    unit: Array,
    walk: Walk,
    place: tuple[int, int, int],
) -> tuple[int, int, int, int]:
    """Both ways from an anchor, within bounds: the span, and the unit's steps behind and in all.

    Without votes, the copy at the anchor is passed over, so that only its neighbours score.
    """
    low, anchor, high = place
    _clear(desk.sums, len(desk.sums))
    _clear(desk.ballots, walk.period * walk.votes)
    _clear(desk.indels, walk.period * walk.votes)
    back, onward = (
        Walk(walk.period, walk.level, -1, walk.votes, walk.landmark),
        anchor + walk.period * (not walk.votes),
    )
    before, behind = extend(text, odds, table, desk, unit, back, anchor, anchor - low)
    after, ahead = extend(text, odds, table, desk, unit, walk, onward, high - onward)
    return anchor - before, onward + after, behind, behind + ahead


@piece
def _around(place: tuple[int, int, int], anchor: int, reach: int) -> tuple[int, int, int]:
    return max(place[0], anchor - reach), anchor, min(place[2], anchor + reach)


@bare_kernel
def _refine(
    text: Array,
    odds: Odds,
    table: Array | None,
    desk: Desk,
    ledger: Ledger,
    place: tuple[int, int, int],
    seed: Array,
    level: int,
    middle: int,
    evidence: float,
) -> None:
    """Align and vote in turns, under ever stricter scores. The best round becomes the next call.

    `evidence` is what the first round scores at least.
    """
    call, sums = ledger.calls[ledger.counts[0]], desk.sums
    unit, spare, period = ledger.units[0], ledger.units[1], len(seed)
    _copy(seed, unit)
    anchor, best = place[1], -np.inf
    for attempt in range(_ROUNDS):
        bounds = _around(place, anchor, _near(period) if attempt < _NEAR_ROUNDS else len(text))
        walk = Walk(period, level, 1, True, middle)
        start, end, behind, steps = _align(text, odds, table, desk, unit, walk, bounds)
        identity = _identity(sums, 0)
        score = max(_bits_saved(odds, sums, unit, period), -np.inf if attempt else evidence)
        improved, best = score > best, max(score, best)
        # One copy made the consensus, so only the others say how alike the copies are.
        alike = _identity(sums, period) >= odds.least_identity or table is not None
        if alike and min(steps, end - start) >= FEWEST_COPIES * period and score > call.score:
            if table is None and identity < _PURE:
                impurity = min(1.0, (_PURE - identity) / _PURE_MARGIN)
                score -= impurity * _bias(text, odds, start, end, ledger.tally)
            if score > call.score:
                call.start, call.end, call.period, call.steps = start, end, period, steps
                call.anchor, call.phase = anchor, -behind % period
                call.identity, call.score = identity, score
                _copy(unit[:period], ledger.pool[call.unit :])

        confined = place[0] < bounds[0] > start - 32 or place[2] > bounds[2] < end + 32
        drift = (end - start - steps) * period / steps if steps > 4 * period else 0.0
        period, changed = elect(text, odds, table, desk, unit[:period], drift, spare)
        unit, spare = spare, unit
        anchor, middle = (middle if sums[_wrap.LANDMARK] else anchor), (start + end) // 2
        if end - start > _VAST and not changed:
            return
        growing = confined or (improved and changed and (level or table is not None))
        if not growing or identity >= _EXACTING[level] > 0:
            level += 1
        if not period or level == len(_EXACTING) or best < _HOPELESS + 4 * attempt:
            return


@piece
def _fit(
    text: Array,
    odds: Odds,
    table: Array | None,
    desk: Desk,
    ledger: Ledger,
    place: tuple[int, int, int],
    seed: Array,
    parent_length: int,
    min_score: float,
) -> None:
    """Fill in the next call from a first unit. It scores zero if there is no array.

    Most proposals end at once, because the unit's neighbours do not resemble it. If they do,
    that is evidence too, unless the unit is a part of a parent's consensus. Strict scores then
    look for a pure array, and lenient ones for a longer, worn one.
    """
    call, period = ledger.calls[ledger.counts[0]], len(seed)
    walk, bounds = Walk(period, 0, 1, False, -1), _around(place, place[1], _near(period))
    start, end, _, _ = _align(text, odds, table, desk, seed, walk, bounds)
    call.start, call.end, call.period = start, end, period
    call.score, call.identity, call.unit = 0, 0, ledger.counts[1]
    evidence = _path_bits(desk.sums)
    if end - start < max(1.6 * period, min(0.5 * parent_length, _near(period))):
        return
    if evidence < min(_EVIDENCE, min_score / 2):
        return
    evidence = -np.inf if parent_length else evidence
    likeness, few = _identity(desk.sums, 0), end - start < 3 * period
    for level, middle, least in ((2, -1, -np.inf), (int(few), (start + end) // 2, evidence)):
        if level == 2 and period > 4 * SIMPLE and likeness < _PURE:
            continue
        if level == 1 and likeness < odds.least_identity - 0.02:
            return
        _refine(text, odds, table, desk, ledger, place, seed, level, middle, least)
        if call.identity >= 0.97 and call.start <= start + 4 and call.end >= end - 4:
            return


@piece
def _is_higher_order(period: int, rate: float, unit_bits: float) -> bool:
    """Whether one unit of this period is by itself an array of a shorter unit.

    That one saves `rate` bits a symbol, and takes `unit_bits` to spell out.
    """
    return period > SIMPLE and rate * period - unit_bits >= _INNER_BITS


@piece
def _rate(call: Any, entropy: float) -> Any:
    return (call.score + entropy * call.period) / (call.end - call.start)


@piece
def _rival(odds: Odds, ledger: Ledger, anchor: int, period: int) -> int:
    """The open call here that this period has to beat, if it is far longer than `_near`.

    `_SETTLED` if the period was tried here, or a shorter one leaves it nothing to explain.
    """
    rivals, rival = 0, _UNRIVALLED
    for k in range(ledger.counts[2]):
        known = ledger.open[k]
        if known.start <= anchor and anchor + period <= known.end + period // 8 + 2:
            if abs(known.period - period) <= min(period // 12, 4 + period // 100):
                return _SETTLED
            if known.score and known.period < 1.4 * period:
                rivals += 1
                rival = k if known.end - known.start > 8 * _near(period) else rival
            if known.score and 1.4 * known.period < period:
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
        while parts <= min(whole, MOST_PARTS if parent_length else 1):
            period = (whole + parts // 2) // parts
            parts += 1
            rival = _rival(odds, ledger, anchor, period)
            if rival == _SETTLED or (
                parent_length and not _may_divide(odds, table, ledger.pool[parent:], whole, period)
            ):
                continue
            seed, call = ledger.units[2, :period], ledger.calls[counts[0]]
            if parent_length:
                _copy(ledger.pool[parent : parent + period], seed)
            else:
                _copy(text[anchor : anchor + period], seed)
            for trial in range(rival == _UNRIVALLED, 2):  # a long rival is first met nearby
                bounds = _around(place, place[1], len(text) if trial else _near(period))
                _fit(text, odds, table, desk, ledger, bounds, seed, parent_length, rules.min_score)
                if not trial and call.end - call.start > _near(period):
                    known = ledger.open[rival]
                    if _rate(call, odds.entropy) < 1.15 * _rate(known, odds.entropy):
                        call.score, call.end = 0, min(known.end, anchor + 64 * _near(period))
                        break
            if call.score >= rules.min_score and call.period <= rules.longest:
                counts[0] += 1
                counts[1] += call.period
                if not parent_length or 1.4 * call.period < whole:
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
        while 1.4 * calls[painted].period < call.period:
            shorter, painted = calls[painted], painted + 1
            for position in range(
                shorter.start, shorter.start if out[painted - 1] else shorter.end
            ):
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
        out[k] = built_of_them or (call.period > SIMPLE and share >= 0.85)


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
