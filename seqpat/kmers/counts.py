"""Count the words (k-mers) of each sequence, over any alphabet.

>>> from seqpat import sequences
>>> found = count_kmers(sequences(["GATGAT", "ATNAT"]), 2)
>>> found.spelled(), found.to_scipy().toarray().tolist()
(['GA', 'AT', 'TG'], [[2, 2, 1], [0, 2, 0]])
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from seqpat.compute import require_memory
from seqpat.core import Array, SequenceSet
from seqpat.errors import OptionError

LONGEST_WORD = 256
_BYTES_PER_WORD = 100
_STEP = 1 << 20


class KmerRows(NamedTuple):
    """The bare rows of a table of k-mers, as kernels and other machines take them."""

    offsets: Array
    kmers: Array
    values: Array


@dataclass(frozen=True, eq=False)
class KmerCounts:
    """A sparse table, with a row for each record and a column for each word that occurs.

    Record k has the words `words[offsets[k]:offsets[k + 1]]`, each as often as `counts` says.
    """

    offsets: Array
    kmers: Array
    counts: Array
    keys: Array
    """A number for each word, the same in any set with this alphabet and these settings."""
    places: Array
    """Where each word first starts in the codes of `sequences`."""
    sequences: SequenceSet
    k: int
    canonical: bool

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def rows(self) -> KmerRows:
        return KmerRows(self.offsets, self.kmers, self.counts)

    def like(self, other: "KmerCounts") -> "KmerCounts":
        """These rows under the columns of another table. Words that it lacks are left out."""
        from seqpat.kmers._counts import positions_in

        columns = positions_in(other.keys, self.keys)[self.kmers]
        kept = columns >= 0
        offsets = np.concatenate([[0], np.cumsum(kept)])[self.offsets]
        return replace(other, offsets=offsets, kmers=columns[kept], counts=self.counts[kept])

    def sums(self, values: Array) -> Array:
        """For each record, the sum of `values`, which lie as `counts` does."""
        return np.diff(np.concatenate([[0], np.cumsum(values)])[self.offsets])

    def spelled(self) -> list[str]:
        """The text of each column's word; of a canonical one, the strand that sorts first."""
        source, alphabet = self.sequences, self.sequences.alphabet
        records = source.locate(self.places)[0][:, None]
        starts = source.offsets[records]
        steps = self.places[:, None] - starts + np.arange(self.k)
        rows = source.codes[starts + steps % source.lengths[records]]
        if not self.canonical:
            return list(map(alphabet.decode, rows))
        return [min(map(alphabet.decode, (r, alphabet.reverse_complement(r)))) for r in rows]

    def to_scipy(self) -> Any:
        """The table as a SciPy CSR array."""
        from scipy.sparse import csr_array

        shape = len(self), len(self.keys)
        return csr_array((self.counts, self.kmers, self.offsets), shape, copy=True)


def count_kmers(
    sequences: SequenceSet, length: int, *, canonical: bool = False, sample: int = 1
) -> KmerCounts:
    """Count the words of definite symbols, across the origin too if a record is circular.

    `canonical` counts a word and its reverse complement as one. `sample` keeps about one word
    in that many, by a hash, so that every sequence keeps the same ones.
    """
    from seqpat.kmers._counts import Tally

    if not 1 <= length <= LONGEST_WORD:
        raise OptionError(f"`word` is from 1 to {LONGEST_WORD}, not {length}")
    if sample < 1:
        raise OptionError(f"`sample` is at least 1, not {sample}")
    alphabet = sequences.alphabet
    if canonical and not alphabet.complement:
        raise OptionError(f"{alphabet.name} has no reverse strand; use `strand='forward'`")
    possible = alphabet.definite**length
    most = int(np.minimum(sequences.lengths, min(possible, 1 << 62)).sum()) // sample
    cure = "keep a share of the words with `sample`"
    require_memory(48 * most + _BYTES_PER_WORD * min(most, possible), "counting words", cure)
    tally, size = Tally(sequences, length, canonical, sample), len(sequences.codes)
    for begin in range(0, size, _STEP):
        tally.add(begin, min(begin + _STEP, size))
    return KmerCounts(*tally.result(), sequences, length, canonical)
