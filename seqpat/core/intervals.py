"""Intervals of a set's buffer: as records and coordinates, and what they cover together."""

import numpy as np

from seqpat.core.alphabet import Array
from seqpat.core.sets import SequenceSet
from seqpat.core.tables import Table


def on_records(sequences: SequenceSet, starts: Array, ends: Array) -> tuple[Array, Array, Array]:
    """Intervals of the buffer as `Regions.on` takes them."""
    records = np.searchsorted(sequences.offsets, starts, side="right") - 1
    return records, starts - sequences.offsets[records], ends - sequences.offsets[records]


def in_buffer(sequences: SequenceSet, table: Table, side: str = "") -> tuple[Array, Array]:
    """Where the rows of a result on this set start and end in its buffer."""
    records = table[f"{side}record"]
    shift = sequences.offsets[records] - sequences.starts[records]
    return table[f"{side}start"] + shift, table[f"{side}end"] + shift


def merged(starts: Array, ends: Array) -> tuple[Array, Array]:
    """The intervals in order, with those that overlap joined."""
    order = np.argsort(starts, kind="stable")
    starts, reach = starts[order], np.maximum.accumulate(ends[order])
    apart = np.ones(len(starts) + 1, bool)
    apart[1:-1] = starts[1:] >= reach[:-1]
    return starts[apart[:-1]], reach[apart[1:]]


def covered(starts: Array, ends: Array) -> int:
    """How many positions lie in any of the intervals."""
    starts, ends = merged(starts, ends)
    return int((ends - starts).sum())


def within(positions: Array, starts: Array, ends: Array) -> Array:
    """Whether each of these positions lies in any of the intervals."""
    edges = np.column_stack(merged(starts, ends)).ravel()
    return np.asarray(np.searchsorted(edges, positions, side="right") % 2 == 1)


def flags(length: int, starts: Array, ends: Array) -> Array:
    """Whether each position lies in any of the intervals."""
    edges = np.column_stack(merged(starts, ends)).ravel()
    return np.repeat(np.arange(len(edges) + 1) % 2 == 1, np.diff(edges, prepend=0, append=length))
