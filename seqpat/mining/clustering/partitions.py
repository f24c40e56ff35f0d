"""Divide records into a given number of clusters, or into the number with the best silhouette."""

from collections.abc import Callable
from functools import partial

import numpy as np

from seqpat.compute import log, run_tasks, tracked
from seqpat.core import Array

LINKAGES = ("average", "complete", "single", "ward")
METHODS = ("kmedoids", "kmeans", *LINKAGES)
MOST_CLUSTERS = 20
"""That `auto` tries."""
_NO_STRUCTURE = 0.1
_SILHOUETTE_RECORDS = 3000

Divide = Callable[[int], Array]
"""From a number of clusters to the cluster of each record."""


def _medoids_from(matrix: Array, medoids: Array) -> tuple[float, Array]:
    from seqpat.mining.clustering._medoids import swap_pass

    space = np.zeros(len(matrix), np.int64), *np.zeros((2, len(matrix))), np.zeros(len(medoids))
    while swap_pass(matrix, medoids, space):
        pass
    return round(space[1].sum(), 9), space[0]


def by_medoids(matrix: Array, seed: int, threads: int | None, count: int) -> Array:
    rng, restarts = np.random.default_rng(seed), min(10, 2 + 4_000_000 // matrix.size)
    starts = [rng.choice(len(matrix), count, replace=False) for _ in range(restarts)]
    return min(run_tasks(_medoids_from, matrix, starts, threads=threads), key=lambda fit: fit[0])[1]


def by_means(rows: Array, seed: int, count: int) -> Array:
    from sklearn.cluster import KMeans

    restarts = min(10, 2 + 2_000_000 // rows.size)
    return np.asarray(KMeans(count, n_init=restarts, random_state=seed).fit_predict(rows))


def by_tree(tree: Array, count: int) -> Array:
    """The clusters before the last `count - 1` merges, even if merges tie in height."""
    leaves = len(tree) + 1
    owners = np.arange(2 * leaves - 1)
    for merge in reversed(range(leaves - count)):
        owners[tree[merge, :2].astype(int)] = owners[leaves + merge]
    return owners[:leaves]


def linked(matrix: Array, method: str) -> Array:
    """SciPy's linkage matrix."""
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    if len(matrix) < 2:
        return np.empty((0, 4))
    return np.asarray(linkage(squareform(matrix, checks=False), method))


def silhouettes(space: Array, groups: Array, *, precomputed: bool) -> Array:
    """For each record, from -1 to 1: how much nearer it is to its cluster than to the next."""
    from sklearn.metrics import silhouette_samples

    if not 1 < len(np.unique(groups)) < len(groups):
        return np.zeros(len(groups))
    metric = "precomputed" if precomputed else "euclidean"
    return np.asarray(silhouette_samples(space, groups, metric=metric))


def best_division(
    divide: Divide, space: Array, most: int, seed: int, *, precomputed: bool
) -> Array:
    """The division with the highest mean silhouette; one cluster if none shows any structure."""
    sample = np.sort(np.random.default_rng(seed).permutation(len(space))[:_SILHOUETTE_RECORDS])
    part = space[np.ix_(sample, sample)] if precomputed else space[sample]
    widths = partial(silhouettes, part, precomputed=precomputed)
    best, groups, top = 0.0, np.zeros(len(space), int), min(most, len(space) - 1)
    for count in tracked(range(2, min(top, MOST_CLUSTERS) + 1), None, "trying counts"):
        tried = divide(count)
        if (width := widths(tried[sample]).mean()) > best:
            best, groups = width, tried
    if best < _NO_STRUCTURE:
        log.info(
            "no division has a silhouette of %s or more, so there is one cluster", _NO_STRUCTURE
        )
        return np.zeros(len(space), int)
    if len(np.unique(groups)) == MOST_CLUSTERS < top:
        log.warning("auto tries up to %s clusters, and there may be more", MOST_CLUSTERS)
    return groups
