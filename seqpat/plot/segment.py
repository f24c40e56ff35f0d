"""The composition of each segment, along the sequence."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from seqpat.core import DNA, Array, SequenceSet
from seqpat.core.arrays import count_codes
from seqpat.core.intervals import in_buffer
from seqpat.core.layout import Layout
from seqpat.core.levels import are_levels
from seqpat.core.origins import cut_regions
from seqpat.core.previews import counted, shorten
from seqpat.mining import Segments
from seqpat.plot.canvas import Canvas, Size, draws, split
from seqpat.plot.curves import draw_curve
from seqpat.plot.style import (
    BASE_COLOURS,
    FAINT,
    GROUP_COLOURS,
    INK,
    RED,
    SKY,
    open_frame,
    position_axis,
    spans_of,
)

_MOST_SYMBOLS = 7  # the colour-blind-safe colours
_MOST_BORDERS = 100  # more would hide the colours
_MOST_WINDOWS, _SHORTEST_WINDOW = 600, 100  # finer windows of GC content show only noise


def _counts(records: SequenceSet, starts: Array, ends: Array) -> Array:
    """A row for each stretch of the buffer: the count of each definite symbol."""
    alphabet, pieces = records.alphabet, map(slice, starts, ends)
    counts = np.array([count_codes(records.codes[piece], len(alphabet)) for piece in pieces])
    return counts[:, : alphabet.definite]


def _shares(counts: Array) -> Array:
    totals = counts.sum(axis=1, keepdims=True)
    return np.asarray(counts / np.where(totals, totals, np.nan))


def _steps(values: Array, spans: Array) -> tuple[Array, Array]:
    """The values and edges for `stairs`, with nothing between spans that do not touch."""
    edges = np.unique(spans)
    steps = np.full(len(edges) - 1, np.nan)
    steps[edges.searchsorted(spans[0])] = values
    return steps, edges


def _telling_symbols(shares: Array, lengths: Array) -> Array:
    """Those whose share varies most between the segments."""
    variation = lengths @ (shares - np.average(shares, 0, lengths)) ** 2
    ranked = np.lexsort((-shares.sum(axis=0), -variation.round(9)))
    return np.sort(ranked[: min(_MOST_SYMBOLS, np.count_nonzero(shares.any(axis=0)))])


def _draw_composition(ax: Axes, found: Segments) -> None:
    records, parts = found.sequences, cut_regions(found.with_aside(row=np.arange(len(found))))
    spans, counts = spans_of(parts, records), np.zeros((len(found), records.alphabet.definite))
    np.add.at(counts, parts["row"], _counts(records, *in_buffer(records, parts)))
    shares = np.nan_to_num(_shares(counts[parts["row"]]))
    shown = _telling_symbols(shares, spans[1] - spans[0])
    symbols = [shorten(records.alphabet.symbols[code], 20) for code in shown]
    colours = [BASE_COLOURS[s] for s in symbols] if records.alphabet == DNA else GROUP_COLOURS
    layers = list(zip(symbols, shares.T[shown], colours, strict=False))
    if (rest := np.delete(shares, shown, axis=1).sum(axis=1)).any():
        layers.append(("other", rest, FAINT))
    floor = np.zeros(len(np.unique(spans)) - 1)
    for _, heights, colour in layers:
        steps, edges = _steps(heights, spans)
        top = floor + np.nan_to_num(steps)
        ax.stairs(top, edges, baseline=floor, fill=True, color=colour, linewidth=0)
        floor = top
    if len(found) <= _MOST_BORDERS:
        ax.vlines(np.intersect1d(*spans), 0, 1, "white", linewidths=0.8)
    ax.set(ylim=(0, 1), ylabel="share")
    keys, names = [Patch(color=c) for _, _, c in layers], [name for name, _, _ in layers]
    ax.legend(keys[::-1], names[::-1], loc="upper left", bbox_to_anchor=(1, 1), handlelength=1)


def _draw_gc(ax: Axes, found: Segments) -> None:
    records, length = found.sequences, len(found.sequences.codes)
    count = min(_MOST_WINDOWS, max(length // _SHORTEST_WINDOW, 1))
    edges = np.linspace(0, length, count + 1).astype(int)
    gc = _shares(_counts(records, edges[:-1], edges[1:]))[:, DNA.encode("GC")].sum(axis=1)
    ax.stairs(100 * gc, edges + Layout.of(records).origin, baseline=None, color="#b0b0b0", lw=0.6)
    parts = cut_regions(found)
    steps = _steps(100 * parts["gc"], spans_of(parts, records))
    ax.stairs(*steps, baseline=None, color=INK, lw=1.2 if len(found) <= _MOST_BORDERS else 0.5)
    ax.set_ylabel("GC (%)")
    ax.tick_params(labelbottom=False)
    open_frame(ax)


def _draw_steps(ax: Axes, found: Segments) -> None:
    """Each segment's mean over the curve, in a band of one standard deviation."""
    draw_curve(ax, found.sequences, color=SKY)
    spans = spans_of(found, found.sequences)
    (means, edges), (sds, _) = (_steps(found[key], spans) for key in ("mean", "sd"))
    band: dict[str, Any] = {"fill": True, "color": INK, "alpha": 0.15, "lw": 0, "zorder": 3}
    ax.stairs(means + sds, edges, baseline=means - sds, **band).sticky_edges.y.clear()
    ax.stairs(means, edges, baseline=None, color=INK, lw=1.3, zorder=4)
    if len(found) <= _MOST_BORDERS:
        cuts = np.intersect1d(*spans)
        ax.vlines(cuts, 0, 1, RED, linewidths=0.7, transform=ax.get_xaxis_transform())


@draws(Segments)
def segmentation(
    result: Segments,
    ax: Axes | None = None,
    *,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """The composition of each segment; for DNA, under its GC content beside that of windows.

    Measurements are drawn as their curve, under each segment's mean.
    """
    canvas, heading = Canvas(ax, title, size, dpi), counted(len(result), "segment")
    if not len(result):
        return canvas.blank("no segments")
    if are_levels(result.sequences.alphabet):
        _draw_steps(ax := canvas.panel((9, 3), heading), result)
        return ax
    if result.sequences.alphabet == DNA:
        above, ax = split(canvas.area((9, 4), heading), heights=(1, 1), main=1)
        above.sharex(ax)
        _draw_gc(above, result)
    else:
        ax = canvas.panel((9, 2.8), heading)
    position_axis(ax, result.sequences)
    _draw_composition(ax, result)
    return ax
