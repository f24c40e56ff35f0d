"""What windows score by chance, given the composition of the two inputs.

A window's score is a sum of independent pair scores, so its distribution is the pair
distribution convolved with itself. Direct convolution keeps the far tail exact.
"""

from dataclasses import dataclass

import numpy as np

from seqpat.core import Array, Scoring

_NEGLIGIBLE = 1e-40
_MOST_VALUES = 256


@dataclass(frozen=True, eq=False)
class Distribution:
    """The score `lowest + k * step` has the probability `odds[k]`."""

    lowest: int
    step: int
    odds: Array

    @property
    def scores(self) -> Array:
        return self.lowest + self.step * np.arange(len(self.odds))

    def __add__(self, other: "Distribution") -> "Distribution":
        odds = np.convolve(self.odds, other.odds)
        first, *_, last = np.flatnonzero(odds > _NEGLIGIBLE).repeat(2).tolist()
        lowest = self.lowest + other.lowest + first * self.step
        return Distribution(lowest, self.step, odds[first : last + 1])

    def __mul__(self, count: int) -> "Distribution":
        """The sum of `count` independent draws."""
        if count == 1:
            return self
        half = self * (count // 2)
        return half + half + self if count % 2 else half + half

    def at_least(self, scores: Array | int) -> Array:
        """The probability of reaching each score."""
        tail = np.append(np.cumsum(self.odds[::-1])[::-1], 0)
        return np.asarray(tail[np.searchsorted(self.scores, scores)])


def _shares(counts: Array) -> Array:
    return counts / counts.sum() if counts.any() else np.full(len(counts), 1 / len(counts))


def coincidence(a_counts: Array, b_counts: Array) -> float:
    """The chance that two symbols are identical."""
    return min(1.0, float(_shares(a_counts) @ _shares(b_counts))) if len(a_counts) else 0.0


def pair_scores(scoring: Scoring, a_counts: Array, b_counts: Array) -> Distribution:
    """The scaled score of one symbol drawn from each composition.

    Fractional matrices with more than 256 possible values are rounded to that many.
    """
    if scoring.matrix is None:
        same = coincidence(a_counts, b_counts)
        return Distribution(0, 1, np.array([1 - same, same]))
    odds = np.outer(_shares(a_counts), _shares(b_counts))
    scores = scoring.table[: len(a_counts), : len(b_counts)][odds > 0].astype(np.int64)
    above = scores - scores.min()
    step = max(int(np.gcd.reduce(above)), -(-int(above.max()) // _MOST_VALUES), 1)
    bins = np.rint(above / step).astype(np.intp)
    return Distribution(int(scores.min()), step, np.bincount(bins, odds[odds > 0]))


def identity_mixture(a_rows: Array, b_rows: Array) -> list[tuple[Distribution, float]]:
    """Pair scores by identity, and their shares of the cells, for records of these compositions.

    Two AT-rich records match by chance far more often than the average of a mixed set suggests.
    """
    cells = np.outer(a_rows.sum(axis=1, dtype=float), b_rows.sum(axis=1, dtype=float)).ravel()
    same = (a_rows.astype(float) @ b_rows.T).ravel()
    kinds = np.rint(100 * same / np.maximum(cells, 1)).astype(np.intp)
    cells, same = np.bincount(kinds, cells), np.bincount(kinds, same)
    odds = np.minimum(same[cells > 0] / cells[cells > 0], 1)
    shares = cells[cells > 0] / max(cells.sum(), 1)
    return [
        (Distribution(0, 1, np.array([1 - p, p])), s) for p, s in zip(odds, shares, strict=True)
    ]


def chance_threshold(windows: list[tuple[Distribution, float]], expect: float) -> int:
    """The lowest score that chance reaches at most `expect` times, among so many such windows.

    Where even the highest score is commoner than that, it is the highest score.
    """
    scores = np.unique(np.concatenate([distribution.scores for distribution, _ in windows]))
    expected = sum(count * distribution.at_least(scores) for distribution, count in windows)
    return int(scores[min(int(np.sum(expected > expect)), len(scores) - 1)])
