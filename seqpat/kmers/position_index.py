"""From a k-mer to the positions at which it starts.

Here it is made from keys and read in NumPy alone. `seeding` makes it from a sequence, with
flanks if they are wanted, and has the pieces with which kernels read it.

>>> index = PositionIndex.of_keys(np.array([3, 1, 3]), np.array([10, 20, 30]), 4)
>>> [column.tolist() for column in index.hits(np.array([0, 3, 1]))]
[[1, 1, 2], [10, 30, 20]]
"""

from typing import NamedTuple

import numpy as np

from seqpat.core import Array
from seqpat.core.arrays import offsets_of

POSITION_BITS = 32
"""Half the memory of a full word, and room for a human genome."""


class PositionIndex(NamedTuple):
    """Bucket b holds the rising `positions[starts[b]:starts[b + 1]]`."""

    starts: Array
    """One more bucket follows the real ones. It is empty, and stands for no k-mer."""
    positions: Array
    flanks: Array
    """The symbols left and right of each entry, as `seeding` packs them; or empty."""

    @classmethod
    def of_keys(cls, keys: Array, positions: Array, kinds: int) -> "PositionIndex":
        """With a bucket for each key below `kinds`."""
        entries = np.sort(keys.astype(np.int64, copy=False) << POSITION_BITS | positions)
        gaps = np.diff(entries >> POSITION_BITS, prepend=-1, append=kinds + 1)
        starts = np.arange(len(gaps), dtype=np.uint32).repeat(gaps)
        return cls(starts, entries.astype(np.uint32), np.empty(0, np.uint64))

    def hits(self, buckets: Array) -> tuple[Array, Array]:
        """A row for each entry of these buckets: which of them it is in, and its position."""
        buckets = buckets.astype(np.intp, copy=False)
        firsts = self.starts.take(buckets).astype(np.intp)
        sizes = self.starts[1:].take(buckets) - firsts
        rows = np.arange(len(sizes)).repeat(sizes)
        entries = np.arange(len(rows)) + (firsts - offsets_of(sizes)[:-1]).take(rows)
        return rows, self.positions.take(entries).astype(np.intp)
