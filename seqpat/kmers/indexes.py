"""From a k-mer to the positions at which it starts, and to the records that hold it.

`seeding` and `postings` have their kernels, and the pieces with which other kernels read them.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from seqpat.core import Array
from seqpat.core.arrays import offsets_of
from seqpat.kmers.counts import KmerRows

if TYPE_CHECKING:
    from seqpat.kmers.postings import Postings

POSITION_BITS = 32  # half the memory of 64, and room for a human genome
_COMMON = 16  # a k-mer in more than one record of this many is quicker as a dense row
_PADDING = 64  # of dense rows: the most sums that `multiply` holds in registers


class PositionIndex(NamedTuple):
    """Bucket b holds the rising `positions[starts[b]:starts[b + 1]]`.

    Its methods need NumPy alone. `seeding` makes one from a sequence, with flanks if wanted.

    >>> index = PositionIndex.of_keys(np.array([3, 1, 3]), np.array([10, 20, 30]), 4)
    >>> [column.tolist() for column in index.hits(np.array([0, 3, 1]))]
    [[1, 1, 2], [10, 30, 20]]
    """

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


@dataclass(frozen=True, eq=False)
class RecordIndex:
    """An inverted index, made whole by `of_rows`, or else `with_room_for` records to come.

    Multiplying a query's row with it touches only the records that share a k-mer with the query.

    >>> from seqpat import sequences
    >>> from seqpat.kmers import count_kmers
    >>> counts = count_kmers(sequences(["GATGAT", "ATNAT", "CCC"]), 2)
    >>> index = RecordIndex.of_rows(counts.rows, len(counts.keys))
    >>> index.products(counts.rows, np.array([1]))[:, :3].tolist()
    [[4.0, 4.0, 0.0]]
    """

    postings: "Postings"

    @classmethod
    def of_rows(cls, rows: KmerRows, kinds: int, holders: Array | None = None) -> "RecordIndex":
        """For k-mers numbered below `kinds`. `holders` spares counting the rows that hold each."""
        holders = np.bincount(rows.kmers, minlength=kinds) if holders is None else holders
        common = holders > max(_width(rows) // _COMMON, _COMMON)
        common[rows.kmers[np.flatnonzero(rows.values > np.iinfo(np.uint8).max)]] = False
        index = cls._empty(rows, np.where(common, 0, holders), common)
        index.add(rows, np.arange(len(rows.offsets) - 1))
        return index

    @classmethod
    def with_room_for(cls, rows: KmerRows, kinds: int) -> "RecordIndex":
        """An index of none of these rows yet. Every k-mer has a list, in the order of adding."""
        return cls._empty(rows, np.bincount(rows.kmers, minlength=kinds), np.zeros(0, bool))

    @classmethod
    def _empty(cls, rows: KmerRows, sizes: Array, common: Array) -> "RecordIndex":
        from seqpat.kmers.postings import Postings

        total = int(sizes.sum())
        starts = np.zeros(len(sizes), np.uint32 if total < 1 << 32 else np.int64)
        np.cumsum(sizes[:-1], out=starts[1:], dtype=starts.dtype)
        dense_rows = np.full(len(common), -1, np.int32)
        dense_rows[common] = np.arange(dense_count := np.count_nonzero(common))
        postings = Postings(
            spans=starts.repeat(2),
            holders=np.empty(total, np.uint32),
            counts=np.empty(total if len(rows.values) else 0, np.uint32),
            dense_rows=dense_rows,
            dense=np.zeros((dense_count, _width(rows)), np.uint8),
        )
        return cls(postings)

    def add(self, rows: KmerRows, records: Array) -> None:
        """Enter some of the rows that there is room for, and that are not in it."""
        from seqpat.kmers.postings import enter

        enter(self.postings, rows, records, 1)

    def undo(self, rows: KmerRows, records: Array) -> None:
        """Take out the records that were the last to be added."""
        from seqpat.kmers.postings import enter

        enter(self.postings, rows, records, -1)

    def products(self, rows: KmerRows, chosen: Array) -> Array:
        """The dot product of the chosen rows' values with each record, and then with padding."""
        from seqpat.kmers.postings import multiply

        common, width = self.postings.dense.shape
        out = np.zeros((len(chosen), width))
        multiply(self.postings, rows, chosen, np.empty(common, np.int64), np.empty(common), out)
        return out


def _width(rows: KmerRows) -> int:
    return -(-(len(rows.offsets) - 1) // _PADDING) * _PADDING
