"""What a cyclic series should do at each step, judging by the other copies of its cycle."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from seqpat.core import Array
from seqpat.stats.series.cycles import Cycle
from seqpat.stats.series.smoothing import bridged, medians, spread

_COPIES = 16  # the nearest ones: enough for a steady median, while seasons may change the shape
_FEWEST_OTHERS = 3  # with fewer, one odd copy would show in the others too
_MATCHED, _SEARCHED = 5, 30  # stretches that are most alike, within so many periods each way
_POINTS = 48  # of a period, at most, by which stretches are compared
_AT_ONCE = 1 << 16  # steps


def _by_phase(values: Array, period: float) -> Array:
    """The median of the nearest other copies, at the same phase."""
    length, found = len(values), np.empty(len(values))
    count = min(_COPIES + 1, int(np.ceil(length / period)))
    for start in range(0, length, _AT_ONCE):
        steps = np.arange(start, min(start + _AT_ONCE, length))[:, None]
        before, after = steps // period, (length - 1 - steps) // period
        shifts = np.arange(count) - np.minimum(before, np.maximum(count // 2, count - 1 - after))
        places = steps + shifts * period
        low = places.astype(np.int64).clip(0, length - 1)
        others = values[low]
        if period % 1:
            others += (places - low) * (values[(low + 1).clip(max=length - 1)] - others)
        others[(shifts > after) | ((shifts == 0) & (before + after >= _FEWEST_OTHERS))] = np.nan
        found[start : start + _AT_ONCE] = medians(others)
    return found


def _by_likeness(values: Array, period: float) -> Array:
    """For each half period, the median of the stretches elsewhere that are most like the period
    around it. Those nearby are passed over, or a long anomaly would vouch for itself."""
    values, width = bridged(values), max(round(period), 8)
    windows, found = sliding_window_view(values, width), np.empty(len(values))
    points, half = slice(None, None, 1 + width // _POINTS), width // 2
    for start in range(0, len(values), half):
        own = min(max(start - half // 2, 0), len(windows) - 1)
        low = max(own - _SEARCHED * width, 0)
        nearby = windows[low : own + _SEARCHED * width, points] - windows[own, points]
        distances = np.einsum("ij,ij->i", nearby, nearby)
        distances[max(own - low - 2 * width, 0) : own - low + 2 * width] = np.inf
        best = []
        for _ in range(_MATCHED):
            best.append(k := int(distances.argmin()))
            distances[max(k - half, 0) : k + half] = np.inf
        shape = np.sort(windows[low + np.array(best)], axis=0)[_MATCHED // 2]
        found[start : start + half] = shape[start - own : start - own + half]
    return found


def seasonal(values: Array, cycles: list[Cycle]) -> Array:
    """The sum of these cycles at each step, for values around zero."""
    total = np.zeros(len(values))
    for k, cycle in enumerate(cycles):
        turns = [longer.period / cycle.period for longer in cycles[k + 1 :] if longer.is_steady]
        if cycle.is_steady and any(abs(t - round(t)) < 0.01 and t < 32 for t in turns):
            continue  # the week has the days in it
        left = values - total
        shape = np.nan_to_num(_by_phase(left, cycle.period))
        if _may_wander(left - shape, cycle):
            matched = _by_likeness(left, cycle.period)
            shape = matched if np.nanstd(left - matched) < 0.6 * np.nanstd(left - shape) else shape
        total += shape
    return total


def _may_wander(misses: Array, cycle: Cycle) -> bool:
    """Whether there are copies enough to search, and more than noise is left to explain."""
    is_smooth = spread(np.diff(misses)) < spread(misses)
    copies = len(misses) / max(cycle.period, 8)
    return 12 <= copies <= 20_000 and (is_smooth or not cycle.is_steady)
