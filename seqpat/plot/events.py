"""A log at a glance: a row for each kind of message, marked wherever it occurs."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from seqpat.core import Array
from seqpat.core.intervals import traced
from seqpat.core.previews import counted, shorten
from seqpat.mining import Events
from seqpat.plot.canvas import Canvas, Size, draws
from seqpat.plot.style import BLUE, MUTED, RED, open_frame, round_ticks

_COMMON, _ROWS = 25, 40  # the rest of the rows go to the rarest kinds
_BINS = 400
_FAINTEST = 0.35


def _shown(found: Events) -> Events:
    if len(found) <= _ROWS:
        return found
    rare = np.flatnonzero(found["rare"])[_COMMON - _ROWS :]
    return found[np.union1d(np.setdiff1d(np.arange(len(found)), rare)[: _ROWS - len(rare)], rare)]


def _densities(shown: Events, lines: Array, bins: int) -> Array:
    """How often each row's event occurs in each stretch of lines."""
    rows = np.full(len(shown.sequences.alphabet), len(shown))
    rows[shown["code"]] = np.arange(len(shown))
    cuts = lines.searchsorted(np.linspace(0, lines[-1], bins + 1)[1:-1], "right")
    parts = np.split(shown.sequences.codes, cuts)
    return np.transpose([np.bincount(rows[part], minlength=len(shown) + 1)[:-1] for part in parts])


@draws(Events)
def events(
    result: Events,
    ax: Axes | None = None,
    *,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """Rare kinds are orange. Of more than 40, the commonest and the rarest are drawn."""
    canvas, lines = Canvas(ax, title, size, dpi), traced(result.sequences)
    if not len(result) or lines is None:
        return canvas.blank("no events")
    shown = _shown(result)
    kinds = f"{len(shown)} of " * (len(shown) < len(result)) + counted(len(result), "kind")
    heading = f"{shorten(result.sequences.names[0], 40)}: {kinds} of message"
    ax = canvas.area((10, 1.1 + 0.16 * max(len(shown), 4)), heading)
    counts = _densities(shown, lines, min(_BINS, int(lines[-1])))
    for row, (own, rare) in enumerate(zip(counts, shown["rare"], strict=True)):
        strip = np.empty((1, len(own), 4))
        strip[..., :3] = to_rgb(RED if rare else BLUE)
        strip[..., 3] = (own > 0) * (_FAINTEST + (1 - _FAINTEST) * own / own.max())
        extent = 0.5, lines[-1] + 0.5, row + 0.38, row - 0.38
        ax.imshow(strip, aspect="auto", extent=extent, interpolation="nearest")
    names = [f"{row['event']}  {shorten(row['template'], 64)}" for row in shown]
    ax.set_yticks(range(len(shown)), names, size=7, ha="left")
    widest = max(label.get_window_extent().width for label in ax.get_yticklabels())
    ax.tick_params(axis="y", length=0, pad=widest * 72 / ax.figure.dpi + 6)
    totals = ax.secondary_yaxis("right")
    totals.set_yticks(range(len(shown)), [f"{count:,}" for count in shown["count"]], size=7)
    totals.tick_params(length=0, colors=MUTED)
    totals.spines["right"].set_visible(False)
    ax.set(xlabel="line", ylim=(len(shown) - 0.4, -0.6))
    round_ticks(ax.xaxis, 7)
    open_frame(ax)
    return ax
