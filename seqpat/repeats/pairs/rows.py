"""Pairs as rows: a `ROW` of places in the set's buffer, and whether B is on the reverse strand."""

import numpy as np

from seqpat.compute import require_memory
from seqpat.core import Array, SequenceSet
from seqpat.core.arrays import ragged_indices
from seqpat.core.intervals import merged
from seqpat.repeats.circles import spread_offsets

ROW = A_START, A_END, B_START, B_END, IDENTICAL, COLUMNS = range(6)
REVERSE = len(ROW)
STARTS, ENDS = [A_START, B_START], [A_END, B_END]
NO_PAIRS = np.empty((0, len(ROW) + 1), np.int64)
MAX_INDEL = 64
"""Within one pair; a longer one makes two."""

_ROW_BYTES = 250  # a pair's columns, with the copies that sorting makes
_TOLD, _SLACK = 0.9, 64
"""A pair is told by others if they cover so much of it and leave at most so many symbols."""


def require_room(rows: int) -> None:
    require_memory(rows * _ROW_BYTES, "this many pairs", "raise `min_length` or `min_identity`")


def lengths_of(rows: Array) -> Array:
    """Of each pair's shorter copy."""
    return np.asarray((rows[:, ENDS] - rows[:, STARTS]).min(axis=1))


def in_order(rows: Array) -> Array:
    return np.asarray(rows[np.lexsort(rows[:, [REVERSE, B_START, A_START]].T)])


def distinct(rows: Array) -> Array:
    rows = in_order(rows)
    return np.asarray(rows[np.diff(rows, axis=0, prepend=-1).any(axis=1)])


def _swapped(rows: Array) -> Array:
    return np.hstack([rows[:, [B_START, B_END, A_START, A_END]], rows[:, B_END + 1 :]])


def earlier_first(rows: Array) -> Array:
    return np.where(rows[:, [A_START]] > rows[:, [B_START]], _swapped(rows), rows)


def are_close(sequences: SequenceSet, rows: Array, max_gap: int | None) -> Array:
    """Whether the copies are at most so far apart on one record, either way round a circle."""
    if max_gap is None:
        return np.ones(len(rows), bool)
    a, b = sequences.records_at(rows[:, STARTS]).T
    behind = rows[:, A_START] + sequences.lengths[a] - rows[:, B_END]
    close = (rows[:, B_START] - rows[:, A_END] <= max_gap) & (a == b)
    return np.asarray(close | (behind <= max_gap) & (a == b) & sequences.circular[a])


def _with_twins(sequences: SequenceSet, rows: Array) -> tuple[Array, Array]:
    """The rows on the axis of `spread_offsets`, then their other forms, and the row of each.

    A copy across an origin also lies a lap earlier, and may then be either A or B.
    """
    records = sequences.records_at(rows[:, STARTS])
    laps = sequences.lengths[records] * (rows[:, ENDS] > sequences.offsets[records + 1])
    rows = rows.copy()
    rows[:, : B_END + 1] += (spread_offsets(sequences) - sequences.offsets[:-1])[records].repeat(
        2, 1
    )
    across = np.flatnonzero(laps.any(axis=1))
    twins = np.tile(rows[across], (4, 1))
    back = np.concatenate([laps[across] * sides for sides in ([0, 0], [0, 1], [1, 0], [1, 1])])
    twins[:, : B_END + 1] -= back.repeat(2, axis=1)
    return np.vstack([rows, twins, _swapped(twins)]), np.append(np.arange(len(rows)), [across] * 8)


def _neighbours(rows: Array) -> Array:
    """Each two rows that overlap in A on one strand, on diagonals at most `MAX_INDEL` apart."""
    reverse = rows[:, [REVERSE]]
    b = np.where(reverse, -rows[:, [B_END, B_START]], rows[:, [B_START, B_END]])
    low, high = np.sort(b - rows[:, [A_START, A_END]], axis=1).T
    first = low // MAX_INDEL
    owners, bands = ragged_indices(high // MAX_INDEL + 2 - first)
    bands = 2 * (bands + first[owners]) + reverse[owners, 0]
    order = np.lexsort((rows[owners, A_START], bands))
    owners, bands = owners[order], bands[order]
    found, left, lag = [np.empty((2, 0), np.int64)], np.arange(len(owners)), 1
    while len(left := left[left + lag < len(owners)]):
        overlap = rows[owners[left + lag], A_START] < rows[owners[left], A_END]
        left = left[overlap & (bands[left + lag] == bands[left])]
        found.append(owners[np.stack([left, left + lag])])
        lag += 1
    i, j = both = np.hstack(found)
    return np.asarray(both[:, np.maximum(low[i] - high[j], low[j] - high[i]) <= MAX_INDEL])


def told_once(sequences: SequenceSet, rows: Array) -> Array:
    """In order, without the pairs that lie within longer ones on about the same diagonal."""
    spans = rows[:, ENDS] - rows[:, STARTS]
    keys = *rows[:, ::-1].T, -rows[:, IDENTICAL] / rows[:, COLUMNS], -spans.sum(axis=1)
    rows = rows[np.lexsort(keys)]
    forms, ranks = _with_twins(sequences, rows)
    i, j = _neighbours(forms)
    inner, outer = np.append(i, j), np.append(j, i)
    upright = inner < (len(rows) + len(forms)) // 2  # the swapped forms come last
    inner, outer = (k[upright & (ranks[outer] < ranks[inner])] for k in (inner, outer))
    starts = np.maximum(forms[inner, A_START], forms[outer, A_START]) - forms[inner, A_START]
    ends = np.minimum(forms[inner, A_END], forms[outer, A_END]) - forms[inner, A_START]
    room = int(spans.max(initial=0)) + 1
    starts, ends = merged(ranks[inner] * room + starts, ranks[inner] * room + ends)
    told = np.bincount(starts // room, ends - starts, len(rows))
    lengths = rows[:, A_END] - rows[:, A_START]
    return in_order(rows[told < np.maximum(_TOLD * lengths, lengths - _SLACK)])
