"""Means, medians and spreads along a series."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from seqpat.core import Array

_NORMAL_MAD, _NORMAL_MEAN = 0.6745, 0.7979  # the median and the mean size of a normal deviate
_BLOCKS = 15  # in the width of a slow course


def spread(deviations: Array) -> float:
    """Their standard deviation, were they normal. Ties at zero do not make it vanish."""
    sizes = np.abs(deviations[np.isfinite(deviations)])
    if not len(sizes):
        return 0.0
    return float(np.median(sizes) / _NORMAL_MAD or sizes.mean() / _NORMAL_MEAN)


def bridged(values: Array) -> Array:
    """With straight lines across what is missing."""
    if (known := np.isfinite(values)).all():
        return values
    return np.asarray(np.interp(np.arange(len(values)), np.flatnonzero(known), values[known]))


def window_sums(values: Array, width: int) -> Array:
    sums = np.append(0, values.cumsum())
    return np.asarray(sums[width:] - sums[:-width])


def moving_mean(values: Array, width: float) -> Array:
    """Centred on each value. Towards the ends, where no window fits, it goes on straight."""
    width = min(max(round(width), 1), len(values))
    means = window_sums(bridged(values), width) / width
    return _continued(np.arange(len(means)) + (width - 1) / 2, means, len(values), width)


def _continued(places: Array, heights: Array, length: int, reach: int) -> Array:
    """A curve at every step, and beyond its ends with the slope of its outer `reach` points."""
    if (reach := min(reach, len(places) - 1)) < 1:
        return np.full(length, heights[0])
    inner, outer = np.array([reach, -1 - reach]), np.array([0, -1])
    slopes = (heights[outer] - heights[inner]) / (places[outer] - places[inner])
    ends = heights[outer] + slopes * (np.array([-1, length]) - places[outer])
    steps = np.arange(length)
    return np.asarray(np.interp(steps, np.r_[-1, places, length], np.r_[ends[0], heights, ends[1]]))


def medians(rows: Array) -> Array:
    """That of each row's known values. NumPy's own is slow on many short rows."""
    ranked, counts = np.sort(rows, axis=-1), np.isfinite(rows).sum(axis=-1, keepdims=True)
    low, high = (np.take_along_axis(ranked, k, -1) for k in ((counts - 1) // 2, counts // 2))
    return np.asarray((low + high)[..., 0] / 2)


def running_median(values: Array, width: int) -> Array:
    """Of an odd width. The ends are mirrored."""
    return medians(sliding_window_view(np.pad(values, width // 2, "reflect"), width))


def slow_course(values: Array, width: int) -> Array:
    """A running median of the means of blocks: it follows a trend or a lasting step, and passes
    by whatever lasts less than half its width."""
    values = bridged(values)
    count = min(max(round(_BLOCKS * len(values) / width), _BLOCKS), len(values))
    edges = np.linspace(0, len(values), count + 1).astype(int)
    middles = (edges[:-1] + edges[1:] - 1) / 2
    blocks = np.add.reduceat(values, edges[:-1]) / np.diff(edges)
    half = min(_BLOCKS, count) // 2
    # Each end goes on with its own robust slope, so that a trend does not seem to leave the course.
    ends = []
    for end in (blocks[: 2 * half + 1], blocks[::-1][: 2 * half + 1]):
        first, second = np.triu_indices(len(end), 1)
        slope = np.median((end[second] - end[first]) / (second - first)) if half else 0
        ends.append(np.median(end - slope * np.arange(len(end))) - slope * np.arange(1, half + 1))
    padded = np.r_[ends[0][::-1], blocks, ends[1]]
    course = medians(sliding_window_view(padded, 2 * half + 1))
    return _continued(middles, course, len(values), half)


def autocorrelation(values: Array) -> Array:
    """At every lag, of values around zero."""
    size = 1 << (2 * len(values) - 1).bit_length()
    products = np.fft.irfft(np.abs(np.fft.rfft(values, size)) ** 2, size)[: len(values)]
    return np.asarray(products / (products[0] or 1))


def despiked(values: Array, width: int = 9, spreads: float = 3) -> Array:
    """With no value farther than so many spreads from the median of its neighbours."""
    middle = running_median(values, width)
    changes = np.abs(np.diff(values))
    limit = spreads * max(spread(changes), float(np.quantile(changes, 0.9)) / 1.645) / np.sqrt(2)
    return np.asarray(values.clip(middle - limit, middle + limit))
