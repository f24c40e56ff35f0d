"""What counts as a k-mer, and the number that stands for it: its key.

- A k-mer is k definite symbols in a row. The unknown symbol and the gap are in none.
- Nor is an ambiguity code, unless `ambiguous` is set, for a search in which such a code is
  identical to itself. Equal k-mers still have equal keys, so no seed is lost, but one with an
  ambiguity code may share its key with another.
- No k-mer spans two records. A circular record of at least k symbols has one at each position,
  so the last k - 1 cross its origin. What is given bare codes reads them as a line.
- A key's digits are the codes, in the base of the definite symbols, so keys sort as k-mers do.
  Past 64 bits (32 bases, 14 amino acids) the base is a large odd number and the key is a hash.
- A canonical key is the lesser of those of a k-mer and of its reverse complement.

This is the form for whole arrays, in NumPy alone. `rolling` gives kernels the same keys.

>>> from seqpat import DNA
>>> Coder.of(DNA, 2).numbers(DNA.encode("ACGNTT")).tolist()
[1, 6, 16, 16, 15]
"""

from typing import NamedTuple

import numpy as np

from seqpat.core import Alphabet, Array
from seqpat.errors import OptionError

LONGEST_KMER = 256  # sequences that differ at all share next to no longer ones
MOST_KINDS = 1 << 62  # up to here a key, and one more for no k-mer, fit a signed integer
GOLDEN = 0x9E3779B97F4A7C15
"""2^64 over the golden ratio: the odd multiplier that spreads near numbers farthest (Knuth)."""
_KEYS = 1 << 64


class Coder(NamedTuple):
    """How the k-mers of one alphabet and length become keys. Kernels take it as it is."""

    k: int
    symbols: int
    """Codes from this number on are in no k-mer."""
    canonical: bool
    kinds: int
    """How many k-mers of definite symbols there are, or `MOST_KINDS` if that is fewer."""
    complement: Array
    base: np.uint64
    highest: np.uint64
    """The weight of a k-mer's first symbol."""
    shift: np.uint64
    inverse: np.uint64
    """To divide a multiple of the base by it, shift right and multiply by this."""

    @classmethod
    def of(
        cls, alphabet: Alphabet, k: int, *, canonical: bool = False, ambiguous: bool = False
    ) -> "Coder":
        """`canonical` changes nothing for an alphabet that has one strand."""
        if not 1 <= k <= LONGEST_KMER:
            raise OptionError(f"`word` is from 1 to {LONGEST_KMER}, not {k}")
        k, base = int(k), max(alphabet.definite, 1)
        symbols = alphabet.known if ambiguous else alphabet.definite
        kinds = min(base**k, MOST_KINDS)
        if _largest_key(k, base, symbols - 1) >= _KEYS:
            base = GOLDEN
        shift = (base & -base).bit_length() - 1
        return cls(
            k,
            symbols,
            bool(canonical and alphabet.complement),
            kinds,
            alphabet.complement_codes,
            base=np.uint64(base),
            highest=np.uint64(pow(base, k - 1, _KEYS)),
            shift=np.uint64(shift),
            inverse=np.uint64(pow(base >> shift, -1, _KEYS)),
        )

    def keys(self, codes: Array) -> Array:
        """The key at each start along the last axis, in the narrowest unsigned type.

        It means nothing where `whole` is false.
        """
        form = self.k, int(self.base), self.symbols - 1
        forward = _sliding_numbers(codes, *form)
        if not self.canonical:
            return forward
        backward = _sliding_numbers(self.complement.take(codes[..., ::-1]), *form)
        return np.asarray(np.minimum(forward, backward[..., ::-1]))

    def whole(self, codes: Array) -> Array:
        """Whether a k-mer begins at each start along the last axis."""
        return np.asarray(_sliding_numbers(codes >= self.symbols, self.k, 1, 1) == 0)

    def numbers(self, codes: Array) -> Array:
        """`keys` as indices into a table of all `kinds`, with a last row for no k-mer."""
        numbers = self.keys(codes).astype(np.int32 if self.kinds < 1 << 31 else np.int64)
        if codes.max(initial=0) >= self.symbols:
            numbers[~self.whole(codes)] = self.kinds
        return numbers

    def letters(self, keys: Array) -> Array:
        """A row of codes for each key that is no hash and has no ambiguity code."""
        weights = self.base ** np.arange(self.k, dtype=np.uint64)[::-1]
        return np.asarray(keys.astype(np.uint64)[..., None] // weights % self.base, np.int64)


def _largest_key(k: int, base: int, digit: int) -> int:
    return int(max(digit, 0) * (k if base == 1 else (base**k - 1) // (base - 1)))


def _sliding_numbers(digits: Array, k: int, base: int, largest_digit: int) -> Array:
    """Each k digits in a row as one number, modulo 2^64. Doubling takes O(log k) passes."""

    def joined(left: Array, left_length: int, right: Array, right_length: int) -> Array:
        largest = _largest_key(left_length + right_length, base, largest_digit)
        kind = np.min_scalar_type(min(largest, _KEYS - 1))
        right = right[..., left_length:]
        weight = kind.type(pow(base, right_length, 1 << 8 * kind.itemsize))
        numbers: Array = left[..., : right.shape[-1]] * weight
        numbers += right
        return numbers

    digits = digits.astype(np.min_scalar_type(max(largest_digit, 0)), copy=False)
    numbers, length = digits, 1
    for bit in f"{k:b}"[1:]:
        numbers, length = joined(numbers, length, numbers, length), 2 * length
        if bit == "1":
            numbers, length = joined(numbers, length, digits, 1), length + 1
    return numbers
