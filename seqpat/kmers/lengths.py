"""The choice of k: a k-mer is as long as it must be for chance to repeat it so often.

Among `size` random k-mers, a given one is expected `size * collision ** k` times, where
`collision` is the chance that two random symbols are the same. Each use states its own target.

>>> kmer_length(5_000_000, collision=1 / 4, expected_hits=0.01)
15
"""

import math
from collections.abc import Callable

from seqpat.core import Alphabet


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
    """The shortest k-mer that a random sequence of this size holds once in a hundred.

    Those are odds of 1 to 99, as Mash advises (Ondov 2016).
    """
    return kmer_length(max(size, 1), _uniform_collision(alphabet), 1 / 99)


def longest_kmer(alphabet: Alphabet, kinds: float, most: int = 8) -> int:
    """The longest k, up to `most`, for which there are at most so many kinds of k-mer."""
    return min(kmer_length(kinds, _uniform_collision(alphabet), 1, rounding=math.floor), most)
