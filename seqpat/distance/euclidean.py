"""The distance between rows of features, in which groups of columns can be weighed."""

from collections.abc import Mapping
from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np

from seqpat.compute import default_threads
from seqpat.core import Array, Features
from seqpat.distance.base import Metric, Tile, TopK, names_only
from seqpat.errors import OptionError

_TREE_ABOVE, _TREE_COLUMNS = 5000, 12
"""A k-d tree is for more rows than this, and no more columns: each weakens its pruning."""
_TREE_QUERIES, _ROWS_PER_ORTHANT = 100, 16
"""A tree repays its building over this many queries. On 6,000 Gaussian rows it beat tiles with 8
columns and lost with 12, so it also needs some rows for each of the 2^columns orthants."""
_ROUNDING = 1e-9  # a spread below this share of a column's values is rounding, and no variation


def column_scales(table: Features, weights: Mapping[str, float] | None = None) -> Array:
    """What to multiply each column by, so that each group's variance is its share of the weight.

    `shape.area` is in the group `shape`; a column without a dot is a group of its own. A group
    weighs 1 unless `weights` says otherwise, and a column that never varies counts for nothing.
    """
    groups, weights = [column.partition(".")[0] for column in table.columns], weights or {}
    if stray := [key for key in weights if key not in groups]:
        known = ", ".join(dict.fromkeys(groups))
        raise OptionError(f"`weight` names {stray[0]!r}, but the table has only {known}")
    shares = np.array([weights.get(group, 1) for group in groups], float)
    if not (np.isfinite(shares).all() and shares.min() >= 0 and shares.any()):
        raise OptionError("weights are zero or more, and at least one is above zero")
    spreads = table.values.std(axis=0)
    varies = spreads > _ROUNDING * np.abs(table.values).max(axis=0)
    group_of = np.unique(groups, return_inverse=True)[1]
    shares *= varies / np.maximum(np.bincount(group_of, varies), 1)[group_of]
    return np.asarray(np.sqrt(shares / (shares.sum() or 1)) / np.where(varies, spreads, 1))


class Euclidean(Metric):
    """The distance between rows, once their columns are multiplied by `scales`."""

    label, takes = "Euclidean distance of standardised features", ("weight",)

    def __init__(self, a: Features, b: Features, scales: Array | float) -> None:
        names = names_only(b)
        super().__init__(names if a is b else names_only(a), names)
        self.scales, self.b_rows = scales, b.values * scales
        self.a_rows = self.b_rows if a is b else a.values * scales

    @classmethod
    def standardised(cls, a: Features, b: Features, weights: Mapping[str, float] | None) -> Self:
        """The root mean square difference, in standard deviations of the columns of `b`."""
        a, spread = a.like(b), b
        if len(b) < 2:  # one row has none
            spread = Features(a.names + b.names, b.columns, np.vstack([a.values, b.values]))
        return cls(a, b, column_scales(spread, weights))

    def with_queries(self, a: Features) -> Self:
        """Other rows against the same `b`, whose tree they share."""
        other = copy(self)
        other.a, other.a_rows, other.tree = names_only(a), a.values * self.scales, self.tree
        return other

    @property
    def tree_pays(self) -> bool:
        """Whether a tree is worth building for these queries alone, whatever the data's shape."""
        filled = len(self.b) >= _ROWS_PER_ORTHANT << self.b_rows.shape[1]
        return bool(filled and len(self.a) >= _TREE_QUERIES)

    @cached_property
    def tree(self) -> Any:
        """A k-d tree of `b`, or None if its shape does not suit one."""
        if len(self.b) <= _TREE_ABOVE or self.b_rows.shape[1] > _TREE_COLUMNS:
            return None
        from scipy.spatial import KDTree

        return KDTree(self.b_rows, balanced_tree=False)

    def from_tree(self, rows: Array, count: int, threads: int | None) -> TopK:
        """The nearest to these rows of `a`, but with ties in any order."""
        workers = threads or default_threads()
        return TopK(*self.tree.query(self.a_rows[rows], range(1, count + 1), workers=workers))

    def effort(self, a_lengths: Array, b_length: int) -> Array:
        return np.full(len(a_lengths), 5.0 + self.b_rows.shape[1])

    def fill(self, tile: Tile, cutoff: float) -> Array:
        from scipy.spatial.distance import cdist

        return np.asarray(cdist(self.a_rows[tile.rows], self.b_rows[tile.columns]))
