"""What the mining figures share: a canvas, colours for groups, and a plain frame."""

from collections import Counter
from typing import Any

from matplotlib.axes import Axes

from seqpat.core import Array
from seqpat.plot.style import FAINT, MUTED, PALETTE, Size, new_figure, sides

COLOURS = (*PALETTE[:7], "#8c6d31", "#000000", "#b5cf6b")


def canvas(
    ax: Axes | None,
    size: Size,
    dpi: int | None,
    usual: tuple[float, float],
    title: str | None,
    **grid: Any,
) -> list[Axes]:
    """A grid of panels on a new figure, or in the place of the caller's axes."""
    if ax is None:
        width, height = sides(size, usual[0])
        figure = new_figure(width, height or usual[1] * width / usual[0], dpi, layout="constrained")
        if title:
            figure.suptitle(title, fontsize=10)
        return list(figure.add_gridspec(**grid).subplots(squeeze=False).flat)
    if grid.get("nrows", 1) * grid.get("ncols", 1) == 1 or (spec := ax.get_subplotspec()) is None:
        return [ax]
    ax.set_axis_off()
    ax.set_title(title or "")
    return list(spec.subgridspec(**{"nrows": 1, "ncols": 1} | grid).subplots(squeeze=False).flat)


def open_frame(*axes: Axes) -> None:
    for ax in axes:
        ax.spines[["top", "right"]].set_visible(False)


def say(ax: Axes, text: str) -> Axes:
    """In place of a picture of nothing."""
    ax.set_axis_off()
    ax.text(0.5, 0.5, text, color=MUTED, ha="center", va="center", transform=ax.transAxes, size=10)
    return ax


def group_colours(groups: Array) -> tuple[list[str], dict[str, str]]:
    """A colour for each record, and the legend. The rarer groups are grey, as are empty labels."""
    names = list(map(str, groups.tolist()))
    common = [name for name, _ in Counter(filter(None, names)).most_common(len(COLOURS))]
    legend = dict(zip(common, COLOURS, strict=False))
    return [legend.get(name, FAINT) for name in names], legend
