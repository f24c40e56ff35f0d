"""An order of records that follows their content, so that shuffling a file changes no result."""

from itertools import pairwise

import numpy as np

from seqpat.core import Array, SequenceSet


def contents(records: SequenceSet) -> list[bytes]:
    """Each record's codes, as a value to sort and to hash."""
    codes, size = records.codes.tobytes(), records.codes.itemsize
    return [codes[start:end] for start, end in pairwise((records.offsets * size).tolist())]


def content_order(records: SequenceSet) -> tuple[Array, Array]:
    """The records, longest first, then by content and name; and which differ from the one before."""
    keys = list(zip((-records.lengths).tolist(), contents(records), records.names, strict=True))
    order = sorted(range(len(keys)), key=keys.__getitem__)
    new = [keys[i][1] != keys[j][1] for i, j in pairwise(order)]
    return np.array(order, np.int64), np.array([True, *new][: len(order)], bool)
