"""The stretches in which a series leaves its usual course.

What is left after the cycles and the trend is scaled by the noise that is usual at its level, and
its tails are drawn in as far as they are heavy everywhere. Windows of every width are then judged
against the other windows of that width, which are as correlated as they are: by their mean, by
their size, and by how still they lie. Too low counts exactly as too high does.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from seqpat.core import Array
from seqpat.stats.p_values import LEAST_P_VALUE
from seqpat.stats.series.cycles import Cycle
from seqpat.stats.series.seasons import seasonal
from seqpat.stats.series.smoothing import (
    autocorrelation,
    bridged,
    medians,
    moving_mean,
    running_median,
    slow_course,
    spread,
    window_sums,
)

FEWEST_WINDOWS = 10  # of one width, side by side
_NARROWEST_COURSE, _COURSE_CYCLES = 150, 6  # steps and periods: half of it is the longest anomaly
_LEVEL_BANDS, _IN_A_BAND = 8, 100  # of the expected value, each with its own noise
_PARTS, _IN_A_PART = 7, 100  # of the series: tails are heavy if they are so in most parts
_LASTING, _FAR, _MOST_ODD = 7, 3, 0.2  # values; times a large miss; a share of the series
_AROUND = 24  # widths: a window is judged against the calm values of so long a stretch
_SLACK = 0.5
_CAUTION = 1.15  # a tail is taken to be so much more bent than it looks


class Anomaly(NamedTuple):
    start: int
    end: int
    score: float
    """In spreads of the windows of its width."""
    p_value: float


class _Scan(NamedTuple):
    """Windows of one width over one kind of evidence."""

    evidence: Array
    width: int
    starts: Array
    scores: Array
    freedom: float


def usual_course(values: Array, cycles: list[Cycle]) -> Array:
    """The trend and the cycles together. The trend is as stiff as fits."""
    longest = max((cycle.period for cycle in cycles), default=0)
    narrowest, length = max(_NARROWEST_COURSE, _COURSE_CYCLES * longest), len(values)
    closer_ones = [w for w in (length // 9, length // 27) if w >= narrowest]
    widths = [max(length // 3, round(_COURSE_CYCLES * longest)), *closer_ones]
    cyclic = np.zeros(length)
    if cycles:
        cyclic = seasonal(values - slow_course(moving_mean(values, longest), widths[-1]), cycles)
    course = slow_course(left := _without_spikes(values - cyclic), widths[0])
    for width in widths[1:]:
        closer = slow_course(left, width)
        course = closer if spread(left - closer) < 0.75 * spread(left - course) else course
    return np.asarray(cyclic + course + np.nanmedian(values - cyclic - course))


def _without_spikes(values: Array) -> Array:
    return running_median(bridged(values), 5)


def _scaled(misses: Array, expected: Array, least: float) -> Array:
    """Over the noise at each one's level: counts vary more by day than by night."""
    overall = max(spread(misses), least)
    count = min(_LEVEL_BANDS, len(misses) // _IN_A_BAND)
    if count < 2 or expected.std() < 2 * overall:
        return misses / overall
    bands = np.array_split(expected.argsort(), count)
    changes = np.diff(misses, prepend=misses[1])  # which are many, however slowly misses wander
    shares = np.array([spread(changes[band]) for band in bands]) / spread(changes)
    noise = (overall * shares.clip(0.25)).clip(least)
    return np.asarray(misses / np.interp(expected, [np.median(expected[b]) for b in bands], noise))


def _steadied(scaled: Array) -> Array:
    """Over the noise of their own time, where that has slowly grown."""
    sizes = np.abs(scaled).clip(max=3)
    return np.asarray(scaled / (slow_course(sizes, len(sizes) // 2) / sizes.mean()).clip(1))


def _calm(scaled: Array) -> Array:
    """Which values lie outside any lasting excursion, and so may show what noise is.

    A year has many holidays, and they would pass for heavy tails. Spikes stay in, and so do
    excursions that take up much of the series.
    """
    large = np.quantile(sizes := np.abs(scaled), 1 - _MOST_ODD)
    is_far = running_median(sizes, _LASTING) > _FAR * large
    is_raised = is_far | (moving_mean(sizes, 4 * _LASTING) > large)  # an excursion has skirts
    runs = np.diff(is_raised, prepend=False).cumsum()
    near = np.isin(runs, runs[is_far])
    return ~near if near.mean() < _MOST_ODD else np.ones(len(scaled), bool)


def _drawn_in(values: Array, calm: Array, overlap: int = 1, slack: float = 0) -> Array:
    """Each side by the inverse of Johnson's sinh curve, fitted to the tail that most parts have.

    So many values in a row `overlap`. Too few that do not show no tail. Up to a bend of
    `slack`, a tail is put down to the skirts of excursions, and is left as it is.
    """
    from scipy.special import ndtri

    if (count := int(calm.sum()) // overlap) < _IN_A_PART // 2:
        return values
    parts = np.array_split(values[calm], min(count // _IN_A_PART | 1, _PARTS))
    share = max(2 * len(parts) / count, 0.001)
    shares = np.array([share, 0.16, 0.84, 1 - share])
    far_low, low, high, far_high = np.median([np.quantile(part, shares) for part in parts], axis=0)
    bends, far = np.linspace(1e-3, 4, 400), -float(ndtri(share))
    ratios, found = np.sinh(bends * far) / np.sinh(bends), np.zeros(len(values))
    for side, near, tail in ((values < 0, -low, -far_low), (values > 0, high, far_high)):
        near = max(near, 0.5)
        bend = float(np.interp(tail / near, ratios, bends))
        bend = min(_CAUTION * bend, max(2 * (bend - slack), bends[0])) if slack else _CAUTION * bend
        found[side] = np.arcsinh(values[side] / near * np.sinh(bend)) / bend
    return found


def _scan(evidence: Array, calm: Array, width: int, *, signed: bool) -> _Scan:
    from scipy.special import ndtri

    stride = max(1, width // 4)
    if (reach := max(_AROUND * width, _NARROWEST_COURSE)) < len(evidence) / 3:
        around = slow_course(np.where(calm, evidence, np.nan), reach)
        evidence = evidence - around if signed else evidence / around.clip(0.2)
    means = window_sums(evidence, width)[::stride] / width
    usual = np.median(means)
    if not signed:  # a root takes the skew out of sizes, and this one keeps their scale
        means = 2 * np.sqrt(means * max(usual, 0.1))
    low, middle, high = np.quantile(means, [0.2, 0.5, 0.8])
    # Windows vary at least as independent values would make them.
    least = np.diff(np.quantile(evidence[:: 1 + len(evidence) // 9999], [0.02, 0.98]))[0] / 4.1
    above = (high - low) / 2 if signed else 1.15 * max(high - middle, (high - low) / 2)
    scale = max(above / ndtri(0.8), 0.9 * least / math.sqrt(width), 0.2 / math.sqrt(width))
    scores = (means - middle) / scale
    if width > 1:
        are_calm = window_sums(~calm, width)[::stride] == 0
        scores = _drawn_in(scores, are_calm, width // stride, _SLACK * (width > 2 * _LASTING))
    products = autocorrelation(scores[:20_000].clip(-2, 2))
    reach = int(np.append(products < 0.05, True).argmax())
    apart = len(scores) / max(2 * np.sum(products[:reach] ** 2) - 1, 1)
    return _Scan(evidence - usual, width, np.arange(len(means)) * stride, scores, apart / 2)


def _scans(values: Array, expected: Array, widths: list[int]) -> Iterator[tuple[_Scan, bool]]:
    """Each with whether it counts both ways."""
    # Counts and rounded values tie. Each is spread over the values that round to it.
    gaps = np.diff(np.unique(values))
    grain = max(min(gaps.min(), np.ptp(values) / 10), 1e-4 * float(values.std()))
    misses = values - expected + grain * np.random.default_rng(0).uniform(-0.5, 0.5, len(values))
    misses, least = misses - np.median(misses), grain / 4
    scaled = _steadied(_scaled(misses, expected, least))
    normal = _drawn_in(scaled, calm := _calm(scaled))
    # In a wide window, what lasts counts in full, and what is brief has its tails drawn in.
    lasting = normal + running_median(scaled - normal, 2 * _LASTING + 1)
    changes = np.diff(values, prepend=values[1])
    stillness = -np.log(np.abs(_scaled(changes, expected, least)).clip(0.05, 1))
    for width in widths:
        evidence = lasting if width > 2 * _LASTING else normal
        yield _scan(evidence, calm, width, signed=True), True
        if width >= 4:
            yield _scan(np.abs(evidence), calm, width, signed=False), False
        if width >= 16:
            yield _scan(stillness, calm, width, signed=False), False
    if widths[0] == 1 and spread(np.diff(scaled)) < 0.8 * spread(scaled):
        yield _spikes(scaled, calm), True


def _spikes(misses: Array, calm: Array) -> _Scan:
    """A spike on a wandering series is near its course, and far from all its neighbours."""
    around = sliding_window_view(np.pad(misses, 2, "reflect"), 5)
    jumps = misses - medians(around[:, [0, 1, 3, 4]])
    scan = _scan(_drawn_in(jumps / spread(jumps), calm), calm, 1, signed=True)
    nearer = np.minimum(*(np.sign(jumps) * (misses - around[:, k]) for k in (0, 4)))
    return scan._replace(scores=scan.scores * (nearer > np.abs(jumps) / 2))


def _grown(scan: _Scan, start: int, sign: float, bounds: tuple[int, int]) -> tuple[int, int]:
    """The stretch around a window's middle in which the evidence stays above half of its own."""
    middle, reach = start + scan.width // 2, 8 * scan.width
    low, high = max(bounds[0], middle - reach), min(bounds[1], middle + reach)
    evidence = sign * scan.evidence[low:high]
    gains = evidence - evidence[start - low : start - low + scan.width].mean() / 2
    sums = np.append(0, gains.cumsum())
    first = int(sums[: middle - low + 1].argmin())
    return low + first, middle + 1 + int(sums[middle - low + 1 :].argmax())


def _joined(found: list[Anomaly], period: float) -> list[Anomaly]:
    """Those that lie closer than they are long, or than a quarter of a cycle, are one event."""
    joined: list[Anomaly] = []
    for new in sorted(found):
        while joined:
            old = joined[-1]
            if new.start - old.end > max(old.end - old.start, new.end - new.start, period / 2) / 2:
                break
            best = max(old.score, new.score), min(old.p_value, new.p_value)
            new = Anomaly(joined.pop().start, new.end, *best)
        joined.append(new)
    return joined


def find_anomalies(
    values: Array, expected: Array, significance: float, window: int | None, cycles: list[Cycle]
) -> tuple[list[Anomaly], Array]:
    """Those of known values, and each value's highest score. A p-value is the chance of any
    window so extreme, at any place and width."""
    from scipy.special import stdtr

    length, track = len(values), np.zeros(len(values))
    if not np.ptp(values):
        return [], track
    period = cycles[0].period if cycles else 0
    # A cycle that wanders is foretold from its likes, of which there are only so many.
    freest = min([length, *(length / c.period / 4 for c in cycles if not c.is_steady)])
    doublings = range((length // FEWEST_WINDOWS).bit_length())
    widths = [window] if window else [1 << k for k in doublings]
    scans, seeds = list(_scans(values, expected, widths)), []
    for k, (scan, signed) in enumerate(scans):
        sizes = np.abs(scan.scores) if signed else scan.scores
        middles = (scan.starts + scan.width // 2 - max(1, scan.width // 4) // 2).clip(0)
        track = np.maximum(track, np.repeat(sizes, np.diff(np.r_[0, middles[1:], length])))
        rows = np.flatnonzero(sizes > 3)
        tests = (1 + signed) * len(sizes) * len(scans)
        chances = tests * stdtr(min(scan.freedom, freest), -sizes[rows])
        for row, chance in zip(rows.tolist(), chances.tolist(), strict=True):
            if chance <= significance:
                seeds.append((-float(sizes[row]), max(chance, LEAST_P_VALUE), k, row))
    found: list[Anomaly] = []
    taken = np.zeros(length, bool)
    for size, p_value, k, row in sorted(seeds):
        scan = scans[k][0]
        if not taken[(start := int(scan.starts[row])) : start + scan.width].any():
            low = max(0, start - 8 * scan.width)
            around = low + np.flatnonzero(taken[low : start + 9 * scan.width])
            bounds = (
                around[around < start].max(initial=-1) + 1,
                around[around > start].min(initial=length),
            )
            first, last = _grown(scan, start, np.sign(scan.scores[row]), bounds)
            taken[first:last] = True
            found.append(Anomaly(int(first), last, -size, p_value))
    return _joined(found, period), track
