"""Three questions for any metric: every distance, the nearest records, and the close pairs.

The table of distances is cut into tiles. Each is a short task, which keeps only what was asked.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from seqpat.compute import log, require_memory, run_tasks, split_by_cost
from seqpat.core import Array, Table
from seqpat.core.options import at_least
from seqpat.distance.base import NO_RECORD, Metric, Tile, TopK
from seqpat.distance.euclidean import Euclidean

T = TypeVar("T")

_TASK_NANOSECONDS = 5e7  # long beside the cost of a task, and short for Ctrl-C to wait
_TASK_VALUES = 1 << 18  # 2 MB, which are still in the cache when they are put in place
_FEWEST_ROWS = 16  # that share the work of preparing a tile's columns
_BYTES_PER_PAIR = 120  # a row of a list, with the copies that joining and sorting it make
_FARTHEST = float(np.finfo(float).max)  # no cutoff; infinity marks the pairs that are not wanted
_TREE_ROWS = 1 << 17  # queries for one call of a tree, which Ctrl-C has to wait for
_TIE_REACH = 32  # how many records past the last one wanted a tree is asked for, to settle a tie


class Bounds(NamedTuple):
    """Where a tile lies among the ordered rows and columns."""

    top: int
    bottom: int
    left: int
    right: int


@dataclass(frozen=True)
class Tiling:
    """Records in order of length, so that those which share a register end together."""

    metric: Metric
    rows: Array
    columns: Array
    mirrored: bool
    """Whether only the pairs above the diagonal are computed."""

    @classmethod
    def of(cls, metric: Metric, *, within: bool) -> "Tiling":
        rows, columns = (np.argsort(s.lengths, kind="stable") for s in (metric.a, metric.b))
        return cls(metric, rows, columns, within and metric.symmetric)

    def _strip(self, left: int, heights: Array, lengths: Array) -> tuple[int, Array]:
        """Where the strip of columns that starts here ends, and each row's effort for a column."""
        fewest, width = self.metric.widths
        while True:
            right = min(left + width, len(lengths))
            wanted = heights[: right - 1] if self.mirrored else heights
            efforts = self.metric.effort(wanted, lengths[right - 1])
            if width <= fewest or not len(efforts):
                return right, efforts
            if efforts.mean() * width * _FEWEST_ROWS <= _TASK_NANOSECONDS:
                return right, efforts
            width //= 2

    def _bounds(self) -> Iterator[Bounds]:
        heights, lengths = self.metric.a.lengths[self.rows], self.metric.b.lengths[self.columns]
        left = 0
        while left < len(lengths):
            right, efforts = self._strip(left, heights, lengths)
            shares = np.maximum(efforts / _TASK_NANOSECONDS, 1 / _TASK_VALUES) * (right - left)
            for rows in split_by_cost(shares, 1):
                first = max(left, rows.start + 1) if self.mirrored else left
                yield Bounds(rows.start, rows.stop, first, right)
            left = right

    def tile(self, bounds: Bounds) -> Tile:
        top, bottom, left, right = bounds
        skipped = np.maximum(np.arange(top, bottom) + 1 - left, 0) * self.mirrored
        return Tile(self.rows[top:bottom], self.columns[left:right], skipped)

    def run(self, reduce: Callable[["Tiling", Bounds], T], threads: int | None) -> Iterator[T]:
        """Yield `reduce(tiling, bounds)` for the bounds of each tile."""
        tasks = list(self._bounds())
        return run_tasks(reduce, self, tasks, threads=threads, label="comparing", portable=True)


def _whole(tiling: Tiling, bounds: Bounds) -> tuple[Array, Tile]:
    tile = tiling.tile(bounds)
    return tiling.metric.fill(tile, math.inf), tile


def matrix_of(metric: Metric, within: bool, threads: int | None = None) -> Array:
    """`distances` for a chosen metric. `within` says that its two sets are one."""
    from seqpat.distance._reduce import place

    shape = len(metric.a), len(metric.b)
    cure = "take fewer records, or list only the `nearest`, or the pairs within a `cutoff`"
    require_memory(8 * math.prod(shape), f"a matrix of {shape[0]:,} x {shape[1]:,}", cure)
    tiling, out = Tiling.of(metric, within=within), np.empty(shape)
    missing = sum(place(*part, tiling.mirrored, out) for part in tiling.run(_whole, threads))
    if within:
        np.fill_diagonal(out, 0)
    _report(metric, missing)
    return out


def _report(metric: Metric, missing: int) -> None:
    if missing:
        pairs = "1 pair has" if missing == 1 else f"{missing:,} pairs have"
        log.warning("%s no distance: %s", pairs, metric.undefined)


def _wanted(tiling: Tiling, bounds: Bounds, cutoff: float, within: bool) -> tuple[Array, Tile, int]:
    """A tile in which unwanted pairs are infinitely far, and how many pairs have no distance."""
    tile = tiling.tile(bounds)
    values = tiling.metric.fill(tile, cutoff)
    if tile.skipped[-1]:
        values[~tile.wanted] = np.inf
    if within and not tiling.mirrored:
        values[tile.rows[:, None] == tile.columns] = np.inf
    return values, tile, int(np.count_nonzero(np.isnan(values)))


def _placeholders(rows: int, count: int, cutoff: float) -> TopK:
    """Any pair within the cutoff displaces them."""
    return TopK(np.full((rows, count), float(cutoff)), np.full((rows, count), NO_RECORD))


def _least(
    tiling: Tiling, bounds: Bounds, *, k: int, cutoff: float, within: bool
) -> tuple[list[tuple[TopK, Array]], int]:
    from seqpat.distance._reduce import keep_least

    values, tile, missing = _wanted(tiling, bounds, cutoff, within)
    views = [(values, tile.rows, tile.columns), (values.T, tile.columns, tile.rows)]
    found = []
    for view, rows, columns in views[: 1 + tiling.mirrored]:
        best = _placeholders(len(rows), min(k, len(columns)), cutoff)
        keep_least(np.ascontiguousarray(view), columns, best)
        found.append((best, rows))
    return found, missing


def _by_tiles(tiling: Tiling, within: bool, cutoff: float, best: TopK, threads: int | None) -> None:
    from seqpat.distance._reduce import merge_least

    task, missing = partial(_least, k=best.records.shape[1], cutoff=cutoff, within=within), 0
    for parts, count in tiling.run(task, threads):
        missing += count
        for found, rows in parts:
            merge_least(found, rows, best)
    _report(tiling.metric, missing)


def _place_in_order(found: TopK, rows: Array, within: bool, cutoff: float, best: TopK) -> None:
    """Put what a tree found for these rows in order, and in their places."""
    unwanted = found.distances > cutoff
    if within:
        unwanted |= found.records == rows[:, None]
    found.distances[unwanted], found.records[unwanted] = cutoff, NO_RECORD
    order = np.lexsort((found.records, found.distances))[:, : best.records.shape[1]]
    for target, values in zip(best, found, strict=True):
        target[rows] = np.take_along_axis(values, order, 1)


def _by_tree(
    metric: Euclidean,
    rows: Array,
    within: bool,
    cutoff: float,
    best: TopK,
    threads: int | None,
) -> Array:
    """Fill these rows, and give those that it left because a tie runs on too far.

    A row is settled if the last record seen is farther than the last one wanted.
    """
    wanted = min(best.records.shape[1] + within, len(metric.b))
    reach = min(wanted + _TIE_REACH, len(metric.b))
    for count in sorted({min(wanted + 1, reach), reach}):
        found = metric.from_tree(rows, count, threads)
        if count == len(metric.b):
            _place_in_order(found, rows, within, cutoff, best)
            return rows[:0]
        settled = found.distances[:, wanted - 1] < found.distances[:, -1]
        found = TopK(found.distances[settled], found.records[settled])
        _place_in_order(found, rows[settled], within, cutoff, best)
        rows = rows[~settled]
    return rows


def top_k(
    metric: Metric,
    within: bool,
    k: int,
    cutoff: float | None = None,
    threads: int | None = None,
) -> TopK:
    """`nearest_of` as arrays. A long table of few columns is searched through a k-d tree.

    Of two that are as near, the earlier record comes first.
    """
    at_least(1, k=k)
    at_least(0, cutoff=cutoff)
    k = max(1, min(k, len(metric.b)))
    cutoff = _FARTHEST if cutoff is None else min(cutoff, _FARTHEST)
    require_memory(_BYTES_PER_PAIR * k * len(metric.a), "the list of neighbours", "ask for fewer")
    best, left = _placeholders(len(metric.a), k, cutoff), np.arange(len(metric.a))
    if isinstance(metric, Euclidean) and metric.tree_pays and metric.tree:
        parts = np.array_split(left, 1 + len(left) // _TREE_ROWS)
        left = np.concatenate(
            [_by_tree(metric, rows, within, cutoff, best, threads) for rows in parts]
        )
    if len(left):
        tiling = Tiling.of(metric, within=within)
        if len(left) < len(metric.a) / (1 + tiling.mirrored):
            tiling = replace(tiling, rows=left, mirrored=False)
        else:  # all of the rows, as each pair then serves two
            best = _placeholders(len(metric.a), k, cutoff)
        _by_tiles(tiling, within, cutoff, best, threads)
    return best


def nearest_of(
    metric: Metric, within: bool, k: int, cutoff: float | None = None, threads: int | None = None
) -> Table:
    """`nearest` for a chosen metric."""
    values, records = top_k(metric, within, k, cutoff, threads)
    rows, ranks = np.nonzero(kept := records != NO_RECORD)
    return _pair_table(metric, rows, records[kept], values[kept]).with_columns(rank=ranks + 1)


def _close(
    tiling: Tiling, bounds: Bounds, *, cutoff: float, within: bool
) -> tuple[tuple[Array, Array, Array], int]:
    values, tile, missing = _wanted(tiling, bounds, cutoff, within)
    close = np.flatnonzero(values <= cutoff)
    i, j = tile.rows[close // len(tile.columns)], tile.columns[close % len(tile.columns)]
    if tiling.mirrored:
        i, j = np.minimum(i, j), np.maximum(i, j)
    return (i, j, values.take(close)), missing


def pairs_of(metric: Metric, within: bool, cutoff: float, threads: int | None = None) -> Table:
    """`close_pairs` for a chosen metric."""
    at_least(0, cutoff=cutoff)
    task = partial(_close, cutoff=min(cutoff, _FARTHEST), within=within)
    parts = [(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0))]
    size = missing = 0
    for part, count in Tiling.of(metric, within=within).run(task, threads):
        parts += [part] if len(part[0]) else []
        size, missing = size + len(part[0]), missing + count
        require_memory(_BYTES_PER_PAIR * size, "the list of pairs", "lower `cutoff`")
    _report(metric, missing)
    i, j, values = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(i * len(metric.b) + j)
    return _pair_table(metric, i[order], j[order], values[order])


def _pair_table(metric: Metric, i: Array, j: Array, values: Array) -> Table:
    names = {"a_name": metric.a.name_array[i], "b_name": metric.b.name_array[j]}
    return Table({**names, "distance": values}, {"a_record": i, "b_record": j})
