"""Paths as arrays of runs, each `length << 2 | kind`, and what follows from them."""

from itertools import pairwise
from typing import Any

import numpy as np

from seqpat.alignment.scheme import ONLY_A, ONLY_B, SAME
from seqpat.compute import split_by_cost
from seqpat.core import Array
from seqpat.core.arrays import offsets_of

_BATCH = 1 << 16  # runs that are spelled at once
_LETTERS = "=XID"
_OPERATIONS = np.array([f"{run >> 2}{_LETTERS[run & 3]}" for run in range(1024)], object)
"""Nearly all runs are shorter than 256, and those are spelled once."""


def _operations(runs: Array) -> list[str]:
    operations: list[str] = _OPERATIONS.take(runs, mode="clip").tolist()
    for k in (runs >= len(_OPERATIONS)).nonzero()[0].tolist():
        operations[k] = f"{(run := runs.item(k)) >> 2}{_LETTERS[run & 3]}"
    return operations


def cigar(runs: Array) -> str:
    """A path as SAM writes it, with a as the query: `I` is a symbol of a alone, `D` of b alone."""
    return "".join(_operations(runs))


def cigars(runs: Array, offsets: Array) -> list[str]:
    """The CIGAR of each of many paths that lie end to end."""
    found: list[str] = []
    for batch in split_by_cost(np.diff(offsets), _BATCH):
        borders = offsets[batch.start : batch.stop + 1]
        operations = _operations(runs[borders[0] : borders[-1]])
        found += ["".join(operations[a:b]) for a, b in pairwise((borders - borders[0]).tolist())]
    return found


def flip(runs: Array) -> Array:
    """The same path with the two sequences swapped."""
    return np.asarray(runs ^ (runs >> 1 & 1))


def counts(runs: Array) -> tuple[int, int]:
    """The number of identical columns, and of all columns."""
    return int((runs[runs & 3 == SAME] >> 2).sum()), int((runs >> 2).sum())


def positions(runs: Array) -> tuple[Array, Array, Array]:
    """For each column: its kind, and how many symbols of a and of b lie before it."""
    kinds = np.repeat(runs & 3, runs >> 2)
    in_a, in_b = kinds != ONLY_B, kinds != ONLY_A
    return kinds, np.cumsum(in_a) - in_a, np.cumsum(in_b) - in_b


def segments(runs: Array, offsets: Array) -> tuple[Array, Array]:
    """Rows `(a, b, length)` of each run of pairs in many paths, and where each path's begin."""
    kinds, lengths, paired = runs & 3, runs >> 2, runs & 3 < ONLY_A
    starts = [offsets_of(lengths * (kinds != alone)) for alone in (ONLY_B, ONLY_A)]
    places = [side[:-1] - side[offsets[:-1]].repeat(np.diff(offsets)) for side in starts]
    return np.column_stack([*places, lengths])[paired], offsets_of(paired)[offsets]


def begun_at(runs: Array, place: int) -> tuple[Array, int, int]:
    """A closed path begun at this offset in a, or else where the gap that holds it opens.

    Also the offsets in a and in b of that beginning.
    """
    kinds, i, j = positions(runs)
    first = int(i.searchsorted(place, "right")) - 1
    while first and kinds[first] == kinds[first - 1] == ONLY_A:
        first -= 1
    kinds = np.roll(kinds, -first)
    edges = np.flatnonzero(np.diff(kinds, prepend=-1, append=-1))
    return np.diff(edges) << 2 | kinds[edges[:-1]], int(i[first]), int(j[first])


def mirrored(start: Any, end: Any, length: Any) -> tuple[Any, Any]:
    """Spans as the other strand counts them. One across an origin still starts within."""
    length = length * (1 + (end > length))
    return length - end, length - start


def corners(runs: Array) -> Array:
    """The offsets in a and in b, as two rows, of the path's two ends and of each of its turns."""
    kinds, lengths = runs & 3, runs >> 2
    moves = np.stack([lengths * (kinds != ONLY_B), lengths * (kinds != ONLY_A)])
    turns = np.diff(np.maximum(kinds, 1), prepend=-1, append=-2) != 0
    return np.asarray(np.pad(moves.cumsum(axis=1), ((0, 0), (1, 0)))[:, turns])
