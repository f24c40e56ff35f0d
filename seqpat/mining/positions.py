"""The word that starts at each position, and the words that tell a stretch from the norm."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from seqpat.compute import require_memory
from seqpat.core import Alphabet, Array, SequenceSet
from seqpat.core.arrays import count_codes
from seqpat.errors import DataError, OptionError

WORD_JOINT = ", "
_TELLING = 3
_DENSE = 1 << 22
_STEP = 1 << 18


@dataclass(frozen=True)
class WordTrack:
    """Words are numbered from the commonest down."""

    numbers: Array
    """For each position of the buffer; `len(counts)` where no word of definite symbols starts."""
    counts: Array
    keys: Array
    """Each word as a number whose digits are its codes."""
    length: int
    alphabet: Alphabet

    @property
    def shares(self) -> Array:
        return np.asarray(self.counts / self.counts.sum())

    def letters(self, words: Array) -> Array:
        """A row of codes for each word."""
        base = self.alphabet.definite
        return np.asarray(self.keys[words, None] // base ** np.arange(self.length)[::-1] % base)

    def spelled(self, words: Array) -> list[str]:
        return list(map(self.alphabet.decode, self.letters(words)))

    def tally(self, start: int, end: int) -> Array:
        """How often each word starts in a stretch of the buffer."""
        return np.bincount(self.numbers[start:end], minlength=len(self.counts) + 1)[:-1]


def _keys(codes: Array, length: int, alphabet: Alphabet, canonical: bool, out: Array) -> None:
    base, size = alphabet.definite, len(codes) - length + 1
    strands = [codes, alphabet.reverse_complement(codes)] if canonical else [codes]
    keys, unknown = np.zeros((len(strands), size), out.dtype), np.zeros(size, bool)
    for k in range(length):
        unknown |= codes[k : k + size] >= base
        keys *= base
        for row, strand in zip(keys, strands, strict=True):
            row += strand[k : k + size].astype(out.dtype)
    out[:size] = np.minimum(keys[0], keys[1, ::-1]) if canonical else keys[0]
    out[:size][unknown] = base**length


def word_track(records: SequenceSet, length: int, *, canonical: bool = False) -> WordTrack:
    """`canonical` takes a word and its reverse complement as one."""
    alphabet, size = records.alphabet, len(records.codes)
    if not 1 <= length <= 62 or (none := alphabet.definite**length) >= 1 << 62:
        raise OptionError(f"`word` {length} is out of range for {alphabet.definite:,} symbols")
    require_memory(size * (8 if none < _DENSE else 48), "listing words", "take part of the input")
    keys: Array = np.full(size, none, np.int32 if none < _DENSE else np.int64)
    for start in range(0, size - length + 1, _STEP):
        codes = records.codes[start : start + _STEP + length - 1]
        _keys(codes, length, alphabet, canonical, keys[start:])
    keys[(records.offsets[1:, None] - np.arange(1, length)).clip(0)] = none
    distinct = np.arange(none + 1) if none < _DENSE else np.unique(np.append(keys, none))
    keys = keys if none < _DENSE else distinct.searchsorted(keys).astype(np.int32)
    counts = count_codes(keys, len(distinct))[:-1]
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    if not len(order):
        raise DataError(f"no record holds a word of {length} definite symbols; lower `word`")
    table = np.full(len(distinct), len(order), np.int32)
    table[order] = np.arange(len(order))
    for start in range(0, size, _STEP):
        keys[start : start + _STEP] = table.take(keys[start : start + _STEP])
    return WordTrack(keys, counts[order], distinct[order], length, alphabet)


def telling_words(
    entries: tuple[Array, Array, Array, Array], count: int, spell: Callable[[Array], list[str]]
) -> list[str]:
    """For each of `count` rows, the few words that are most in excess of what was expected.

    The entries are (row, word, observed, expected), in order of their rows.
    """
    rows, words, observed, expected = entries
    ratio = np.maximum(observed / expected, 1)
    excess = observed * np.log(ratio) - observed * (1 - 1 / ratio)
    found: list[list[str]] = [[] for _ in range(count)]
    firsts = np.flatnonzero(np.diff(rows, prepend=-1))
    for _ in range(_TELLING if len(rows) else 0):
        most = np.maximum.reduceat(excess, firsts).repeat(np.diff(firsts, append=len(rows)))
        best = np.flatnonzero((excess == most) & (most > 0))
        best = best[np.diff(rows[best], prepend=-1) > 0]
        distinct, which = np.unique(words[best], return_inverse=True)
        texts = spell(distinct)
        for row, k in zip(rows[best].tolist(), which.tolist(), strict=True):
            found[row].append(texts[k])
        excess[best] = 0
    return [WORD_JOINT.join(texts) for texts in found]
