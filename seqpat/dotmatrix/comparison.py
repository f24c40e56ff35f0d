"""One view of each axis under a filter, and the values that pass to and from its kernels."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from seqpat.core import Array
from seqpat.core.arrays import frozen
from seqpat.dotmatrix.filters import Filter
from seqpat.dotmatrix.views import PADDING, View
from seqpat.stats.distribution import Distribution

NO_SCORE = -(1 << 31)
RUN_FIELDS = 5
A_START, B_START, WINDOWS, BEST, IDENTICAL = range(RUN_FIELDS)
"""A run's row: its start in each view, its windows, their best score and its identical pairs."""
SHADE_BITS, LONGEST_STRETCH = 16, (1 << 15) - 1
"""A stretch is packed as its windows, above its score as a share from the cut to a perfect one."""

_PROBED_CELLS, _CELLS_A_PROBED_CELL, _FEWEST_PROBES = 100_000, 20_000, 100
"""Probing takes a millisecond at most, and under a twentieth of the time of a scan."""


class Plane(NamedTuple):
    """Two padded views, and the filter."""

    a: Array
    a_starts: Array
    a_ends: Array
    a_centres: Array
    """For each stretch, what takes a window's start to its centre on the axis."""
    a_length: int
    b: Array
    b_starts: Array
    b_ends: Array
    b_centres: Array
    b_length: int
    window: int
    threshold: int
    perfect: int
    symbols: int
    """The side of the table."""
    changes: Array
    """Empty, and of a type that holds the sum of a register of score changes."""


class Sink(NamedTuple):
    """What one strip of rows yields: the runs that start in it, and the dots that lie in it."""

    first: int
    last: int
    runs: Array
    """Empty if they are not wanted."""
    tally: Array
    """Holds the number of runs, which may pass the room for them."""
    pixels: Array
    """The best score of each pixel, column by column from `left`. Empty if not wanted."""
    stretches: Array
    """Likewise, the longest stretch of passing windows in each pixel, or zero."""
    left: int
    width: int
    height: int


@dataclass(eq=False)
class Comparison:
    a: View
    b: View
    filter: Filter

    @property
    def reverse(self) -> bool:
        return self.a.reverse != self.b.reverse

    @cached_property
    def table(self) -> Array | None:
        """The scores of pairs, or None for identity."""
        return None if self.filter.by_identity else self.filter.scoring.table

    @property
    def perfect(self) -> int:
        """The highest score that a window can have."""
        return self.filter.window * (1 if self.table is None else int(self.table.max()))

    @cached_property
    def plane(self) -> Plane:
        a, b, window, table = self.a, self.b, self.filter.window, self.table
        to_centre = (window - 1) // 2 - PADDING
        return Plane(
            a=a.padded(0 if table is None else None),
            a_starts=frozen(a.starts + PADDING),
            a_ends=frozen(a.ends + PADDING),
            a_centres=frozen(to_centre - a.drifts),
            a_length=a.length,
            b=b.padded(1 if table is None else None),
            b_starts=frozen(b.starts + PADDING),
            b_ends=frozen(b.ends + PADDING),
            b_centres=frozen(to_centre - b.drifts),
            b_length=b.length,
            window=window,
            threshold=self.filter.cut,
            perfect=self.perfect,
            symbols=len(a.alphabet),
            changes=np.empty(0, np.int8 if table is None else np.int32),
        )

    @cached_property
    def chance(self) -> Distribution:
        """What a window scores between unrelated sequences of these compositions."""
        return self.filter.by_chance(self.a, self.b)

    @property
    def dot_share(self) -> float:
        """The share of windows that chance passes."""
        return float(self.chance.at_least(self.filter.cut))

    @cached_property
    def seen_share(self) -> float:
        """The share of windows that pass, among some at random: repeats pass more than chance."""
        a, b, window = self.a.codes, self.b.codes, self.filter.window
        count = min(_PROBED_CELLS, len(a) * len(b) // _CELLS_A_PROBED_CELL) // window
        if count < _FEWEST_PROBES:
            return 0
        rng, cells = np.random.default_rng(0), np.arange(window)
        x, y = (v[rng.integers(len(v) - window + 1, size=(count, 1)) + cells] for v in (a, b))
        return float((self.filter.scoring.pairs(x, y).sum(axis=1) >= self.filter.cut).mean())


def sort_keys(rows: Array, columns: Array) -> Array:
    """One number that orders the cells of a strip by row, then column: lexsort is far slower."""
    return np.asarray((rows - rows.min(initial=1 << 40) << 33) + columns)
