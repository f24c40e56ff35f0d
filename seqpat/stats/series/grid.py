"""A record's measurements at even steps of time, so that a missing row shifts no cycle."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from seqpat.core import Array, SequenceSet
from seqpat.core.intervals import traced
from seqpat.core.levels import measurements
from seqpat.io.times import UNITS, to_clock

_ON_TIME = 0.8  # the share of the rows that come a whole number of steps after the last
_SPARSEST = 5  # steps for each row; with more, the rows are simply taken in their order
_CALENDAR = [UNITS[unit] for unit in ("hour", "day", "week", "year")]
_MONTH = UNITS["month"]


class Series(NamedTuple):
    values: Array
    """For each step, with NaN where there is no measurement."""
    slots: Array
    """The step of each row."""
    seconds: float = 0
    """Those of a step, if they are known."""

    @property
    def calendar(self) -> list[float]:
        """The periods that people and the sun keep, in steps."""
        return [span / self.seconds for span in _CALENDAR if self.seconds]

    def rows(self, steps: Array | list[int]) -> Array:
        """The first row at or after each of these steps."""
        return np.asarray(self.slots.searchsorted(steps))


def _slots(stamps: Array) -> tuple[Array, float]:
    clock, are_seconds = to_clock(stamps)
    rows, gaps = np.arange(len(stamps)), np.diff(clock)
    if not len(gaps) or np.isnan(gaps).mean() > 1 - _ON_TIME or not (step := np.nanmedian(gaps)):
        return rows, 0
    if are_seconds and abs((months := abs(step) / _MONTH) - round(months)) < 0.05 * months:
        step = np.sign(step) * round(months) * _MONTH
    steps = np.nan_to_num(gaps / step, nan=1)
    slots = np.append(0, steps.round().clip(1).cumsum())
    if np.mean((np.abs(steps - steps.round()) < 0.25) & (steps > 0.5)) < _ON_TIME:
        return rows, 0
    is_sparse = slots[-1] > _SPARSEST * len(rows)
    return rows if is_sparse else slots.astype(np.int64), float(abs(step)) * are_seconds


def each_series(records: SequenceSet) -> Iterator[Series]:
    """One for each record of a set of levels."""
    values, stamps = measurements(records), traced(records, "times")
    for start, end in pairwise(records.offsets.tolist()):
        slots, seconds = np.arange(end - start), 0.0
        if stamps is not None and end > start:
            slots, seconds = _slots(stamps[start:end])
        spread = np.full(slots.max(initial=-1) + 1, np.nan)
        spread[slots] = values[start:end]
        yield Series(spread, slots, seconds)


def summarised(values: Array, starts: Array, ends: Array) -> Array:
    """A row with the mean of each stretch's known values, and one with their deviation."""
    parts = (part[np.isfinite(part)] for part in map(values.__getitem__, map(slice, starts, ends)))
    moments = [(part.mean(), part.std()) if len(part) else (np.nan, np.nan) for part in parts]
    return np.reshape([float(f"{x:.7g}") for pair in moments for x in pair], (-1, 2)).T
