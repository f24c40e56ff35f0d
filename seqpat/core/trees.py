"""The shape of a rooted tree, as `tree` and `cluster` write and draw it. Nothing here recurses."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

import numpy as np

from seqpat.core.arrays import Array

T = TypeVar("T")


class Branches(NamedTuple):
    """Nodes are numbered as in SciPy's linkage: the leaves, then each fork after its children."""

    children: Array
    """A row for each fork, the upper child first. The last fork is the root."""
    lengths: Array
    """Of the branch above each node; 0 for the root."""

    @classmethod
    def of_linkage(cls, linkage: Array) -> "Branches":
        """Two leaves are as far apart as their merge is high."""
        children = linkage[:, :2].astype(np.int64)
        heights = np.concatenate([np.zeros(len(children) + 1), linkage[:, 2] / 2])
        lengths = np.zeros(len(heights))
        lengths[children] = linkage[:, 2:3] / 2 - heights[children]
        return cls(children, lengths)

    @property
    def leaves(self) -> int:
        return len(self.children) + 1

    def upwards(self, values: Iterable[T], join: Callable[[T, T], T]) -> list[T]:
        """A value for each node: these for the leaves, and for a fork its children's joined."""
        found = list(values)
        for upper, lower in self.children.tolist():
            found.append(join(found[upper], found[lower]))
        return found

    def sums_from_root(self, steps: Array) -> Array:
        """For each node, the sum of its own step and those of its ancestors."""
        sums = steps.tolist()
        for fork, (upper, lower) in enumerate(self.children[::-1].tolist(), 1):
            sums[upper] += sums[-fork]
            sums[lower] += sums[-fork]
        return np.array(sums)

    def depths(self) -> Array:
        """How far each node is from the root."""
        return self.sums_from_root(self.lengths)

    def sizes(self) -> Array:
        """How many leaves each node stands for."""
        return np.array(self.upwards([1] * self.leaves, int.__add__))

    def places(self) -> Array:
        """How many leaves are drawn above each node's first one."""
        steps = np.zeros(len(self.lengths), np.int64)
        steps[self.children[:, 1]] = self.sizes()[self.children[:, 0]]
        return self.sums_from_root(steps)

    def order(self) -> Array:
        """The leaves from top to bottom."""
        return np.argsort(self.places()[: self.leaves])
