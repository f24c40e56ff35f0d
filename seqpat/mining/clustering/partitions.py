"""Divide records into a given number of clusters, or into the number with the best silhouette."""

from collections.abc import Callable

import numpy as np

from seqpat.compute import log, run_tasks, tracked
from seqpat.core import Array
from seqpat.mining.clustering.structure import are_apart, leading_components, silhouettes

LINKAGES = ("average", "complete", "single", "ward")
METHODS = ("kmedoids", "kmeans", *LINKAGES)
_MOST_CLUSTERS = 20  # that `auto` tries, as each count costs a whole division
_NO_STRUCTURE = 0.1  # a mean silhouette that unrelated sequences stay below
_SILHOUETTE_RECORDS = 3000  # that `auto` judges by, since the cost grows as their square
_SURE, _SURER = 1.8, 3
"""How deep the valleys of the best division must be, and those of the many others, in errors."""
_MOST_STARTS, _CELLS_OF_STARTS = 10, 4_000_000  # the larger the input, the fewer starts, down to 2


def _medoids_from(matrix: Array, medoids: Array) -> tuple[float, Array]:
    from seqpat.mining.clustering._medoids import Assignment, swap_pass

    found = Assignment(np.zeros(len(matrix), np.int64), *np.zeros((2, len(matrix))))
    while swap_pass(matrix, medoids, found, np.zeros(len(medoids))):
        pass
    return round(found.first.sum(), 9), found.nearest


def by_medoids(matrix: Array, seed: int, threads: int | None, count: int) -> Array:
    """Row m holds what each record costs if m is its medoid."""
    rng = np.random.default_rng(seed)
    restarts = min(_MOST_STARTS, 2 + _CELLS_OF_STARTS // matrix.size)
    starts = [rng.choice(len(matrix), count, replace=False) for _ in range(restarts)]
    return min(run_tasks(_medoids_from, matrix, starts, threads=threads), key=lambda fit: fit[0])[1]


def by_means(rows: Array, sizes: Array, seed: int, count: int) -> Array:
    from sklearn.cluster import KMeans

    restarts = min(_MOST_STARTS, 2 + _CELLS_OF_STARTS // (2 * rows.shape[0] * rows.shape[1]))
    return np.asarray(
        KMeans(count, n_init=restarts, random_state=seed).fit(rows, None, sizes).labels_
    )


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


def subtree(tree: Array, leaves: Array) -> Array:
    """The linkage matrix that joins these leaves alone, which are numbered in their new order."""
    nodes: dict[int, int] = {}  # the new number of what is left below each old node
    sizes, merges = [1] * len(leaves), []

    def join(a: int | None, b: int, height: float) -> int:
        if a is None:
            return b
        sizes.append(sizes[a] + sizes[b])
        merges.append((a, b, height, sizes[-1]))
        return len(sizes) - 1

    for row, leaf in enumerate(leaves.tolist()):
        nodes[leaf] = join(nodes.get(leaf), row, 0)
    for node, (left, right, height, _) in enumerate(tree.tolist(), len(tree) + 1):
        for child in (int(left), int(right)):
            if child in nodes:
                nodes[node] = join(nodes.get(node), nodes[child], height)
    return np.array(merges, float).reshape(-1, 4)


def largest_first(groups: Array, sizes: Array) -> Array:
    """The same clusters, numbered by falling size."""
    _, firsts, which = np.unique(groups, True, True)
    return np.asarray(np.argsort(np.lexsort((firsts, -np.bincount(which, sizes))))[which])


def centres(space: Array, groups: Array, sizes: Array, *, precomputed: bool) -> Array:
    """Each cluster's medoid, or its row nearest to the mean."""
    found = []
    for members in np.split(np.argsort(groups, kind="stable"), np.bincount(groups).cumsum()[:-1]):
        rows, weights = space[np.ix_(members, members) if precomputed else members], sizes[members]
        if precomputed:
            costs = rows @ weights
        elif isinstance(rows, np.ndarray):
            costs = ((rows - np.average(rows, 0, weights)) ** 2).sum(axis=1)
        else:  # the same less a constant, and without filling the rows
            costs = (rows * rows).sum(axis=1) - 2 * rows @ (weights @ rows) / weights.sum()
        found.append(members[costs.argmin()])
    return np.array(found)


def best_division(
    divide: Callable[[int], Array],
    space: Array,
    rows: Array | None,
    sizes: Array,
    most: int,
    seed: int,
) -> Array:
    """The division with the highest mean silhouette; one cluster if none shows any structure.

    `space` is the distances, or else it is `rows`: the records as numbers, if they are such.
    """
    sample = np.sort(np.random.default_rng(seed).permutation(len(sizes))[:_SILHOUETTE_RECORDS])
    precomputed, top, tried = space is not rows, min(most, len(sizes) - 1), []
    part = space[np.ix_(sample, sample) if precomputed else sample]
    for count in tracked(range(2, min(top, _MOST_CLUSTERS) + 1), None, "trying counts"):
        groups = divide(count)
        widths = silhouettes(part, groups[sample], sizes[sample], precomputed=precomputed)
        if (mean := np.average(widths, weights=sizes[sample])) >= _NO_STRUCTURE:
            tried.append((mean, groups))
    points = None
    if tried and rows is not None:
        points = leading_components(rows[sample], min(top, _MOST_CLUSTERS), seed)
    for rank, (_, groups) in enumerate(sorted(tried, key=lambda fit: -fit[0])):
        errors = _SURER if rank else _SURE
        if points is None or are_apart(points, groups[sample], sizes[sample], errors):
            if len(np.unique(groups)) == _MOST_CLUSTERS < top:
                log.warning("auto tries up to %s clusters, and there may be more", _MOST_CLUSTERS)
            return groups
    log.info("no groups stand apart, so there is one cluster; `clusters` makes any number")
    return np.zeros(len(sizes), int)
