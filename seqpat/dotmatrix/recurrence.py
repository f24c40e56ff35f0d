"""The filter that makes a dot plot of levels a recurrence plot.

Neighbouring measurements are alike, so windows match far more often than shuffled ones would. The
threshold is therefore the score that a set share of the real pairs of windows reach.
"""

import numpy as np

from seqpat.core import Array, Scoring
from seqpat.dotmatrix.filters import LONGEST_WINDOW, check_window, shortest_that_matters
from seqpat.dotmatrix.views import View

_RATE, _LEAST_RATE = 0.05, 0.001  # of the pairs of windows
_MOST_DOTS = 20_000_000  # past them the rate falls, as each pixel is many windows wide
_WINDOWS_AN_AXIS, _SHORTEST = 400, 4
_PAIRS, _AT_ONCE = 20_000, 1 << 20  # that are tried; pairs of symbols scored at a time


def recurrence_window(a: View, b: View) -> int:
    """A few pixels long: it averages noise away, and blurs nothing that would show."""
    usual = max(_SHORTEST, min(len(a.codes), len(b.codes)) // _WINDOWS_AN_AXIS)
    shortest = min(map(shortest_that_matters, (a, b)))
    return max(1, min(usual, shortest // 8, LONGEST_WINDOW))


def _drawn(view: View, window: int, count: int, rng: np.random.Generator) -> Array:
    starts = rng.integers(0, max(len(view.codes) - window, 0) + 1, (count, 1))
    return view.codes.take(starts + np.arange(window), mode="clip")


def recurrence_threshold(a: View, b: View, scoring: Scoring, window: int) -> float:
    check_window(window)
    rate = np.clip(_MOST_DOTS / len(a.codes) / len(b.codes), _LEAST_RATE, _RATE)
    rng, count = np.random.default_rng(0), min(_PAIRS, max(_AT_ONCE // window, 1))
    scores = [
        scoring.pairs(_drawn(a, window, count, rng), _drawn(b, window, count, rng)).sum(axis=1)
        for _ in range(_PAIRS // count)
    ]
    return float(np.quantile(scores, 1 - rate, method="higher")) / scoring.scale
