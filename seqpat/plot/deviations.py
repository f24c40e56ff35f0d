"""Along a sequence: the deviation score with its regions, and the composition of segments."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from seqpat.core import DNA, Array, Regions, SequenceSet
from seqpat.core.arrays import count_codes
from seqpat.core.layout import Layout
from seqpat.core.previews import counted, shorten
from seqpat.mining.deviations import Deviations
from seqpat.mining.segment import Segments
from seqpat.plot.panels import COLOURS, canvas, open_frame
from seqpat.plot.style import FAINT, INK, MUTED, PALETTE, Size, position_ticks, styled

_COLUMNS = 2000
_SYMBOLS = 7


def _along(ax: Axes, records: SequenceSet, regions: Regions) -> tuple[Array, Array]:
    """Set up the axis of the records end to end, and give where the regions start and end on it."""
    layout = Layout.of(records)
    ax.set_xlim(layout.origin, layout.origin + layout.length)
    unit = position_ticks(ax.xaxis, records.alphabet, layout.origin + layout.length, 10)
    ax.set_xlabel(f"{shorten(layout.title, 60) or 'position'} ({unit})")
    if len(records) <= 200:
        ax.vlines(
            records.offsets[1:-1],
            0,
            1,
            MUTED,
            ":",
            linewidths=0.6,
            transform=ax.get_xaxis_transform(),
        )
    starts, ends = (
        layout.origin + layout.positions(regions["record"], regions[key])
        for key in ("start", "end")
    )
    return starts, ends


@styled()
def deviations(
    found: Deviations,
    *,
    title: str | None = None,
    ax: Axes | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """The score of every window, orange in the deviant regions."""
    (ax,) = canvas(ax, size, dpi, (9, 2.8), None)
    starts, ends = _along(ax, found.sequences, found.track)
    firsts = np.unique(np.linspace(0, len(starts), _COLUMNS, endpoint=False).astype(int))
    scores, edges = (
        np.maximum.reduceat(found.track["score"], firsts),
        np.append(starts[firsts], ends[-1]),
    )
    covered = np.add.reduceat(ends - starts, firsts) > np.diff(edges) / 2
    ax.stairs(scores * covered, edges, fill=True, color=PALETTE[0], linewidth=0)
    low, high = _along(ax, found.sequences, found)
    spans = list(zip(low.tolist(), (high - low).tolist(), strict=True))
    place: dict[str, Any] = {"transform": ax.get_xaxis_transform(), "color": PALETTE[1]}
    ax.broken_barh(spans, (0, 1), alpha=0.18, linewidth=0, zorder=0, **place)
    ax.broken_barh(spans, (0.96, 0.04), linewidth=0.4, **place)
    ax.set(ylabel="divergence (bits a word)", ylim=(0, 1.1 * scores.max() or 1))
    ax.set_title(title or f"{counted(len(found), 'deviant region')}; windows of {found.window:,}")
    open_frame(ax)
    return ax


def _shares(records: SequenceSet, edges: Array) -> Array:
    """A row for each stretch of the buffer: the share of each definite symbol."""
    kinds, pieces = len(records.alphabet), np.split(records.codes, edges[1:-1])
    counts = np.array([count_codes(piece, kinds)[: records.alphabet.definite] for piece in pieces])
    totals = counts.sum(axis=1, keepdims=True)
    return np.asarray(counts / np.where(totals, totals, np.nan))


@styled()
def segmentation(
    found: Segments,
    *,
    title: str | None = None,
    ax: Axes | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """The composition of each segment; for DNA, under its GC content beside that of windows."""
    records = found.sequences
    title = title or counted(len(found), "segment")
    rows = 1 + (records.alphabet == DNA)
    *above, ax = canvas(ax, size, dpi, (9, 1.6 + 1.2 * rows), title, nrows=rows)
    starts, ends = _along(ax, records, found)
    edges = np.append(starts, ends[-1])
    shares = np.nan_to_num(_shares(records, edges - edges[0]))
    variation = np.diff(edges) @ (shares - np.average(shares, 0, np.diff(edges))) ** 2
    ranked = np.lexsort((-shares.sum(axis=0), -variation.round(9)))
    shown, floor = (
        np.sort(ranked[: min(_SYMBOLS, np.count_nonzero(shares.any(axis=0)))]),
        np.zeros(len(found)),
    )
    layers = [
        (records.alphabet.symbols[k], shares[:, k], c) for k, c in zip(shown, COLOURS, strict=False)
    ]
    rest = shares.sum(axis=1) - shares[:, shown].sum(axis=1)
    layers += [("other", rest, FAINT)] * bool(rest.max() > 1e-9)
    for _, heights, colour in layers:
        ax.stairs(floor + heights, edges, baseline=floor, fill=True, color=colour, linewidth=0)
        floor = floor + heights
    if len(found) <= 100:
        ax.vlines(edges[1:-1], 0, 1, "white", linewidths=0.8)
    ax.set(ylim=(0, 1), ylabel="share")
    names = [shorten(name, 20) for name, _, _ in layers[::-1]]
    ax.legend(
        [Patch(color=c) for _, _, c in layers[::-1]],
        names,
        loc="upper left",
        bbox_to_anchor=(1, 1),
        handlelength=1,
    )
    for top in above:
        size = len(records.codes)
        windows = np.linspace(0, size, min(600, max(size // 100, 1)) + 1).astype(int)
        top.stairs(
            100 * _shares(records, windows)[:, 1:3].sum(axis=1),
            windows + edges[0],
            baseline=None,
            color="#b0b0b0",
            linewidth=0.6,
        )
        top.stairs(
            100 * found["gc"],
            edges,
            baseline=None,
            color=INK,
            linewidth=1.2 if len(found) <= 100 else 0.5,
        )
        top.sharex(ax)
        top.set_ylabel("GC (%)")
        top.tick_params(labelbottom=False)
        open_frame(top)
    return ax
