"""Circles begun where their content says, so that a file's choice of origin changes nothing."""

import numpy as np

from seqpat.core import Array, SequenceSet
from seqpat.core.circles import least_start, rotated
from seqpat.core.intervals import Intervals


def circles_of(records: SequenceSet) -> list[int]:
    return np.flatnonzero(records.circular & (records.lengths > 0)).tolist()


def at_least_rotations(records: SequenceSet) -> tuple[SequenceSet, Array]:
    """Each circle in the rotation that sorts first, and where in each record that begins."""
    origins = np.zeros(len(records), np.int64)
    for k in circles_of(records):
        origins[k] = least_start(records.codes[records.offsets[k] : records.offsets[k + 1]])
    return rotated(records, origins) if origins.any() else records, origins


def turn(values: Array, records: SequenceSet, origins: Array) -> None:
    """Rotate, in place, values that lie as the records' codes do."""
    for k in np.flatnonzero(origins).tolist():
        span = slice(*records.offsets[k : k + 2].tolist())
        values[span] = np.roll(values[span], -origins[k])


def turned_back(records: SequenceSet, where: Intervals, origins: Array) -> Intervals:
    """Intervals that count from these origins, as they lie on the records. A whole one is at 0."""
    owners, starts, ends = where
    lengths, sizes = records.lengths[owners], ends - starts
    starts = (starts + origins[owners]) % lengths * (sizes < lengths)
    return owners, starts, starts + sizes
