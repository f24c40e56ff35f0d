"""Index the words, share out their pairs as tasks, and gather the tiles that pass."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from seqpat.alignment.scheme import SMALL_TABLE
from seqpat.compute import require_memory, run_tasks, split_by_cost
from seqpat.core import DNA, Array, Table
from seqpat.core.arrays import frozen
from seqpat.kmers import PositionIndex
from seqpat.searching.batch import NO_WINDOWS, Batch
from seqpat.searching.fast.layout import Layout
from seqpat.searching.fast.sieve import TUNINGS, Sieve
from seqpat.searching.fast.windows import windows_of
from seqpat.searching.scan import exhaustive

if TYPE_CHECKING:
    from seqpat.searching.fast._tiles import Tiles

_INDEXED = 1 << 22  # symbols of the queries in one index
_TASK_BASES, _TASK_CELLS = 1 << 19, 1 << 36  # a small fraction of a second
_FIRST_SLOTS = 1 << 16
_TILE_BYTES = 32  # as they are joined and sorted


class _Job(NamedTuple):
    sieve: Sieve
    a: Layout
    b: Layout
    in_a: list[PositionIndex]
    in_b: PositionIndex | None
    """Only proteins are indexed on both sides."""


class _Task(NamedTuple):
    part: int
    """Which index of the queries."""
    span: tuple[int, int]
    """Of positions in the targets' DNA, or of words of amino acids."""


def _tasks(job: _Job) -> Iterator[_Task]:
    for part, index in enumerate(job.in_a):
        if job.in_b is None:
            end = int(job.b.ends[-1])
            for start in range(0, end, _TASK_BASES):
                yield _Task(part, (start, min(start + _TASK_BASES, end)))
        else:
            costs = np.diff(job.in_b.starts[:-1]) * float(len(index.positions))
            yield from (_Task(part, (k.start, k.stop)) for k in split_by_cost(costs, _TASK_CELLS))


def _seed_bases(job: _Job, task: _Task, tiles: "Tiles") -> None:
    from seqpat.searching.fast._bases import look_up
    from seqpat.searching.fast._tiles import SEEDS
    from seqpat.searching.fast._words import words

    listed, seeds = words(job.sieve, job.b.codes, *task.span), np.empty(SEEDS, np.int64)
    look_up(job.sieve, job.a, job.b, job.in_a[task.part], listed, seeds, tiles)


def _seed_proteins(job: _Job, task: _Task, tiles: "Tiles") -> None:
    """The side with more words goes in the lanes. The seeds are the same either way."""
    from seqpat.searching.fast._proteins import Room, Side, pair_words

    sieve, a, b, in_a, in_b = job
    assert in_b is not None
    turned = frozen(sieve.table.reshape(-1, SMALL_TABLE).T.ravel())
    sides = Side(a.codes, in_a[task.part], sieve.table, 32), Side(b.codes, in_b, turned, 0)
    few, many = sorted(sides, key=lambda side: len(side.words.positions))
    pair_words(sieve, a, b, few, many, task.span, Room.beside(few), tiles)


def _tiles(job: _Job, task: _Task) -> Array:
    from seqpat.searching.fast._tiles import Tiles

    size = _FIRST_SLOTS
    while True:
        tiles = Tiles(np.zeros(size, np.int64), np.zeros(1, np.int64))
        (_seed_bases if job.in_b is None else _seed_proteins)(job, task, tiles)
        if 2 * tiles.used[0] <= size:
            return np.asarray(tiles.slots[tiles.slots > 0])
        size *= 8
        _require_room(size)


def _require_room(tiles: int) -> None:
    require_memory(tiles * _TILE_BYTES, "so many hits", "lower `evalue` or split the queries")


def _round_seeds(batch: Batch) -> Iterator[Table]:
    from seqpat.searching.fast._words import index_words

    sieve, a, b = Sieve.of(batch), Layout.of(batch.queries), Layout.of(batch.targets)
    in_a = [index_words(sieve, a, part) for part in split_by_cost(batch.queries.lengths, _INDEXED)]
    in_b = None if batch.scoring.alphabet == DNA else index_words(sieve, b, slice(None))
    job, parts, count = _Job(sieve, a, b, in_a, in_b), [], 0
    for tiles in run_tasks(
        _tiles, job, list(_tasks(job)), threads=batch.threads, label="seeding", portable=True
    ):
        parts.append(tiles)
        _require_room(count := count + len(tiles))
    return windows_of(a, b, np.concatenate(parts), TUNINGS[batch.scoring.alphabet].reach)


def _in_full(batch: Batch, queries: Array, targets: Array) -> Table:
    some = replace(
        batch,
        queries=batch.queries.select(queries),
        targets=batch.targets.select(targets),
        query_lengths=batch.query_lengths[queries],
        target_lengths=batch.target_lengths[targets],
    )
    found = exhaustive(some)
    return found.with_columns(query=queries[found["query"]], target=targets[found["target"]])


def seeded(batch: Batch) -> Table:
    """Windows that hold most alignments that pass. A query's are the same among any others."""
    least, tables = TUNINGS[batch.scoring.alphabet].shortest, [NO_WINDOWS]
    m, n = batch.queries.lengths, batch.targets.lengths
    for pair in ((m < least, n > 0), (m >= least, n < least)):
        if all(side.any() for side in pair):
            tables.append(_in_full(batch, *map(np.flatnonzero, pair)))
    if (m >= least).any() and (n >= least).any():
        tables.extend(_round_seeds(batch))
    return Table.concatenate(tables)
