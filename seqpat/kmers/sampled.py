"""The positions of a sample of a genome's seeds: eight bytes each, at any size.

An entry is a hash of a seed above its position, so one sort makes the index. Two seeds may share
what is kept of their hash, so a hit is to be checked.

>>> from seqpat import sequences
>>> index = SampledIndex.of(sequences(["GATTACA"]), Seed.of("##-#"))
>>> index.hits(sequences(["CTTGCC"]), most=1).tolist()
[[2, 1, 4]]
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from seqpat.compute import run_tasks
from seqpat.core import Array, SequenceSet
from seqpat.core.arrays import frozen, offsets_of
from seqpat.kmers.sampling import stretches
from seqpat.kmers.spaced import Seed

_PADDING = 96  # codes that a kernel may read past the last start
_STRETCH = 1 << 20  # positions to a task
_BUCKET_BITS = 2  # a bucket holds two to four entries


def _listed(job: tuple[SequenceSet, Seed, Array | None], stretch: range) -> tuple[Array, Array]:
    """The hashes and places of the seeds that start in a stretch."""
    from seqpat.kmers._sampled import list_seeds

    (sequences, seed, labels), size = job, len(stretch)
    part = sequences.codes[stretch.start : stretch.stop + seed.span]
    first, last = sequences.records_at(np.array([stretch.start, stretch.stop]))
    ends = sequences.offsets[first + 1 : last + 2] - stretch.start
    labels = np.zeros(len(ends), np.int64) if labels is None else labels[first : last + 1]
    hashes, places = np.empty(size, np.uint64), np.empty(size, np.int64)
    codes = np.concatenate([part, np.zeros(_PADDING, np.uint8)])
    count = list_seeds(seed, codes, ends, labels, hashes, places)
    return hashes[:count], places[:count] + stretch.start


def _position_mask(sequences: SequenceSet) -> np.uint64:
    """The bits of a position. None has them all set."""
    return np.uint64((1 << len(sequences.codes).bit_length()) - 1)


def _entries(job: tuple[SequenceSet, Seed, Array | None], stretch: range) -> Array:
    hashes, places = _listed(job, stretch)
    return np.asarray(hashes & ~_position_mask(job[0]) | places.view(np.uint64))


@dataclass(frozen=True, eq=False)
class SampledIndex:
    """Of the forward strand, with every record read as a line."""

    sequences: SequenceSet
    seed: Seed
    entries: Array
    """In order, and then a few that are above all."""
    starts: Array
    """Where the entries begin that have each value in their highest bits."""

    @classmethod
    def of(
        cls,
        sequences: SequenceSet,
        seed: Seed,
        *,
        labels: Array | None = None,
        threads: int | None = None,
    ) -> Self:
        """With `labels`, one a record, a seed is found only by records with the same label."""
        from seqpat.kmers._sampled import NEARBY

        job, tasks = (sequences, seed, labels), stretches(sequences, _STRETCH)
        padding = np.full(NEARBY, ~np.uint64(0))
        entries = np.concatenate([*run_tasks(_entries, job, tasks, threads=threads), padding])
        entries.sort()
        bits = min(len(entries).bit_length() - _BUCKET_BITS, 64 - len(sequences.codes).bit_length())
        buckets = (entries[:-NEARBY] >> np.uint64(64 - bits)).view(np.int64)
        return cls(sequences, seed, entries, offsets_of(np.bincount(buckets, minlength=1 << bits)))

    def hits(
        self, queries: SequenceSet, *, most: int, alike: int = 0, labels: Array | None = None
    ) -> Array:
        """Rows `(position, position in the queries, length)` of seeds with at most `most` here.

        The 32 pairs on either side of a hit must reach `alike` between them, where an identical
        pair counts 2 and a transition 1.
        """
        from seqpat.kmers._sampled import find_spans, list_hits

        hashes, places = _listed((queries, self.seed, labels), range(len(queries.codes)))
        spans, mask = np.empty((len(hashes), 2), np.int64), _position_mask(self.sequences)
        entries, shift = frozen(self.entries), 65 - (len(self.starts) - 1).bit_length()
        find_spans(entries, frozen(self.starts), shift, mask, hashes, spans)
        spans[:, 1] *= spans[:, 1] <= most
        out = np.empty((spans[:, 1].sum(), 3), np.int64)
        codes = self.sequences.codes, queries.codes
        return out[: list_hits(entries, mask, spans, places, *codes, self.seed.span, alike, out)]
