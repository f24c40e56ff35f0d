"""One start for each circular record. It needs a kernel, so it cannot stand in `core`."""

import numpy as np

from seqpat.core import Array, SequenceSet
from seqpat.core.circles import rotated


def least_starts(records: SequenceSet) -> Array:
    """Where each circle reads least; 0 for a line."""
    from seqpat.kmers._circles import least_rotations

    starts = np.zeros(len(records), np.int64)
    least_rotations(records.codes, records.offsets, records.circular, starts)
    return starts


def seamless(records: SequenceSet) -> SequenceSet:
    """Each circle begun where it reads least, so that it does not matter where it was cut."""
    return rotated(records, least_starts(records)) if records.circular.any() else records
