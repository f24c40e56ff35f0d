"""Outlier scores: of every record against its length, and of the highest by name."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter

from seqpat.core.previews import counted, shorten
from seqpat.mining import Outliers
from seqpat.plot.canvas import Canvas, Size, draws, split
from seqpat.plot.style import (
    BLUE,
    MOST_SHAPES,
    RED,
    marker_area,
    open_frame,
    ranked_bars,
    round_ticks,
)

_NAMED = 15  # as many bars as can be named in the figure's height


def _scatter(ax: Axes, found: Outliers) -> None:
    by_length = "length" in found and np.ptp(found["length"]) > 0
    across = found["length"] if by_length else found["record"] + 1
    for rows, colour in ((~found["outlier"], BLUE), (found["outlier"], RED)):
        points = ax.scatter(across[rows], found["score"][rows], marker_area(len(found)), colour)
        points.set(alpha=0.8, linewidth=0, rasterized=len(found) > MOST_SHAPES)
    ax.set(xlabel="length" if by_length else "record", ylabel="score", ylim=(0, None))
    if by_length and across.max() > 10 * max(across.min(), 1):
        ax.set_xscale("log")
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 3), numticks=20))
        ax.xaxis.set_major_formatter("{x:,.0f}")
        ax.xaxis.set_minor_formatter(NullFormatter())
    else:
        round_ticks(ax.xaxis, 6)
    open_frame(ax)


def _highest(ax: Axes, found: Outliers) -> None:
    scored = found[np.isfinite(found["score"])]
    top = scored[np.argsort(-scored["score"], kind="stable")[:_NAMED]]
    names = [shorten(name, 22) for name in top["name"].tolist()]
    reasons = top["words" if "words" in top else "columns"]
    if "difference" in top:  # words tell only what is odd in the order of a flagged session
        changes = np.array([text.partition("; ")[0] for text in top["difference"]], object)
        reasons = np.where(top["outlier"] & (changes == ""), reasons, changes)
    notes = [shorten(text, 36) for text in reasons.tolist()]
    colours = np.where(top["outlier"], RED, BLUE).tolist()
    ranked_bars(ax, top["score"], names, notes, colours, room=1)
    ax.set_xlabel("score")


@draws(Outliers)
def outliers(
    result: Outliers,
    ax: Axes | None = None,
    *,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """Flagged records are orange. Beside each of the highest scores stands what made it so."""
    canvas = Canvas(ax, title, size, dpi)
    if not len(result):
        return canvas.blank("no records")
    heading = f"{result['outlier'].sum():,} of {counted(len(result), 'record')} flagged"
    left, right = split(canvas.area((9, 3.6), heading), widths=(1.2, 1))
    _scatter(left, result)
    _highest(right, result)
    return left
