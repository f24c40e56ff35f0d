"""From a k-mer to the records that hold it."""

from seqpat.core import Array
from seqpat.kmers.counts import KmerCounts, KmerRows


class RecordIndex:
    """The counts of each k-mer by record."""

    def __init__(self, counts: KmerCounts) -> None:
        from seqpat.kmers._counts import index_of

        self._index = index_of(*counts.rows, len(counts.keys))

    @classmethod
    def of(cls, counts: KmerCounts) -> "RecordIndex":
        return cls(counts)

    def products(self, rows: KmerRows, chosen: Array) -> Array:
        """The dot product of the chosen rows with each record's counts, then with padding."""
        from seqpat.kmers._counts import products

        return products(*rows, chosen, self._index)
