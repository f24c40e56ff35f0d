"""List the k-mers of a set in order, or the sample of them that one hash picks.

>>> from seqpat import sequences
>>> found = list_kmers(sequences(["AANTT"]), 2, canonical=True)
>>> found.keys.tolist(), found.positions.tolist(), found.reverse.tolist()
([0, 0], [0, 3], [False, True])
"""

from typing import NamedTuple

import numpy as np

from seqpat.compute import require_memory, run_tasks
from seqpat.core import Array, SequenceSet
from seqpat.core.options import at_least
from seqpat.kmers.codes import Coder

_STRETCH = 1 << 20  # positions to a kernel's call: milliseconds of work, so that Ctrl-C is prompt
_BYTES_PER_KMER = 34  # a key, a position and a strand, in their stretch and again in the whole


class KmerList(NamedTuple):
    """Columns with a row for each occurrence."""

    keys: Array
    positions: Array
    """Where it starts in the codes of the set."""
    reverse: Array
    """Whether a canonical key is that of the reverse complement. False for a palindrome."""


def list_kmers(
    sequences: SequenceSet,
    k: int,
    *,
    canonical: bool = False,
    sample: int = 1,
    threads: int | None = None,
) -> KmerList:
    """`sample` keeps about one k-mer in that many, and the same ones in every sequence."""
    at_least(1, sample=sample)
    job = sequences, Coder.of(sequences.alphabet, k, canonical=canonical), sample
    need = _BYTES_PER_KMER * len(sequences.codes) // sample
    require_memory(need, "listing words", "keep a share of the words with `sample`")
    parts = run_tasks(_compact, job, stretches(sequences, _STRETCH), threads=threads)
    return KmerList(*map(np.concatenate, zip(*parts, strict=True)))


def _compact(job: tuple[SequenceSet, Coder, int], stretch: range) -> KmerList:
    """Copied, which frees the room that a sample did not need."""
    return KmerList(*map(np.copy, kmers_in(*job, stretch)))


def stretches(sequences: SequenceSet, step: int) -> list[range]:
    """The positions of a set, in at least one piece."""
    size = len(sequences.codes)
    return [range(start, min(start + step, size)) for start in range(0, size or 1, step)]


def kmers_in(sequences: SequenceSet, coder: Coder, sample: int, stretch: range) -> KmerList:
    """The sampled k-mers that start at these positions."""
    from seqpat.kmers._counts import list_stretch

    keys, positions, reverse = (np.empty(len(stretch), t) for t in (np.uint64, np.int64, bool))
    records = sequences.codes, sequences.offsets, sequences.circular
    count = list_stretch(
        coder, sample, *records, stretch.start, stretch.stop, keys, positions, reverse
    )
    return KmerList(keys[:count], positions[:count], reverse[:count])
