"""Collinear chains of anchors: ungapped matches that follow one another in both sequences.

One greedy sweep joins each anchor to the nearest end of a chain, so after sorting the time is
linear. Every anchor is tried, and chains are not scored against each other.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from seqpat.core import Array
from seqpat.core.arrays import offsets_of, ragged_indices


@dataclass(frozen=True, eq=False)
class Chains:
    """Chain k is the rows `(a, b, length)` of `anchors` from `offsets[k]` to the next offset."""

    anchors: Array
    offsets: Array

    @property
    def starts(self) -> Array:
        """A row `(a, b)` for each chain."""
        return self.anchors[self.offsets[:-1], :2]

    @property
    def ends(self) -> Array:
        lasts = self.anchors[self.offsets[1:] - 1]
        return np.asarray(lasts[:, :2] + lasts[:, 2:])

    def select(self, chains: Array) -> Self:
        """The chains with these numbers."""
        sizes = self.offsets[chains + 1] - self.offsets[chains]
        rows, places = ragged_indices(sizes)
        return type(self)(self.anchors[self.offsets[chains][rows] + places], offsets_of(sizes))

    def extended(self, starts: Array, ends: Array) -> Self:
        """With an empty anchor at each of these points, before and after each chain."""
        tips = np.pad(np.stack([starts, ends], 1).reshape(-1, 2), ((0, 0), (0, 1)))
        anchors = np.insert(self.anchors, self.offsets.repeat(2)[1:-1], tips, axis=0)
        return type(self)(anchors, self.offsets + 2 * np.arange(len(self.offsets)))

    def gaps(self) -> Array:
        """What lies between each two anchors of a chain, as `align_ranges` takes it."""
        before, after = self.anchors[:-1], self.anchors[1:]
        ranges = np.stack([before[:, :2] + before[:, 2:], after[:, :2]], -1).reshape(-1, 4)
        return np.delete(ranges, self.offsets[1:-1] - 1, axis=0)


def chain_anchors(
    anchors: Array, *, max_gap: ArrayLike, max_indel: int, groups: ArrayLike = 0
) -> Chains:
    """Chain rows `(a, b, length)`, in positions of two buffers that both rise along a match.

    An anchor joins a chain that ended at most `max_gap` before it, on a diagonal at most
    `max_indel` and `max_gap` away. It is clipped to lie after that chain, and dropped if it lies
    within it. Only anchors of one group, such as a pair of records, are joined. `max_gap` and
    `groups` are one value or one for each anchor. Chains come in the order of their starts.

    >>> anchors = np.array([[0, 0, 10], [5, 90, 10], [12, 15, 10]])
    >>> chain_anchors(anchors, max_gap=20, max_indel=8).ends.tolist()
    [[22, 25], [15, 100]]
    """
    from seqpat.alignment._chaining import link

    order = np.lexsort((anchors[:, 1], anchors[:, 0]))
    anchors = anchors[order].astype(np.int64, copy=False)
    gaps, groups = (
        np.broadcast_to(np.asarray(values, np.int64), len(order))[order]
        for values in (max_gap, groups)
    )
    bands = (anchors[:, 1] - anchors[:, 0]) // max(max_indel, 1)
    bands += 1 - bands.min(initial=0)  # each has a neighbour on both sides
    latest, firsts = np.full(bands.max(initial=0) + 2, -1), np.empty_like(order)
    link(anchors, bands, groups, gaps, max_indel, latest, firsts)
    kept = np.argsort(firsts, kind="stable")[np.count_nonzero(firsts < 0) :]
    return Chains(anchors[kept], np.flatnonzero(np.diff(firsts[kept], prepend=-1, append=-1)))
