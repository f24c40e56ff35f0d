"""What each column of an alignment would score by chance, given the symbols around it.

A symbol is expected to follow the composition of its record and of its neighbours; a weak period,
such as a coiled coil's, which shows as autocorrelation; and a tandem repeat, which is a hidden
state for each period, as in tantan (Frith 2011). Each distance has a lane of a vector.

The constants were chosen on reversed and locally shuffled proteins, made-up repeats and SCOP40.
"""

from typing import Any, NamedTuple

import numpy as np

from seqpat.alignment.scheme import ONLY_A, ONLY_B
from seqpat.compute.jit import kernel, piece
from seqpat.compute.simd import REGISTER_BYTES, at, load, maximum, minimum, put, select, total, wide
from seqpat.core import Array

PERIODS = 32  # longer units are too unlike by chance for their copies to add up
MEMORY = 32  # symbols over which autocorrelation is averaged
MOST_ALIKE = 3.0  # the odds that one pair adds to it at most, so that rare symbols do not rule
_REGISTERS = 4 * PERIODS // REGISTER_BYTES
_NOISE = 2 / (2 * MEMORY) ** 0.5  # two standard errors of that average
_MOST_IN_PHASE = 0.7  # a few symbols in phase never outweigh all the other neighbours
_ENTER, _LEAVE, _AT_FIRST = 0.01, 0.05, 0.1
"""The chances that a repeat begins and ends at a symbol, and its odds where an alignment begins."""
_FIDELITY = 0.8  # how often a repeat copies the symbol of one period away
_CAUTION = 1.4  # a copy that explains a column weighs more, so that exact repeats score nothing
_REACH, _SLIGHT, _MOST_DOUBT = 24, 0.05, 0.15
"""Where much is explained, more is missed, and gaps let a path pick the best of it. So a column
pays again the mean loss of those within reach, in nats, less the second and up to the third."""
_NONE = -1  # beyond the span, or no definite symbol


class Null(NamedTuple):
    """How one side of an alignment is expected to score. Odds are `exp(lambda * score)`."""

    odds: Array
    """By the other side's symbol and this side's; empty to score by identity."""
    match: float
    mismatch: float
    known: int
    shares: Array
    """The usual composition."""
    prior: float
    """The weight, in symbols, of that beside the record's, and of the record's beside the local."""
    alike: tuple[float, float]
    """The mean and the standard deviation of random pairs' odds, up to `MOST_ALIKE`."""
    nearness: Array
    """The weight in the local composition of the `PERIODS` symbols before a place, and after."""
    weak: Array
    """For each of those, 1 if its distance may be a weak period."""
    periods: Array
    """The chance that a repeat has that period."""


@piece
def _own_odds(null: Null, span: Array, partners: Array) -> Array:
    """The odds of each symbol with its partner."""
    out, table = np.ones(len(span)), null.odds
    for j in range(len(span)):
        own, partner = at(span, j), at(partners, j)
        if partner != _NONE and len(table):
            out[j] = at(table, partner * len(table) + own)
        elif partner != _NONE:
            out[j] = null.match if partner == own and own < null.known else null.mismatch
    return out


@piece
def _record_odds(null: Null, record: Array) -> tuple[Array, float]:
    """Each symbol's odds summed over the record and the prior, and the number of terms."""
    counts, table = null.shares * null.prior, null.odds
    for code in record:
        if code < len(counts):
            put(counts, code, at(counts, code) + 1)
    size = counts.sum()
    if not len(table):
        return counts * null.match + (size - counts) * null.mismatch, size
    sums = np.zeros(len(counts))
    for own in range(len(counts)):
        for partner in range(len(counts)):
            sums[partner] += at(table, partner * len(table) + own) * at(counts, own)
    return sums, size


@piece
def _laid_out(span: Array, symbols: int, table: Array) -> tuple[Array, Array]:
    """The span between margins, and under a matrix a row of each symbol's odds with it."""
    stride, rows = len(span) + 2 * PERIODS, symbols if len(table) else 0
    codes, profile = np.full(stride, _NONE, np.int32), np.zeros(rows * stride, np.float32)
    for j in range(len(span)):
        put(codes, PERIODS + j, at(span, j) if at(span, j) < symbols else _NONE)
    for row in range(rows):
        for j in range(len(span)):
            put(profile, row * stride + PERIODS + j, at(table, row * len(table) + at(span, j)))
    return codes, profile


@kernel
def expected_odds(null: Null, record: Array, span: Array, partners: Array) -> Array:
    """The odds that each partner would have with the symbol of the span, if that were unknown."""
    size, symbols = len(span), len(null.shares)
    codes, profile = _laid_out(span, symbols, null.odds)
    (sums, terms), actual = _record_odds(null, record), _own_odds(null, span, partners)
    like, like_codes = wide(profile, _REGISTERS), wide(codes, _REGISTERS)
    gains, (mean, spread) = _FIDELITY / null.shares + (1 - _FIDELITY), null.alike
    # The weighted odds of the neighbours, those in phase and those copied, and two of the weights.
    near, phased, phasing, copied, copying = np.zeros((5, size))
    for side in range(2):  # what lies before each symbol, and then what lies after
        nearness = load(null.nearness, side * PERIODS, like)
        weak = load(null.weak, side * PERIODS, like)
        periods = load(null.periods, side * PERIODS, like)
        repeats, likeness = periods * _AT_FIRST, like + mean
        for step in range(size):
            j = size - 1 - step if side else step
            own, partner = at(codes, PERIODS + j), at(partners, j)
            if own == _NONE:
                continue
            first, paired = j + side * (PERIODS + 1), 0 <= partner < symbols
            others = load(codes, first, like_codes)
            with_own: Any = select(others == own, like + null.match, null.mismatch)
            odds: Any = select(others == partner, like + null.match, null.mismatch)
            if len(profile):
                with_own = load(profile, own * len(codes) + first, like)
                odds = load(profile, partner * paired * len(codes) + first, like)
            if paired:
                usual = (at(sums, partner) - at(actual, j)) / (terms - 1)
                odds = select(others == _NONE, usual, odds)
                excess = weak * maximum(
                    likeness - (total(likeness) / PERIODS + _NOISE * spread), 0.0
                )
                near[j] += total(nearness * odds) + null.prior / 2 * usual
                phased[j] += total(excess * odds)
                phasing[j] += total(excess)
                copied[j] += total(repeats * odds)
                copying[j] += total(repeats)
            news = select(others == _NONE, 0.0, minimum(with_own, MOST_ALIKE) - likeness)
            likeness = likeness + news * (1 / MEMORY)
            repeats = repeats * select(others == own, like + at(gains, own), 1 - _FIDELITY)
            scale = 1 / (1 - _ENTER + _LEAVE * total(repeats))
            repeats = (repeats * (1 - _LEAVE) + periods * _ENTER) * scale
    expected, mass = np.ones(size), null.nearness.sum() + null.prior
    for j in range(size):
        if copying[j]:
            local, share = near[j] / mass, _FIDELITY * copying[j] / (1 + copying[j])
            if phasing[j]:
                local += min(_MOST_IN_PHASE, phasing[j] / spread) * (phased[j] / phasing[j] - local)
            change = copied[j] / copying[j] - local
            expected[j] = local + change * (min(1.0, _CAUTION * share) if change > 0 else share)
    return expected


@piece
def _best_stretch(odds: Array, expected: Array, gaps: Array) -> float:
    """Of columns with these odds, each after a gap of this cost."""
    lost, size = np.zeros(len(odds) + 1), len(odds)
    for j in range(size):
        lost[j + 1] = lost[j] + np.log(expected[j])
    score = best = 0.0
    for j in range(size):
        around = (lost[min(j + _REACH, size)] - lost[max(j - _REACH, 0)]) / (2 * _REACH)
        loss = lost[j + 1] - lost[j] + min(max(around - _SLIGHT, 0.0), _MOST_DOUBT)
        score = max(0.0, max(0.0, score - gaps[j]) + np.log(odds[j]) - loss)
        best = max(best, score)
    return best


@kernel
def credits(
    of_a: Null,
    of_b: Null,
    costs: tuple[float, float],
    a: Array,
    b: Array,
    records: Array,
    spans: Array,
    runs: Array,
    run_offsets: Array,
) -> Array:
    """In nats, the best stretch of each path once its columns' odds are over the expected ones."""
    out = np.zeros(len(spans))
    for k in range(len(spans)):
        x, y = a[spans[k, 0] : spans[k, 1]], b[spans[k, 2] : spans[k, 3]]
        with_x, with_y = np.full(len(x), _NONE, np.int32), np.full(len(y), _NONE, np.int32)
        gaps, i, j = np.zeros(len(x) + 1), 0, 0
        for run in runs[run_offsets[k] : run_offsets[k + 1]]:
            length, kind = run >> 2, run & 3
            for t in range(length if kind < ONLY_A else 0):
                with_x[i + t], with_y[j + t] = y[j + t], x[i + t]
            i, j = i + length * (kind != ONLY_B), j + length * (kind != ONLY_A)
            if kind >= ONLY_A:
                gaps[i] += costs[0] + (length - 1) * costs[1]
        expected = expected_odds(of_a, a[records[k, 0] : records[k, 1]], x, with_x)
        in_y, j = expected_odds(of_b, b[records[k, 2] : records[k, 3]], y, with_y), 0
        for i in range(len(x)):
            if with_x[i] != _NONE:
                while with_y[j] == _NONE:
                    j += 1
                expected[i], j = np.sqrt(expected[i] * in_y[j]), j + 1
        out[k] = _best_stretch(_own_odds(of_a, x, with_x), expected, gaps)
    return out
