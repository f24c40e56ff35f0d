"""Families: pairs are kin if they have a copy in common."""

import numpy as np

from seqpat.core import Array, Matches, Regions, SequenceSet
from seqpat.repeats.places import in_buffer, merged, on_records


def _copies(families: Array, starts: Array, ends: Array) -> tuple[Array, Array, Array]:
    """The family, start and end of each stretch that a family's intervals cover."""
    shift = int(ends.max(initial=0)) + 1
    starts, ends = merged(families * shift + starts, families * shift + ends)
    return starts // shift, starts % shift, ends % shift


def number_families(starts: Array, ends: Array) -> Array:
    """A family for each row of two intervals, from 1 for the one that covers most."""
    from seqpat.repeats._chains import unite

    order, roots = np.argsort(starts.ravel(), kind="stable"), np.arange(len(starts))
    unite(starts.ravel()[order], ends.ravel()[order], order // 2, np.empty_like(order), roots)
    families, starts, ends = _copies(np.repeat(roots, 2), starts.ravel(), ends.ravel())
    sizes = np.bincount(families, ends - starts, len(roots))
    return np.asarray(np.argsort(np.argsort(-sizes, kind="stable"))[roots] + 1)


def family_copies(sequences: SequenceSet, pairs: Matches) -> Regions:
    """The copies of each family that `repeat_pairs` found in these sequences, overlaps merged."""
    starts, ends = np.hstack([in_buffer(sequences, pairs, side) for side in ("a_", "b_")])
    families, starts, ends = _copies(np.tile(pairs.get("family", 1), 2), starts, ends)
    return Regions.on(sequences, on_records(sequences, starts, ends), family=families)
