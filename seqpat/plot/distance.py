"""A matrix of distances as a heat map."""

import math
from collections.abc import Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from seqpat.core import Array
from seqpat.core.previews import shorten
from seqpat.errors import DataError
from seqpat.plot.canvas import Canvas, Pair, Size, inches_of, wrong_kind
from seqpat.plot.style import FAINT, INK, round_ticks, styled

MOST_NAMED = 100  # along a side, as many names as can be read
_MOST_WRITTEN = 16  # and as many numbers
_MOST_CELLS = 2000  # more than there are pixels; past this they are averaged
_NAME_LENGTH = 28  # characters, which leave the matrix most of the width
_SMALLEST_TYPE = 3.5  # points
_LETTER = 0.075  # inches across, at 8 points
_BAR = 0.18  # the share of the axes that matplotlib gives the colour bar
_FRAME = 1.2, 0.4  # inches for the colour bar, and for the title


def _shrunk(matrix: Array) -> Array:
    """The means of blocks of cells, without those that have no value."""
    edges = [np.linspace(0, n, min(n, _MOST_CELLS) + 1).astype(int) for n in matrix.shape]
    if max(matrix.shape) <= _MOST_CELLS:
        return matrix
    out = np.empty((len(edges[0]) - 1, len(edges[1]) - 1))
    for k, rows in enumerate(np.split(matrix, edges[0][1:-1])):
        parts = np.nansum(rows, axis=0), (~np.isnan(rows)).sum(axis=0)
        sums, counts = (np.add.reduceat(part, edges[1][:-1]) for part in parts)
        out[k] = sums / np.where(counts, counts, np.nan)
    return out


def _labels(names: Sequence[str] | None) -> list[str]:
    if names is None or len(names) > MOST_NAMED:
        return []
    return [shorten(str(name), _NAME_LENGTH) for name in names]


def _name_axis(axis: Axis, labels: list[str], count: int, inches: float) -> bool:
    """Put names if they can be read, or else record numbers. Says if they are wider than a cell."""
    points = min(8, 0.85 * 72 * inches / count)
    if labels and points >= _SMALLEST_TYPE:
        axis.set_ticks(range(1, count + 1), labels, fontsize=points)
        axis.set_tick_params(length=0)
        return max(map(len, labels)) * _LETTER > inches / count
    round_ticks(axis, 8)
    axis.set_label_text("record")
    return False


def percent_decimals(percents: Array) -> int:
    """Two, or up to four if the closest pair that differs would read as 100."""
    least = np.min(100 - percents, initial=1, where=percents < 100)
    return int(np.clip(-math.floor(math.log10(least) + 1e-9), 2, 4))


def _write_values(ax: Axes, matrix: Array, decimals: int, dark: Array, inches: float) -> None:
    texts = ["none" if np.isnan(value) else f"{value:,.{decimals}f}" for value in matrix.flat]
    points = min(8, 72 * inches / (0.7 * max(map(len, texts)) + 0.5))
    for (row, column), text in zip(np.ndindex(matrix.shape), texts, strict=True):
        colour = "white" if dark[row, column] else INK
        ax.text(column + 1, row + 1, text, color=colour, size=points, ha="center", va="center")


def _usual_size(canvas: Canvas, shape: tuple[int, ...], margins: Array) -> Pair:
    """Large cells for a few records, and just room for the names of many."""
    height, width = (min(0.55 * n, 3.6 + 0.05 * n, 7 if n <= MOST_NAMED else 5.5) for n in shape)
    across = canvas.width(max(width + margins[0], 3.5))
    scale = min(max(across - margins[0], 1) / width, across / 3.5)
    return across, max(height * scale + margins[1], 2.6)


def _draw_cells(ax: Axes, matrix: Array, label: str, inches: float) -> None:
    """The shades with their bar, and the values too if they are few."""
    if is_identity := label == "identity":
        matrix, label = 100 * matrix, "% identity"
    (height, width), cells = matrix.shape, _shrunk(matrix)
    known = cells[np.isfinite(cells)]
    low, high = (known.min(), known.max()) if len(known) else (0, 0)
    low, high = (low, high) if low < high else (min(low, 0), max(high, 1))
    colours = matplotlib.colormaps["YlGnBu" if is_identity else "YlGnBu_r"].with_extremes(bad=FAINT)
    extent = 0.5, width + 0.5, height + 0.5, 0.5
    image = ax.imshow(cells, colours, aspect="auto", vmin=low, vmax=high, extent=extent)
    bar = ax.figure.colorbar(image, ax=ax, label=label, aspect=30, pad=0.03, shrink=0.9)
    bar.ax.ticklabel_format(axis="y", useOffset=False)
    if whole := (known == known.round()).all():
        bar.locator = MaxNLocator(integer=True, steps=[1, 2, 5, 10])
    if max(matrix.shape) <= _MOST_WRITTEN:
        decimals = 0 if whole else max(0, 1 - math.floor(math.log10(0.999 * (high - low))))
        decimals = percent_decimals(matrix) if is_identity else decimals
        dark = abs(matrix - (high if is_identity else low)) < 0.45 * (high - low)
        _write_values(ax, matrix, decimals, dark, inches / width)


@styled()
def heatmap(
    result: ArrayLike,
    rows: Sequence[str] | None = None,
    columns: Sequence[str] | None = None,
    *,
    ax: Axes | None = None,
    label: str | None = None,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """Draw a matrix, dark where it is small and grey where it has no value.

    `rows` and `columns` are names, and `label` says what the values are. The result of `distances`
    brings its own. Otherwise a square matrix's columns are named like its rows. Shares that are
    labelled "identity" show as percentages, and are dark where they are high.
    """
    if not (isinstance(result, list | tuple) or hasattr(result, "__array__")):
        raise wrong_kind("heatmap", "a matrix", result)
    canvas, matrix = Canvas(ax, title, size, dpi), np.asarray(result, float)
    if matrix.ndim != 2:
        raise DataError("a heat map needs a matrix, with rows and columns")
    if not matrix.size:
        return canvas.blank("no distances")
    height, width = matrix.shape
    own = result if isinstance(result, np.ndarray) else None
    columns = rows if columns is None and height == width else columns
    rows = (getattr(own, "rows", ()) or None) if rows is None else rows
    columns = (getattr(own, "columns", ()) or None) if columns is None else columns
    label = (getattr(own, "label", None) or "distance") if label is None else label
    if any(n is not None and len(n) != k for n, k in ((rows, height), (columns, width))):
        raise DataError("a heat map takes one name for each row, and one for each column")
    names = _labels(rows), _labels(columns)
    margins = np.array([max(map(len, labels), default=7) for labels in names]) * _LETTER + _FRAME
    ax = canvas.panel(_usual_size(canvas, matrix.shape, margins))
    page = np.array(ax.figure.bbox.size) / ax.figure.dpi
    beside_bar = np.multiply(inches_of(ax), (1 - _BAR, 1))
    across, down = np.minimum(beside_bar, page - margins).clip(0.5)
    _draw_cells(ax, matrix, label, across)
    _name_axis(ax.yaxis, names[0], height, down)
    if _name_axis(ax.xaxis, names[1], width, across):
        ax.tick_params(axis="x", labelrotation=90)
    return ax
