"""Fit a tandem array and its consensus to a first guess at its unit.

An array's score is the bits saved by describing it as copies of its consensus, after paying for
the consensus and for every difference. So a multiple of the true period scores less.
"""

import math

import numpy as np

from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import at, put
from seqpat.core import Array
from seqpat.repeats.tandem import workspace as ws
from seqpat.repeats.tandem._wraparound import extend, next_consensus, zero
from seqpat.repeats.tandem.log_odds import BIT, LENIENT, MIDDLING, STRICT, LogOdds
from seqpat.repeats.tandem.workspace import FOUND, POOL, Arm, Call, Calls, Site, Span, Workspace

_FEWEST_AT_FIRST = 1.6  # copies, as a raw seed aligns less far than a consensus
_FEW_COPIES = 3  # up to which the consensus follows the copies' own errors
_DRIFT_COPIES = 4  # past which their mean length says something about the period
_ROUNDS, _NEAR_ROUNDS = 7, 3  # the early ones stay near, as their consensus will not last
_NEAR_COPIES, _NEAR_SYMBOLS = 16, 400  # enough voters for a long unit, and for a short one
_VAST = 200_000  # symbols, past which a round is too dear to spend on the ends alone
_NEXT_LEVEL_AT = (0.72, 0.9, 0.0)
"""The identity at which each level of scores gives way to the next."""
_PURE, _PURE_MARGIN = 0.8, 0.12
"""Below this identity, and fully this far below, an array must stand out from its composition."""
_SEED_SLACK = 0.02  # of identity, as a seed is one copy and no consensus
_PERFECT, _END_SLACK = 0.97, 4  # such an array, so near the seed's ends, has no worn rest

# In bits. They were set on bacterial and human DNA, and on shuffles of it.
_EVIDENCE = 13  # that a unit's neighbours must give for it to be refined
_PROGRESS = 4  # that each round must add for there to be another
_NO_GAP, _GAPPED = 0.08, 1.2  # for each column without a gap, and with one
_CHANGE, _FREE_CHANGES = 0.7, 3  # for each further difference, where copies are few


@piece
def _log_factorial(count: float) -> float:
    return math.lgamma(count + 1) / math.log(2)


@piece
def _path_bits(sums: Array) -> float:
    """The alignment's score, less what the freedom to open a gap costs each pair without one."""
    return float(sums[ws.SCORE] / BIT - _NO_GAP * (sums[ws.SAME] + sums[ws.DIFFERENT]))


@piece
def _bits_saved(model: LogOdds, sums: Array, unit: Array, period: int) -> float:
    """By the better of two codes: the alignment's scores, or the array's own rates of change."""
    same, different, gaps = sums[ws.SAME], sums[ws.DIFFERENT], sums[ws.GAPS]
    same = max(same - period, 0)  # each column agrees with one copy in any case
    places = _log_factorial(same + different + gaps)
    places -= _log_factorial(same) + _log_factorial(different) + _log_factorial(gaps)
    fitted = min(1, _FEW_COPIES * period / max(same, 1))
    further = max(different + gaps - _FREE_CHANGES, 0)
    changes = _GAPPED * sums[ws.GAPPED] + _CHANGE * fitted * further
    saved: float = max(sums[ws.INFORMATION] - places - changes, _path_bits(sums))
    for k in range(period):
        saved -= at(model.surprise, at(unit, k))
    return saved


@piece
def _identity(sums: Array, given: int) -> float:
    """Identical columns over all columns, leaving out so many identical ones."""
    columns = sums[ws.SAME] + sums[ws.DIFFERENT] + sums[ws.GAPPED]
    return float((sums[ws.SAME] - given) / max(columns - given, 1))


@piece
def _composition_bits(text: Array, model: LogOdds, span: Span, counts: Array) -> float:
    """The bits that a stretch's own composition saves. `counts` is zero before and after."""
    for position in range(span.start, span.end):
        put(counts, at(text, position), at(counts, at(text, position)) + 1)
    saved, length = 0.0, span.end - span.start
    for position in range(span.start, span.end):
        symbol = at(text, position)
        if at(counts, symbol) > 1 and symbol < model.known:
            count = at(counts, symbol)
            saved += count * (at(model.surprise, symbol) + math.log2(count / length)) - 1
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
    return _NEAR_COPIES * period + _NEAR_SYMBOLS


@piece
def around(site: Site, anchor: int, reach: int) -> Site:
    return Site(max(site.low, anchor - reach), anchor, min(site.high, anchor + reach))


@bare_kernel
def _align(
    text: Array,
    model: LogOdds,
    table: Array | None,
    work: Workspace,
    unit: Array,
    arm: Arm,
    site: Site,
) -> Span:
    """Align both ways from the anchor.

    Without votes, the copy at the anchor is passed over, so that only its neighbours score.
    """
    low, anchor, high = site
    _clear(work.sums, len(work.sums))
    _clear(work.votes, arm.period * arm.voting)
    _clear(work.indels, arm.period * arm.voting)
    back = Arm(arm.period, arm.level, -1, arm.voting, arm.landmark)
    onward = anchor + arm.period * (not arm.voting)
    before, behind = extend(text, model, table, work, unit, back, anchor, anchor - low)
    after, ahead = extend(text, model, table, work, unit, arm, onward, high - onward)
    return Span(anchor - before, onward + after, behind, behind + ahead)


@piece
def _is_array(model: LogOdds, sums: Array, span: Span, period: int) -> bool:
    """Enough copies, and alike. One of them made the consensus, so only the others are judged."""
    enough = min(span.steps, span.end - span.start) >= ws.FEWEST_COPIES * period
    return enough and _identity(sums, period) >= model.least_identity


@piece
def _set_place(call: Call, span: Span, anchor: int, period: int) -> None:
    call.start, call.end, call.period, call.steps = span.start, span.end, period, span.steps
    call.anchor, call.phase = anchor, -span.behind % period


@piece
def _was_confined(span: Span, bounds: Site, site: Site, period: int) -> bool:
    """Whether an alignment came within a band and a unit of a bound that may yet widen."""
    low, high = span.start - ws.BAND - period, span.end + ws.BAND + period
    return site.low < bounds.low > low or site.high > bounds.high < high


@piece
def _drift(span: Span, period: int) -> float:
    """How much longer than the consensus the copies are on average."""
    surplus = span.end - span.start - span.steps
    return surplus * period / span.steps if span.steps > _DRIFT_COPIES * period else 0.0


@bare_kernel
def _refine(
    text: Array,
    model: LogOdds,
    table: Array | None,
    work: Workspace,
    calls: Calls,
    site: Site,
    seed: Array,
    level: int,
    middle: int,
    evidence: float,
) -> None:
    """Align and vote in turns, under ever stricter scores. The best round becomes the next call.

    `evidence` is what the first round scores at least. The anchor moves to `middle`, and on to
    the middle of each round's array, since a proposal may lie just outside it.
    """
    call, sums = calls.found[calls.used[FOUND]], work.sums
    unit, spare, period = calls.drafts[0], calls.drafts[1], len(seed)
    copy(seed, unit)
    anchor, best = site.anchor, -np.inf
    for attempt in range(_ROUNDS):
        bounds = around(site, anchor, near(period) if attempt < _NEAR_ROUNDS else len(text))
        span = _align(text, model, table, work, unit, Arm(period, level, 1, True, middle), bounds)
        identity = _identity(sums, 0)
        score = max(_bits_saved(model, sums, unit, period), -np.inf if attempt else evidence)
        improved, best = score > best, max(score, best)

        if score > call.score and _is_array(model, sums, span, period):
            if table is None and identity < _PURE:
                impurity = min(1.0, (_PURE - identity) / _PURE_MARGIN)
                score -= impurity * _composition_bits(text, model, span, calls.symbol_counts)
            if score > call.score:
                _set_place(call, span, anchor, period)
                call.identity, call.score = identity, score
                copy(unit[:period], calls.pool[call.unit :])

        drift = _drift(span, period)
        period, changed = next_consensus(text, model, table, work, unit[:period], drift, spare)
        unit, spare = spare, unit
        anchor, middle = (middle if sums[ws.LANDMARK] else anchor), (span.start + span.end) // 2

        converging = improved and changed and (level > LENIENT or table is not None)
        growing = converging or _was_confined(span, bounds, site, period)
        if model.period_given:  # stricter scores would stop at what varies
            if not growing and not (improved and changed):
                return
        elif not growing or identity >= _NEXT_LEVEL_AT[level] > 0:
            level += 1
        settled = span.end - span.start > _VAST and not changed
        if settled or not period or level > STRICT or best < _PROGRESS * attempt:
            return


@piece
def _is_promising(span: Span, period: int, parent_length: int) -> bool:
    """Whether a seed aligns far enough. A part of a parent's unit must cover half of the parent."""
    least = max(_FEWEST_AT_FIRST * period, min(parent_length / 2, near(period)))
    return span.end - span.start >= least


@piece
def _leaves_nothing(call: Call, span: Span) -> bool:
    whole = call.start <= span.start + _END_SLACK and call.end >= span.end - _END_SLACK
    return bool(whole and call.identity >= _PERFECT)


@piece
def fit(
    text: Array,
    model: LogOdds,
    table: Array | None,
    work: Workspace,
    calls: Calls,
    site: Site,
    seed: Array,
    parent_length: int,
    min_score: float,
) -> None:
    """Fill in the next call from a first unit. It scores zero if there is no array.

    Most proposals end at once, because the unit's neighbours do not resemble it. If they do,
    that is evidence too, unless the unit is a part of a parent's consensus. Strict scores then
    look for a pure array, and lenient ones for a longer, worn one.
    """
    call, period = calls.found[calls.used[FOUND]], len(seed)
    bounds = around(site, site.anchor, near(period))
    span = _align(text, model, table, work, seed, Arm(period, LENIENT, 1, False, -1), bounds)
    call.start, call.end, call.period = span.start, span.end, period
    call.score, call.identity, call.unit = 0, 0, calls.used[POOL]
    evidence, likeness = _path_bits(work.sums), _identity(work.sums, 0)
    if model.period_given:  # its evidence was words, and its seed may stop at what varies
        _refine(
            text, model, table, work, calls, site, seed, zero() + LENIENT, site.anchor, evidence
        )
        return
    if evidence < min(_EVIDENCE, min_score / 2) or not _is_promising(span, period, parent_length):
        return

    evidence = -np.inf if parent_length else evidence
    worn = MIDDLING if span.end - span.start < _FEW_COPIES * period else LENIENT
    centre = (span.start + span.end) // 2
    for level, middle, least in ((STRICT, -1, -np.inf), (worn, centre, evidence)):
        if level == STRICT and period > 4 * ws.SIMPLE and likeness < _PURE:
            continue  # only a short unit may have a pure core among worn copies
        if level == MIDDLING and likeness < model.least_identity - _SEED_SLACK:
            return
        _refine(text, model, table, work, calls, site, seed, level, middle, least)
        if _leaves_nothing(call, span):
            return
