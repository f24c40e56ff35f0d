"""The cycles of a series.

Peaks of the autocorrelation and of the spectrum suggest periods. A period counts if its harmonics
stand above the frequencies beside them, which is a test that drift and correlated noise do not
pass. Its mean shape is then taken out, and the rest is searched again.
"""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from seqpat.core import Array
from seqpat.stats.p_values import LEAST_P_VALUE
from seqpat.stats.series.grid import Series
from seqpat.stats.series.smoothing import autocorrelation, bridged, moving_mean, slow_course

FEWEST_COPIES = 3
_SHORTEST, _ROUNDS = 12, 4  # known values; searches of what is left
_HARMONICS = np.array([1, 2, 4, 8, 16, 32])  # so many are tested together: a sine, up to a pulse
_BESIDE = 12  # frequencies on each side of a harmonic that show the noise there
_LINE = 7  # times the noise, which one frequency in a thousand reaches
_WEAKEST = 0.01  # of the variance at its own scale
_NEAR = 0.04  # the share by which a suggested period may be wrong
_FINE_PHASES = 64  # in the shape of a short period that is no whole number


class Cycle(NamedTuple):
    period: float
    p_value: float
    is_steady: bool = True
    """Whether it keeps its phase, as a day does and a heartbeat does not."""


class _Spectrum:
    def __init__(self, values: Array) -> None:
        self.values, self.length = values, len(values)
        self.size = 1 << (3 * self.length).bit_length()
        # The ends are tapered, or a trend's power would leak to every frequency.
        ramp = np.minimum(np.arange(self.length), np.arange(self.length)[::-1]) + 0.5
        taper = np.sin(np.pi / 2 * (20 * ramp / self.length).clip(max=1)) ** 2
        self.power = np.abs(np.fft.rfft(values * taper, self.size)) ** 2

    @cached_property
    def relative(self) -> Array:
        """The power over that of the noise, which is the median of a band."""
        fine, edges = self.size / self.length, [1]
        while edges[-1] < len(self.power):
            edges.append(edges[-1] + int(max(10 * fine, edges[-1] / 4)))
        bands = [self.power[a : b : 1 + (b - a) // 999] for a, b in pairwise(edges)]
        floor = 1e-9 * self.power.mean()
        noise = np.log([np.median(band) / math.log(2) + floor for band in bands])
        middles = (np.array(edges[:-1]) + edges[1:]) / 2
        return np.asarray(
            self.power / np.exp(np.interp(np.arange(len(self.power)), middles, noise))
        )

    def harmonics(self, periods: Array | float, count: int) -> Array:
        places = np.multiply.outer(self.size / np.asarray(periods), np.arange(1, count + 1))
        return np.asarray(places.round().astype(int).clip(max=len(self.power) - 1))

    def suggestions(self) -> Iterator[float]:
        first = int(FEWEST_COPIES * self.size / self.length)
        yield from self.size / (first + _highest_peaks(self.relative[first:], 2))
        for power in (self.power, self.relative):
            products = np.fft.irfft(power)[: self.length // FEWEST_COPIES + 2]
            yield from _highest_peaks(products, 2).tolist()

    def refined(self, period: float, round_ones: list[float]) -> float:
        """The period nearby whose harmonics are strongest, or a round one that does as well."""
        count, copies = int(min(max(period / 2, 1), 16)), self.length / period
        reach = min(max(_NEAR, 0.3 / copies, 0.5 / period), 0.2)
        tried = period * (1 + np.linspace(-reach, reach, int(16 * reach * copies * count) + 9))
        tried = tried[tried >= 2]
        best = tried[self.relative[self.harmonics(tried, count)].sum(axis=1).argmax()]
        # Between the frequencies that were computed, the power is interpolated.
        tried = best * (1 + np.linspace(-0.25, 0.25, 201) / copies)
        places = np.outer(self.size / tried, np.arange(1, count + 1)).clip(1, len(self.power) - 2)
        k = places.round().astype(int)
        low, middle, high = (self.power[k + shift] for shift in (-1, 0, 1))
        curve = (
            middle + (places - k) * ((high - low) + (places - k) * (high + low - 2 * middle)) / 2
        )
        sums = curve @ (self.relative[k[100]] / self.power[k[100]].clip(1e-300))
        good = tried[sums >= min(sums.max() - 4, 0.995 * sums.max())]
        best, margin = float(tried[sums.argmax()]), tried[1] - tried[0]
        fitting = (
            p for p in (*round_ones, round(best)) if good[0] - margin <= p <= good[-1] + margin
        )
        return max(float(next(fitting, best)), 2)

    def inner(self, period: float) -> float | None:
        """The longest cycle that a period holds several times, as a week holds the day."""
        places = self.harmonics(period, int(period / 2))
        power = np.append(0, self.power[places] * (self.relative[places] > _LINE))
        tails = power[::-1].cumsum()[::-1]
        strongest = np.argsort(-power)[: min(8, np.count_nonzero(power))].tolist()
        for times in sorted({m for k in strongest for m in range(2, k + 1) if k % m == 0}):
            own = power[::times].sum()
            share = (own / tails[math.ceil(times / 4)] - 1 / times) / (1 - 1 / times)
            if share >= 0.45 and (own >= 0.05 * tails[0] or times > 30):
                return period / times
        return None


def _highest_peaks(curve: Array, count: int) -> Array:
    """By how far each rises above the lowest point before it."""
    peaks = 1 + np.flatnonzero((curve[1:-1] > curve[:-2]) & (curve[1:-1] >= curve[2:]))
    rises = curve[peaks] - np.minimum.accumulate(curve)[peaks]
    return np.asarray(peaks[np.argsort(-rises, kind="stable")[:count]])


def _whitened_power(values: Array) -> Array:
    """The spectrum of what each value adds to the one before."""
    values = bridged(values) - np.nanmean(values)
    memory = values[1:] @ values[:-1] / (values @ values or 1)
    added = np.append(0, values[1:] - max(memory, 0) * values[:-1])
    power = np.abs(np.fft.rfft(added)) ** 2
    return np.asarray(power + 1e-12 * power.mean() + 1e-300)


def _line_p_value(values: Array, period: float, known: list[Cycle], is_foreseen: bool) -> float:
    """Over whole copies, each harmonic is one frequency, and F tests it against its neighbours."""
    from scipy.special import gammaincc

    copies = int((len(values) + 0.5) / period)
    if copies < FEWEST_COPIES or np.isnan(values := values[: round(copies * period)]).all():
        return 1
    power, side = _whitened_power(values), np.arange(1, min(copies - 1, _BESIDE) + 1)
    lines = np.arange(copies, len(power), copies)[: _HARMONICS[-1]]
    for cycle in known:  # one whose height varies leaves power beside its own harmonics
        spacing = len(values) / cycle.period
        apart = np.abs(lines - (lines / spacing).round().clip(1) * spacing)
        lines = lines[apart > np.minimum(copies / 2, 3 + lines / 50)]
    if not len(lines):
        return 1
    beside = lines[:, None] + np.r_[-side, side]
    exists = beside < len(power)
    noise = (power[beside * exists] * exists).sum(axis=1)
    real = np.where(2 * lines == len(values), 0.5, 1)  # the last frequency has no phase
    surprises = (exists.sum(axis=1) * np.log1p(real * power[lines] / noise)).cumsum()
    counts = np.unique(_HARMONICS.clip(max=len(lines)))
    # The periods that could have been tried: few among the long ones, and many among the short.
    tried = len(counts) * (10 if is_foreseen else 3 * copies * math.log(len(values)) * counts)
    return float((gammaincc(counts, surprises[counts - 1]) * tried).min(initial=1))


def _band_p_value(values: Array, period: float) -> float:
    """A cycle that wanders fills a band, which must stand above the bands on both its sides."""
    from scipy.special import fdtrc

    power, copies = _whitened_power(values), len(values) / period
    spans = (0.87, 1.15), (0.3, 0.7), (1.35, 1.7)
    own, *sides = (power[math.ceil(a * copies) : int(b * copies) + 1] for a, b in spans)
    if not len(own) or not len(sides[0]):
        return 1
    tests = (fdtrc(2 * len(own), 2 * len(s), own.mean() / s.mean()) for s in sides if len(s))
    return min(1.0, 10 * math.log(len(values)) * float(max(tests)))


def phases(length: int, period: float) -> tuple[Array, int]:
    """Which part of the cycle each step is in, and how many parts there are."""
    parts = math.ceil(period)
    if period % 1:
        parts = max(parts, min(_FINE_PHASES, length // 16))
    return (np.arange(length) * (parts / period) + 1e-6).astype(np.int64) % parts, parts


def mean_shape(values: Array, period: float) -> tuple[Array, float]:
    """The mean of each step's phase, around the trend; and the variance that it truly explains."""
    (own, parts), known = phases(len(values), period), np.isfinite(values)
    quick = (values - moving_mean(values, period))[known]
    counts = np.bincount(own[known], minlength=parts)
    shape = (np.bincount(own[known], quick, parts) / counts.clip(1))[own]
    left = np.sum((quick - shape[known]) ** 2) / max(len(quick) - np.count_nonzero(counts), 1)
    return shape, float(np.mean(quick**2) - left)


def tamed(values: Array) -> Array:
    """Around its slow course, and without the few wildest values, which would drown the rest."""
    line = np.polynomial.Polynomial.fit(steps := np.arange(len(values)), bridged(values), 1)(steps)
    course = slow_course(values - line, len(values))
    low, high = np.nanquantile(left := values - line - course, [0.002, 0.998], method="nearest")
    if high - low <= 1e-9 * np.nanmax(np.abs(values)):
        return 0 * values
    return np.asarray(left.clip(low, high) + course)


def _is_echo(period: float, found: list[Cycle]) -> bool:
    """Whether it is only what is left of a cycle whose height or timing varies."""
    ratios = [cycle.period / period for cycle in found]
    return any(
        abs(math.log(r)) < 0.15 or (1 < r < 12 and abs(r / round(r) - 1) < _NEAR) for r in ratios
    )


def _is_staircase(values: Array, shape: Array, period: float) -> bool:
    """Even stairs are a slope and a sawtooth, but nothing in them comes back."""
    width = round(period)
    tooth = np.nanmean(values[width:] - values[:-width]) * np.linspace(0.5, -0.5, width)
    fits = np.fft.irfft(np.fft.rfft(shape[:width]) * np.fft.rfft(tooth).conj(), width)
    return bool(2 * fits.max() - tooth @ tooth > 0.6 * shape[:width] @ shape[:width])


def _confirmed(
    series: Series, left: Array, periods: list[float], known: list[Cycle], significance: float
) -> tuple[float, list[Cycle], Array]:
    """Of periods that hold one another, the variance explained, the true ones, and the rest."""
    total, values = 0.0, series.values
    found: list[Cycle] = []
    for period in periods:
        p_value = _line_p_value(left, period, known + found, period in series.calendar)
        if p_value > significance:
            continue
        shape, explained = mean_shape(left, period)
        if _is_staircase(bridged(values), shape, period):
            return total + explained, found, left - shape
        if explained > _WEAKEST * np.nanmean(np.abs(values - moving_mean(values, period))) ** 2:
            found.append(Cycle(period, max(p_value, LEAST_P_VALUE)))
            total, left = total + explained, left - shape
    return total, found, left


def _wandering(values: Array, found: list[Cycle], significance: float) -> Iterator[Cycle]:
    products = autocorrelation(bridged(values - moving_mean(values, len(values) / 6)))
    for lag in _highest_peaks(products[: len(values) // 6], 1).tolist():
        low, top, high = products[lag - 1 : lag + 2]
        period = lag + (high - low) / (2 * top - low - high) / 2
        ratios = [period / cycle.period for cycle in found]
        is_known = _is_echo(period, found) or any(abs(r - round(r)) < 0.15 for r in ratios if r > 1)
        is_clear = top > 0.15 and top - products[:lag].min() > 0.3
        if is_clear and not is_known and (p_value := _band_p_value(values, period)) <= significance:
            yield Cycle(float(period), max(p_value, LEAST_P_VALUE), is_steady=False)


def find_cycles(series: Series, significance: float = 0.01) -> list[Cycle]:
    """From the shortest. A series that has none gives one with about this chance."""
    if np.isfinite(series.values).sum() < _SHORTEST:
        return []
    found: list[Cycle] = []
    left = whole = tamed(series.values)
    for _ in range(_ROUNDS):
        if not np.nanvar(left) > 1e-6 * np.nanvar(whole):
            return sorted(found)
        spectrum, longest = _Spectrum(bridged(left)), len(left) / FEWEST_COPIES
        suggested = {
            p for p in (*series.calendar, *spectrum.suggestions()) if 2 <= p <= longest + 1
        }
        outcomes = []
        for period in sorted({spectrum.refined(p, series.calendar) for p in suggested}):
            chain = [period]
            while inner := spectrum.inner(chain[0]):
                chain.insert(0, spectrum.refined(inner, series.calendar))
            chain = [p for p in chain if not _is_echo(p, found)]
            outcomes.append(_confirmed(series, left, chain, found, significance))
        explained, new, rest = max(outcomes, key=lambda each: each[0], default=(0, [], left))
        if not explained:
            break
        found, left = found + new, rest
    return sorted([*found, *_wandering(left, found, significance)])
