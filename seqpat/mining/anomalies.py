"""`deviations` for measurements: where a series leaves its trend and its cycles."""

from typing import NamedTuple

import numpy as np

from seqpat.compute import log
from seqpat.core import Array, Regions, SequenceSet
from seqpat.core.intervals import on_records, regions_on
from seqpat.core.levels import measurements
from seqpat.errors import DataError
from seqpat.stats.series.anomalies import FEWEST_WINDOWS, Anomaly, find_anomalies, usual_course
from seqpat.stats.series.cycles import find_cycles
from seqpat.stats.series.grid import each_series, summarised
from seqpat.stats.series.smoothing import moving_mean

_FEWEST_VALUES = 20
_SLIGHT = 0.1  # of a cycle's own deviation: a lasting miss so small is a fault of the fit
_ONE_SIDED = 0.6  # of the misses' size: a mean so large is a shift, and a smaller one a shape


class Anomalies(NamedTuple):
    regions: Regions
    track: Regions
    expected: Array


def _kind(values: Array, expected: Array, around: Array) -> str:
    """In a word. `around` holds what the rest of the series changes by, from step to step."""
    misses = values - expected
    is_shifted = abs(misses.mean()) > _ONE_SIDED * np.abs(misses).mean()
    if len(values) >= 8 and values.std() < 0.3 * max(expected.std(), around.mean() / 2):
        return "flat"
    return ("high" if misses.mean() > 0 else "low") if is_shifted else "irregular"


def level_anomalies(records: SequenceSet, window: int | None, significance: float) -> Anomalies:
    """Each record is its own norm."""
    values, fewest = measurements(records), max(_FEWEST_VALUES, FEWEST_WINDOWS * (window or 1))
    expected, scores = np.full(len(values), np.nan), np.zeros(len(values))
    is_long = records.sums(np.isfinite(values)) >= fewest
    if not is_long.any():
        cure = "lower `window`, or look" if window else "look"
        raise DataError(f"a norm needs {fewest:,} measurements", f"{cure} for outliers among them")
    if short := np.count_nonzero(~is_long):
        log.info("records too short for a norm were not scanned (%s)", f"{short:,}")
    found: list[Anomaly] = []
    kinds = []
    for record, series in enumerate(each_series(records)):
        if not is_long[record]:
            continue
        cycles, known = find_cycles(series), np.flatnonzero(np.isfinite(series.values))
        own, course = series.values[known], usual_course(series.values, cycles)[known]
        period, rows = (
            cycles[0].period if cycles else 0,
            records.offsets[record] + series.rows(known),
        )
        anomalies, scores[rows] = find_anomalies(
            own, course, significance / is_long.sum(), window, cycles
        )
        expected[rows], changes = course, np.abs(np.diff(own))
        swing = np.std(course - moving_mean(course, period))
        for start, end, score, p_value in anomalies:
            kind = _kind(own[start:end], course[start:end], changes)
            is_slight = np.abs(own[start:end] - course[start:end]).mean() < _SLIGHT * swing
            if is_slight and end - start > period / 4 and kind != "flat":
                continue
            kinds.append(kind)
            found.append(Anomaly(rows[start], rows[end - 1] + 1, score, p_value * is_long.sum()))
    table = np.reshape(found, (-1, 4)).T
    starts, ends = table[:2].astype(np.int64)
    regions = regions_on(
        records,
        on_records(records, starts, ends),
        score=table[2].round(2),
        p_value=table[3],
        kind=np.array(kinds, object),
        mean=summarised(values, starts, ends)[0],
        expected=summarised(expected, starts, ends)[0],
    )
    places = np.flatnonzero(np.isfinite(expected))
    where = on_records(records, places, places + 1)
    return Anomalies(regions, regions_on(records, where, score=scores[places].round(2)), expected)
