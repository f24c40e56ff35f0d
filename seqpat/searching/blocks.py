"""The local score of every row against every column, in blocks of a fraction of a second."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from seqpat.alignment import score_ranges
from seqpat.alignment.scheme import SMALL_TABLE
from seqpat.compute import split_by_cost, tracked
from seqpat.core import Array, Scoring, SequenceSet
from seqpat.core.arrays import frozen

GROUP = 64  # the most sequences that share a register, on any CPU
OVERFLOW = 255  # a score in a byte that may be higher
_BLOCK_CELLS = 1 << 31  # a fraction of a second of scoring in bytes
_MOST_ROWS = 1 << 19  # lanes take two registers for each
_MOST_COLUMNS = 1 << 17  # laid out in lanes at once
_OVERHEAD = 32  # what starting on a sequence costs, in symbols
_PAIR_COST = 3  # a cell takes about this many times as long pair by pair as in a lane


class Pieces(NamedTuple):
    """Stretches of records, none of them empty."""

    records: Array
    starts: Array
    """In the buffer."""
    lengths: Array

    @classmethod
    def whole(cls, sequences: SequenceSet, chosen: Array | bool = True) -> "Pieces":
        records = np.flatnonzero(chosen & (sequences.lengths > 0))
        return cls(records, sequences.offsets[records], sequences.lengths[records])

    @property
    def ranges(self) -> Array:
        return np.column_stack([self.starts, self.starts + self.lengths])

    def take(self, rows: Array | slice) -> "Pieces":
        return Pieces(*(column[rows] for column in self))


class Block(NamedTuple):
    """The columns come longest first. In lanes, each has one to itself."""

    rows: Pieces
    columns: Pieces
    in_lanes: bool


@lru_cache(maxsize=8)
def _byte_table(scoring: Scoring) -> Array | None:
    """The scores as bytes, if they fit. The last code is padding, which pairs with nothing."""
    size = len(scoring.alphabet)
    if size >= SMALL_TABLE or max(scoring.scaled(scoring.gap_open), abs(scoring.table).max()) > 127:
        return None
    return frozen(np.pad(scoring.table, (0, SMALL_TABLE - size), constant_values=-128).astype("i1"))


def _count_alone(lengths: Array) -> int:
    """How many of the longest columns would leave the lanes idle, and so go pair by pair.

    Lanes start at the first that has a third of a group at least half as long after it.
    """
    ahead = np.concatenate([lengths[GROUP // 3 :], np.zeros(GROUP // 3)])[: len(lengths)]
    fits = 2 * ahead > lengths
    return int(fits.argmax()) if fits.any() else len(lengths)


def blocks(rows: Pieces, columns: Pieces, scoring: Scoring) -> Iterator[Block]:
    """They cover every pair once."""
    if not len(rows.records):
        return
    order = np.argsort(-columns.lengths, kind="stable")
    fit = _byte_table(scoring) is not None and rows.lengths.max() <= _MOST_ROWS
    alone = _count_alone(columns.lengths[order]) if fit else len(order)
    heights = rows.lengths + _OVERHEAD
    for in_lanes, chosen, group in ((False, order[:alone], 1), (True, order[alone:], GROUP)):
        cost = group if in_lanes else _PAIR_COST
        widths = (columns.lengths[chosen[::group]] + _OVERHEAD) * cost
        for groups in split_by_cost(widths, _BLOCK_CELLS / heights.sum()):
            part = columns.take(chosen[groups.start * group : groups.stop * group])
            for some in split_by_cost(heights, 2 * _BLOCK_CELLS / widths[groups].sum()):
                yield Block(rows.take(some), part, in_lanes)


def byte_scores(a: Array, b: Array, scoring: Scoring, block: Block, stretch: int) -> Array:
    """By row, stretch of so many symbols, and column: the best score that ends there, scaled.

    The block is one of lanes. A lone row may take seconds, and is worked in slabs for Ctrl-C.
    """
    from seqpat.compute.simd import REGISTER_BYTES, aligned
    from seqpat.searching._lanes import STEP, local_scores

    (rows, columns, _), table = block, _byte_table(scoring)
    assert table is not None
    in_a, in_b, width = rows.ranges, columns.ranges, int(columns.lengths[0])
    stretch, slab = -(-stretch // STEP) * STEP, width
    out = np.zeros((len(in_a), -(-width // stretch), len(in_b)), np.uint8)
    gaps = scoring.scaled(scoring.gap_open), scoring.scaled(scoring.gap_extend)
    parts = [slice(0, len(in_b))]
    if len(in_a) == 1 and len(in_b) <= GROUP:
        slab = min(_BLOCK_CELLS // GROUP // int(rows.lengths[0]), _MOST_COLUMNS)
        slab = max(slab // STEP, 1) * STEP
        parts = [slice(k, k + REGISTER_BYTES) for k in range(0, len(in_b), REGISTER_BYTES)]
    laid_out = aligned((min(slab, width) + STEP) * REGISTER_BYTES, np.int8)
    work = aligned((SMALL_TABLE * STEP + 2 * rows.lengths.max()) * REGISTER_BYTES, np.int8)
    calls = [(part, done) for part in parts for done in range(0, columns.lengths[part][0], slab)]
    for part, done in tracked(calls, len(calls), ""):
        window = part.start, done, slab, stretch
        local_scores(table, *gaps, a, in_a, b, in_b[part], window, laid_out, work, out)
    return out


def pair_scores(a: Array, b: Array, scoring: Scoring, block: Block, i: Array, j: Array) -> Array:
    """Those of these rows and columns, however high."""
    ranges = np.hstack([block.rows.ranges[i], block.columns.ranges[j]])
    return score_ranges(a, b, ranges, scoring, mode="local", threads=1)


def all_scores(a: SequenceSet, b: SequenceSet, scoring: Scoring) -> Array:
    """With a row for each record of a: in bytes first, and again where those overflow."""
    scores = np.zeros((len(a), len(b)))
    for block in blocks(Pieces.whole(a), Pieces.whole(b), scoring):
        rows, columns = block.rows.records, block.columns.records
        small = np.full((len(rows), len(columns)), OVERFLOW)
        if block.in_lanes:
            small[:] = byte_scores(a.codes, b.codes, scoring, block, len(b.codes))[:, 0]
        scores[np.ix_(rows, columns)] = scoring.unscaled(small)
        i, j = np.nonzero(small == OVERFLOW)
        scores[rows[i], columns[j]] = pair_scores(a.codes, b.codes, scoring, block, i, j)
    return scores
