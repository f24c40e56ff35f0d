"""Intervals that cross the origin of a circular record.

An interval of the set's buffer belongs to the record in which it starts. Across an origin it ends
past that record's end.
"""

import numpy as np

from seqpat.core import Array, SequenceSet
from seqpat.core.arrays import ragged_indices


def moved_round(
    sequences: SequenceSet, starts: Array, ends: Array, by: Array
) -> tuple[Array, Array]:
    """Intervals moved on along their circles, by so many symbols for each record."""
    records = sequences.records_at(starts)
    firsts = sequences.offsets[records]
    moved = firsts + (starts - firsts + by[records]) % sequences.lengths[records]
    return moved, moved + ends - starts


def cut_at_origins(sequences: SequenceSet, starts: Array, ends: Array) -> tuple[Array, Array]:
    """The intervals within their records, and then the rest of those that cross an origin."""
    records = sequences.records_at(starts)
    beyond = np.maximum(ends - sequences.offsets[records + 1], 0) * sequences.circular[records]
    firsts = sequences.offsets[records[beyond > 0]]
    return np.append(starts, firsts), np.append(ends - beyond, firsts + beyond[beyond > 0])


def spread_offsets(sequences: SequenceSet) -> Array:
    """Where each record begins on an axis with room for one lap before it and two after."""
    return np.asarray(4 * sequences.offsets[:-1] + sequences.lengths)


def on_laps(sequences: SequenceSet, starts: Array, ends: Array) -> tuple[Array, Array, Array]:
    """The row, start and end of each interval on the axis of `spread_offsets`.

    One on a circle comes again a lap before and after, so it meets there all that it overlaps.
    """
    records = sequences.records_at(starts)
    rows, laps = ragged_indices(1 + 2 * sequences.circular[records])
    records = records[rows]
    shifts = (spread_offsets(sequences) - sequences.offsets[:-1])[records]
    shifts += (laps - sequences.circular[records]) * sequences.lengths[records]
    return rows, starts[rows] + shifts, ends[rows] + shifts
