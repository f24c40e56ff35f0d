"""How far each column of an alignment can be trusted."""

import numpy as np

from seqpat.core import Array, SequenceSet


def column_confidence(
    records: SequenceSet, columns: Array, width: int, *, seed: int, threads: int | None
) -> Array:
    return np.bincount(columns, minlength=width) / max(len(records), 1)
