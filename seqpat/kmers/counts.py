"""How often each record holds each k-mer.

>>> from seqpat import sequences
>>> found = count_kmers(sequences(["GATGAT", "ATNAT"]), 2)
>>> found.spelled(), found.to_scipy().toarray().tolist()
(['GA', 'AT', 'TG'], [[2, 2, 1], [0, 2, 0]])
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from seqpat.compute import require_memory
from seqpat.core import Array, SequenceSet
from seqpat.core.arrays import offsets_of
from seqpat.core.options import at_least
from seqpat.kmers.codes import Coder
from seqpat.kmers.sampling import kmers_in, stretches

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_STEP = 1 << 20  # positions counted at once; between steps the tables grow, and Ctrl-C can act
_BYTES_PER_ENTRY, _BYTES_PER_KMER = 48, 100
"""The peak, while the entries, or the vocabulary and its table, are copied to twice the room."""


class KmerRows(NamedTuple):
    """The bare rows of a table of k-mers, as kernels and other machines take them."""

    offsets: Array
    kmers: Array
    values: Array
    """Counts or weights, which lie as `kmers` do. Empty if each is 1."""


@dataclass(frozen=True, eq=False)
class KmerCounts:
    """A sparse table, with a row for each record and a column for each k-mer that occurs.

    Record r has the k-mers `kmers[offsets[r]:offsets[r + 1]]`, each as often as `counts` says.
    """

    offsets: Array
    kmers: Array
    counts: Array
    keys: Array
    """The key of each column, the same in any set with this alphabet and these settings."""
    places: Array
    """Where each column's k-mer first starts in the codes of `sequences`."""
    sequences: SequenceSet
    k: int
    canonical: bool

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def rows(self) -> KmerRows:
        return KmerRows(self.offsets, self.kmers, self.counts)

    def like(self, other: "KmerCounts") -> "KmerCounts":
        """These rows under the columns of another table. K-mers that it lacks are left out."""
        columns = find_keys(other.keys, self.keys)[self.kmers]
        kept = columns >= 0
        offsets = offsets_of(kept)[self.offsets]
        return replace(other, offsets=offsets, kmers=columns[kept], counts=self.counts[kept])

    def sums(self, values: Array) -> Array:
        """For each record, the sum of `values`, which lie as `counts` does."""
        return np.diff(np.concatenate([[0], np.cumsum(values)])[self.offsets])

    def spelled(self) -> list[str]:
        """The text of each column's k-mer; of a canonical one, the strand that sorts first."""
        source, alphabet = self.sequences, self.sequences.alphabet
        records = source.records_at(self.places)[:, None]
        starts = source.offsets[records]
        steps = self.places[:, None] - starts + np.arange(self.k)
        rows = source.codes[starts + steps % source.lengths[records]]
        if not self.canonical:
            return list(map(alphabet.decode, rows))
        return [min(map(alphabet.decode, (r, alphabet.reverse_complement(r)))) for r in rows]

    def to_numpy(self) -> Array:
        """The table as a dense array of floats."""
        values = np.zeros((len(self), len(self.keys)))
        values[np.arange(len(self)).repeat(np.diff(self.offsets)), self.kmers] = self.counts
        return values

    def frequencies(self, like: "KmerCounts | None" = None) -> Array:
        """Each k-mer's share of all its record's k-mers, dense, under the columns of `like`."""
        values = (self if like is None else self.like(like)).to_numpy()
        values /= self.sums(self.counts).clip(1)[:, None]
        return values

    def to_scipy(self) -> "csr_array":
        """The table as a SciPy CSR array."""
        from scipy.sparse import csr_array

        shape = len(self), len(self.keys)
        return csr_array((self.counts, self.kmers, self.offsets), shape, copy=True)


def count_kmers(
    sequences: SequenceSet, length: int, *, canonical: bool = False, sample: int = 1
) -> KmerCounts:
    """Count the k-mers of definite symbols, across the origin too if a record is circular.

    `canonical` counts a k-mer and its reverse complement as one. `sample` keeps about one k-mer
    in that many, by a hash, so that every sequence keeps the same ones.
    """
    from seqpat.kmers._counts import Entries, Progress, Vocabulary, tally

    at_least(1, sample=sample)
    if canonical:
        sequences.alphabet.strands("reverse")  # which refuses if there is none
    coder = Coder.of(sequences.alphabet, length, canonical=canonical)
    most = int(np.minimum(sequences.lengths, coder.kinds).sum()) // sample
    need = _BYTES_PER_ENTRY * most + _BYTES_PER_KMER * min(most, coder.kinds)
    require_memory(need, "counting words", "take shorter words, or part of the input")
    vocabulary = Vocabulary(np.empty(0, np.uint64), np.empty(0, np.int64), np.empty(0, np.int64))
    entries = Entries(np.empty(0, np.int64), np.empty(0, np.int64))
    table, offsets = np.zeros(2, np.uint32), np.zeros(len(sequences) + 1, np.int64)
    done = Progress(record=0, kmers=0, entries=0)
    for stretch in stretches(sequences, _STEP):
        keys, positions, _ = kmers_in(sequences, coder, sample, stretch)
        if (room := min(done.kmers + len(keys), coder.kinds)) > len(vocabulary.keys):
            vocabulary = Vocabulary(*_grown(vocabulary, done.kmers, 2 * room))
            table = _table_of(vocabulary.keys[: done.kmers], 2 * room)
        if (room := done.entries + len(keys)) > len(entries.kmers):
            entries = Entries(*_grown(entries, done.entries, 2 * room))
        done = Progress(
            *tally(keys, positions, sequences.offsets, table, vocabulary, entries, offsets, done)
        )
    offsets[done.record + 1 :] = done.entries
    return KmerCounts(
        offsets,
        kmers=entries.kmers[: done.entries],
        counts=entries.counts[: done.entries],
        keys=vocabulary.keys[: done.kmers],
        places=vocabulary.positions[: done.kmers],
        sequences=sequences,
        k=length,
        canonical=coder.canonical,
    )


def find_keys(known: Array, keys: Array) -> Array:
    """Where each key is among the known ones, which are distinct; or -1."""
    from seqpat.kmers._counts import look_up

    numbers = np.empty(len(keys), np.int64)
    look_up(_table_of(known, len(known)), known, keys, numbers)
    return numbers


def _table_of(known: Array, room: int) -> Array:
    """A hash table of these keys that is at most half full once it holds `room`."""
    from seqpat.kmers._counts import fill_table

    table = np.zeros(2 << max(room - 1, 0).bit_length(), np.uint32)
    fill_table(table, known)
    return table


def _grown(columns: Iterable[Array], used: int, size: int) -> Iterable[Array]:
    for column in columns:
        larger = np.empty(size, column.dtype)
        larger[:used] = column[:used]
        yield larger
