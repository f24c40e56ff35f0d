"""Families: pairs are kin if they have a copy in common, and fragments join their whole."""

import numpy as np

from seqpat.core import Array, Matches, Regions, SequenceLike, SequenceSet
from seqpat.core.intervals import in_buffer, merged, on_records, regions_on
from seqpat.io import as_sets

_TENTHS = np.array([[1], [5], [9]])  # where a copy is probed: its ends are too uncertain
_NESTED = 0.75  # of a family's probes, which lets a few of its copies stand alone


def _copies(families: Array, starts: Array, ends: Array) -> tuple[Array, Array, Array]:
    """The family, start and end of each stretch that a family's intervals cover."""
    shift = int(ends.max(initial=0)) + 1
    starts, ends = merged(families * shift + starts, families * shift + ends)
    return starts // shift, starts % shift, ends % shift


def _by_size(families: Array, starts: Array, ends: Array) -> Array:
    """The rows' families numbered anew, from 0 for the one that covers most."""
    owners, starts, ends = _copies(np.repeat(families, 2), starts.ravel(), ends.ravel())
    sizes = np.bincount(owners, ends - starts)
    return np.asarray(np.argsort(np.argsort(-sizes, kind="stable"))[families])


def _hosts(families: Array, starts: Array, ends: Array) -> Array:
    """For each family, a larger one in whose copies nearly all of its own lie, or else itself."""
    owners, starts, ends = _copies(np.repeat(families, 2), starts.ravel(), ends.ravel())
    inner = starts + (ends - starts) * _TENTHS // 10
    points = np.unique(inner)
    largest = np.empty(len(points), np.int64)
    for owner, first, last in zip(
        owners[::-1], *np.searchsorted(points, (starts, ends))[:, ::-1], strict=True
    ):
        largest[first:last] = owner
    hosts = np.arange(owners.max(initial=-1) + 1)
    around = largest[np.searchsorted(points, inner.ravel())]
    votes = np.tile(owners, len(_TENTHS)) * len(hosts) + around
    votes, counts = np.unique(votes, return_counts=True)
    guests, chosen = np.divmod(votes, len(hosts))
    held = counts >= len(_TENTHS) * _NESTED * np.bincount(owners)[guests]
    for guest, host in zip(guests[held].tolist(), chosen[held].tolist(), strict=True):
        hosts[guest] = hosts[host]
    return hosts


def number_families(starts: Array, ends: Array) -> Array:
    """A family for each row of two intervals, from 1 for the one that covers most."""
    from seqpat.repeats._families import unite

    order, roots = np.argsort(starts.ravel(), kind="stable"), np.arange(len(starts))
    unite(starts.ravel()[order], ends.ravel()[order], order // 2, np.empty_like(order), roots)
    families = _by_size(roots, starts, ends)
    return _by_size(_hosts(families, starts, ends)[families], starts, ends) + 1


def both_copies(sequences: SequenceSet, pairs: Matches) -> Array:
    """The starts and the ends in the set's buffer: of every A, and then of every B."""
    return np.hstack([in_buffer(sequences, pairs, side) for side in ("a_", "b_")])


def family_copies(sequences: SequenceLike, pairs: Matches) -> Regions:
    """The copies of each family that `repeat_pairs` found in these sequences, overlaps merged."""
    (found,) = as_sets(sequences)
    families = np.tile(pairs.get("family", 1), 2)
    families, starts, ends = _copies(families, *both_copies(found, pairs))
    return regions_on(found, on_records(found, starts, ends), family=families)
