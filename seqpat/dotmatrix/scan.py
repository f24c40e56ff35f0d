"""The engine that looks at every cell: its lanes, its cost, and its run on a strip."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seqpat.compute import require_memory
from seqpat.core import Array
from seqpat.core.arrays import frozen
from seqpat.dotmatrix._scan import MOST_LANES, scan
from seqpat.dotmatrix.comparison import Comparison, Sink

_CELL, _DOT = 0.009, 0.3
"""Nanoseconds for each byte of a cell's lane, and for a window that passes."""
_FALSE_ALARMS = 1e-7
"""A cell's share of them at which following alarms is still cheap beside the scan."""


@dataclass(eq=False)
class Scan:
    comparison: Comparison

    @cached_property
    def _step(self) -> int:
        """The most that a window's score can rise as it moves by one cell."""
        table = self.comparison.table
        return 1 if table is None else max(1, int(table.max(initial=0) - table.min(initial=0)))

    @cached_property
    def _lane(self) -> type[np.unsignedinteger]:
        """The narrowest type in which chance seldom raises a false alarm."""
        chance, cut = self.comparison.chance, self.comparison.filter.cut
        for lane in (np.uint8, np.uint16):
            size = int(np.iinfo(lane).max) + 1
            alarms = ((chance.scores - cut) % size < self._step) & (chance.scores < cut)
            if 2 * self._step < size and chance.pmf[alarms].sum() < _FALSE_ALARMS:
                return lane
        return np.uint32

    @cached_property
    def _profile(self) -> Array | None:
        """The score of each symbol of A against each position of B."""
        if (table := self.comparison.table) is None:
            return None
        plane = self.comparison.plane
        kind = np.int8 if self._step <= np.iinfo(np.int8).max else np.int32
        rows = table[: int(plane.a.max()) + 1].astype(kind)
        cure = "put the longer input first, or give `stringency`"
        require_memory(2 * len(rows) * len(plane.b) * rows.itemsize, "scoring by a matrix", cure)
        return frozen(rows.take(plane.b, axis=1))

    @property
    def bare_row_cost(self) -> float:
        """Of a row that has no dots."""
        b = self.comparison.b
        size = max(np.dtype(self._lane).itemsize, np.dtype(b.alphabet.dtype).itemsize)
        return _CELL * size * len(b.codes)

    def row_costs(self, block: int) -> Array:
        """The cost of a row, which is the same in every block."""
        share = max(self.comparison.dot_share, self.comparison.seen_share)
        return np.full(1, self.bare_row_cost + share * len(self.comparison.b.codes) * _DOT)

    def fill(self, sink: Sink) -> None:
        plane, table = self.comparison.plane, self.comparison.table
        excess, done = np.empty(MOST_LANES, self._lane), np.empty(MOST_LANES, np.int64)
        scan(plane, table, sink, self._profile, self._step, excess, done)
