"""Decoded states and their posteriors along a sequence."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from seqpat.core import Array, SequenceSet
from seqpat.core.previews import shorten
from seqpat.errors import DataError
from seqpat.hmm import StatePath
from seqpat.plot.hmm import state_colours
from seqpat.plot.style import INK, Size, new_figure, position_ticks, sides, styled

_BINS = 1200
_MOST_NAMES = 24


def _shares(decoded: StatePath, edges: Array) -> Array:
    """By state and bin, the share of the positions that the path spends there."""
    count = len(decoded.model.states)
    parts = np.split(decoded.path, edges[1:-1])
    return np.column_stack([np.bincount(part, minlength=count) / len(part) for part in parts])


def _mean_posteriors(decoded: StatePath, edges: Array, threads: int | None) -> Array:
    sums = np.zeros((len(edges) - 1, len(decoded.model.states)))

    def add(rows: slice, posteriors: Array) -> None:
        low, high = edges.searchsorted(rows.start, side="right") - 1, edges.searchsorted(rows.stop)
        sums[low:high] += np.add.reduceat(posteriors, np.maximum(edges[low:high] - rows.start, 0))

    decoded.model.scan_posteriors(decoded.sequences, add, threads=threads)
    return sums.T / np.diff(edges)


def _mark_records(lanes: Axes, graph: Axes, sequences: SequenceSet) -> None:
    """Part the records if they are few, and name those that are wide enough."""
    offsets, total = sequences.offsets, len(sequences.codes)
    if len(sequences) <= 100:
        for axes in (lanes, graph):
            axes.vlines(offsets[1:-1] + 0.5, *axes.get_ylim(), color=INK, lw=0.5)
    rooms = 100 * sequences.lengths // total
    for k in np.flatnonzero(rooms >= 6):
        name, middle = shorten(sequences.names[k], rooms[k]), (offsets[k] + offsets[k + 1]) / 2
        lanes.text(
            middle,
            1.03,
            name,
            transform=lanes.get_xaxis_transform(),
            ha="center",
            va="bottom",
            size=7,
        )


@styled()
def decoding(
    decoded: StatePath,
    *,
    axes: tuple[Axes, Axes] | None = None,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
    threads: int | None = None,
) -> tuple[Axes, Axes]:
    """Draw a lane for each state of a path above the stacked posteriors, and return both axes.

    A segment narrower than a pixel still shows in its lane, paler. Records stand end to end.
    """
    sequences, states = decoded.sequences, decoded.model.states
    if not (total := len(decoded.path)):
        raise DataError("the sequences are empty, so there is nothing to draw")
    count, single = len(states), len(sequences) == 1
    if axes is None:
        lane_inches = 0.2 * min(max(count, 2), 16)
        width, height = sides(size, 8)
        figure = new_figure(width, height or 2.4 + lane_inches, dpi, layout="constrained")
        what = shorten(sequences.names[0], 60) if single else f"{len(sequences):,} records"
        figure.suptitle(f"States of {what}" if title is None else title, size=10)
        axes = tuple(figure.subplots(2, sharex=True, height_ratios=[lane_inches, 1.6]))
    lanes, graph = axes
    edges = np.linspace(0, total, min(total, _BINS) + 1).round().astype(np.int64)
    places = edges + 0.5 + (sequences.starts[0] if single else 0)
    colours, shares = state_colours(count), _shares(decoded, edges)

    picture = np.repeat(to_rgba_array(colours)[:, None], shares.shape[1], axis=1)
    picture[..., 3] = np.where(shares > 0, 0.4 + 0.6 * shares, 0)
    extent = places[0], places[-1], count - 0.5, -0.5
    lanes.imshow(picture, aspect="auto", extent=extent, interpolation="nearest")
    step = -(-count // _MOST_NAMES)
    lanes.set_yticks(range(0, count, step), [shorten(name, 18) for name in states[::step]])
    lanes.tick_params(length=0)

    # The last state, often the rare one of interest, stands on the axis where it is easily read.
    tops = _mean_posteriors(decoded, edges, threads)[::-1].cumsum(axis=0)[::-1]
    for k, colour in enumerate(colours):
        below = tops[k + 1] if k + 1 < count else 0
        pale = 0.35 if count <= 3 and k + 1 < count else 0.9
        graph.stairs(tops[k], places, baseline=below, fill=True, color=colour, alpha=pale, lw=0)
    graph.set(xlim=extent[:2], ylim=(0, 1), yticks=[0, 0.5, 1], ylabel="Posterior")
    unit = position_ticks(graph.xaxis, sequences.alphabet, places[-1])
    graph.set_xlabel(f"Position{'' if single else ', records end to end'} ({unit})")
    if not single:
        _mark_records(lanes, graph, sequences)
    return lanes, graph
