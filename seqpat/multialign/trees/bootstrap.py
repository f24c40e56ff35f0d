"""How often each branch comes back when the columns are drawn anew (Felsenstein 1985)."""

import numpy as np

from seqpat.compute import default_threads, run_tasks
from seqpat.compute.machine import memory_limit
from seqpat.core import Array
from seqpat.core.trees import Branches
from seqpat.multialign.trees.joining import bytes_for, neighbour_joining
from seqpat.multialign.trees.sites import Sites

_LEAST_CHANGE = 0.1
"""Substitutions in all the columns. A branch with fewer is how a tie fell, and no evidence."""


def _splits(tree: Branches) -> tuple[Array, Array]:
    """For each node, a 63-bit hash of the split that its branch makes, wherever the root is; and
    the length of the branch."""
    leaves = np.random.default_rng(0).integers(1 << 63, size=tree.leaves).tolist()
    clades, lengths = np.array(tree.upwards(leaves, int.__xor__)), tree.lengths.copy()
    lengths[tree.children[-1:]] = lengths[tree.children[-1:]].sum()
    return np.minimum(clades, clades ^ clades[-1]), lengths


def _replicate(shared: tuple[Sites, Array, int], number: int) -> Array:
    sites, wanted, seed = shared
    triangle, _ = sites.resampled(np.random.default_rng([seed, number])).triangle(1)
    splits, lengths = _splits(neighbour_joining(triangle))
    return np.isin(wanted, splits[lengths * sites.codes.shape[1] > _LEAST_CHANGE])


def supports(
    tree: Branches, sites: Sites, replicates: int, seed: int, threads: int | None
) -> Array:
    """As `Tree.supports`, for a tree whose leaves are the rows of the sites."""
    splits, lengths = _splits(tree)
    room = memory_limit() // 2 // (bytes_for(tree.leaves) + 3 * sites.codes.nbytes)
    threads = max(min(threads or default_threads(), room), 1)
    shared, tasks = (sites, splits, seed), range(replicates)
    found = run_tasks(_replicate, shared, tasks, threads=threads, label="bootstrap")
    counts, sizes = sum(found, np.zeros(len(splits))), tree.sizes()
    telling = (lengths > 0) & (sizes > 1) & (sizes < tree.leaves - 1)
    return np.where(telling, counts / replicates, np.nan)
