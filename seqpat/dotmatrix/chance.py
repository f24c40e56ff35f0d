"""What windows score by chance, given the composition of the two inputs.

A window's score is a sum of independent pair scores, so its distribution is the pair
distribution convolved with itself.
"""

import numpy as np

from seqpat.core import Array, Scoring
from seqpat.stats.distribution import Distribution

HIGHEST_COINCIDENCE = 0.6
"""However plain the composition, windows and k-mers stay short enough to survive a few changes."""
_MOST_VALUES = 256
"""Of a pair's score, which bounds the time that a long window's convolution takes."""
_KINDS_OF_PAIR = 100
"""Pairs of records whose coincidences agree to a percent share one convolution."""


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
        return Distribution.bernoulli(coincidence(a_counts, b_counts))
    pmf = np.outer(_shares(a_counts), _shares(b_counts))
    scores = scoring.table[: len(a_counts), : len(b_counts)][pmf > 0].astype(np.int64)
    above = scores - scores.min()
    step = max(int(np.gcd.reduce(above)), -(-int(above.max()) // _MOST_VALUES), 1)
    bins = np.rint(above / step).astype(np.intp)
    return Distribution(int(scores.min()), step, np.bincount(bins, pmf[pmf > 0]))


def identity_mixture(a_rows: Array, b_rows: Array) -> list[tuple[Distribution, float]]:
    """Pair scores by identity, and their shares of the cells, for records of these compositions.

    Two AT-rich records match by chance far more often than the average of a mixed set suggests.
    """
    cells = np.outer(a_rows.sum(axis=1, dtype=float), b_rows.sum(axis=1, dtype=float)).ravel()
    same = (a_rows.astype(float) @ b_rows.T).ravel()
    kinds = np.rint(_KINDS_OF_PAIR * same / np.maximum(cells, 1)).astype(np.intp)
    cells, same = np.bincount(kinds, cells), np.bincount(kinds, same)
    chances = np.minimum(same[cells > 0] / cells[cells > 0], 1)
    shares = cells[cells > 0] / max(cells.sum(), 1)
    return list(zip(map(Distribution.bernoulli, chances), shares, strict=True))


def chance_threshold(windows: list[tuple[Distribution, float]], expect: float) -> int:
    """The lowest score that chance reaches at most `expect` times, among so many such windows.

    Where even the highest score is commoner than that, it is the highest score.
    """
    scores = np.unique(np.concatenate([distribution.scores for distribution, _ in windows]))
    expected = sum(count * distribution.at_least(scores) for distribution, count in windows)
    return int(scores[min(int(np.sum(expected > expect)), len(scores) - 1)])
