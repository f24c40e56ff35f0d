"""The deviation score along a sequence, with the deviant regions."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from seqpat.core.origins import cut_regions
from seqpat.core.previews import counted
from seqpat.mining import Deviations
from seqpat.plot.canvas import Canvas, Size, draws
from seqpat.plot.curves import draw_curve, draw_line
from seqpat.plot.style import BLUE, ORANGE, RED, open_frame, position_axis, spans_of

_COLUMNS = 2000  # about one for each pixel; a column shows the highest score in it


def _draw_scores(ax: Axes, found: Deviations) -> None:
    starts, ends = spans_of(found.track, found.sequences)
    firsts = np.unique(np.linspace(0, len(starts), _COLUMNS, endpoint=False).astype(int))
    scores = np.maximum.reduceat(found.track["score"], firsts)
    edges = np.append(starts[firsts], ends[-1])
    scanned = np.add.reduceat(ends - starts, firsts) > np.diff(edges) / 2
    ax.stairs(scores * scanned, edges, fill=True, color=BLUE, linewidth=0)
    ax.set(ylabel="divergence (bits a word)", ylim=(0, 1.1 * scores.max() or 1))


def _mark_regions(ax: Axes, found: Deviations) -> None:
    """A tint behind each, and a bar on top that shows however narrow it is."""
    parts = spans_of(cut_regions(found), found.sequences)
    spans = [(start, end - start) for start, end in parts.T.tolist()]
    place: dict[str, Any] = {"transform": ax.get_xaxis_transform(), "color": RED}
    ax.broken_barh(spans, (0, 1), alpha=0.18, linewidth=0, zorder=0, **place)
    ax.broken_barh(spans, (0.96, 0.04), linewidth=0.4, **place)


@draws(Deviations)
def deviations(
    result: Deviations,
    ax: Axes | None = None,
    *,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """The score of every window, orange in the deviant regions; or a series beside its norm."""
    if result.expected is not None:
        ax = Canvas(ax, title, size, dpi).panel((9, 3), counted(len(result), "deviant region"))
        draw_curve(ax, result.sequences, color=BLUE, label="measured", zorder=3)
        draw_line(ax, result.sequences, result.expected, color=ORANGE, label="expected", lw=0.9)
        ax.margins(y=0.1)
        ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderpad=0)
        _mark_regions(ax, result)
        return ax
    heading = f"{counted(len(result), 'deviant region')}; windows of {result.window:,}"
    ax = Canvas(ax, title, size, dpi).panel((9, 2.8), heading)
    position_axis(ax, result.sequences)
    _draw_scores(ax, result)
    _mark_regions(ax, result)
    open_frame(ax)
    return ax
