"""Outlier scores: of every record against its length, and of the strangest by name."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from seqpat.core import Table
from seqpat.core.previews import shorten
from seqpat.plot.panels import canvas, open_frame
from seqpat.plot.style import MUTED, PALETTE, Size, styled

_NAMED = 15


@styled()
def outliers(
    found: Table,
    *,
    title: str | None = None,
    ax: Axes | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """Flagged records are orange. Beside each of the strangest stands what made it so."""
    flagged, scores = found["outlier"], found["score"]
    title = title or f"{flagged.sum():,} of {len(found):,} records flagged"
    left, right = canvas(ax, size, dpi, (9, 3.6), title, ncols=2, width_ratios=[1.2, 1])
    by_length = "length" in found and np.ptp(found["length"]) > 0
    across = found["length"] if by_length else np.arange(len(found)) + 1
    area = float(np.clip(3000 / len(found), 3, 18))
    for rows, colour in ((~flagged, PALETTE[0]), (flagged, PALETTE[1])):
        left.scatter(
            across[rows],
            scores[rows],
            area,
            colour,
            alpha=0.8,
            linewidths=0,
            rasterized=len(found) > 5000,
        )
    left.set(xlabel="length" if by_length else "record", ylabel="score", ylim=(0, None))
    if by_length and across.max() > 10 * max(across.min(), 1):
        left.set_xscale("log")
        left.xaxis.set_major_locator(LogLocator(subs=(1, 3), numticks=20))
        left.xaxis.set_minor_formatter(NullFormatter())
    else:
        left.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    left.xaxis.set_major_formatter("{x:,.0f}")
    top = found[np.argsort(-scores, kind="stable")[: min(_NAMED, np.isfinite(scores).sum())]]
    bars = right.barh(
        range(len(top)), top["score"], 0.7, color=np.where(top["outlier"], PALETTE[1], PALETTE[0])
    )
    reasons = top["words" if "words" in top else "columns"].tolist()
    right.bar_label(bars, [shorten(text, 32) for text in reasons], padding=3, color=MUTED, size=6.5)
    right.set_yticks(range(len(top)), [shorten(name, 22) for name in top["name"].tolist()], size=7)
    right.set(
        xlabel="score",
        ylim=(max(len(top), 8) - 0.5, -0.6),
        xlim=(0, 1.8 * top["score"].max(initial=1)),
    )
    right.tick_params(axis="y", length=0)
    open_frame(left, right)
    return left
