"""`segment` for measurements: the stretches between the steps of a series."""

import math
from itertools import pairwise

import numpy as np

from seqpat.compute import log
from seqpat.core import Array, Regions, SequenceSet
from seqpat.core.intervals import regions_on
from seqpat.core.levels import measurements
from seqpat.stats.series.cycles import find_cycles
from seqpat.stats.series.grid import Series, each_series, summarised
from seqpat.stats.series.seasons import seasonal
from seqpat.stats.series.smoothing import moving_mean
from seqpat.stats.series.steps import best_split, find_steps, step_evidence

_FEWEST_COPIES = 6  # a level that comes and goes fewer times, by no calendar, makes steps


class _Cut:
    """A record's known values, less their cycles, and the edges of its segments among them."""

    def __init__(self, series: Series, significance: float, shortest: int) -> None:
        values, self.length = series.values, len(series.slots)
        cycles = find_cycles(series)
        if cycles and len(values) < _FEWEST_COPIES * cycles[0].period:
            cycles = [cycle for cycle in cycles if cycle.period in series.calendar]
        if cycles:
            values = values - seasonal(values - moving_mean(values, cycles[-1].period), cycles)
        self.periods = [f"{cycle.period:.4g}" for cycle in cycles]
        self.rows = series.rows(known := np.flatnonzero(np.isfinite(values)))
        self.values = values[known]
        period = cycles[0].period if cycles else 0
        self.edges = [0, *find_steps(self.values, significance, shortest, period), len(known)]

    def evidence(self) -> list[float]:
        return step_evidence(self.values, self.edges)

    def splits(self, shortest: int) -> list[tuple[float, int]]:
        found = ((a, best_split(self.values[a:b], shortest)) for a, b in pairwise(self.edges))
        return [(gain, start + place) for start, (gain, place) in found if gain >= 0]

    def borders(self) -> Array:
        return np.array([0, *self.rows[self.edges[1:-1]], self.length])


def _make_so_many(cuts: list[_Cut], segments: int, shortest: int) -> None:
    """Drop the weakest cuts, or add those that fit best."""
    spare = sum(len(cut.edges) - 1 for cut in cuts) - segments
    for _ in range(spare):
        each = ((e, r, k) for r, cut in enumerate(cuts) for k, e in enumerate(cut.evidence(), 1))
        _, record, k = min(each)
        del cuts[record].edges[k]
    for _ in range(-spare):
        splits = [(*split, r) for r, cut in enumerate(cuts) for split in cut.splits(shortest)]
        if not splits:
            log.warning("no segment is long enough to cut again; lower `min_length`")
            break
        _, place, record = max(splits)
        cuts[record].edges = sorted([*cuts[record].edges, place])


def level_segments(
    records: SequenceSet, segments: int | None, significance: float, shortest: int
) -> Regions:
    """With the `score` in bits of the cut before each, and its values' `mean` and `sd`."""
    filled = np.flatnonzero(records.lengths)
    every = (series for series in each_series(records) if len(series.slots))
    cuts = [_Cut(series, significance / len(filled), shortest) for series in every]
    if periods := next((cut.periods for cut in cuts if cut.periods), None):
        log.info("cycles are no steps, and were taken out first (period %s)", ", ".join(periods))
    if segments:
        _make_so_many(cuts, segments, shortest)
    borders = [cut.borders() for cut in cuts]
    owners = filled.repeat([len(each) - 1 for each in borders])
    starts, ends = (np.concatenate([b[part] for b in borders]) for part in (np.s_[:-1], np.s_[1:]))
    bits = np.concatenate([[0, *cut.evidence()] for cut in cuts]) / math.log(2)
    values, shifts = measurements(records), records.offsets[owners]
    mean, sd = summarised(values, shifts + starts, shifts + ends)
    return regions_on(records, (owners, starts, ends), score=bits.round(2), mean=mean, sd=sd)
