"""The exact distribution of a sum of independent whole scores.

The convolution is direct, since a Fourier transform would lose the far tail, which is the part
that matters.
"""

from dataclasses import dataclass

import numpy as np

from seqpat.core import Array

_NEGLIGIBLE = 1e-40
"""Not even all the cells of a dot plot of two genomes would show a score this rare."""


@dataclass(frozen=True, eq=False)
class Distribution:
    """The score `lowest + k * step` has the probability `pmf[k]`."""

    lowest: int
    step: int
    pmf: Array

    @classmethod
    def bernoulli(cls, chance: float) -> "Distribution":
        """One with this chance, and otherwise zero."""
        return cls(0, 1, np.array([1 - chance, chance]))

    @classmethod
    def of_sum(cls, scores: Array, shares: Array) -> "Distribution":
        """One score from each row, whose columns are drawn with these shares.

        A row's few scores lie far apart, so only they are convolved, and not the zeros between.

        >>> Distribution.of_sum(np.array([[0, 1], [2, 4]]), np.array([0.5, 0.5])).tail.tolist()
        [1.0, 0.75, 0.5, 0.25]
        """
        least, pmf = scores.min(axis=1, keepdims=True), np.ones(1)
        for shifts in (scores - least).tolist():
            longer = np.zeros(len(pmf) + max(shifts))
            for shift, share in zip(shifts, shares.tolist(), strict=True):
                longer[shift : shift + len(pmf)] += share * pmf
            pmf = longer
        return cls(int(least.sum()), 1, pmf)

    def __add__(self, other: "Distribution") -> "Distribution":
        """The sum of a draw from each, without its negligible ends. They have one step."""
        pmf = np.convolve(self.pmf, other.pmf)
        first, last = np.flatnonzero(pmf > _NEGLIGIBLE)[[0, -1]].tolist()
        lowest = self.lowest + other.lowest + first * self.step
        return Distribution(lowest, self.step, pmf[first : last + 1])

    def __mul__(self, count: int) -> "Distribution":
        """The sum of `count` independent draws."""
        if count == 1:
            return self
        half = self * (count // 2)
        return half + half + self if count % 2 else half + half

    @property
    def scores(self) -> Array:
        return self.lowest + self.step * np.arange(len(self.pmf))

    @property
    def tail(self) -> Array:
        """The probability of reaching each of `scores`."""
        return np.cumsum(self.pmf[::-1])[::-1]

    def at_least(self, scores: Array | int) -> Array:
        """The probability of reaching each of these scores."""
        return np.asarray(np.append(self.tail, 0)[np.searchsorted(self.scores, scores)])
