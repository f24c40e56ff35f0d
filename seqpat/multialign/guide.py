"""The order in which members are joined: by weighted average linkage, and for many, part by part.

A guide tree is a row `(left, right)` for each join. Members are numbered first, and then the joins.
Both sides of a join weigh alike, so the last groups are the most distinct, whatever their sizes.
"""

from collections.abc import Callable

import numpy as np

from seqpat.core import Array

_LARGEST_PART, _SEEDS = 1200, 64


def linked(distances: Array, method: str) -> Array:
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    if len(distances) < 2:
        return np.empty((0, 2), np.int64)
    return np.asarray(linkage(squareform(distances, checks=False), method)[:, :2], np.int64)


def guide_tree(count: int, distances: Callable[[Array, Array], Array]) -> Array:
    """Too many members are shared out to the nearest of a few, so the time is near linear."""
    joins: list[Array] = []

    def grow(members: Array) -> int:
        tops = members
        if len(members) > _LARGEST_PART:
            seeds = np.linspace(0, len(members), 2 * _SEEDS + 1).astype(int)[1::2]
            ties = (np.arange(len(members))[:, None] + np.arange(_SEEDS)) % _SEEDS * 1e-9
            nearest = (distances(members, members[seeds]) + ties).argmin(axis=1)
            nearest[seeds] = np.arange(_SEEDS)
            tops = np.array([grow(members[nearest == k]) for k in range(_SEEDS)])
            members = members[seeds]
        nodes = np.append(tops, count + sum(map(len, joins)) + np.arange(len(tops) - 1))
        joins.append(nodes[linked(distances(members, members), "weighted")])
        return int(nodes[-1])

    grow(np.arange(count))
    return np.concatenate(joins)
