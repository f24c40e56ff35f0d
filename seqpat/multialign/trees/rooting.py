"""Choose a tree's root, and the order in which its clades are drawn."""

from typing import NamedTuple

import numpy as np

from seqpat.compute import log
from seqpat.core import Array
from seqpat.core.trees import Branches


class Point(NamedTuple):
    """A place on the branch above a node."""

    node: int
    height: float


def _parents(tree: Branches) -> list[int]:
    parents = np.full(len(tree.lengths), -1)
    parents[tree.children] = np.arange(tree.leaves, len(parents))[:, None]
    return list(parents.tolist())


def _lineage(tree: Branches, node: int) -> list[int]:
    """The node, and its ancestors up to the root."""
    parents, nodes = _parents(tree), [node]
    while parents[nodes[-1]] >= 0:
        nodes.append(parents[nodes[-1]])
    return nodes


def midpoint(tree: Branches) -> Point:
    """Half way between the two leaves that are farthest apart. The deepest leaf is one of them."""
    depths = tree.depths()
    lineage = _lineage(tree, deepest := int(depths[: tree.leaves].argmax()))
    shared = np.zeros(len(depths))
    shared[lineage] = tree.lengths[lineage]
    half = (depths[deepest] + depths - 2 * tree.sums_from_root(shared))[: tree.leaves].max() / 2
    below = depths[deepest] - depths[lineage[:-1]]
    k = max(int(below.searchsorted(half)) - 1, 0)
    return Point(lineage[k], min(half - below[k], tree.lengths[lineage[k]]))


def beside(tree: Branches, outgroup: Array) -> Point:
    """The middle of the branch that best parts the leaves that are flagged from the rest."""
    inside = np.array(tree.upwards(outgroup.astype(int).tolist(), int.__add__))
    astray = (tree.sizes() - 2 * inside + inside[-1])[:-1]
    astray = np.minimum(astray, tree.leaves - astray)
    if astray.min():
        log.warning("no branch parts the outgroup from the rest; the root is on the nearest to it")
    node = int(astray.argmin())
    last = tree.children[-1].tolist()
    if node in last:  # the two are one branch, and one of them has all its length
        node = max(last, key=lambda child: tree.lengths[child])
    return Point(node, tree.lengths[node] / 2)


def rooted_at(tree: Branches, point: Point) -> Branches:
    """The tree hung from this point. Of two clades, the larger is the upper."""
    count, lengths = tree.leaves, tree.lengths.copy()
    below = dict(enumerate(tree.children.tolist(), count))
    *lineage, root = _lineage(tree, point.node)
    (other,) = set(below[root]) - {lineage[-1]}
    path = [*lineage, other]  # the old root is a mere bend in a branch
    lengths[lineage[-1]] += lengths[other]
    lengths[path[1:]] = lengths[path[:-1]]
    lengths[path[:2]] = point.height, lengths[path[1]] - point.height
    for before, node, after in zip(path, path[1:], path[2:], strict=False):
        below[node] = [after if child == before else child for child in below[node]]
    below[root] = path[:2]
    forks = [root]
    for fork in forks:
        forks += [child for child in below[fork] if child >= count]
    old = np.array([*range(count), *reversed(forks)])
    tree = Branches(np.argsort(old)[[below[fork] for fork in reversed(forks)]], lengths[old])
    sizes = tree.sizes()[tree.children]
    turned = np.where(sizes[:, :1] < sizes[:, 1:], tree.children[:, ::-1], tree.children)
    return tree._replace(children=turned)


def unrooted(tree: Branches) -> Branches:
    """With the root slid down to its upper child, where three branches then meet."""
    lengths, ends = tree.lengths.copy(), tree.children[-1]
    lengths[ends] = 0, lengths[ends].sum()
    return tree._replace(lengths=lengths)
