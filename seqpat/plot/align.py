"""An alignment's path, drawn over the dot plot of its two sequences."""

from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from seqpat.alignment import Alignment, Alignments
from seqpat.compute import public_call
from seqpat.core import Array
from seqpat.core.previews import counted
from seqpat.dotmatrix import dotplot
from seqpat.errors import OptionError
from seqpat.plot.canvas import Canvas, Size, draws
from seqpat.plot.dotplot import dotplot as draw_dots
from seqpat.plot.style import FAINT, INK

_HIGHLIGHT = "#ffdf80"
_CORNERS = {
    "upper left": (0, 1),
    "lower right": (1, 0),
    "upper right": (1, 1),
    "lower left": (0, 0),
}


def _lines(found: Alignment) -> list[Array]:
    """The path in the axes' coordinates. Past the origin of a circle it comes in again."""
    line = found.corners.T + 0.5
    across, down = (
        {0, len(record) * (end > len(record))}
        for record, end in ((found.a, found.spans[1]), (found.b, found.spans[3]))
    )
    return [line - shift for shift in product(across, down)]


def _pair_count(found: Alignments) -> int:
    return len({*zip(found.a_records, found.b_records, strict=True)})


def _summary(found: list[Alignment]) -> str:
    best = found[0]
    kind = f"{best.mode} alignment"
    figures = f"score {best.score:.10g}, {best.identity:.1%} identical"
    return f"{counted(len(found), kind)}\nbest: {figures}" if found[1:] else f"{kind}\n{figures}"


def _free_corner(ax: Axes, lines: list[Array]) -> Any:
    """The corner that the paths keep furthest from."""
    points = np.concatenate([np.linspace(line[0], line[-1], 20) for line in lines])
    places = ax.transLimits.transform(points)
    return max(_CORNERS, key=lambda name: np.abs(places - _CORNERS[name]).max(axis=1).min())


@public_call
@draws(Alignment, Alignments)
def alignment(
    result: Alignment | Alignments,
    ax: Axes | None = None,
    *,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
    threads: int | None = None,
) -> Axes:
    """Draw an alignment, or several of one pair, over the dot plot, with A along x."""
    if isinstance(result, Alignments) and _pair_count(result) > 1:
        raise OptionError("a picture shows the alignments of one pair; pick them by position")
    found = [result] if isinstance(result, Alignment) else list(result)
    if not found:
        return Canvas(ax, title, size, dpi).blank("no alignment")
    a, b = found[0].a, found[0].b
    turned = any(one.strand == "-" for one in found)
    plot = dotplot(a, b, strand="both" if turned else "forward", threads=threads)
    ax = draw_dots(replace(plot, aligns=False), ax, title=title, size=size, dpi=dpi)
    lines = [line for one in found for line in _lines(one)]
    band = LineCollection(lines, colors=_HIGHLIGHT, lw=5, zorder=0.7, joinstyle="round")
    thread = LineCollection(lines, colors=INK, lw=0.4, zorder=0.8)
    for collection in (band, thread):  # both under the dots, which they must not hide
        ax.add_collection(collection, autolim=False)
    style = {"frameon": True, "edgecolor": FAINT, "fancybox": False, "framealpha": 0.9}
    ax.legend([(band, thread)], [_summary(found)], loc=_free_corner(ax, lines), **style)
    return ax
