"""How classifiers did: accuracies with their intervals, and confusion matrices."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from seqpat.core import Array
from seqpat.core.previews import shorten
from seqpat.evaluation import Confusion, Validation
from seqpat.plot.canvas import Canvas, Size, draws, split
from seqpat.plot.style import BLUE, FAINT, INK, percent

_MOST_WRITTEN = 20  # classes whose counts can be read in their cells
_MOST_NAMED, _MOST_DRAWN = 80, 400  # rows and columns; past them only the worst classes are drawn
_NAME_LENGTH = 20


def _accuracies_height(found: Validation) -> float:
    return 0.65 + 0.24 * len(found.confusions)


@draws(Validation)
def accuracies(
    result: Validation,
    ax: Axes | None = None,
    *,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """Each method's accuracy, with its 95% interval."""
    table = result.summary()
    ax = Canvas(ax, title, size, dpi).panel((5.5, _accuracies_height(result) + 0.3))
    rows, share = np.arange(len(table)), table["accuracy"]
    ax.hlines(rows, table["low"], table["high"], color=BLUE, linewidth=1.5)
    ax.plot(share, rows, "o", color=BLUE, markersize=5, clip_on=False)
    ax.set_yticks(rows, [shorten(method, _NAME_LENGTH) for method in table["method"]])
    counts = zip(share, table["errors"], table["records"], strict=True)
    notes = [f"{part:.1%}, {errors:,} of {records:,} wrong" for part, errors, records in counts]
    beside = ax.secondary_yaxis("right")
    beside.set_yticks(rows, notes)
    for side in (ax, beside):
        side.tick_params(axis="y", length=0)
        side.spines[["left", "right", "top"]].set_visible(False)
    ax.set_ylim(len(rows) - 0.4, -0.6)
    ax.set_xlim(max(ax.get_xlim()[0], 0), min(ax.get_xlim()[1], 1))
    ax.xaxis.set_major_formatter(percent)
    ax.grid(axis="x", color=FAINT, linewidth=0.5)
    ax.set_axisbelow(True)
    ax.set_xlabel("accuracy, with its 95% interval")
    return ax


def _most_confused(found: Confusion) -> tuple[Array, Array]:
    """The rows and the columns to draw: all, or the classes that most errors touch."""
    height, width = found.matrix.shape
    if height <= _MOST_NAMED and width <= _MOST_DRAWN:
        return np.arange(height), np.arange(width)
    errors = found.matrix * ~np.eye(height, width, dtype=bool)
    rows = np.sort(np.argsort(-errors.sum(axis=1), kind="stable")[:_MOST_WRITTEN])
    answers = np.setdiff1d(np.flatnonzero(errors[rows].sum(axis=0)), rows)
    often = answers[np.argsort(-errors[rows].sum(axis=0)[answers], kind="stable")]
    return rows, np.concatenate([rows, np.sort(often[: _MOST_WRITTEN // 2])])


def _draw_confusion(ax: Axes, found: Confusion, title: str) -> None:
    rows, columns = _most_confused(found)
    counts = found.matrix[np.ix_(rows, columns)]
    names = [shorten(str(label), _NAME_LENGTH) for label in [*found.labels, "(others)"]]
    if (rest := found.matrix[rows].sum(axis=1) - counts.sum(axis=1)).any():
        counts, columns = np.column_stack([counts, rest]), np.append(columns, -1)
    shares, right = counts / found.matrix[rows].sum(axis=1)[:, None], rows[:, None] == columns
    shades = np.where(counts > 0, 0.12 + 0.88 * shares, np.nan)
    for wanted, colours in ((right, "Blues"), (~right, "Oranges")):
        ax.imshow(np.where(wanted, shades, np.nan), colours, vmin=0, vmax=1.15, aspect="auto")
    points = float(np.clip(170 / len(columns), 4.5, 8))
    upright = len(columns) * max(len(names[k]) + 1 for k in columns) > 32
    ax.set_xticks(
        range(len(columns)), [names[k] for k in columns], size=points, rotation=90 * upright
    )
    ax.set_yticks(range(len(rows)), [names[k] for k in rows], size=points)
    ax.tick_params(length=0)
    ax.spines[:].set_color(FAINT)
    if len(rows) <= _MOST_WRITTEN:
        for row, column in np.argwhere(counts).tolist():
            colour = "white" if shades[row, column] > 0.65 else INK
            text = f"{counts[row, column]:,}"
            ax.text(column, row, text, color=colour, size=points, ha="center", va="center")
    if len(rows) < len(found.matrix):
        some = f"the {len(rows)} of {len(found.matrix):,} classes with most errors"
        title = f"{title}: {some}" if title else some
    ax.set(xlabel="answer", ylabel="true label", title=title)


class _Grid(NamedTuple):
    """The panels of some confusion matrices, and the inches that they need."""

    across: int
    down: int
    width: float
    height: float


def _grid_of(confusions: Mapping[str, Confusion]) -> _Grid:
    first = next(iter(confusions.values()))
    rows, columns = map(len, _most_confused(first))
    names = 0.7 + 0.06 * min(max(len(str(label)) for label in first.labels), _NAME_LENGTH)
    side = float(np.clip(1.1 + 0.16 * columns, 1.5, 6.5))
    across = min(len(confusions), 4 if side < 2 else 3 if side < 3.5 else 2)
    down = math.ceil(len(confusions) / across)
    height = side * rows / columns + (names if columns > 3 else 0.8) + 0.2
    return _Grid(across, down, max(across * (side + names), 4.5), down * height)


def _draw_confusions(area: Axes, confusions: Mapping[str, Confusion], grid: _Grid) -> None:
    panels = split(area, widths=[1] * grid.across, heights=[1] * grid.down)
    for panel, (method, matrix) in zip(panels, confusions.items(), strict=False):
        _draw_confusion(panel, matrix, shorten(method, _NAME_LENGTH))
    for spare in panels[len(confusions) :]:
        spare.remove()


@draws(Confusion, Validation)
def confusion(
    result: Confusion | Validation,
    ax: Axes | None = None,
    *,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """Records by true label and answer, shaded by their share of the row. Errors are orange.

    A validation gives a panel for each method.
    """
    canvas = Canvas(ax, title, size, dpi)
    if isinstance(result, Confusion):
        grid = _grid_of({"": result})
        ax = canvas.axes((grid.width, max(grid.height, 3.6)))
        _draw_confusion(ax, result, canvas.heading(""))
    else:
        grid = _grid_of(result.confusions)
        ax = canvas.area((grid.width, grid.height))
        _draw_confusions(ax, result.confusions, grid)
    return ax


@draws(Validation)
def validation(
    result: Validation,
    ax: Axes | None = None,
    *,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """The accuracies, above a confusion matrix for each method."""
    canvas, grid = Canvas(ax, title, size, dpi), _grid_of(result.confusions)
    heights = _accuracies_height(result), grid.height
    area = canvas.area((canvas.width(grid.width), sum(heights) + 0.3 * bool(title)))
    upper, lower = split(area, heights=heights)
    _draw_confusions(lower, result.confusions, grid)
    split(upper)  # a grid of its own, so that its margins are not those of the matrices
    return accuracies(result, upper)
