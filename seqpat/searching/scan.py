"""The local score of every query against every target, in blocks."""

from collections.abc import Iterator
from functools import lru_cache
from math import ceil
from typing import NamedTuple

import numpy as np

from seqpat.alignment import score_ranges
from seqpat.alignment.scheme import SMALL_TABLE, scheme_of
from seqpat.compute import split_by_cost
from seqpat.core import Array, Scoring, SequenceSet
from seqpat.core.arrays import frozen
from seqpat.core.circles import unrolled

_GROUP = 64  # the most targets that share a register, on any CPU
_BLOCK_CELLS = 1 << 31  # a fraction of a second of scoring in bytes
_LONGEST_IN_LANES = 40_000  # past any protein; lanes take a register a symbol, and never pause
_OVERHEAD = 32  # what starting on a sequence costs, in symbols
_PAIR_COST = 3  # a cell takes about this many times as long pair by pair as in a lane
_OVERFLOW = 255  # a score in a byte that may be higher


class Block(NamedTuple):
    """Record numbers. The targets come longest first."""

    queries: Array
    targets: Array
    in_lanes: bool


@lru_cache(maxsize=8)
def _byte_table(scoring: Scoring) -> Array | None:
    """The scores as bytes, if they fit. The last code is padding, which pairs with nothing."""
    size = len(scoring.alphabet)
    if size >= SMALL_TABLE or max(scoring.scaled(scoring.gap_open), abs(scoring.table).max()) > 127:
        return None
    return frozen(np.pad(scoring.table, (0, SMALL_TABLE - size), constant_values=-128).astype("i1"))


def _count_alone(lengths: Array) -> int:
    """How many of the longest targets would leave the lanes idle, and so go pair by pair.

    Lanes start at the first target that has a third of a group at least half as long after it.
    """
    ahead = np.concatenate([lengths[_GROUP // 3 :], np.zeros(_GROUP // 3)])[: len(lengths)]
    fits = (2 * ahead > lengths) & (lengths <= _LONGEST_IN_LANES)
    return int(fits.argmax()) if fits.any() else len(lengths)


def blocks(
    queries: SequenceSet, chosen: Array, targets: SequenceSet, scoring: Scoring
) -> Iterator[Block]:
    """Blocks of a fraction of a second that cover the chosen queries and all targets."""
    if not len(chosen):
        return
    order = np.argsort(-targets.lengths, kind="stable")[: np.count_nonzero(targets.lengths)]
    alone = len(order) if _byte_table(scoring) is None else _count_alone(targets.lengths[order])
    heights = queries.lengths[chosen] + _OVERHEAD
    for in_lanes, records, group in ((False, order[:alone], 1), (True, order[alone:], _GROUP)):
        cost = group if in_lanes else _PAIR_COST
        widths = (targets.lengths[records[::group]] + _OVERHEAD) * cost
        for groups in split_by_cost(widths, _BLOCK_CELLS / heights.sum()):
            part = records[groups.start * group : groups.stop * group]
            for some in split_by_cost(heights, 2 * _BLOCK_CELLS / widths[groups].sum()):
                yield Block(chosen[some], part, in_lanes)


def as_lines(sequences: SequenceSet, others: SequenceSet, scoring: Scoring) -> SequenceSet:
    """With circles unrolled as far as a local path with one of the others could reach."""
    scheme = scheme_of(scoring, "local")  # what its matches gain, a path can spend on gaps
    stretch = 1 + scheme.match / scheme.extension if scheme.extension else len(sequences.codes)
    return unrolled(sequences, ceil(stretch * others.lengths.max(initial=0)))


def _ranges(records: SequenceSet, chosen: Array) -> Array:
    return np.stack([records.offsets[chosen], records.offsets[chosen + 1]], 1)


def block_scores(
    queries: SequenceSet, targets: SequenceSet, scoring: Scoring, block: Block
) -> Array:
    """The scores with a row for each query: in bytes first, and again where those overflow."""
    from seqpat.compute.simd import REGISTER_BYTES, aligned
    from seqpat.searching._lanes import STEP, local_scores

    in_a, in_b = _ranges(queries, block.queries), _ranges(targets, block.targets)
    small = np.full((len(in_a), len(in_b)), _OVERFLOW, np.uint8)
    short = np.diff(in_a)[:, 0] <= _LONGEST_IN_LANES
    if block.in_lanes and short.any() and (table := _byte_table(scoring)) is not None:
        columns = aligned((np.diff(in_b[0])[0] + STEP) * REGISTER_BYTES, np.int8)
        work = aligned((SMALL_TABLE * STEP + 2 * np.diff(in_a[short]).max()) * REGISTER_BYTES, "i1")
        gaps = scoring.scaled(scoring.gap_open), scoring.scaled(scoring.gap_extend)
        out = small[short]
        sides = queries.codes, in_a[short], targets.codes, in_b
        local_scores(table, *gaps, *sides, columns, work, out)
        small[short] = out
    scores = scoring.unscaled(small.astype(np.int64))
    i, j = np.nonzero(small == _OVERFLOW)
    if len(i):
        ranges = np.hstack([in_a[i], in_b[j]])
        scores[i, j] = score_ranges(
            queries.codes, targets.codes, ranges, scoring, mode="local", threads=1
        )
    return scores
