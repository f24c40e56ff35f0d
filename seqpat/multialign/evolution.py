"""How the members of a family differ: the odds of each pair of symbols, and the weights of gaps."""

from dataclasses import dataclass

import numpy as np

from seqpat.alignment.options import choose_scoring
from seqpat.core import CHAIN4, CHAIN8, DNA, PROTEIN, Array, SequenceSet
from seqpat.core.arrays import frozen
from seqpat.stats.exchanges import protein_odds
from seqpat.stats.karlin import usual_composition

_MOST_KINDS = 127
"""Of symbols. If there are more, the rarer ones share the upper half, and may count as alike."""
_UNCHANGED, _TRANSITIONS = 0.6, 1.7
"""Of other symbols: the share that never mutated, and the rate of A-G and C-T over the others'."""
_LOOPS_TO_CORES, _LOOSENESS = "GPDNSEKQRTAHYMCWLFVI", 1.8
"""Gaps are likelier among the first of these, by up to this many nats."""
_AROUND_A_BORDER = np.array([1, 2, 3, 3, 2, 1]) / 12


@dataclass(frozen=True, eq=False)
class Evolution:
    """Over kinds of symbol, of which the last is the unknown one."""

    kinds: Array
    """The kind of each code of the alphabet."""
    background: Array
    odds: Array
    """How much likelier a pair is in a column than by chance."""
    looseness: Array
    """For each kind, the logarithm of what it does to the weight of a gap nearby."""
    opening: float = 0.04
    extension: float = 0.5
    """A short gap weighs `opening * extension ** length`."""
    long_share: float = 0.03
    long_extension: float = 0.93
    overhang: float = 0.015
    """Of leaving out an end of one side, however long. Less would tear last letters off."""
    local: float = 1e-4
    """Likewise, of both sides."""

    def openings(self, codes: Array) -> Array:
        """For each border between two letters."""
        near = np.convolve(self.looseness[codes], _AROUND_A_BORDER)[3:-3]
        return np.asarray(self.opening * np.exp(near))


def _folded(shares: Array) -> Array:
    """The kind of each definite symbol."""
    if len(shares) <= _MOST_KINDS:
        return np.arange(len(shares))
    ranks, half = np.argsort(np.argsort(-shares, kind="stable")), _MOST_KINDS // 2
    return np.where(ranks < half, ranks, half + ranks % (_MOST_KINDS - half))


def evolution_of(records: SequenceSet) -> Evolution:
    """Ambiguity codes count as unknown."""
    alphabet, shares = records.alphabet, usual_composition(records)
    background = np.bincount(kinds := _folded(shares), shares)
    count = len(background)
    looseness, odds = np.zeros(count + 1), np.ones((count, count))
    if alphabet == PROTEIN:
        odds = protein_odds()
        looseness[alphabet.encode(_LOOPS_TO_CORES)] = np.linspace(_LOOSENESS, -_LOOSENESS, count)
    elif alphabet in (CHAIN4, CHAIN8):
        odds = np.exp(choose_scoring(alphabet).table)
    else:
        if alphabet == DNA:
            odds[[0, 1, 2, 3], [2, 3, 0, 1]] = _TRANSITIONS
        odds = (1 - _UNCHANGED) * odds + np.diag(_UNCHANGED / background)
    odds = np.pad(odds / (background @ odds @ background), (0, 1), constant_values=1)
    kinds = np.pad(kinds, (0, len(alphabet) - len(kinds)), constant_values=count)
    return Evolution(frozen(kinds.astype(np.uint8)), background, odds, looseness)
