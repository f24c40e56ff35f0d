"""Expectation maximization of motifs, with at most one site in each piece of the text.

Scores are 16-bit log odds in steps of 1 / SCALE nats. A site is `2 * position + reverse`, or -1.
"""

import math
from typing import Any

import numpy as np

from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import (
    REGISTER_BYTES,
    add_saturating,
    at,
    bits,
    gather_lanes,
    iota,
    lanes,
    largest,
    load,
    lookup,
    maximum,
    put,
    select,
    splat,
    store,
    trailing_zeros,
    wide,
    without_lowest,
)
from seqpat.core import Array
from seqpat.mining.discovery.background import SCALE, SMALL_TABLE

_TABLE_REGISTERS = SMALL_TABLE * 2 // REGISTER_BYTES
_NEVER = -32768
_NEGLIGIBLE = 4 * SCALE  # below a piece's best site
_PSEUDOCOUNTS = 1.2
# A column's prior: most often one letter is favoured, and otherwise all are fairly free.
_BASE, _PEAK, _FREE, _FREE_SHARE = 1.6, 6.0, 6.0, 0.3


@piece
def _count(text: Any, site: int, weight: float, width: int, counts: Array) -> None:
    start = site >> 1
    for column in range(width):
        code = at(text.codes, start + (width - 1 - column if site & 1 else column))
        cell = column * text.stride + (at(text.complement, code) if site & 1 else code)
        put(counts, cell, at(counts, cell) + weight)


@piece
def _maximize(text: Any, width: int, counts: Array, weights: Array) -> None:
    """Turn counts into the weights of each strand, and clear them."""
    symbols, stride = len(text.shares), text.stride
    for column in range(width):
        total, row = _PSEUDOCOUNTS, column * stride
        other = (2 * width - 1 - column) * stride
        for code in range(symbols):
            total += at(counts, row + code)
        for code in range(symbols):
            share = (at(counts, row + code) + _PSEUDOCOUNTS * at(text.shares, code)) / total
            put(weights, row + code, round(SCALE * math.log(share)))
            put(weights, other + at(text.complement, code), at(weights, row + code))
            put(counts, row + code, 0)
        put(weights, row + symbols, _NEVER)
        put(weights, other + symbols, _NEVER)


@piece
def _score(text: Any, span: Any, width: int, first_row: int, weights: Array, out: Array) -> int:
    """Write the score of each start in a span, on one strand, and give the best."""
    best = splat(weights, _NEVER)
    for start in range(span[0], span[1], lanes(best)):
        scores = wide(weights, 1)
        for column in range(width):
            row, codes = (first_row + column) * text.stride, load(text.codes, start + column, best)
            if text.stride == SMALL_TABLE:
                table = load(weights, row, wide(weights, _TABLE_REGISTERS))
                scores = add_saturating(scores, lookup(table, codes))
            else:
                scores = add_saturating(scores, gather_lanes(weights, codes + row))
        costs = load(text.costs, start + width, best) - load(text.costs, start, best)
        wanted = (iota(best) < span[1] - start) & (scores > _NEVER)
        scores = select(wanted, scores + costs, _NEVER)
        store(out, start - span[0], scores)
        best = maximum(best, scores)
    return largest(best)  # type: ignore[no-any-return]


@piece
def _expect(text: Any, pieces: Array, width: int, priors: Any, motif: Any, space: Any) -> Any:
    """Add the expected counts, and note each piece's best site and its probability.

    Gives the log-likelihood ratio, and the expected number of sites on each strand.
    """
    counts, sites, beliefs = motif
    weights, scores, found, odds = space
    ratio = forward = reverse = 0.0
    for k in range(len(pieces)):
        span = at(pieces, 2 * k), at(pieces, 2 * k + 1)
        size = max(span[1] - span[0], 1)
        floor, total, count = int(SCALE * math.log(priors[0] * size)), priors[0], 0
        for strand in range(text.strands):
            floor = max(floor, _score(text, span, width, strand * width, weights, scores))
            for start in range(0, size, lanes(scores)):
                passing = bits(load(scores, start, scores) > floor - _NEGLIGIBLE)
                while passing:
                    place = start + np.int64(trailing_zeros(passing))
                    passing = without_lowest(passing)
                    put(found, count, 2 * (span[0] + place) + strand)
                    put(
                        odds, count, math.exp(at(scores, place) / SCALE) * priors[1 + strand] / size
                    )
                    total += at(odds, count)
                    count += 1
        ratio += math.log(total)
        best, most = -1, 0.0
        for j in range(count):
            site, belief = at(found, j), at(odds, j) / total
            _count(text, site, belief, width, counts)
            reverse += belief * (site & 1)
            forward += belief * (1 - (site & 1))
            if belief > most:
                best, most = site, belief
        put(sites, k, best)
        put(beliefs, k, most)
    return ratio, forward, reverse


@piece
def _rising(base: float, count: float) -> float:
    return math.lgamma(base + count) - math.lgamma(base) if count > 0 else 0.0


@piece
def _column_evidence(text: Any, counts: Array, row: int) -> float:
    """The log probability of a column's letters, averaged over the prior."""
    total = plain = free = 0.0
    peaks = -np.inf
    for code in range(len(text.shares)):
        count, share = at(counts, row + code), at(text.shares, code)
        own = _rising(_BASE * share, count)
        total, plain, free = total + count, plain + own, free + _rising(_FREE * share, count)
        peaks = np.logaddexp(peaks, math.log(share) + _rising(_BASE * share + _PEAK, count) - own)
    peaked = math.log(1 - _FREE_SHARE) + plain + peaks - _rising(_BASE + _PEAK, total)
    return np.logaddexp(peaked, math.log(_FREE_SHARE) + free - _rising(_FREE, total))  # type: ignore[no-any-return]


@bare_kernel
def refine(text: Any, pieces: Array, motifs: Any, steps: int, space: Any, out: Any) -> None:
    """Improve motifs that are given by their sites, and write their new sites and their evidence.

    The evidence is a lower bound on the log Bayes factor against the background: the variational
    bound at the last step's site probabilities. A motif's `share` is that of the pieces which
    are taken to hold a site. If it is negative, it is only a first guess.
    """
    starts, widths, shares = motifs
    evidence, counts, sites, beliefs = out
    weights = space[0]
    for m in range(len(widths)):
        width, share = at(widths, m), abs(at(shares, m))
        for cell in range(counts.size):
            put(counts, cell, 0)
        for k in range(starts.shape[1]):
            if starts[m, k] >= 0:
                _count(text, starts[m, k], 1.0, width, counts)
        priors = 1 - share, share / text.strands, share / text.strands
        total, tallies = 0.0, (0.0, 0.0, 0.0)
        for step in range(steps):
            if step and at(shares, m) < 0:
                whole = len(pieces) + 1.5
                priors = (
                    (tallies[0] + 0.5) / whole,
                    (tallies[1] + 0.5) / whole,
                    (tallies[2] + 0.5) / whole,
                )
            _maximize(text, width, counts, weights)
            total, forward, reverse = _expect(
                text, pieces, width, priors, (counts, sites[m], beliefs), space
            )
            tallies = max(len(pieces) - forward - reverse, 0.0), forward, reverse
        if at(shares, m) < 0:
            total -= _rising(0.5 * (1 + text.strands), float(len(pieces)))
            for kind in range(3):
                total += _rising(0.5, tallies[kind]) - tallies[kind] * math.log(priors[kind])
        for column in range(width):
            row = column * text.stride
            total += _column_evidence(text, counts, row)
            for code in range(len(text.shares)):
                total -= at(counts, row + code) * at(weights, row + code) / SCALE
        put(evidence, m, total)
