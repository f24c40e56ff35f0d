"""Records as points, along their first three principal components."""

from itertools import combinations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from seqpat.core import Features
from seqpat.core.previews import shorten
from seqpat.mining.features import Components, components
from seqpat.plot.panels import canvas, group_colours, open_frame
from seqpat.plot.style import FAINT, PALETTE, Size, styled

_MOST_NAMED = 20


@styled()
def features(
    table: Features,
    *,
    labels: ArrayLike | None = None,
    title: str | None = None,
    ax: Axes | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """A scatter plot of each pair of the first three components, coloured by any labels."""
    reduced = table if isinstance(table, Components) else components(table, 3)
    values = reduced.values[:, :3]
    names = [
        f"{c} ({v:.0%} of variance)"
        for c, v in zip(reduced.columns, reduced.explained, strict=True)
    ]
    if len(names) == 1:
        values, names = np.column_stack([values, np.arange(len(values)) + 1]), [*names, "record"]
    pairs = list(combinations(range(values.shape[1]), 2))
    width = max(3.1 * len(pairs), 4.5) + (0 if labels is None else 1.2)
    axes = canvas(ax, size, dpi, (width, 3.2), title, ncols=len(pairs))
    colours, legend = (
        ([PALETTE[0]] * len(values), {}) if labels is None else group_colours(np.asarray(labels))
    )
    order = np.argsort(np.array(colours) != FAINT, kind="stable")
    area = float(np.clip(3000 / len(values), 2, 24))
    for panel, (x, y) in zip(axes, pairs, strict=False):
        points = values[order, x], values[order, y]
        panel.scatter(
            *points,
            area,
            np.array(colours)[order],
            alpha=0.85,
            linewidths=0,
            rasterized=len(values) > 5000,
        )
        panel.set(xlabel=names[x], ylabel=names[y])
        panel.locator_params(nbins=5)
        panel.margins(0.12 if len(values) <= _MOST_NAMED else 0.05)
        for name, row in zip(
            reduced.names if len(values) <= _MOST_NAMED else (), values, strict=False
        ):
            panel.annotate(
                shorten(name, 14),
                (row[x], row[y]),
                (0, 3),
                textcoords="offset points",
                size=5.5,
                ha="center",
            )
    open_frame(*axes)
    if legend:
        keys = [*legend.items(), *[("the rest", FAINT)] * (FAINT in colours)]
        marks = [
            Line2D([], [], color=colour, marker="o", linestyle="", markersize=5)
            for _, colour in keys
        ]
        axes[-1].legend(
            marks,
            [shorten(name, 24) for name, _ in keys],
            loc="upper left",
            bbox_to_anchor=(1, 1),
            handletextpad=0.1,
        )
    return axes[0]
