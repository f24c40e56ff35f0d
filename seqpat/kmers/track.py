"""The k-mer that starts at each position, in NumPy alone.

>>> from seqpat import sequences
>>> track = kmer_track(sequences(["GATNAT"]), 2)
>>> track.numbers.tolist(), track.spelled(np.arange(2))
([1, 0, 2, 2, 0, 2], ['AT', 'GA'])
"""

from dataclasses import dataclass

import numpy as np

from seqpat.compute import require_memory
from seqpat.core import Alphabet, Array, SequenceSet
from seqpat.core.arrays import count_codes
from seqpat.errors import DataError, OptionError
from seqpat.kmers.codes import MOST_KINDS, Coder

_DENSE = 1 << 22  # fewer kinds are counted in a table of them all, which spares sorting the keys
_STRETCH = 1 << 18  # positions whose keys stay in the cache from one pass to the next


@dataclass(frozen=True)
class KmerTrack:
    """The k-mers that occur are numbered from the commonest down."""

    numbers: Array
    """For each position of the set's codes; `len(counts)` where no k-mer starts."""
    counts: Array
    keys: Array
    k: int
    alphabet: Alphabet

    @property
    def shares(self) -> Array:
        return np.asarray(self.counts / self.counts.sum())

    def letters(self, kmers: Array) -> Array:
        """A row of codes for each of these numbers."""
        return Coder.of(self.alphabet, self.k).letters(self.keys[kmers])

    def spelled(self, kmers: Array) -> list[str]:
        return list(map(self.alphabet.decode, self.letters(kmers)))

    def tally(self, start: int, end: int) -> Array:
        """How often each k-mer starts between these positions."""
        return np.bincount(self.numbers[start:end], minlength=len(self.counts) + 1)[:-1]


def kmer_track(records: SequenceSet, k: int, *, canonical: bool = False) -> KmerTrack:
    """`canonical` takes a k-mer and its reverse complement as one."""
    coder = Coder.of(records.alphabet, k, canonical=canonical)
    if coder.kinds >= MOST_KINDS:
        raise OptionError(f"`word` {k} is out of range for {records.alphabet.definite:,} symbols")
    dense = coder.kinds < _DENSE
    need = len(records.codes) * (8 if dense else 48)  # the numbers; or keys, sorted and searched
    require_memory(need, "listing words", "take part of the input")
    numbers = _keys_by_position(records, coder, np.int32 if dense else np.int64)
    if dense:
        keys = np.arange(coder.kinds + 1)
    else:
        keys = np.unique(np.append(numbers, coder.kinds))
        numbers = keys.searchsorted(numbers).astype(np.int32)
    counts = count_codes(numbers, len(keys))[:-1]
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    if not len(order):
        raise DataError(f"no record holds a word of {k} definite symbols; lower `word`")
    ranks = np.full(len(keys), len(order), np.int32)
    ranks[order] = np.arange(len(order))
    for start in range(0, len(numbers), _STRETCH):
        numbers[start : start + _STRETCH] = ranks.take(numbers[start : start + _STRETCH])
    return KmerTrack(numbers, counts[order], keys[order], k, records.alphabet)


def _keys_by_position(records: SequenceSet, coder: Coder, dtype: type[np.integer]) -> Array:
    """With `coder.kinds` where no k-mer starts."""
    codes, overhang = records.codes, coder.k - 1
    keys = np.full(len(codes), coder.kinds, dtype)
    for start in range(0, len(codes) - overhang, _STRETCH):
        found = coder.numbers(codes[start : start + _STRETCH + overhang])
        keys[start : start + len(found)] = found
    tails = records.offsets[1:, None] + np.arange(-overhang, 0)
    keys[tails[tails >= 0]] = coder.kinds
    circles = np.flatnonzero(records.circular & (records.lengths >= coder.k))
    heads = records.offsets[circles, None] + np.arange(overhang)
    keys[tails[circles]] = coder.numbers(codes[np.hstack([tails[circles], heads])])
    return keys
