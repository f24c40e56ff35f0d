"""A matrix of distances as a heat map."""

import math
from collections.abc import Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator

from seqpat.core import Array
from seqpat.core.previews import shorten
from seqpat.errors import DataError
from seqpat.plot.style import FAINT, INK, Size, new_figure, sides, styled

_MOST_CELLS = 2000  # along a side; more are averaged
_MOST_WRITTEN = 16
_MOST_NAMED = 100
_NAME_LENGTH = 28
_LETTER = 0.075  # inches across, at 8 points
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
    if names is None or len(names) > _MOST_NAMED:
        return []
    return [shorten(name, _NAME_LENGTH) for name in names]


def _name_axis(axis: Axis, labels: list[str], count: int, inches: float) -> bool:
    """Put names if they can be read, or else record numbers. Says if they are wider than a cell."""
    points = min(8, 0.85 * 72 * inches / count)
    if labels and points >= 3.5:
        axis.set_ticks(range(1, count + 1), labels, fontsize=points)
        axis.set_tick_params(length=0)
        return max(map(len, labels)) * _LETTER > inches / count
    axis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axis.set_major_formatter("{x:,.0f}")
    axis.set_label_text("record")
    return False


def _write_values(ax: Axes, matrix: Array, decimals: int, dark: float, inches: float) -> None:
    texts = ["none" if np.isnan(value) else f"{value:,.{decimals}f}" for value in matrix.flat]
    points = min(8, 72 * inches / (0.7 * max(map(len, texts)) + 0.5))
    for ((row, column), value), text in zip(np.ndenumerate(matrix), texts, strict=True):
        colour = "white" if value < dark else INK
        ax.text(column + 1, row + 1, text, color=colour, size=points, ha="center", va="center")


def _new_axes(shape: tuple[int, ...], margins: Array, size: Size, dpi: int | None) -> Axes:
    height, width = (min(0.55 * n, 3.6 + 0.05 * n, 7 if n <= _MOST_NAMED else 5.5) for n in shape)
    across, down = sides(size, max(width + margins[0], 3.5))
    scale = min(max(across - margins[0], 1) / width, across / 3.5)
    down = down or max(height * scale + margins[1], 2.6)
    return new_figure(across, down, dpi, layout="constrained").add_subplot()


@styled()
def heatmap(
    matrix: Array,
    rows: Sequence[str] | None = None,
    columns: Sequence[str] | None = None,
    *,
    label: str = "distance",
    title: str | None = None,
    ax: Axes | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """Draw a matrix, dark where it is small and grey where it has no value.

    `rows` and `columns` are names. A square matrix's columns are named like its rows by default.
    """
    matrix = np.asarray(matrix, float)
    if matrix.ndim != 2 or not matrix.size:
        raise DataError("a heat map needs a matrix with at least one value")
    height, width = matrix.shape
    columns = rows if columns is None and height == width else columns
    if any(n is not None and len(n) != k for n, k in ((rows, height), (columns, width))):
        raise DataError("a heat map takes one name for each row, and one for each column")
    names = _labels(rows), _labels(columns)
    margins = np.array([max(map(len, labels), default=7) for labels in names]) * _LETTER + _FRAME
    ax = ax or _new_axes(matrix.shape, margins, size, dpi)
    cells = _shrunk(matrix)
    known = cells[np.isfinite(cells)]
    low, high = (known.min(), known.max()) if len(known) else (0, 0)
    low, high = (low, high) if low < high else (min(low, 0), max(high, 1))
    colours = matplotlib.colormaps["YlGnBu_r"].with_extremes(bad=FAINT)
    extent = 0.5, width + 0.5, height + 0.5, 0.5
    image = ax.imshow(cells, colours, aspect="auto", vmin=low, vmax=high, extent=extent)
    bar = ax.figure.colorbar(image, ax=ax, label=label, aspect=30, pad=0.03, shrink=0.9)
    if whole := (known == known.round()).all():
        bar.locator = MaxNLocator(integer=True, steps=[1, 2, 5, 10])
    ax.set_title(title or "")
    page = np.array(ax.figure.bbox.size) / ax.figure.dpi
    inches = np.minimum(page * ax.get_position().size, page - margins).clip(0.5)
    _name_axis(ax.yaxis, names[0], height, inches[1])
    if _name_axis(ax.xaxis, names[1], width, inches[0]):
        ax.tick_params(axis="x", labelrotation=90)
    if max(matrix.shape) <= _MOST_WRITTEN:
        decimals = 0 if whole else max(0, 1 - math.floor(math.log10(0.999 * (high - low))))
        _write_values(ax, matrix, decimals, low + 0.45 * (high - low), inches[0] / width)
    return ax
