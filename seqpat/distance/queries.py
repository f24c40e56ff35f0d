"""Three questions for any metric: every distance, the nearest records, and the close pairs."""

import math
from functools import partial
from typing import Any

import numpy as np

from seqpat.compute import Client, log, public_call, require_memory
from seqpat.core import Array, SequenceLike, Table
from seqpat.distance.choice import choose_metric
from seqpat.distance.matrix import DistanceMatrix
from seqpat.distance.tiles import Metric, Plan, Tile
from seqpat.errors import OptionError

_BYTES_PER_PAIR = 120


@public_call
def distances(
    a: SequenceLike,
    b: SequenceLike | None = None,
    *,
    metric: str | None = None,
    threads: int | None = None,
    client: Client | None = None,
    **options: Any,
) -> DistanceMatrix:
    """A row for each record of `a` and a column for each of `b`, or of `a` again.

    The metrics are edit, hamming, identity, cost, jaccard, cosine and mash; docs/distance.md
    has their options. A pair with nothing to compare is NaN.

    >>> distances(["kitten", "mitten"], ["sitting"], metric="edit").tolist()
    [[3.0], [3.0]]
    """
    chosen = choose_metric(a, b, metric=metric, **options)
    values = matrix_of(chosen, b is None, threads)
    return DistanceMatrix(values, chosen.a.names, chosen.b.names, chosen.label)


@public_call
def nearest(
    a: SequenceLike,
    b: SequenceLike | None = None,
    *,
    k: int = 1,
    cutoff: float | None = None,
    metric: str | None = None,
    threads: int | None = None,
    client: Client | None = None,
    **options: Any,
) -> Table:
    """For each record of `a`, the `k` nearest of `b`, or of the others in `a`, within `cutoff`.

    The columns are a_name, b_name, distance and rank; a_record and b_record hold positions.
    Of two that are as near, the earlier record comes first.

    >>> nearest(["GATTACA"], {"x": "CCCC", "y": "GATACA"})["b_name"].tolist()
    ['y']
    """
    return nearest_of(choose_metric(a, b, metric=metric, **options), b is None, k, cutoff, threads)


@public_call
def close_pairs(
    a: SequenceLike,
    b: SequenceLike | None = None,
    *,
    cutoff: float,
    metric: str | None = None,
    threads: int | None = None,
    client: Client | None = None,
    **options: Any,
) -> Table:
    """The pairs at a distance of at most `cutoff`, in input order; within one set, each once.

    The columns are a_name, b_name and distance; a_record and b_record hold positions.
    """
    return pairs_of(choose_metric(a, b, metric=metric, **options), b is None, cutoff, threads)


def _whole(plan: Plan, span: Array) -> tuple[Array, Tile]:
    tile = plan.tile(span)
    return plan.metric.fill(tile, math.inf), tile


def matrix_of(metric: Metric, within: bool, threads: int | None = None) -> Array:
    """`distances` for a chosen metric. `within` says that its two sets are one."""
    from seqpat.distance._reduce import place

    shape = len(metric.a), len(metric.b)
    cure = "ask for `nearest` K or `cutoff` D instead"
    require_memory(8 * math.prod(shape), f"a matrix of {shape[0]:,} x {shape[1]:,}", cure)
    plan, out = Plan.of(metric, within=within), np.empty(shape)
    missing = sum(place(*part, plan.mirrored, out) for part in plan.run(_whole, threads))
    if within:
        np.fill_diagonal(out, 0)
    _report(metric, missing)
    return out


def _report(metric: Metric, missing: int) -> None:
    if missing:
        pairs = "1 pair has" if missing == 1 else f"{missing:,} pairs have"
        log.warning("%s no distance: %s", pairs, metric.undefined)


def _wanted(plan: Plan, span: Array, cutoff: float, within: bool) -> tuple[Array, Tile, int]:
    """A tile in which unwanted pairs are infinitely far, and how many pairs have no distance."""
    tile = plan.tile(span)
    values = plan.metric.fill(tile, cutoff)
    if tile.skipped[-1]:
        values[np.arange(len(tile.columns)) < tile.skipped[:, None]] = np.inf
    if within and not plan.mirrored:
        values[tile.rows[:, None] == tile.columns] = np.inf
    return values, tile, int(np.count_nonzero(np.isnan(values)))


def _no_neighbours(rows: int, count: int, cutoff: float) -> tuple[Array, Array]:
    """Placeholders that any pair within the cutoff displaces."""
    farthest = min(cutoff, np.finfo(float).max)
    return np.full((rows, count), float(farthest)), np.full((rows, count), np.iinfo(np.int64).max)


def _least(
    plan: Plan, span: Array, *, k: int, cutoff: float, within: bool
) -> tuple[list[tuple[tuple[Array, Array], Array]], int]:
    from seqpat.distance._reduce import keep_least

    values, tile, missing = _wanted(plan, span, cutoff, within)
    views = [(values, tile.rows, tile.columns), (values.T, tile.columns, tile.rows)]
    found = []
    for view, rows, columns in views[: 1 + plan.mirrored]:
        best = _no_neighbours(len(rows), min(k, len(columns)), cutoff)
        keep_least(np.ascontiguousarray(view), columns, best)
        found.append((best, rows))
    return found, missing


def _checked(cutoff: float) -> float:
    if not cutoff >= 0:
        raise OptionError(f"`cutoff` is at least 0, not {cutoff}")
    return cutoff


def nearest_of(
    metric: Metric, within: bool, k: int, cutoff: float | None = None, threads: int | None = None
) -> Table:
    """`nearest` for a chosen metric."""
    from seqpat.distance._reduce import merge_least

    if k < 1:
        raise OptionError(f"the number of neighbours is at least 1, not {k}")
    k, cutoff = max(1, min(k, len(metric.b))), math.inf if cutoff is None else _checked(cutoff)
    require_memory(_BYTES_PER_PAIR * k * len(metric.a), "the list of neighbours", "ask for fewer")
    values, records = best = _no_neighbours(len(metric.a), k, cutoff)
    task, missing = partial(_least, k=k, cutoff=cutoff, within=within), 0
    for parts, count in Plan.of(metric, within=within).run(task, threads):
        missing += count
        for found, rows in parts:
            merge_least(found, rows, best)
    _report(metric, missing)
    rows, ranks = np.nonzero(kept := records < len(metric.b))
    return _pair_table(metric, rows, records[kept], values[kept]).with_columns(rank=ranks + 1)


def _close(
    plan: Plan, span: Array, *, cutoff: float, within: bool
) -> tuple[tuple[Array, Array, Array], int]:
    values, tile, missing = _wanted(plan, span, cutoff, within)
    close = np.flatnonzero(values <= min(cutoff, np.finfo(float).max))
    i, j = tile.rows[close // len(tile.columns)], tile.columns[close % len(tile.columns)]
    if plan.mirrored:
        i, j = np.minimum(i, j), np.maximum(i, j)
    return (i, j, values.take(close)), missing


def pairs_of(metric: Metric, within: bool, cutoff: float, threads: int | None = None) -> Table:
    """`close_pairs` for a chosen metric."""
    task = partial(_close, cutoff=_checked(cutoff), within=within)
    parts = [(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0))]
    size = missing = 0
    for part, count in Plan.of(metric, within=within).run(task, threads):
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
