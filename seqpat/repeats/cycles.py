"""The tandem repeats of measurements are cycles."""

import math

import numpy as np

from seqpat.core import Array, Regions, SequenceSet
from seqpat.core.intervals import regions_on
from seqpat.io.times import duration
from seqpat.stats.series.cycles import Cycle, find_cycles, mean_shape, tamed
from seqpat.stats.series.grid import Series, each_series
from seqpat.stats.series.smoothing import autocorrelation, bridged, moving_mean

_SIGNIFICANCE = 0.01
_LEAST_TRIMMED = 0.1  # of a series, and three periods: a shorter pause is no end of the cycle


def _extent(values: Array, shape: Array, period: float) -> tuple[int, int]:
    """The stretch in which the cycle's shape shows at a quarter of its height or more."""
    sums = np.append(0, np.nan_to_num(shape * (values - shape / 4)).cumsum())
    end = int((sums - np.minimum.accumulate(sums)).argmax())
    start, least = int(sums[: end + 1].argmin()), max(_LEAST_TRIMMED * len(values), 3 * period)
    if end - start < 2 * period:
        return 0, len(values)
    return start * (start > least), end if len(values) - end > least else len(values)


def _measured(series: Series, cycles: list[Cycle]) -> list[tuple[int, int, float]]:
    """Each one's first step, its end, and the share of the variance there that it adds."""
    if not cycles:
        return []
    values = tamed(series.values)
    left = whole = values - moving_mean(values, cycles[-1].period)
    found = []
    for period, _, is_steady in cycles:
        start, end = 0, len(values)
        if is_steady:
            start, end = _extent(left, mean_shape(left, period)[0], period)
            shape, explained = mean_shape(left[start:end], period)
            left = left - np.pad(shape, (start, len(values) - end))
        else:
            explained = autocorrelation(bridged(left))[round(period)] * np.nanvar(left)
        found.append((start, end, min(max(explained / np.nanvar(whole[start:end]), 0), 1)))
    return found


def level_cycles(records: SequenceSet, min_score: float | None) -> Regions:
    """With a `period` in steps, its `duration`, `copies`, `strength`, `score` and `p_value`."""
    rows, durations, tests = [], [], max(len(records), 1)
    significance = _SIGNIFICANCE if min_score is None else 2**-min_score
    for record, series in enumerate(each_series(records)):
        cycles = find_cycles(series, significance / tests)
        for cycle, (start, end, share) in zip(cycles, _measured(series, cycles), strict=True):
            copies, p_value = (end - start) / cycle.period, cycle.p_value * tests
            place = record, *series.rows([start, end])
            rows.append((*place, cycle.period, copies, share, p_value, cycle.is_steady))
            durations.append(duration(cycle.period * series.seconds) if series.seconds else "")
    table = np.reshape(rows, (-1, 8)).T
    owners, starts, ends = table[:3].astype(np.int64)
    periods, copies, shares, p_values, steady = table[3:]
    found = regions_on(
        records,
        (owners, starts, ends),
        period=periods.round(2),
        copies=copies.round(1),
        strength=shares.round(3),
        score=(-np.log(p_values) / math.log(2)).round(1),
        p_value=p_values,
        steady=steady > 0,
        duration=np.array(durations, object),
    )
    return found.with_aside(exact_period=periods)
