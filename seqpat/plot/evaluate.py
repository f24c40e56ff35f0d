"""How classifiers did: accuracies with their intervals, and confusion matrices."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from seqpat.core import Array
from seqpat.core.previews import shorten
from seqpat.evaluation import Confusion, Validation
from seqpat.plot.style import FAINT, INK, PALETTE, Size, new_figure, sides, styled

_MOST_WRITTEN, _MOST_NAMED, _MOST_DRAWN = 20, 80, 400
_NAME_LENGTH = 20


def percent(share: float, _: object = None) -> str:
    return f"{100 * share:.4g}%"


def axes_or_new(ax: Axes | None) -> Axes:
    return ax or new_figure(4.5, 3.6, layout="constrained").add_subplot()


@styled()
def accuracies(found: Validation, *, ax: Axes | None = None) -> Axes:
    """Each method's accuracy, with its 95% interval."""
    ax, table = axes_or_new(ax), found.summary()
    rows, share = np.arange(len(table)), table["accuracy"]
    ax.hlines(rows, table["low"], table["high"], color=PALETTE[0], linewidth=1.5)
    ax.plot(share, rows, "o", color=PALETTE[0], markersize=5, clip_on=False)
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


@styled()
def confusion(found: Confusion, *, title: str = "", ax: Axes | None = None) -> Axes:
    """Records by true label and answer, shaded by their share of the row. Errors are orange."""
    ax, (rows, columns) = axes_or_new(ax), _most_confused(found)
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
        title += (
            f"{': ' * bool(title)}the {len(rows)} of {len(found.matrix):,} classes with most errors"
        )
    ax.set(xlabel="answer", ylabel="true label", title=title)
    return ax


@styled()
def validation(
    found: Validation, *, title: str | None = None, size: Size = None, dpi: int | None = None
) -> Figure:
    """The accuracies, above a confusion matrix for each method."""
    confusions = found.confusions
    rows, columns = _most_confused(first := next(iter(confusions.values())))
    margin = 0.7 + 0.06 * min(max(len(str(label)) for label in first.labels), _NAME_LENGTH)
    side = float(np.clip(1.1 + 0.16 * len(columns), 1.5, 6.5))
    across = min(len(confusions), 4 if side < 2 else 3 if side < 3.5 else 2)
    down, top = math.ceil(len(confusions) / across), 0.65 + 0.24 * len(confusions)
    width, height = sides(size, max(across * (side + margin), 4.5))
    below = down * (side * len(rows) / len(columns) + (margin if len(columns) > 3 else 0.8) + 0.2)
    figure = new_figure(width, height or top + below + 0.3 * bool(title), dpi, layout="constrained")
    halves = figure.add_gridspec(2, 1, height_ratios=[top, below])
    upper, lower = figure.add_subfigure(halves[0]), figure.add_subfigure(halves[1])
    accuracies(found, ax=upper.add_subplot())
    grid = lower.add_gridspec(down, across)
    for k, (method, matrix) in enumerate(confusions.items()):
        confusion(matrix, title=shorten(method, _NAME_LENGTH), ax=lower.add_subplot(grid[k]))
    if title:
        figure.suptitle(title, size=11)
    return figure
