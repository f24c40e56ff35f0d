"""Expectation maximization of motifs, with at most one site in each piece of a record.

Scores are 16-bit log odds in steps of 1 / SCALE nats. A site is `2 * position + reverse`, or -1.
"""

import math
from typing import NamedTuple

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
from seqpat.mining.discovery.dataset import SCALE, SMALL_TABLE, Dataset

_TABLE_REGISTERS = SMALL_TABLE * 2 // REGISTER_BYTES
_NEVER = -32768
_NEGLIGIBLE = 4 * SCALE  # below a piece's best site
_PSEUDOCOUNTS = 1.2  # for a whole column: few, so that a seed of one site still finds its like
# A column's prior: most often one letter is favoured, and otherwise all are fairly free.
_BASE, _PEAK, _FREE, _FREE_SHARE = 1.6, 6.0, 6.0, 0.3

_Triple = tuple[float, float, float]


class EmScratch(NamedTuple):
    weights: Array
    """A row for each column of the motif, on each strand."""
    scores: Array
    """Of each start in one piece."""
    sites: Array
    """Those of one piece that are not negligible, beside their `odds`."""
    odds: Array


class EmFit(NamedTuple):
    sites: Array
    """A row for each motif, with the best site in each piece."""
    evidence: Array
    counts: Array
    """Of the last motif alone, as are the `posteriors` of its sites."""
    posteriors: Array


@piece
def _count(data: Dataset, site: int, weight: float, width: int, counts: Array) -> None:
    start = site >> 1
    for column in range(width):
        code = at(data.codes, start + (width - 1 - column if site & 1 else column))
        cell = column * data.stride + (at(data.complement, code) if site & 1 else code)
        put(counts, cell, at(counts, cell) + weight)


@piece
def _maximize(data: Dataset, width: int, counts: Array, weights: Array) -> None:
    """Turn counts into the weights of each strand, and clear them."""
    symbols, stride = len(data.shares), data.stride
    for column in range(width):
        total, row = _PSEUDOCOUNTS, column * stride
        other = (2 * width - 1 - column) * stride
        for code in range(symbols):
            total += at(counts, row + code)
        for code in range(symbols):
            share = (at(counts, row + code) + _PSEUDOCOUNTS * at(data.shares, code)) / total
            put(weights, row + code, round(SCALE * math.log(share)))
            put(weights, other + at(data.complement, code), at(weights, row + code))
            put(counts, row + code, 0)
        put(weights, row + symbols, _NEVER)
        put(weights, other + symbols, _NEVER)


@piece
def _score(
    data: Dataset, span: tuple[int, int], width: int, first_row: int, weights: Array, out: Array
) -> int:
    """Write the score of each start in a span, on one strand, and give the best."""
    best = splat(weights, _NEVER)
    for start in range(span[0], span[1], lanes(best)):
        scores = wide(weights, 1)
        for column in range(width):
            row, codes = (first_row + column) * data.stride, load(data.codes, start + column, best)
            if data.stride == SMALL_TABLE:
                table = load(weights, row, wide(weights, _TABLE_REGISTERS))
                scores = add_saturating(scores, lookup(table, codes))
            else:
                scores = add_saturating(scores, gather_lanes(weights, codes + row))
        costs = load(data.costs, start + width, best) - load(data.costs, start, best)
        wanted = (iota(best) < span[1] - start) & (scores > _NEVER)
        scores = select(wanted, scores + costs, _NEVER)
        store(out, start - span[0], scores)
        best = maximum(best, scores)
    return largest(best)  # type: ignore[no-any-return]


@piece
def _expect(
    data: Dataset, width: int, priors: _Triple, sites: Array, scratch: EmScratch, out: EmFit
) -> _Triple:
    """Add the expected counts, and note each piece's best site and its probability.

    `priors` are of no site, a forward one and a reverse one.
    Gives the log-likelihood ratio, and the expected number of sites on each strand.
    """
    pieces, counts = data.pieces, out.counts
    weights, scores, found, odds = scratch
    ratio = forward = reverse = 0.0
    for k in range(len(pieces)):
        span = at(pieces, 2 * k), at(pieces, 2 * k + 1)
        size = max(span[1] - span[0], 1)
        floor, total, count = int(SCALE * math.log(priors[0] * size)), priors[0], 0
        for strand in range(data.strands):
            floor = max(floor, _score(data, span, width, strand * width, weights, scores))
            for start in range(0, size, lanes(scores)):
                passing = bits(load(scores, start, scores) > floor - _NEGLIGIBLE)
                while passing:
                    place = start + np.int64(trailing_zeros(passing))
                    passing = without_lowest(passing)
                    put(found, count, 2 * (span[0] + place) + strand)
                    likelihood = math.exp(at(scores, place) / SCALE)
                    put(odds, count, likelihood * priors[1 + strand] / size)
                    total += at(odds, count)
                    count += 1
        ratio += math.log(total)
        best, most = -1, 0.0
        for j in range(count):
            site, posterior = at(found, j), at(odds, j) / total
            _count(data, site, posterior, width, counts)
            reverse += posterior * (site & 1)
            forward += posterior * (1 - (site & 1))
            if posterior > most:
                best, most = site, posterior
        put(sites, k, best)
        put(out.posteriors, k, most)
    return ratio, forward, reverse


@piece
def _rising(base: float, count: float) -> float:
    return math.lgamma(base + count) - math.lgamma(base) if count > 0 else 0.0


@piece
def _column_evidence(data: Dataset, counts: Array, row: int) -> float:
    """The log probability of a column's letters, averaged over the prior."""
    total = plain = free = 0.0
    peaks = -np.inf
    for code in range(len(data.shares)):
        count, share = at(counts, row + code), at(data.shares, code)
        own = _rising(_BASE * share, count)
        total, plain, free = total + count, plain + own, free + _rising(_FREE * share, count)
        peaks = np.logaddexp(peaks, math.log(share) + _rising(_BASE * share + _PEAK, count) - own)
    peaked = math.log(1 - _FREE_SHARE) + plain + peaks - _rising(_BASE + _PEAK, total)
    return np.logaddexp(peaked, math.log(_FREE_SHARE) + free - _rising(_FREE, total))  # type: ignore[no-any-return]


@bare_kernel
def refine(
    data: Dataset,
    starts: Array,
    widths: Array,
    shares: Array,
    steps: int,
    scratch: EmScratch,
    out: EmFit,
) -> None:
    """Improve motifs that are given by their sites, and write their new sites and their evidence.

    The evidence is a lower bound on the log Bayes factor against the background: the variational
    bound at the last step's site probabilities. A motif's `share` is that of the pieces which
    are taken to hold a site. If it is negative, it is only a first guess.
    """
    pieces, counts, weights = data.pieces, out.counts, scratch.weights
    for m in range(len(widths)):
        width, share = at(widths, m), abs(at(shares, m))
        for cell in range(counts.size):
            put(counts, cell, 0)
        for k in range(starts.shape[1]):
            if starts[m, k] >= 0:
                _count(data, starts[m, k], 1.0, width, counts)
        priors = 1 - share, share / data.strands, share / data.strands
        total, tallies = 0.0, (0.0, 0.0, 0.0)
        for step in range(steps):
            if step and at(shares, m) < 0:
                whole = len(pieces) + 1.5
                priors = (
                    (tallies[0] + 0.5) / whole,
                    (tallies[1] + 0.5) / whole,
                    (tallies[2] + 0.5) / whole,
                )
            _maximize(data, width, counts, weights)
            total, forward, reverse = _expect(data, width, priors, out.sites[m], scratch, out)
            tallies = max(len(pieces) - forward - reverse, 0.0), forward, reverse
        if at(shares, m) < 0:
            total -= _rising(0.5 * (1 + data.strands), float(len(pieces)))
            for kind in range(3):
                total += _rising(0.5, tallies[kind]) - tallies[kind] * math.log(priors[kind])
        for column in range(width):
            row = column * data.stride
            total += _column_evidence(data, counts, row)
            for code in range(len(data.shares)):
                total -= at(counts, row + code) * at(weights, row + code) / SCALE
        put(out.evidence, m, total)
