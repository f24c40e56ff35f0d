"""Cut the matrix into strips of rows, give each the cheapest engine, and run them in order."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np

from seqpat.compute import Client, on_cluster, run_tasks
from seqpat.core import Array
from seqpat.dotmatrix._follow import NO_SCORE, RUN_FIELDS, Sink
from seqpat.dotmatrix._seeds import Seeds
from seqpat.dotmatrix.comparison import Comparison
from seqpat.dotmatrix.engines import (
    Scan,
    Seeded,
    build_index,
    least_seeded_cost,
    lossless_seeds,
    sampled_seeds,
)
from seqpat.dotmatrix.views import PADDING, sort_keys
from seqpat.kmers import PositionIndex

_STRIP_COST = 4e7
_MOST_RUNS = 1 << 20
_PROBE_PIXELS = 1000
_DOT = 0.3  # nanoseconds for a window that passes


@dataclass(frozen=True)
class Strip:
    """Rows of one view of A, against each view of B that it is compared with."""

    first: int
    last: int
    engines: tuple[int, ...]


@dataclass(frozen=True)
class Wanted:
    runs: bool
    width: int = 0
    height: int = 0


@dataclass(frozen=True)
class Found:
    """What one engine found in one strip."""

    comparison: int
    runs: Array
    """Rows of: start in A's view, start in B's view, windows, best score, identical pairs."""
    left: int
    pixels: Array


@dataclass(frozen=True, eq=False)
class StripPlan:
    comparisons: list[Comparison]
    engines: list[Scan | Seeded]
    strips: list[Strip]
    cost: float
    """In seconds on one core."""

    def find_runs(
        self, threads: int | None, label: str = "", client: Client | None = None
    ) -> Iterator[list[Found]]:
        return self.run(Wanted(runs=True), threads, label, client)

    def run(
        self, wanted: Wanted, threads: int | None, label: str = "", client: Client | None = None
    ) -> Iterator[list[Found]]:
        """The work of a labelled run shows as progress, and goes to the cluster if there is one."""
        with on_cluster(client):
            results = run_tasks(
                _fill,
                (self, wanted),
                self.strips,
                threads=threads,
                label=label,
                portable=bool(label),
            )
        for strip, found in zip(self.strips, results, strict=True):
            if found is not None:
                yield found
            else:  # too many runs to hold
                cuts = np.unique(np.linspace(strip.first, strip.last, 17).astype(int)).tolist()
                parts = [Strip(first, last, strip.engines) for first, last in pairwise(cuts)]
                yield from replace(self, strips=parts).run(wanted, threads)

    def filled_share(self, threads: int | None) -> float:
        """The share of a picture that has dots, estimated from some of its columns."""
        if not self.strips:
            return 0
        rows, side = self.strips[-1].last, _PROBE_PIXELS
        firsts = np.linspace(0, rows, 24, endpoint=False).astype(int).tolist()
        thin = [
            replace(self.strips[0], first=k, last=min(rows, k + rows // side + 1)) for k in firsts
        ]
        columns = replace(self, strips=thin).run(Wanted(False, 1, side), threads)
        return float(
            np.mean([sum((f.pixels > NO_SCORE).mean() for f in found) for found in columns])
        )


def _fill(shared: tuple[StripPlan, Wanted], strip: Strip) -> list[Found] | None:
    plan, wanted = shared
    found = []
    for engine in (plan.engines[k] for k in strip.engines):
        pair, rows = engine.pair, strip.last - strip.first
        room = len(pair.b.codes) if rows == 1 else min(_MOST_RUNS, rows * len(pair.b.codes))
        room *= pair.filter.window if rows == 1 and isinstance(engine, Seeded) else 1
        runs = np.empty((room * wanted.runs, RUN_FIELDS), np.int64)
        centres = np.array([strip.first, strip.last - 1]) + (pair.filter.window - 1) // 2
        left, right = ((2 * centres + 1) * wanted.width // (2 * len(pair.a.codes))).tolist()
        pixels = np.full((right + 1 - left, wanted.height), NO_SCORE, np.int32)
        count, span = np.zeros(1, np.int64), (strip.first + PADDING, strip.last + PADDING)
        engine.fill(Sink(*span, runs, count, pixels, left, wanted.width, wanted.height))
        if count[0] > len(runs):
            return None
        found.append(Found(plan.comparisons.index(pair), _tidy(runs[: count[0]]), left, pixels))
    return found


def _tidy(runs: Array) -> Array:
    """Without the padding, and without runs that two k-mers led to."""
    keys = sort_keys(runs[:, 0], runs[:, 1])
    order = np.argsort(keys)
    keys = keys[order]
    runs = runs.take(order[np.flatnonzero(np.diff(keys, prepend=-1))], axis=0)
    runs[:, :2] -= PADDING
    return runs


def _index_for(sampled: bool, pair: Comparison) -> tuple[Seeds, PositionIndex] | None:
    seeds = sampled_seeds(pair) if sampled else lossless_seeds(pair)
    if seeds is None:
        return None
    # Small jobs take the scan, which spares them loading, or compiling, a second engine.
    scanning = Scan(pair).row_cost * len(pair.a.codes)
    if not sampled and least_seeded_cost(pair, seeds) + _STRIP_COST > scanning:
        return None
    return seeds, build_index(pair, seeds)


def _cuts(costs: Array, block: int, rows: int) -> list[int]:
    """Block borders that part the cost evenly, into short tasks and enough to share out."""
    sums = np.cumsum(costs)
    share = min(_STRIP_COST, max(sums[-1] / 24, 1e6))
    borders = np.flatnonzero(np.diff(sums // share, prepend=0)) + 1
    return np.unique(np.minimum([0, *(borders * block), rows], rows)).tolist()  # type: ignore[no-any-return]


def make_plan(
    pairs: list[Comparison], *, sampled: bool, seed: int, threads: int | None
) -> StripPlan:
    """The plan depends on the input alone, never on the machine or the number of threads."""
    pairs = [p for p in pairs if min(len(p.a.codes), len(p.b.codes)) >= p.filter.window]
    by_b = {pair.b: pair for pair in pairs}
    indexes = dict(
        zip(by_b, run_tasks(_index_for, sampled, by_b.values(), threads=threads), strict=True)
    )
    engines: list[Scan | Seeded] = []
    strips, total = [], 0.0
    for a, same_a in groupby(pairs, lambda pair: pair.a):
        group = list(same_a)
        window = group[0].filter.window
        rows, block = len(a.codes) - window + 1, max(256, 8 * window)
        blocks = -(-rows // block)
        choices = []
        for pair in group:
            costs = {}
            if not sampled:
                dots = float(pair.chance.at_least(pair.filter.cut)) * len(pair.b.codes)
                costs[len(engines)] = np.full(blocks, (scan := Scan(pair)).row_cost + dots * _DOT)
                engines.append(scan)
            if (indexed := indexes[pair.b]) is not None:
                seeded = Seeded(pair, *indexed, sampled, seed)
                costs[len(engines)] = np.resize(seeded.row_costs(block), blocks)
                engines.append(seeded)
            choices.append(costs)
        least = min(block, rows) * sum(np.min(list(costs.values()), axis=0) for costs in choices)
        total += float(np.sum(least)) / 1e9
        for first, last in pairwise(_cuts(np.asarray(least), block, rows)):
            part = slice(first // block, -(-last // block))
            picks = (min((c[part].sum(), k) for k, c in costs.items())[1] for costs in choices)
            strips.append(Strip(first, last, tuple(picks)))
    return StripPlan(pairs, engines, strips, total)
