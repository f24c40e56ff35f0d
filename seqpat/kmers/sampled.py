"""The positions of a sample of a genome's k-mers: eight bytes each, at any size.

An entry is a hash of a k-mer above its position, so one sort makes the index. Two k-mers may
share what is kept of their hash, so a hit is a seed to be checked.

>>> from seqpat import sequences
>>> index = SampledIndex.of(sequences(["GATTACA"]), 3)
>>> index.hits(sequences(["CTTAC"]), most=1).tolist()
[[2, 1, 3], [3, 2, 3]]
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from seqpat.compute import run_tasks
from seqpat.core import Array, SequenceSet
from seqpat.core.arrays import frozen, offsets_of
from seqpat.kmers.codes import GOLDEN, Coder
from seqpat.kmers.sampling import kmers_in, stretches

_STRETCH = 1 << 20  # positions to a task
_BUCKET_BITS = 2  # a bucket holds about four entries, which share a cache line


@dataclass(frozen=True, eq=False)
class SampledIndex:
    """Of the forward strand of linear records."""

    sequences: SequenceSet
    coder: Coder
    sample: int
    entries: Array
    starts: Array
    """Where the entries begin that have each value in their highest bits."""

    @classmethod
    def of(
        cls,
        sequences: SequenceSet,
        k: int,
        sample: int = 1,
        *,
        labels: Array | None = None,
        threads: int | None = None,
    ) -> Self:
        """With `labels`, one a record, a k-mer is found only by records with the same label."""
        nothing = np.empty(0, np.uint64)
        index = cls(sequences, Coder.of(sequences.alphabet, k), sample, nothing, nothing)
        parts = run_tasks(
            _entries, (index, labels), stretches(sequences, _STRETCH), threads=threads
        )
        entries = np.concatenate(list(parts))
        entries.sort()
        bits = max(len(entries).bit_length() - _BUCKET_BITS, 1)
        bits = min(bits, 64 - len(sequences.codes).bit_length())
        sizes = np.bincount((entries >> np.uint64(64 - bits)).view(np.int64), minlength=1 << bits)
        return replace(index, entries=frozen(entries), starts=frozen(offsets_of(sizes)))

    @property
    def _mask(self) -> np.uint64:
        """The bits of a position. None has them all set."""
        return np.uint64((1 << len(self.sequences.codes).bit_length()) - 1)

    def _hashes(self, sequences: SequenceSet, labels: Array | None, stretch: range) -> list[Array]:
        keys, positions, _ = kmers_in(sequences, self.coder, self.sample, stretch)
        if labels is not None:
            keys += (labels[sequences.records_at(positions)] * self.coder.kinds).astype(np.uint64)
        return [keys * np.uint64(GOLDEN) & ~self._mask, positions]

    def hits(
        self, queries: SequenceSet, *, most: int, alike: int = 0, labels: Array | None = None
    ) -> Array:
        """Rows `(position, position in the queries, k)` of k-mers that it has at most `most` of.

        The 32 pairs on either side of a hit must hold `alike` identical ones between them.
        """
        from seqpat.kmers._sampled import find_spans, list_hits

        hashes, places = self._hashes(queries, labels, range(len(queries.codes)))
        spans, entries = np.empty((len(hashes), 2), np.int64), frozen(self.entries)
        shift = 65 - (len(self.starts) - 1).bit_length()
        find_spans(entries, frozen(self.starts), shift, self._mask, hashes, spans)
        spans[:, 1] *= spans[:, 1] <= most
        out = np.empty((spans[:, 1].sum(), 3), np.int64)
        codes = self.sequences.codes, queries.codes
        return out[
            : list_hits(entries, self._mask, spans, places, *codes, self.coder.k, alike, out)
        ]


def _entries(job: tuple[SampledIndex, Array | None], stretch: range) -> Array:
    index, labels = job
    hashes, positions = index._hashes(index.sequences, labels, stretch)
    return np.asarray(hashes | positions.view(np.uint64))
