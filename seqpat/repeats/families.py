"""Families: pairs are kin if they have a copy in common, and fragments join their whole."""

import numpy as np

from seqpat.core import Array, Matches, Regions, SequenceLike, SequenceSet
from seqpat.core.intervals import in_buffer, merged, on_records, regions_on
from seqpat.io import as_sets
from seqpat.repeats.circles import on_laps, spread_offsets

_TENTHS = np.array([[1], [5], [9]])  # where a copy is probed: its ends are too uncertain
_NESTED = 0.75  # of a family's probes, which lets a few of its copies stand alone


def _copies(
    sequences: SequenceSet, families: Array, starts: Array, ends: Array
) -> tuple[Array, Array, Array]:
    """The family, start and end of each stretch that a family's intervals cover."""
    rows, starts, ends = on_laps(sequences, starts.ravel(), ends.ravel())
    shift, origins = 4 * len(sequences.codes) + 1, spread_offsets(sequences)
    starts, ends = merged(families[rows] * shift + starts, families[rows] * shift + ends)
    families, starts, lengths = starts // shift, starts % shift, ends - starts
    records = np.searchsorted(4 * sequences.offsets, starts, side="right") - 1
    starts, laps = starts - origins[records], sequences.lengths[records]
    starts[lengths > 2 * laps] = 0  # all the way round
    own = (starts >= 0) & (starts < laps)
    starts = starts + sequences.offsets[records]
    return families[own], starts[own], (starts + np.minimum(lengths, laps))[own]


def _by_size(sequences: SequenceSet, families: Array, starts: Array, ends: Array) -> Array:
    """The rows' families numbered anew, from 0 for the one that covers most."""
    owners, starts, ends = _copies(sequences, np.repeat(families, 2), starts, ends)
    sizes = np.bincount(owners, ends - starts)
    return np.asarray(np.argsort(np.argsort(-sizes, kind="stable"))[families])


def _hosts(sequences: SequenceSet, families: Array, starts: Array, ends: Array) -> Array:
    """For each family, a larger one in whose copies nearly all of its own lie, or else itself."""
    owners, starts, ends = _copies(sequences, np.repeat(families, 2), starts, ends)
    rows, starts, ends = on_laps(sequences, starts, ends)
    middle = np.cumsum(laps := np.bincount(rows)) - (laps + 1) // 2
    inner = (starts + (ends - starts) * _TENTHS // 10)[:, middle]
    points = np.unique(inner)
    largest = np.empty(len(points), np.int64)
    for owner, first, last in zip(
        owners[rows][::-1], *np.searchsorted(points, (starts, ends))[:, ::-1], strict=True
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


def number_families(sequences: SequenceSet, starts: Array, ends: Array) -> Array:
    """A family for each row of two intervals, from 1 for the one that covers most."""
    from seqpat.repeats._families import unite

    rows, firsts, lasts = on_laps(sequences, starts.ravel(), ends.ravel())
    order, roots = np.argsort(firsts, kind="stable"), np.arange(len(starts))
    unite(firsts[order], lasts[order], rows[order] // 2, np.empty_like(order), roots)
    families = _by_size(sequences, roots, starts, ends)
    return (
        _by_size(sequences, _hosts(sequences, families, starts, ends)[families], starts, ends) + 1
    )


def both_copies(sequences: SequenceSet, pairs: Matches) -> Array:
    """The starts and the ends in the set's buffer: of every A, and then of every B."""
    return np.hstack([in_buffer(sequences, pairs, side) for side in ("a_", "b_")])


def family_copies(sequences: SequenceLike, pairs: Matches) -> Regions:
    """The copies of each family that `repeat_pairs` found in these sequences, overlaps merged."""
    (found,) = as_sets(sequences)
    families = np.tile(pairs.get("family", 1), 2)
    families, starts, ends = _copies(found, families, *both_copies(found, pairs))
    return regions_on(found, on_records(found, starts, ends), family=families)
