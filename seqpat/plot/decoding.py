"""Decoded states and their posteriors along a sequence."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from seqpat.compute import public_call
from seqpat.core import Array, SequenceSet
from seqpat.core.previews import shorten
from seqpat.hmm import StatePath
from seqpat.plot.canvas import Canvas, Size, draws, split
from seqpat.plot.hmm import state_colours
from seqpat.plot.style import INK, position_ticks

_BINS = 1200  # no more than there are pixels
_MOST_NAMES, _MOST_BORDERS = 24, 100  # of states and of records, as can be told apart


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
    if len(sequences) <= _MOST_BORDERS:
        for axes in (lanes, graph):
            axes.vlines(offsets[1:-1] + 0.5, *axes.get_ylim(), color=INK, lw=0.5)
    rooms = 100 * sequences.lengths // total  # in letters, of which the axis has about 100
    for k in np.flatnonzero(rooms >= 6):
        name, middle = shorten(sequences.names[k], rooms[k]), (offsets[k] + offsets[k + 1]) / 2
        place = lanes.get_xaxis_transform()
        lanes.text(middle, 1.03, name, transform=place, ha="center", va="bottom", size=7)


def _draw_lanes(ax: Axes, shares: Array, places: Array, states: Sequence[str]) -> None:
    count = len(states)
    picture = np.repeat(to_rgba_array(state_colours(count))[:, None], shares.shape[1], axis=1)
    picture[..., 3] = np.where(shares > 0, 0.4 + 0.6 * shares, 0)
    extent = places[0], places[-1], count - 0.5, -0.5
    ax.imshow(picture, aspect="auto", extent=extent, interpolation="nearest")
    step = -(-count // _MOST_NAMES)
    ax.set_yticks(range(0, count, step), [shorten(name, 18) for name in states[::step]])
    ax.tick_params(length=0, labelbottom=False)


def _draw_posteriors(ax: Axes, posteriors: Array, places: Array) -> None:
    """The last state, often the rare one of interest, stands on the axis to be easily read."""
    count, tops = len(posteriors), posteriors[::-1].cumsum(axis=0)[::-1]
    for k, colour in enumerate(state_colours(count)):
        below = tops[k + 1] if k + 1 < count else 0
        pale = 0.35 if count <= 3 and k + 1 < count else 0.9
        ax.stairs(tops[k], places, baseline=below, fill=True, color=colour, alpha=pale, lw=0)
    ax.set(xlim=(places[0], places[-1]), ylim=(0, 1), yticks=[0, 0.5, 1], ylabel="posterior")


@public_call
@draws(StatePath)
def decoding(
    result: StatePath,
    ax: Axes | None = None,
    *,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
    threads: int | None = None,
) -> Axes:
    """A lane for each state of a path, above the stacked posteriors.

    A segment narrower than a pixel still shows in its lane, paler. Records stand end to end.
    """
    canvas, sequences, states = Canvas(ax, title, size, dpi), result.sequences, result.model.states
    if not (total := len(result.path)):
        return canvas.blank("the sequences are empty")
    single = len(sequences) == 1
    edges = np.linspace(0, total, min(total, _BINS) + 1).round().astype(np.int64)
    places = edges + 0.5 + (sequences.starts[0] if single else 0)
    posteriors = _mean_posteriors(result, edges, threads)

    what = shorten(sequences.names[0], 60) if single else f"{len(sequences):,} records"
    lane_inches = 0.2 * min(max(len(states), 2), 16)
    area = canvas.area((canvas.width(8), 2.4 + lane_inches), f"States of {what}")
    lanes, graph = split(area, heights=(lane_inches, 1.6), main=1)
    lanes.sharex(graph)
    _draw_lanes(lanes, _shares(result, edges), places, states)
    _draw_posteriors(graph, posteriors, places)
    unit = position_ticks(graph.xaxis, sequences.alphabet, places[-1])
    graph.set_xlabel(f"position{'' if single else ', records end to end'} ({unit})")
    if not single:
        _mark_records(lanes, graph, sequences)
    return graph
