"""The filter that a window must pass, and how it is chosen where the user leaves it open."""

import math
from dataclasses import dataclass

import numpy as np

from seqpat.core import PROTEIN, Scoring
from seqpat.dotmatrix.chance import (
    HIGHEST_COINCIDENCE,
    chance_threshold,
    coincidence,
    identity_mixture,
    pair_scores,
)
from seqpat.dotmatrix.views import View
from seqpat.errors import OptionError
from seqpat.stats.distribution import Distribution

LONGEST_WINDOW = 10_000
STRICT_WINDOW, STRICT_CUT = 1000, 600
"""A window longer than a satellite's unit or an Alu shows which copies are close kin."""
_ROUND_WINDOWS = (*range(1, 11), 12, 15, 20, 25, 30, 40, 50, 60, 80, 100, 120, 150, 200, 300, 500)
_LARGEST_SCORE = 1 << 30
"""Of a window, so that the difference of two fits the kernels' 32 bits."""
_DISTANT_NATS = 0.35
"""A protein matrix is for distant relatives, whose pairs hold about half a bit."""
_NEGLECTED = 0.05
"""The share of the symbols that may lie in records too short for a chosen window."""


@dataclass(frozen=True)
class Filter:
    """A window passes if its pairs score at least `threshold` together."""

    window: int
    threshold: float
    """Without a matrix it counts identical pairs: the stringency."""
    scoring: Scoring

    def __post_init__(self) -> None:
        check_window(self.window)
        if not math.isfinite(self.threshold):
            raise OptionError("`threshold` is a number")
        if self.by_identity and not 1 <= self.threshold <= self.window:
            raise OptionError(
                f"`stringency` counts identical pairs, from 1 to the window ({self.window}); "
                f"{self.threshold:g} is not one"
            )
        if (
            not self.by_identity
            and int(np.abs(self.scoring.table).max()) * self.window >= _LARGEST_SCORE
        ):
            raise OptionError("the matrix's scores are too large or too fine; round them")

    def __str__(self) -> str:
        if self.by_identity:
            return f"window {self.window:,}, stringency {self.cut:,}"
        return f"window {self.window:,}, threshold {self.threshold:g}, {self.scoring}"

    @property
    def by_identity(self) -> bool:
        return self.scoring.matrix is None

    @property
    def cut(self) -> int:
        """The threshold in the kernels' whole numbers."""
        whole = math.ceil(self.threshold * self.scoring.scale - 1e-9)
        return max(-_LARGEST_SCORE, min(_LARGEST_SCORE, whole))

    def by_chance(self, a: View, b: View) -> Distribution:
        return pair_scores(self.scoring, a.counts, b.counts) * self.window


def check_window(window: int) -> None:
    if window != int(window) or not 1 <= window <= LONGEST_WINDOW:
        raise OptionError(f"`window` is a whole number from 1 to {LONGEST_WINDOW:,}, not {window}")


def shortest_that_matters(view: View) -> int:
    """The shortest of the longest stretches that hold 95% of the symbols."""
    lengths = np.sort(view.ends - view.starts)
    sums = np.cumsum(lengths)
    return int(lengths[np.searchsorted(sums, _NEGLECTED * sums[-1])]) if len(lengths) else 1


def choose_window(views: list[tuple[View, View]], scoring: Scoring, expect: float) -> int:
    """A window that can just tell from chance a similarity halfway between chance and identity.

    Its length is the information that singles out one cell, over the information in one pair.
    """
    a, b = views[0]
    needed = math.log(max(sum(a.windows(1) * b.windows(1) for a, b in views) / expect, 3))
    chance = min(max(coincidence(a.counts, b.counts), 1e-3), HIGHEST_COINCIDENCE)
    similar = (1 + chance) / 2
    gained = similar * math.log(similar / chance) + (1 - similar) * math.log(0.5)
    if scoring.matrix is not None and scoring.alphabet == PROTEIN:
        gained = _DISTANT_NATS
    window = min(_ROUND_WINDOWS, key=lambda size: abs(math.log(size * gained / needed)))
    # A third of a short record shows where it matches, if a perfect window is rare at that size.
    shortest = min(map(shortest_that_matters, (a, b)))
    third = max(size for size in _ROUND_WINDOWS if size <= max(shortest // 3, 1))
    return min(window, shortest, max(third, math.ceil(needed / -math.log(chance))))


def choose_threshold(
    views: list[tuple[View, View]], scoring: Scoring, window: int, expect: float
) -> float:
    """The lowest threshold at which chance prints at most `expect` windows."""
    check_window(window)
    windows = []
    for a, b in views:
        count = a.windows(window) * b.windows(window) or a.windows(1) * b.windows(1)
        parts = identity_mixture(a.compositions, b.compositions) if scoring.matrix is None else []
        parts = parts or [(pair_scores(scoring, a.counts, b.counts), 1)]
        windows += [(scores * window, share * count) for scores, share in parts]
    cut = max(1, chance_threshold(windows, expect))
    return cut if scoring.scale == 1 else cut / scoring.scale
