"""Fit a tandem array to a first guess at its unit.

An array's score is the bits saved by describing it as copies of its consensus, after paying for
the consensus and for every difference. So a multiple of the true period scores less. A place is
`(low, anchor, high)`: a copy of the unit begins at the anchor, and the array lies within the rest.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import at, put
from seqpat.core import Array
from seqpat.repeats import _wrap
from seqpat.repeats._periods import SIMPLE
from seqpat.repeats._wrap import Desk, Walk, elect, extend
from seqpat.repeats.odds import BIT, Odds

_WHOLE = "start", "end", "period", "unit", "anchor", "steps", "phase"
CALL = np.dtype([*((key, np.int64) for key in _WHOLE), ("identity", float), ("score", float)])
"""`unit` is where the consensus lies in the pool, and a copy of it begins at `anchor`. The array
starts on its symbol number `phase`, and passes `steps` of its symbols."""

FEWEST_COPIES = 1.8
_ROUNDS, _NEAR_ROUNDS = 7, 3
_VAST = 200_000  # symbols, past which a round is too dear to spend on the ends alone
_LENIENT, _MIDDLING, _STRICT = range(3)
_EXACTING = (0.72, 0.9, 0.0)
"""The identity at which each level of scores gives way to the next."""
_PURE, _PURE_MARGIN = 0.8, 0.12
"""Below this identity, an array must stand out from its own composition too."""

# In bits. They were set on bacterial and human DNA, and on shuffles of it.
_EVIDENCE = 13  # that a unit's neighbours must give for it to be refined
_PROGRESS = 4  # that each round must add for there to be another
_NO_GAP, _GAPPED = 0.08, 1.2  # for each column without a gap, and with one
_CHANGE = 0.7  # for each difference past the first few, where few copies fit the consensus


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
    fitted = min(1, 3 * period / max(same, 1))
    changes = _GAPPED * sums[_wrap.GAPPED] + _CHANGE * fitted * max(different + gaps - 3, 0)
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
def copy(source: Array, target: Array) -> None:
    for k in range(len(source)):
        put(target, k, at(source, k))


@piece
def _clear(array: Array, rows: int) -> None:
    for k in range(rows * (array.size // len(array))):
        put(array, k, 0)


@piece
def near(period: int) -> int:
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
    back = Walk(walk.period, walk.level, -1, walk.votes, walk.landmark)
    onward = anchor + walk.period * (not walk.votes)
    before, behind = extend(text, odds, table, desk, unit, back, anchor, anchor - low)
    after, ahead = extend(text, odds, table, desk, unit, walk, onward, high - onward)
    return anchor - before, onward + after, behind, behind + ahead


@piece
def around(place: tuple[int, int, int], anchor: int, reach: int) -> tuple[int, int, int]:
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

    `evidence` is what the first round scores at least. The anchor moves to `middle`, and on to
    the middle of each round's array, since a proposal may lie just outside it.
    """
    call, sums = ledger.calls[ledger.counts[0]], desk.sums
    unit, spare, period = ledger.units[0], ledger.units[1], len(seed)
    copy(seed, unit)
    anchor, best = place[1], -np.inf
    for attempt in range(_ROUNDS):
        bounds = around(place, anchor, near(period) if attempt < _NEAR_ROUNDS else len(text))
        walk = Walk(period, level, 1, True, middle)
        start, end, behind, steps = _align(text, odds, table, desk, unit, walk, bounds)
        identity = _identity(sums, 0)
        score = max(_bits_saved(odds, sums, unit, period), -np.inf if attempt else evidence)
        improved, best = score > best, max(score, best)
        # One copy made the consensus, so only the others say how alike the copies are.
        alike = _identity(sums, period) >= odds.least_identity
        if alike and min(steps, end - start) >= FEWEST_COPIES * period and score > call.score:
            if table is None and identity < _PURE:
                impurity = min(1.0, (_PURE - identity) / _PURE_MARGIN)
                score -= impurity * _bias(text, odds, start, end, ledger.tally)
            if score > call.score:
                call.start, call.end, call.period, call.steps = start, end, period, steps
                call.anchor, call.phase = anchor, -behind % period
                call.identity, call.score = identity, score
                copy(unit[:period], ledger.pool[call.unit :])

        confined = place[0] < bounds[0] > start - 32 or place[2] > bounds[2] < end + 32
        drift = (end - start - steps) * period / steps if steps > 4 * period else 0.0
        period, changed = elect(text, odds, table, desk, unit[:period], drift, spare)
        unit, spare = spare, unit
        anchor, middle = (middle if sums[_wrap.LANDMARK] else anchor), (start + end) // 2
        if end - start > _VAST and not changed:
            return
        growing = confined or (improved and changed and (level > _LENIENT or table is not None))
        if not growing or identity >= _EXACTING[level] > 0:
            level += 1
        if not period or level == len(_EXACTING) or best < _PROGRESS * attempt:
            return


@piece
def fit(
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
    walk, bounds = Walk(period, _LENIENT, 1, False, -1), around(place, place[1], near(period))
    start, end, _, _ = _align(text, odds, table, desk, seed, walk, bounds)
    call.start, call.end, call.period = start, end, period
    call.score, call.identity, call.unit = 0, 0, ledger.counts[1]
    evidence = _path_bits(desk.sums)
    if end - start < max(1.6 * period, min(0.5 * parent_length, near(period))):
        return
    if evidence < min(_EVIDENCE, min_score / 2):
        return
    evidence = -np.inf if parent_length else evidence
    likeness, worn = _identity(desk.sums, 0), _MIDDLING if end - start < 3 * period else _LENIENT
    for level, middle, least in ((_STRICT, -1, -np.inf), (worn, (start + end) // 2, evidence)):
        if level == _STRICT and period > 4 * SIMPLE and likeness < _PURE:
            continue
        if level == _MIDDLING and likeness < odds.least_identity - 0.02:
            return
        _refine(text, odds, table, desk, ledger, place, seed, level, middle, least)
        if call.identity >= 0.97 and call.start <= start + 4 and call.end >= end - 4:
            return
