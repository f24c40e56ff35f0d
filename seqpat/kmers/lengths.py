"""The choice of k: a k-mer is as long as it must be for chance to repeat it so often.

Among `size` random k-mers, a given one is expected `size * collision ** k` times, where
`collision` is the chance that two random symbols are the same. Each use states its own target.

>>> kmer_length(5_000_000, collision=1 / 4, expected_hits=0.01)
15
"""

import math
from collections.abc import Callable

import numpy as np

from seqpat.core import Alphabet, Array

_STANDARD_BITS = np.array([10, 14, 20, 42, 62])
"""What a k-mer of each standard length holds: 5, 7, 10, Mash's 21 or 31 bases."""
_ODDS = 1 / 99  # of a given k-mer in a random sequence, as Mash advises (Ondov 2016)


def kmer_length(
    size: float,
    collision: float,
    expected_hits: float,
    *,
    rounding: Callable[[float], int] = math.ceil,
) -> int:
    """The shortest k, from 1, with at most `expected_hits` by chance among `size` k-mers.

    With `rounding=math.floor` it is the longest k with at least that many.
    """
    exact = math.log(max(size / expected_hits, 1)) / -math.log(collision)
    return max(1, rounding(round(exact, 9)))  # an exact power must not fall on the wrong side


def _uniform_collision(alphabet: Alphabet) -> float:
    """The chance that two symbols are the same, if the definite ones are equally common."""
    return 1 / max(alphabet.definite, 2)


def distinctive_length(alphabet: Alphabet, size: float) -> int:
    """The shortest k-mer that a random sequence of this size holds once in a hundred."""
    return kmer_length(max(size, 1), _uniform_collision(alphabet), _ODDS)


def standard_lengths(alphabet: Alphabet, sizes: Array, collisions: Array | None = None) -> Array:
    """`distinctive_length` for each size and composition, rounded up to one of a few lengths.

    >>> from seqpat import DNA
    >>> standard_lengths(DNA, np.array([150, 1500, 5e6])).tolist()
    [7, 10, 21]
    """
    uniform = _uniform_collision(alphabet)
    ks = np.ceil(_STANDARD_BITS / -math.log2(uniform)).astype(int)
    exact = np.log(sizes.clip(1) / _ODDS) / -np.log(uniform if collisions is None else collisions)
    return np.asarray(ks[ks[:-1].searchsorted(exact)])


def longest_kmer(alphabet: Alphabet, kinds: float, most: int = 8) -> int:
    """The longest k, up to `most`, for which there are at most so many kinds of k-mer."""
    return min(kmer_length(kinds, _uniform_collision(alphabet), 1, rounding=math.floor), most)
