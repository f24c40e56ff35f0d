"""One start for each circular record. It needs a kernel, so it cannot stand in `core`."""

import numpy as np

from seqpat.core import Array, SequenceSet
from seqpat.core.circles import rotated


def least_rotations(codes: Array, starts: Array, lengths: Array) -> Array:
    """How far into each of these spans the rotation that sorts first begins."""
    turns = np.zeros(len(starts), np.int64)
    if lengths.any():
        from seqpat.kmers import _circles

        _circles.least_rotations(codes, starts.astype(np.int64), lengths.astype(np.int64), turns)
    return turns


def least_starts(records: SequenceSet) -> Array:
    """Where each circle reads least; 0 for a line.

    A method that begins there gives the same answer wherever the circle was cut.
    """
    return least_rotations(records.codes, records.offsets[:-1], records.lengths * records.circular)


def seamless(records: SequenceSet) -> SequenceSet:
    """Each circle begun where it reads least, so that it does not matter where it was cut."""
    return rotated(records, least_starts(records)) if records.circular.any() else records
