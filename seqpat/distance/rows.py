"""The distance between rows of features, in which groups of columns can be weighed."""

from collections.abc import Mapping

import numpy as np

from seqpat.core import BITS, Array, Features, SequenceSet
from seqpat.distance.tiles import Metric, Tile
from seqpat.errors import OptionError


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
    varies = spreads > 1e-9 * np.abs(table.values).max(axis=0)
    group_of = np.unique(groups, return_inverse=True)[1]
    shares *= varies / np.maximum(np.bincount(group_of, varies), 1)[group_of]
    return np.asarray(np.sqrt(shares / (shares.sum() or 1)) / np.where(varies, spreads, 1))


def _names_only(table: Features) -> SequenceSet:
    return SequenceSet(np.empty(0, np.uint8), np.zeros(len(table) + 1), BITS, table.names)


class Euclidean(Metric):
    """The root mean square difference, in standard deviations of the columns of `b`."""

    label = "Euclidean distance of standardised features"

    def __init__(
        self, a: Features, b: Features, *, weight: Mapping[str, float] | None = None
    ) -> None:
        super().__init__(_names_only(a), _names_only(b))
        a = a.like(b)
        both = Features(a.names + b.names, b.columns, np.vstack([a.values, b.values]))
        scales = column_scales(b if len(b) > 1 else both, weight)  # one row has no spread
        self.a_rows, self.b_rows = a.values * scales, b.values * scales

    def effort(self, a_lengths: Array, b_length: int) -> Array:
        return np.full(len(a_lengths), 5.0 + self.b_rows.shape[1])

    def fill(self, tile: Tile, cutoff: float) -> Array:
        from scipy.spatial.distance import cdist

        return np.asarray(cdist(self.a_rows[tile.rows], self.b_rows[tile.columns]))
