"""What the page draws: pictures of dots, runs window by window, and lines."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from seqpat.core import Array, Matches
from seqpat.core.intervals import in_buffer
from seqpat.dotmatrix import DotPlot
from seqpat.dotmatrix.windows import goes_back, window_counts, window_scores
from seqpat.plot.dots.colouring import Colouring
from seqpat.plot.dots.pairs import Lines
from seqpat.plot.dots.shading import Scale
from seqpat.plot.web.packing import Steps


def _legend(scale: Scale) -> dict[str, Any]:
    return {"stops": scale.stops, "isIdentity": bool(scale.full), "ticks": scale.ticks()}


def picture(plot: DotPlot, dots: Colouring) -> dict[str, Any]:
    """The filled pixels, numbered by strand, then column, then row."""
    (_, height, width), (strand, y, x) = dots.shades.shape, dots.shades.places
    return {
        "box": plot.cells.box,
        "size": (width, height),
        "places": Steps(((strand * width + x) * height + y).astype(np.uint32)),
        "best": dots.shades.best.astype(np.float32),
        "levels": dots.levels,
        "weights": dots.weights.astype(np.uint8),
    }


def filter_of(plot: DotPlot, dots: Colouring) -> dict[str, Any]:
    """For the slider, the legend and the command."""
    rule, scoring = plot.filter, plot.filter.scoring
    top = np.max(dots.shades.best, initial=rule.threshold)
    return _legend(dots.scale) | {
        "window": rule.window,
        "cut": rule.cut / scoring.scale,
        "top": rule.window if rule.by_identity else float(top),
        "step": 1 / scoring.scale,
        "matrix": "" if rule.by_identity else str(scoring),
        "sampled": plot.sampled,
        "crowded": dots.crowded,
        "sieve": str(plot.sieve) if plot.sieve else "",
    }


def lines_of(lines: Lines, *, aligned: bool, wholes: bool = False) -> dict[str, Any]:
    """In the order in which they are painted."""
    lines = lines if aligned else lines.by_shade()
    scale, whole = lines.scale.finer_near_full(), wholes and lines.wholes
    return _legend(scale) | {
        "aligned": aligned,
        "ends": lines.ends.astype(np.int64),
        "reverse": lines.reverse,
        "shades": lines.shades.astype(np.float32),
        "levels": scale.levels(lines.shades),
        "wholes": whole and {"ends": whole.ends, "shades": whole.shades.astype(np.float32)},
    }


def longest_runs(
    plot: DotPlot, batches: Iterable[Matches], most: int, most_windows: int
) -> tuple[Matches, int]:
    """Those that fit both limits, in their order, and how many there were."""

    def trimmed(runs: Matches) -> Matches:
        counts = window_counts(plot.cells, plot.window, runs)
        if len(runs) <= most and counts.sum() <= most_windows:
            return runs
        order = np.argsort(-counts, kind="stable")[:most]
        order = order[counts[order] <= most_windows]
        return runs[np.sort(order[np.cumsum(counts[order]) <= most_windows])]

    kept: list[Matches] = []
    total = least = 0
    for runs in batches:
        total += len(runs)
        kept.append(runs[runs["a_end"] - runs["a_start"] >= least] if least else runs)
        if sum(map(len, kept)) > 2 * most:
            kept = [trimmed(Matches.concatenate(kept))]
            least = int(np.min(kept[0]["a_end"] - kept[0]["a_start"], initial=1 << 62))
    return trimmed(Matches.concatenate(kept)), total


def runs_of(plot: DotPlot, runs: Matches) -> dict[str, Any]:
    """Their corners and windows. A window's score counts steps from the cut."""
    scores: Array = window_scores(plot.cells, plot.filter, runs) - plot.filter.cut
    return {
        "x": in_buffer(plot.a, runs, "a_")[0],
        "y": in_buffer(plot.b, runs, "b_")[0],
        "windows": window_counts(plot.cells, plot.window, runs).astype(np.uint32),
        "aBack": goes_back(runs, 0),
        "bBack": goes_back(runs, 1),
        "closed": runs["closed"],
        "scores": Steps(scores.astype(np.min_scalar_type(scores.max(initial=0)))),
        "columns": list(runs.columns),
    }
