"""One start for each circular record. It needs a kernel, so it cannot stand in `core`."""

import numpy as np

from seqpat.core import SequenceSet
from seqpat.core.circles import rotated


def seamless(records: SequenceSet) -> SequenceSet:
    """Each circle begun where it reads least, so that it does not matter where it was cut."""
    if not records.circular.any():
        return records
    from seqpat.kmers._circles import least_rotations

    starts = np.zeros(len(records), np.int64)
    least_rotations(records.codes, records.offsets, records.circular, starts)
    return rotated(records, starts)
