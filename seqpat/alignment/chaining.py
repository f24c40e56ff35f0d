"""Collinear chains of anchors: matches that follow one another in both sequences.

A chain scores the weights of its anchors, less a cost for each step between them that grows with
the logarithm of its indel, so long gaps are cheap (as in minimap2; Li 2018). Each anchor tries a
fixed number of others, which makes the time linear after sorting.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from seqpat.core import Array
from seqpat.core.arrays import frozen, offsets_of, ragged_indices


@dataclass(frozen=True, eq=False)
class Chains:
    """Chain k is the rows `(a, b, length)` of `anchors` from `offsets[k]` to the next offset."""

    anchors: Array
    offsets: Array
    scores: Array

    @classmethod
    def of(cls, anchors: Array) -> Self:
        """Each anchor as a chain of its own."""
        return cls(anchors, np.arange(len(anchors) + 1), np.zeros(len(anchors)))

    @classmethod
    def joined(cls, parts: Sequence["Chains"]) -> Self:
        """The chains of each part in turn."""
        anchors, sizes, scores = zip(*((p.anchors, p.sizes, p.scores) for p in parts), strict=True)
        offsets = offsets_of(np.concatenate(sizes))
        return cls(np.concatenate(anchors), offsets, np.concatenate(scores))

    def __len__(self) -> int:
        return len(self.scores)

    @property
    def sizes(self) -> Array:
        return np.diff(self.offsets)

    @property
    def starts(self) -> Array:
        """A row `(a, b)` for each chain."""
        return self.anchors[self.offsets[:-1], :2]

    @property
    def ends(self) -> Array:
        lasts = self.anchors[self.offsets[1:] - 1]
        return np.asarray(lasts[:, :2] + lasts[:, 2:])

    @cached_property
    def pairs_before(self) -> Array:
        """For each anchor, how many pairs of symbols all earlier ones hold; and then all do."""
        return offsets_of(self.anchors[:, 2])

    @property
    def pairs(self) -> Array:
        """How many pairs of symbols each chain holds."""
        return np.diff(self.pairs_before[self.offsets])

    def sums(self, values: Array) -> Array:
        """For each chain, the sum of values that lie as the anchors do."""
        return np.diff(offsets_of(values)[self.offsets])

    def select(self, chains: Array) -> Self:
        """The chains with these numbers."""
        sizes = self.sizes[chains]
        rows, places = ragged_indices(sizes)
        anchors = self.anchors[self.offsets[chains][rows] + places]
        return type(self)(anchors, offsets_of(sizes), self.scores[chains])

    def cut(self, starts: Array, ends: Array) -> Self:
        """Parts of chains, counted as `pairs_before` does, each with its share of the score."""
        before = self.pairs_before
        firsts, stops = before.searchsorted(starts, "right") - 1, before.searchsorted(ends)
        rows, places = ragged_indices(stops - firsts)
        taken = firsts[rows] + places
        head = np.maximum(starts[rows] - before[taken], 0)
        anchors = self.anchors[taken]
        anchors[:, :2] += head[:, None]
        anchors[:, 2] = np.minimum(ends[rows], before[taken + 1]) - before[taken] - head
        chains = self.offsets.searchsorted(firsts, "right") - 1
        scores = self.scores[chains] * (ends - starts) / self.pairs[chains]
        return type(self)(anchors, offsets_of(stops - firsts), scores)

    def pairs_until(self, chains: Array, side: int, positions: Array) -> Array:
        """Where each of these chains reaches a position in a or b, counted as `pairs_before`."""
        low, high = self.offsets[chains], self.offsets[chains + 1]
        while (high - low > 1).any():
            past = self.anchors[middle := (low + high) // 2, side] > positions
            low, high = np.where(past, low, middle), np.where(past, middle, high)
        inside = (positions - self.anchors[low, side]).clip(0, self.anchors[low, 2])
        return np.asarray(self.pairs_before[low] + inside)

    def shifted(self, shifts: Array) -> Self:
        """Each chain moved by its row `(a, b)`."""
        moves = np.pad(shifts, ((0, 0), (0, 1))).repeat(self.sizes, axis=0)
        return replace(self, anchors=self.anchors + moves)

    def skipped(self) -> Array:
        """For each anchor, the symbols `(a, b)` since the one before it in its chain."""
        gaps = np.zeros((len(self.anchors), 2), np.int64)
        gaps[1:] = np.diff(self.anchors[:, :2], axis=0) - self.anchors[:-1, 2:]
        gaps[self.offsets[:-1]] = 0
        return gaps


def link_boxes(
    corners: Array,
    weights: ArrayLike,
    *,
    max_gap: ArrayLike,
    max_indel: int,
    opening: int,
    groups: ArrayLike = 0,
) -> tuple[Array, Array, Array]:
    """Chain rows `(a_start, b_start, a_end, b_end)`, as `chain_anchors` does its anchors.

    Returns the rows' numbers chain by chain, where each chain begins among them, and its score.
    """
    from seqpat.alignment._chaining import Boxes, link

    count, order = len(corners), np.argsort(corners[:, 0], kind="stable")
    each_weight, each_group, each_gap = (
        frozen(np.broadcast_to(values, count).take(order).astype(np.int64, copy=False))
        for values in (weights, groups, max_gap)
    )
    corners = frozen(corners.take(order, axis=0))
    boxes = Boxes(corners, each_weight, each_group, each_gap, max_indel, opening)
    latest, work = np.full(2 << count.bit_length(), -1), np.empty((4, count), np.int64)
    chains, totals = np.empty(count, np.int64), np.empty(count, np.int64)
    totals = totals[: link(boxes, latest, work, chains, totals)]
    return order[np.argsort(chains, kind="stable")], offsets_of(np.bincount(chains)), totals


def chain_anchors(
    anchors: Array,
    *,
    max_gap: ArrayLike,
    max_indel: int,
    opening: int,
    weights: ArrayLike | None = None,
    groups: ArrayLike = 0,
) -> Chains:
    """Chain rows `(a, b, length)`, in positions of two buffers that both rise along a match.

    An anchor weighs its length unless `weights` are given. It may follow one of its own group,
    such as a pair of records, that ended at most `max_gap` before it, on a diagonal at most
    `max_indel` and `max_gap` away. Changing diagonal costs `opening` and more. Anchors are clipped
    so as not to overlap, and chains come in the order of their starts in a.

    >>> anchors = np.array([[0, 0, 10], [5, 90, 10], [12, 15, 10]])
    >>> chain_anchors(anchors, max_gap=20, max_indel=8, opening=4).ends.tolist()
    [[22, 25], [15, 100]]
    """
    corners = np.hstack([anchors[:, :2], anchors[:, :2] + anchors[:, 2:]], dtype=np.int64)
    weights = anchors[:, 2] if weights is None else weights
    rows, offsets, scores = link_boxes(
        corners, weights, max_gap=max_gap, max_indel=max_indel, opening=opening, groups=groups
    )
    chains = Chains(anchors.take(rows, axis=0).astype(np.int64, copy=False), offsets, scores)
    overlaps = np.maximum(-np.minimum(*chains.skipped().T), 0)
    return replace(chains, anchors=chains.anchors + overlaps[:, None] * np.array([1, 1, -1]))
