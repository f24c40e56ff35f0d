"""What records are made of: how varied their symbols are, and which k-mers are in excess."""

import math
from collections.abc import Callable

import numpy as np

from seqpat.core import Array, SequenceSet
from seqpat.errors import DataError

KMER_JOINT = ", "
_NAMED = 3  # as many as a table's cell or a figure's label has room for


def require_definite(records: SequenceSet) -> None:
    if not records.counts[: records.alphabet.definite].any():
        raise DataError("there is nothing to mine: every symbol is unknown, or there are none")


def perplexity(records: SequenceSet) -> float:
    """How many equally common symbols would be as hard to guess; at least 2."""
    counts = records.counts[: records.alphabet.definite]
    shares = counts[counts > 0] / counts.sum()
    return max(2.0, math.exp(-(shares * np.log(shares)).sum()))


def enriched_kmers(
    rows: Array,
    kmers: Array,
    observed: Array,
    expected: Array,
    count: int,
    spell: Callable[[Array], list[str]],
) -> list[str]:
    """For each of `count` rows, the few k-mers that are most in excess of what was expected.

    The four arrays have an entry for each k-mer of each row, in order of the rows.
    """
    ratio = np.maximum(observed / expected, 1)
    excess = observed * np.log(ratio) - observed * (1 - 1 / ratio)
    found: list[list[str]] = [[] for _ in range(count)]
    firsts = np.flatnonzero(np.diff(rows, prepend=-1))
    for _ in range(_NAMED if len(rows) else 0):
        most = np.maximum.reduceat(excess, firsts).repeat(np.diff(firsts, append=len(rows)))
        best = np.flatnonzero((excess == most) & (most > 0))
        best = best[np.diff(rows[best], prepend=-1) > 0]
        distinct, which = np.unique(kmers[best], return_inverse=True)
        texts = spell(distinct)
        for row, k in zip(rows[best].tolist(), which.tolist(), strict=True):
            found[row].append(texts[k])
        excess[best] = 0
    return [KMER_JOINT.join(texts) for texts in found]
