"""Circular records as lines, for methods that know only lines."""

from dataclasses import replace
from itertools import starmap

import numpy as np

from seqpat.core.arrays import Array, offsets_of, ragged_indices
from seqpat.core.rotations import least_rotation
from seqpat.core.sets import SequenceSet
from seqpat.core.spelling import joined_spans

_QUICK_ROUNDS = 64  # of ruling out starts in NumPy; only repeats leave several after so many


def least_start(codes: Array) -> int:
    """`least_rotation` of one long circle, for methods that would not otherwise load a kernel."""
    starts = np.flatnonzero(codes == codes.min())
    for step in range(1, _QUICK_ROUNDS):
        following = codes.take(starts + step, mode="wrap")
        if len(starts := starts[following == following.min()]) == 1:
            return int(starts[0])
    return least_rotation(codes.tolist(), 0, len(codes))


def wrapped(values: Array, offsets: Array, before: Array, after: Array) -> Array:
    """Rows end to end, each led by so many of its last values and followed by its first.

    >>> wrapped(np.arange(5), np.array([0, 3, 5]), np.array([1, 0]), np.array([2, 1])).tolist()
    [2, 0, 1, 2, 0, 1, 3, 4, 3]
    """
    rows, k = ragged_indices(before + after)
    k -= before[rows]
    firsts, lasts = offsets[rows], offsets[rows + 1]
    return np.insert(values, np.where(k < 0, firsts, lasts), values[firsts + k % (lasts - firsts)])


def unrolled(sequences: SequenceSet, margin: int | Array) -> SequenceSet:
    """Each circle followed by its first `margin` symbols again, or all of them if it has fewer.

    The parents' lengths stay, so an interval across an origin ends past its parent's length. One
    that starts past it is a copy of an earlier one.

    >>> from seqpat import sequences
    >>> str(unrolled(replace(sequences(["GATTC"]), circular=np.array([True])), 2)[0])
    'GATTCGA'
    """
    if not sequences.circular.any():
        return sequences
    margins = np.minimum(margin, sequences.lengths) * sequences.circular
    return _laps(sequences, np.zeros_like(margins), sequences.lengths + margins, circular=None)


def rotated(sequences: SequenceSet, starts: Array) -> SequenceSet:
    """Each record begun at another of its positions.

    >>> from seqpat import sequences
    >>> str(rotated(sequences(["GATTC"]), np.array([3]))[0])
    'TCGAT'
    """
    return _laps(sequences, starts, sequences.lengths, circular=sequences.circular)


def arc(circle: SequenceSet, start: int, size: int, name: str) -> SequenceSet:
    """A stretch across the origin of a lone circle, as a record of its own with its features."""
    part = rotated(circle, np.array([start]))[0][:size]
    part = replace(part, name=name, circular=False, parent_length=0)
    if features := circle.features_on(circle.names):
        rows, laps = ragged_indices(np.full(len(features), 3))
        features, shifts = features[rows], (laps - 1) * len(circle.codes) - start
        starts, ends = ((features[key] + shifts).clip(0, size) for key in ("start", "end"))
        names = np.full(len(rows), name, object)
        features = features.with_columns(name=names, start=starts, end=ends)[starts < ends]
    return replace(SequenceSet.of([part]), features=features, source=circle.source)


def _laps(
    sequences: SequenceSet, starts: Array, lengths: Array, circular: Array | None
) -> SequenceSet:
    """So many symbols of each record from these starts, on past its end into its beginning."""
    firsts, lasts = sequences.offsets[:-1], sequences.offsets[1:]
    ends = firsts + starts + lengths
    cuts = firsts + starts, np.minimum(ends, lasts), firsts, firsts + np.maximum(ends - lasts, 0)
    spans = list(starmap(slice, np.column_stack(cuts).reshape(-1, 2).tolist()))
    return replace(
        sequences,
        codes=joined_spans(sequences.codes, spans),
        offsets=offsets_of(lengths),
        circular=np.zeros(len(sequences), bool) if circular is None else circular,
        spelling=sequences.spelling and sequences.spelling.picked(spans),
    )
