"""The engine that looks at every cell: its lanes, its cost, and its run on a strip."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seqpat.compute import require_memory
from seqpat.compute.simd import aligned
from seqpat.core import Array
from seqpat.core.arrays import frozen
from seqpat.dotmatrix._scan import GROUP, MOST_LANES, RING, Bound, scan
from seqpat.dotmatrix.chance import coincidence
from seqpat.dotmatrix.comparison import Comparison, Sink
from seqpat.stats.distribution import Distribution

_CELL, _BOUNDED_CELL, _DOT = 0.009, 0.004, 0.3
"""Nanoseconds for each byte of a cell's lane, a cell under a bound, and a passing window."""
_FALSE_ALARMS = 1e-7
"""A cell's share of them at which following alarms is still cheap beside the scan."""
_LOOSEST_BOUND = 2e-4
"""The share of bounds that chance may lift to the cut-off. At three times that it gains nothing."""
_FEWEST_BOUNDED_ROWS, _MOST_BOUNDED_COLUMNS = 2000, 1 << 24
"""A bound's scores take 18 bytes a column, and as long to make as some hundreds of rows to scan."""
_LETTERS, _ODD, _UNKNOWN = 4, 16, 17
"""Pairs of the first letters have their own scores. Any other counts two, or if unknown none."""


def _pairs_of(a: Array, known: int) -> Array:
    """A lone unknown symbol passes for the first letter, which can only raise the bound."""
    is_known = a < known
    letters = a * is_known
    pairs = (letters[:-1] * _LETTERS + letters[1:]).astype(np.uint8)
    pairs[np.maximum(letters[:-1], letters[1:]) >= _LETTERS] = _ODD
    pairs[~(is_known[:-1] | is_known[1:])] = _UNKNOWN
    return frozen(pairs)


def _pair_scores(b: Array) -> Array:
    """Its rows are not whole pages apart, as they would then push each other out of the cache."""
    same = (b == np.arange(_LETTERS, dtype=b.dtype)[:, None]).view(np.uint8)
    scores = np.zeros((_UNKNOWN + 1, len(b) + (320 - len(b)) % 4096), np.uint8)
    for pair in range(_ODD):
        first, second = divmod(pair, _LETTERS)
        np.add(same[first, :-1], same[second, 1:], out=scores[pair, : len(b) - 1])
    scores[_ODD] = 2
    return frozen(scores)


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

    @cached_property
    def _groups(self) -> int:
        """As `Bound` has them."""
        a, b, rule = self.comparison.a, self.comparison.b, self.comparison.filter
        groups = -(-(rule.window + GROUP - 1) // GROUP)
        pays = len(a.codes) >= _FEWEST_BOUNDED_ROWS and len(b.codes) <= _MOST_BOUNDED_COLUMNS
        if not (pays and rule.by_identity and groups < RING):
            return 0
        odd = 2 * a.counts[_LETTERS:].sum() / max(1, a.counts.sum())
        cell = Distribution.bernoulli(min(1, coincidence(a.counts, b.counts) + odd))
        return groups if (cell * (groups * GROUP)).at_least(rule.cut) < _LOOSEST_BOUND else 0

    @cached_property
    def _bound(self) -> Bound:
        if not self._groups:
            return Bound(frozen(np.empty(0, np.uint8)), frozen(np.empty((0, 0), np.uint8)), 0)
        plane, known = self.comparison.plane, self.comparison.a.alphabet.known
        return Bound(_pairs_of(plane.a, known), _pair_scores(plane.b), self._groups)

    @property
    def bare_row_cost(self) -> float:
        """Of a row that has no dots."""
        b = self.comparison.b
        size = max(np.dtype(self._lane).itemsize, np.dtype(b.alphabet.dtype).itemsize)
        return (_BOUNDED_CELL if self._groups else _CELL * size) * len(b.codes)

    def row_costs(self, block: int) -> Array:
        """The cost of a row, which is the same in every block."""
        share = max(self.comparison.dot_share, self.comparison.seen_share)
        return np.full(1, self.bare_row_cost + share * len(self.comparison.b.codes) * _DOT)

    def fill(self, sink: Sink) -> None:
        plane, table = self.comparison.plane, self.comparison.table
        excess, done = np.empty(MOST_LANES, self._lane), np.empty(MOST_LANES, np.int64)
        ring = aligned(RING * MOST_LANES, self._lane)
        scan(plane, table, sink, self._profile, self._step, self._bound, ring, excess, done)
