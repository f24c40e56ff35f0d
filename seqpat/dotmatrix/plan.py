"""Cut the matrix into strips of rows, give each the cheapest engine, and run them in order.

Costs are nanoseconds on one core with 64-byte registers. They are constants, so a plan depends
on the input alone, never on the machine or the number of threads.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from seqpat.compute import Client, on_cluster, run_tasks, split_by_cost
from seqpat.core import Array
from seqpat.dotmatrix.comparison import (
    A_START,
    B_START,
    NO_SCORE,
    RUN_FIELDS,
    Comparison,
    Sink,
    sort_keys,
)
from seqpat.dotmatrix.lookup import Lookup, least_lookup_cost, lossless_seeds, sampled_seeds
from seqpat.dotmatrix.scan import Scan
from seqpat.dotmatrix.views import PADDING

Engine: TypeAlias = Scan | Lookup

_STRIP_COST, _LEAST_STRIP_COST, _FEWEST_STRIPS = 4e7, 1e6, 24
"""A strip is short enough for Ctrl-C and worth a task, and there are enough to share out."""
_BLOCK_ROWS, _BLOCK_WINDOWS = 256, 8
"""A strip is whole blocks, of so many rows and windows that its run-up is a small part of it."""
_MOST_RUNS, _PARTS = 1 << 20, 16
"""A strip has room for 40 MB of runs. One that overflows is run again in parts."""
_PROBE_PIXELS, _PROBE_COLUMNS = 1000, 24
"""A few columns of a picture of the usual size tell how full all of it is."""


class Strip(NamedTuple):
    """Rows of one view of A, with an engine for each view of B that it is compared with."""

    first: int
    last: int
    engines: tuple[int, ...]


class Found(NamedTuple):
    """What one engine found in one strip."""

    comparison: int
    runs: Array
    """Rows of `RUN_FIELDS`, in order."""
    pixels: Array
    """The strip's columns of the picture, from column `left`."""
    stretches: Array
    left: int


class _Request(NamedTuple):
    """Whether to list runs, and the size of the picture to paint, if any."""

    runs: bool = False
    width: int = 0
    height: int = 0
    stretches: bool = False


@dataclass(frozen=True, eq=False)
class StripPlan:
    """Labelled work shows as progress, and goes to the cluster if there is one."""

    comparisons: list[Comparison]
    engines: list[Engine]
    strips: list[Strip]
    cost: float
    """In seconds on one core."""

    def find_runs(
        self, threads: int | None, label: str = "", client: Client | None = None
    ) -> Iterator[list[Found]]:
        """The runs that start in each strip."""
        return self._work(_Request(runs=True), threads, label, client)

    def paint(
        self, width: int, height: int, stretches: bool, threads: int | None, client: Client | None
    ) -> tuple[Array, Array]:
        """Each pixel's best score or NaN, and its longest stretch if wanted: `[strand, x, y]`."""
        best = np.full((2, width, height), NO_SCORE, np.int32)
        longest = np.zeros((2, width, height * stretches), np.int32)
        request = _Request(False, width, height, stretches)
        for strip in self._work(request, threads, "drawing", client):
            for found in strip:
                comparison = self.comparisons[found.comparison]
                across, down = (-1 if view.reverse else 1 for view in (comparison.a, comparison.b))
                for canvas, part in ((best, found.pixels), (longest, found.stretches)):
                    layer = canvas[int(comparison.reverse), ::across, ::down]
                    columns = layer[found.left : found.left + len(part)]
                    np.maximum(columns, part, out=columns)
        scores = best.astype(np.float32)
        scores[best == NO_SCORE] = np.nan
        return scores, longest

    def filled_share(self, threads: int | None) -> float:
        """The share of a picture that has dots, estimated from some of its columns."""
        if not self.strips:
            return 0
        rows, engines = self.strips[-1].last, self.strips[0].engines
        firsts = np.linspace(0, rows, _PROBE_COLUMNS, endpoint=False).astype(int).tolist()
        thin = [Strip(k, min(rows, k + rows // _PROBE_PIXELS + 1), engines) for k in firsts]
        columns = replace(self, strips=thin)._work(_Request(False, 1, _PROBE_PIXELS), threads)
        shares = [sum((found.pixels > NO_SCORE).mean() for found in each) for each in columns]
        return float(np.mean(shares))

    def _work(
        self, request: _Request, threads: int | None, label: str = "", client: Client | None = None
    ) -> Iterator[list[Found]]:
        shared, portable = (self, request), bool(label)
        with on_cluster(client):
            results = run_tasks(
                _fill, shared, self.strips, threads=threads, label=label, portable=portable
            )
        for strip, found in zip(self.strips, results, strict=True):
            if found is not None:
                yield found
            else:
                cuts = np.unique(np.linspace(strip.first, strip.last, _PARTS + 1).astype(int))
                parts = [Strip(*rows, strip.engines) for rows in pairwise(cuts.tolist())]
                yield from replace(self, strips=parts)._work(request, threads)


def _room_for_runs(engine: Engine, rows: int) -> int:
    """A single row cannot be parted, so it gets room for all that it could find."""
    columns, window = len(engine.comparison.b.codes), engine.comparison.filter.window
    if rows > 1:
        return min(_MOST_RUNS, rows * columns)
    return columns * window if isinstance(engine, Lookup) else columns


def _empty_sink(engine: Engine, strip: Strip, request: _Request) -> Sink:
    room = _room_for_runs(engine, strip.last - strip.first) if request.runs else 0
    a, window = engine.comparison.a, engine.comparison.filter.window
    rows = np.array([strip.first, strip.last - 1])
    centres = np.clip(rows + (window - 1) // 2 - a.drift_at(rows[::-1]), 0, a.length - 1)
    left, right = ((2 * centres + 1) * request.width // (2 * a.length)).tolist()
    return Sink(
        first=strip.first + PADDING,
        last=strip.last + PADDING,
        runs=np.empty((room, RUN_FIELDS), np.int64),
        tally=np.zeros(1, np.int64),
        pixels=np.full((right + 1 - left, request.height), NO_SCORE, np.int32),
        stretches=np.zeros((right + 1 - left, request.height * request.stretches), np.int32),
        left=left,
        width=request.width,
        height=request.height,
    )


def _fill(shared: tuple[StripPlan, _Request], strip: Strip) -> list[Found] | None:
    """What each of the strip's engines finds, or None if there are too many runs to hold."""
    plan, request = shared
    found = []
    for engine in (plan.engines[k] for k in strip.engines):
        engine.fill(sink := _empty_sink(engine, strip, request))
        if (count := sink.tally[0]) > len(sink.runs):
            return None
        number = plan.comparisons.index(engine.comparison)
        runs = _tidy(sink.runs[:count])
        found.append(Found(number, runs, sink.pixels, sink.stretches, sink.left))
    return found


def _tidy(runs: Array) -> Array:
    """In order, without the padding, and once each though two k-mers led to one."""
    keys = sort_keys(runs[:, A_START], runs[:, B_START])
    order = np.argsort(keys)
    runs = runs.take(order[np.flatnonzero(np.diff(keys[order], prepend=-1))], axis=0)
    runs[:, A_START : B_START + 1] -= PADDING
    return runs


def _lookup_for(sampling: tuple[bool, int], comparison: Comparison) -> Lookup | None:
    """None if no index could beat the scan."""
    sampled, seed = sampling
    if sampled:
        return Lookup.of(comparison, sampled_seeds(comparison), sampled, seed)
    if (seeds := lossless_seeds(comparison)) is None:
        return None
    # Small jobs take the scan, which spares them loading, or compiling, a second engine.
    scanning = Scan(comparison).bare_row_cost * len(comparison.a.codes)
    cheaper = least_lookup_cost(comparison, seeds) + _STRIP_COST <= scanning
    return Lookup.of(comparison, seeds) if cheaper else None


def _cut(engines: list[Engine], rivals: list[range]) -> tuple[list[Strip], float]:
    """The strips of one view of A, and their cost. Each takes the cheapest of each `rivals`."""
    comparison = engines[rivals[0][0]].comparison
    rows = len(comparison.a.codes) - comparison.filter.window + 1
    block = max(_BLOCK_ROWS, _BLOCK_WINDOWS * comparison.filter.window)
    blocks = -(-rows // block)
    costs = [  # for each comparison: [rival, block]
        np.array([np.resize(engines[k].row_costs(block), blocks) for k in own]) for own in rivals
    ]
    least = min(block, rows) * np.sum([each.min(axis=0) for each in costs], axis=0)
    total = float(least.sum())
    budget = min(_STRIP_COST, max(total / _FEWEST_STRIPS, _LEAST_STRIP_COST))
    strips = []
    for part in split_by_cost(least, budget):
        cheapest = (int(each[:, part].sum(axis=1).argmin()) for each in costs)
        picks = tuple(own[k] for own, k in zip(rivals, cheapest, strict=True))
        strips.append(Strip(part.start * block, min(part.stop * block, rows), picks))
    return strips, total


def make_plan(
    comparisons: list[Comparison], *, sampled: bool, seed: int, threads: int | None
) -> StripPlan:
    """Comparisons of one view of A stand together. Those of one view of B share its index."""
    kept = [c for c in comparisons if min(len(c.a.codes), len(c.b.codes)) >= c.filter.window]
    by_b = {comparison.b: comparison for comparison in kept}
    built = run_tasks(_lookup_for, (sampled, seed), by_b.values(), threads=threads)
    lookups = dict(zip(by_b, built, strict=True))
    engines: list[Engine] = []
    strips: list[Strip] = []
    total = 0.0
    for _, same_a in groupby(kept, lambda comparison: comparison.a):
        rivals = []
        for comparison in same_a:
            first = len(engines)
            if not sampled:
                engines.append(Scan(comparison))
            if lookup := lookups[comparison.b]:
                engines.append(replace(lookup, comparison=comparison))
            rivals.append(range(first, len(engines)))
        own, cost = _cut(engines, rivals)
        strips, total = strips + own, total + cost
    return StripPlan(kept, engines, strips, total / 1e9)
