"""Sliding windows: how far each one's k-mers are from the norm, and whether chance explains it.

Real sequences vary more than random ones, so a window is judged against the others, in two ways.
Their scatter over many k-mers makes the cube root of the score near normal. Their drift along one
direction, such as GC content, has a far longer tail. A window must be beyond both.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from seqpat.compute import run_tasks, split_by_cost
from seqpat.core import Array
from seqpat.core.arrays import ragged_indices
from seqpat.kmers import KmerTrack
from seqpat.stats.p_values import LEAST_P_VALUE, centre_and_spread

_STEPS = 10  # to a window
_SHUFFLED_WINDOWS = 200  # enough for a mean and a spread
_TASK = 1 << 22  # positions
_COMPONENTS, _MOST_KINDS, _FEWEST_APART = 8, 400, 60  # they need few k-mers and many windows
_MOST_FITTED, _ORDINARY, _REFITS = 5000, 0.9, 3
"""They are fitted to a sample of windows, and again without the tenth that then score highest."""
_CURVATURE = 3 / 8  # r nats of drift in n long k-mers stray from a line by this times r² / n
_MOST_FREEDOM = 100  # of Student's t: however many the windows, the root is only near normal
_NOTABLE = 2  # spreads above the centre; a lower window needs no exact p-value
_DRIFTS, _DRIFT_SAMPLE = 3, 1000  # directions tried, as an island may take the first; windows
_UPPER_QUARTILE = 1.15  # of a standard normal's absolute value
_EFFICIENCY = 0.6  # the degrees of freedom that each value lends to a spread from that quartile
_FEWEST_DRAWS = 8  # a drift slower than this is a trend, which has no tail
_PEAKS = 10  # a drift's tries at an extreme for each independent value, over all the widths


class BackgroundComponents(NamedTuple):
    """The first principal components of ordinary windows, such as GC content."""

    axes: Array
    """A column for each, in the space of the square roots of k-mer counts."""
    excess: Array
    """The share of the variance along each that is beyond that of the other directions."""

    def without(self, offsets: Array) -> Array:
        """Offsets from the norm, discounted along these directions."""
        return np.asarray(offsets - (offsets @ self.axes * self.excess) @ self.axes.T)


class WindowScores(NamedTuple):
    starts: Array
    width: int
    ratios: Array
    """The log-likelihood ratio of each one's own k-mer shares to the norm."""
    held: Array
    components: BackgroundComponents | None = None
    """What the ratios discount."""
    bends: Array | float = 0
    """What each may still owe to that: a wide drift follows a curve, and components are lines."""

    @property
    def step(self) -> int:
        return max(1, self.width // _STEPS)

    @property
    def apart(self) -> float:
        """How many would be left if none overlapped."""
        return len(self.starts) * self.step / self.width


def _divergences(shared: tuple[Array, int, Array, Array], starts: Array) -> Array:
    from seqpat.mining._deviations import divergences

    numbers, width, costs, rises = shared
    out = np.empty((len(starts), 2))
    divergences(numbers, starts, width, costs, rises, np.zeros(len(costs), np.int64), out)
    return out


def scan(kmers: KmerTrack, offsets: Array, width: int, threads: int | None) -> WindowScores:
    """The windows that lie within one record, without those that are mostly unknown."""
    step, rooms = max(1, width // _STEPS), np.diff(offsets) - width
    counts = np.where(rooms < 0, 0, -(-rooms // step) + 1)
    owners, steps = ragged_indices(counts)
    starts = offsets[owners] + np.minimum(steps * step, rooms[owners])
    sizes = np.arange(min(width, len(kmers.numbers)) + 2)
    tables = -np.log(kmers.shares), np.diff(sizes * np.log(sizes.clip(1)))
    tasks = [starts[task] for task in split_by_cost(np.full(len(starts), step), _TASK)]
    parts = run_tasks(_divergences, (kmers.numbers, width, *tables), tasks, threads=threads)
    ratios, held = np.concatenate([np.empty((0, 2)), *parts]).T
    full = held > held.max(initial=0) / 2
    return WindowScores(starts[full], width, ratios[full], held[full])


def _tallies(kmers: KmerTrack, starts: Array, width: int) -> Array:
    """A row of counts for each of these windows, which overlap."""
    edges, where = np.unique([starts, starts + width], return_inverse=True)
    sums = np.cumsum([0 * kmers.counts, *map(kmers.tally, edges[:-1], edges[1:])], axis=0)
    return np.asarray(np.diff(sums[where.reshape(2, -1)], axis=0)[0])


def _offsets(kmers: KmerTrack, counts: Array) -> Array:
    """For each window, how far each k-mer's count is from the norm, in standard errors."""
    expected = counts.sum(axis=1, keepdims=True) * kmers.shares
    return np.asarray(2 * (np.sqrt(counts + 0.375) - np.sqrt(expected + 0.125)))


def whitened(kmers: KmerTrack, windows: WindowScores) -> WindowScores | None:
    """The windows scored again, discounting what ordinary ones vary in; None if they are too few.

    A piece of a related species may be no farther from the norm than the host's own genes are,
    but it lies in a direction that they never take.
    """
    if not _COMPONENTS < len(kmers.counts) <= _MOST_KINDS or windows.apart < _FEWEST_APART:
        return None
    parts = np.array_split(windows.starts, 1 + len(windows.starts) // _MOST_FITTED)
    offsets = np.concatenate([_offsets(kmers, _tallies(kmers, p, windows.width)) for p in parts])
    ratios, every = windows.ratios, len(parts)
    for _ in range(_REFITS):
        ordinary = offsets[::every][ratios[::every] <= np.quantile(ratios[::every], _ORDINARY)]
        variances, axes = np.linalg.eigh(ordinary.T @ ordinary / len(ordinary))
        usual = max(variances[-_COMPONENTS - 1], 1)
        components = BackgroundComponents(
            axes[:, -_COMPONENTS:], 1 - usual / variances[-_COMPONENTS:].clip(usual)
        )
        ratios = (offsets * components.without(offsets)).sum(axis=1) / 2
    bends = _CURVATURE * ((offsets**2).sum(axis=1) / 2 - ratios) ** 2 / windows.held
    return windows._replace(ratios=ratios, components=components, bends=bends)


def _scatter_chances(windows: WindowScores, kmers: KmerTrack, rng: np.random.Generator) -> Array:
    """The cube root of a ratio is near normal. Its centre and spread are taken from the bulk of
    the windows, but never below those of the same k-mers in random order."""
    from scipy.special import stdtr

    size = min(_SHUFFLED_WINDOWS * windows.width, _TASK + 10 * windows.width)
    drawn = kmers.numbers[rng.integers(len(kmers.numbers), size=size)]
    shuffled = replace(kmers, numbers=np.resize(drawn[drawn < len(kmers.counts)], size))
    random = np.cbrt(scan(shuffled, np.array([0, size]), windows.width, 1).ratios)
    middle, spread = centre_and_spread(np.cbrt(windows.ratios))
    roots = np.cbrt(windows.ratios - windows.bends)
    spreads = (roots - max(middle, random.mean())) / max(spread, random.std(), 1e-9)
    found, freedom = np.ones(len(roots)), 1 / (1 / windows.apart + 1 / _MOST_FREEDOM)
    found[spreads > _NOTABLE] = stdtr(freedom, -spreads[spreads > _NOTABLE])
    # The second term keeps a lone rare symbol from counting as a burst.
    return np.asarray(np.maximum(found, np.exp(-windows.ratios)))


def _sampled_offsets(kmers: KmerTrack, windows: WindowScores, shift: int = 0) -> Array:
    """Those of the commonest k-mers, in windows that lie apart, or in the ones `shift` later."""
    firsts = windows.starts[:: windows.width // windows.step]
    starts = firsts[shift : len(firsts) - 1 + shift : 1 + len(firsts) // _DRIFT_SAMPLE].tolist()
    common, width = kmers.counts[:_MOST_KINDS], windows.width
    rows = (kmers.numbers[start : start + width].clip(max=len(common)) for start in starts)
    counts = np.array([np.bincount(row, minlength=len(common) + 1)[:-1] for row in rows])
    return _offsets(replace(kmers, counts=common), counts)


def _drift_axes(kmers: KmerTrack, windows: WindowScores) -> Array:
    offsets = _sampled_offsets(kmers, windows)
    sizes = (offsets**2).sum(axis=1)
    ordinary = offsets[sizes <= np.quantile(sizes, 0.95)]
    return np.asarray(np.linalg.eigh(ordinary.T @ ordinary)[1][:, -_DRIFTS:])


def _deviation(values: Array) -> Array:
    """Of each column, if it is normal but for up to a quarter of its values."""
    sizes = abs(values - np.median(values, axis=0))
    return np.asarray(np.quantile(sizes, 0.75, axis=0) / _UPPER_QUARTILE).clip(1e-9)


def _drift_chances(windows: WindowScores, kmers: KmerTrack, axes: Array, ratios: Array) -> Array:
    """The chance that a normal drift gives any window such a ratio, along the widest of the axes.

    The more alike neighbours are, the fewer values the drift has, and the less its size is known.
    """
    from scipy.special import stdtr

    own, following = (_sampled_offsets(kmers, windows, shift) @ axes for shift in (0, 1))
    spreads = _deviation(np.concatenate([own, following]))
    unlike = (_deviation(own - following) / _deviation(own + following))[spreads.argmax()] ** 2
    draws = max(windows.apart * min(unlike, 1), _FEWEST_DRAWS)
    excess = 2 * (ratios - np.median(windows.ratios)).clip(0) / spreads.max() ** 2
    # A ratio is half a sum of squares, and a median one already holds 0.45 of this direction's.
    beyond = 2 * stdtr(_EFFICIENCY * min(draws, 2 * len(own)), -np.sqrt(excess + 0.45))
    return np.asarray(beyond * _PEAKS * draws)


def window_p_values(
    scans: list[WindowScores], kmers: KmerTrack, level: float, rng: np.random.Generator
) -> list[Array]:
    """For the windows of each scan, how many so extreme chance would give among those of all.

    It is infinite for a window that is not beyond the scatter at this level.
    """
    tests, found = sum(len(windows.starts) for windows in scans), []
    axes = _drift_axes(kmers, min(scans, key=lambda windows: windows.width))
    for windows in scans:
        p_values = _scatter_chances(windows, kmers, rng) * tests
        p_values[p_values > level] = np.inf
        if windows.components is None and len(low := np.flatnonzero(p_values <= level)):
            drift = _drift_chances(windows, kmers, axes, windows.ratios[low])
            p_values[low] = np.maximum(p_values[low], drift)
        found.append(p_values.clip(LEAST_P_VALUE))
    return found
