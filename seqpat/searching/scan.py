"""The exhaustive finder: Smith-Waterman scores of every query with every target.

A long record is cut into pieces that fill the lanes and the cores. They overlap by as much as a
local alignment with the other side can span, so each alignment lies whole in one of them.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from seqpat.alignment.circles import transposed
from seqpat.alignment.scheme import scheme_of
from seqpat.compute import require_memory, run_tasks
from seqpat.core import Array, Scoring, SequenceSet, Table
from seqpat.core.arrays import ragged_indices
from seqpat.core.intervals import merged
from seqpat.searching.batch import HIT_BYTES, NO_WINDOWS, Batch
from seqpat.searching.blocks import GROUP, OVERFLOW, Block, Pieces, blocks, byte_scores, pair_scores

_LONG = 1 << 14  # a longer record is cut
_OVERLAPS = 16  # the most that a piece advances by, unless that is under `_LEAST_STEP` symbols
_LEAST_STEP = 4096
_STRETCH = 128  # symbols: how closely the lanes tell where in a piece a hit ends
_ENDLESS = 1 << 40


def reaches(sequences: SequenceSet, scoring: Scoring) -> Array:
    """How much of another record a local alignment with each of these, as A, can span.

    What its matches gain, a path can spend on gaps.
    """
    scheme, lengths = scheme_of(scoring, "local"), sequences.lengths
    if not scheme.extension:
        return np.full(len(sequences), _ENDLESS)
    gains = lengths * scheme.match
    if scoring.matrix is not None:
        gains = sequences.sums(scoring.table.max(axis=1).clip(0)[sequences.codes]).astype(np.int64)
    return np.asarray(lengths + gains // scheme.extension)


def _cut(whole: Pieces, overlap: int) -> Pieces:
    """In whole groups of lanes, if there is enough for that to pay."""
    total, step = int(whole.lengths.sum()), max(_OVERLAPS * overlap, _LEAST_STEP)
    if total >= (GROUP // 3 + 3) * overlap:
        places = GROUP * -(-total // (GROUP * step))
        step = max(-(-total // max(places - len(whole.records), places // 2)), overlap)
    else:
        step = min(step, max(total // 4, 4 * overlap))
    rest = (whole.lengths - overlap).clip(1)
    counts = -(-rest // step)
    owners, k = ragged_indices(counts)
    starts, ends = (rest[owners] * edge // counts[owners] for edge in (k, k + 1))
    ends = np.minimum(ends + overlap, whole.lengths[owners])
    return Pieces(whole.records[owners], whole.starts[owners] + starts, ends - starts)


class _Task(NamedTuple):
    block: Block
    swapped: bool
    """Whether the rows are targets and the columns queries."""
    reaches: Array | None
    """Those of the rows, if the columns are long and hits are to be placed in them."""


def _tiles(
    rows: Pieces, columns: Pieces, scoring: Scoring, swapped: bool, spans: Array | None = None
) -> Iterator[_Task]:
    """The sides change places if only that fills the lanes."""
    if len(columns.records) < min(GROUP // 2, len(rows.records)):
        rows, columns, scoring, swapped, spans = (
            *(columns, rows, transposed(scoring)),
            *(not swapped, None),
        )
    for block in blocks(rows, columns, scoring):
        yield _Task(block, swapped, None if spans is None else spans[block.rows.records])


def _with_long(a: SequenceSet, b: SequenceSet, scoring: Scoring, swapped: bool) -> Iterator[_Task]:
    """Records of a, by powers of two of their lengths, with the long and longer ones of b."""
    if not (long := b.lengths > _LONG).any():
        return
    ranks, others = (np.frexp((side.lengths - 1).clip(1))[1] for side in (a, b))
    spans = reaches(a, scoring)
    for rank in np.unique(ranks).tolist():
        rows = Pieces.whole(a, ranks == rank)
        columns = Pieces.whole(b, long & (others >= rank + swapped))
        if len(rows.records) and len(columns.records):
            pieces = _cut(columns, int(spans[rows.records].max()))
            yield from _tiles(rows, pieces, scoring, swapped, spans)


def _tasks(queries: SequenceSet, targets: SequenceSet, scoring: Scoring) -> Iterator[_Task]:
    rows, columns = (Pieces.whole(side, side.lengths <= _LONG) for side in (queries, targets))
    yield from _tiles(rows, columns, scoring, False)
    yield from _with_long(queries, targets, scoring, False)
    yield from _with_long(targets, queries, transposed(scoring), True)


def _passing(batch: Batch, task: _Task) -> tuple[Array, Array, Array, Array]:
    """Each row and column that may pass, and the span of the column in which its hits end."""
    (rows, columns, in_lanes), order = task.block, -1 if task.swapped else 1
    a, b = (batch.queries.codes, batch.targets.codes)[::order]
    scoring = transposed(batch.scoring) if task.swapped else batch.scoring
    stretch = int(columns.lengths[0])
    if in_lanes:
        stretch = stretch if task.reaches is None else _STRETCH
        small = byte_scores(a, b, scoring, task.block, stretch)
        queries, targets = (rows.records, columns.records)[::order]
        least = batch.least(queries, targets[[batch.target_lengths[targets].argmin()]])
        least = (least * scoring.scale).clip(max=OVERFLOW - 1).astype(np.uint8)
        i, k, j = np.nonzero(small > (least if task.swapped else least[:, None, None]))
        scores = np.where(small[i, k, j] == OVERFLOW, np.inf, small[i, k, j] / scoring.scale)
    else:
        i, k, j = np.indices((len(rows.records), 1, len(columns.records))).reshape(3, -1)
        scores = pair_scores(a, b, scoring, task.block, i, j)
    kept = np.isinf(scores)
    pairs = (rows.records[i[~kept]], columns.records[j[~kept]])[::order]
    kept[~kept] = batch.passes(pairs[0], pairs[1], scores[~kept])
    return i[kept], j[kept], k[kept] * stretch, (k[kept] + 1) * stretch


def _windows(batch: Batch, task: _Task) -> Table:
    (rows, columns, _), order = task.block, -1 if task.swapped else 1
    i, j, starts, ends = _passing(batch, task)
    if task.reaches is not None:
        apart = int(ends.max(initial=0)) + 1
        origins = (i * len(columns.records) + j) * apart
        starts, ends = merged(origins + (starts - task.reaches[i]).clip(0), origins + ends)
        i, j = np.divmod(starts // apart, len(columns.records))
        starts, ends = starts % apart, ends % apart
    rows, columns = rows.take(i), columns.take(j)
    ends = np.minimum(ends, columns.lengths)
    columns = Pieces(columns.records, columns.starts + starts, ends - starts)
    query, target = (rows, columns)[::order]
    in_query = query.ranges.T - batch.queries.offsets[query.records]
    in_target = target.ranges.T - batch.targets.offsets[target.records]
    found = query.records, target.records, *in_target, *in_query, np.full(len(i), np.inf)
    return Table(dict(zip(NO_WINDOWS.columns, found, strict=True)))


def exhaustive(batch: Batch) -> Table:
    """Windows that hold every alignment that passes at face value."""
    tasks = list(_tasks(batch.queries, batch.targets, batch.scoring))
    threads, tables, count = batch.threads, [NO_WINDOWS], 0
    for found in run_tasks(
        _windows, batch, tasks, threads=threads, label="searching", portable=True
    ):
        tables.append(found)
        count += len(found)
        require_memory(count * HIT_BYTES, "so many hits", "lower `evalue` or split the queries")
    return Table.concatenate(tables)
