"""How classifiers did, as accuracies and confusions; and a matcher, as scores and error rates."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, NullFormatter

from seqpat.core import Array
from seqpat.core.previews import shorten
from seqpat.evaluation import Confusion, Matching, Validation
from seqpat.plot.canvas import Canvas, Size, draws, split
from seqpat.plot.style import BLUE, FAINT, INK, MUTED, RED, open_frame, percent, round_ticks

_MOST_WRITTEN = 20  # classes whose counts can be read in their cells
_MOST_NAMED, _MOST_DRAWN = 80, 400  # rows and columns; past them only the worst classes are drawn
_NAME_LENGTH = 20  # characters, which leave the panels most of the width

_GENUINE, _IMPOSTOR = BLUE, RED
_BINS, _POINTS = 80, 600  # at most, of a histogram; and of a curve, about one for each pixel
_MOST_RANKS = 20  # nobody looks further down a list of candidates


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


def _matcher_panel(canvas: Canvas, title: str, x: str, y: str) -> Axes:
    ax = canvas.axes((4.5, 3.6))
    ax.set(xlabel=shorten(x, 55), ylabel=y)
    ax.set_title(canvas.heading(title), loc="left", size=9)
    open_frame(ax)
    return ax


def _bin_edges(found: Matching) -> Array:
    """Bins that each hold as many possible values, if the scores lie on a grid."""
    sides = found.genuine, found.impostor
    low, high = min(s.min() for s in sides), max(s.max() for s in sides)
    width = (high - low) / np.clip(3 * sum(map(len, sides)) ** 0.4, 10, _BINS) or 1
    seen = np.unique(np.concatenate([s[:: 1 + len(s) // 20_000] for s in sides]))
    step = np.diff(seen).min(initial=width)
    if step > width / 20:
        width = step * max(round(width / step), 1)
    return np.asarray(low - step / 2 + width * np.arange(int((high - low + step) / width) + 2))


def _mark_criterion(ax: Axes, found: Matching, level: float) -> None:
    criterion = found.criterion(level := found.supported(level))
    name = f"{criterion.threshold:.4g}: {percent(level)} by the {criterion.source}"
    ax.axvline(criterion.threshold, color=INK, linewidth=0.8, linestyle="--", label=name)


@draws(Matching)
def distributions(
    result: Matching,
    ax: Axes | None = None,
    *,
    level: float = 0.001,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """Histograms of the genuine and the impostor scores, their Gaussians, and the criterion."""
    freedom = result.degrees_of_freedom
    heading = f"d' {result.d_prime:.3g}" + f"; {freedom:,.0f} degrees of freedom" * (freedom > 0)
    ax = _matcher_panel(Canvas(ax, title, size, dpi), heading, result.label, "density")
    edges, top = _bin_edges(result), 0.0
    grid = np.linspace(edges[0], edges[-1], _POINTS)
    kinds = ("genuine", result.genuine, _GENUINE), ("impostor", result.impostor, _IMPOSTOR)
    for (name, scores, colour), fit in zip(kinds, result.fits, strict=True):
        heights = np.histogram(scores, edges, density=True)[0]
        ax.stairs(
            heights, edges, fill=True, color=colour, alpha=0.4, label=f"{len(scores):,} {name}"
        )
        if fit.stdev:
            ax.plot(grid, list(map(fit.pdf, grid)), color=colour, linewidth=1)
        top = max(top, heights.max())
    _mark_criterion(ax, result, level)
    ax.set_ylim(0, 1.4 * top)
    ax.set_yticks([])
    ax.legend(loc="best", fontsize=7, frameon=True, edgecolor="none", framealpha=0.85)
    return ax


def _rate_axis(ax: Axes, which: str, found: Matching) -> None:
    """Logarithmic down to one impostor."""
    least = 10 ** -np.ceil(np.log10(max(len(found.impostor), 10)))
    ax.set(**{f"{which}scale": "log", f"{which}lim": (least, 1.15)})
    axis = getattr(ax, f"{which}axis")
    axis.set_major_formatter(
        FuncFormatter(lambda v, _: f"{100 * v:.8f}".rstrip("0").rstrip(".") + "%")
    )
    axis.set_minor_formatter(NullFormatter())
    axis.get_major_locator().set_params(numticks=6)
    ax.grid(color=FAINT, linewidth=0.5)


@draws(Matching)
def error_rates(
    result: Matching,
    ax: Axes | None = None,
    *,
    level: float = 0.001,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """The false accept and the false reject rate at each threshold."""
    heading = f"equal error rate {percent(result.equal_error_rate)}"
    ax = _matcher_panel(Canvas(ax, title, size, dpi), heading, "threshold", "")
    edges = _bin_edges(result)
    thresholds = np.linspace(edges[0], edges[-1], _POINTS)
    accept, reject = np.array(list(map(result.rates, thresholds))).T
    ax.plot(thresholds, reject, color=_GENUINE, linewidth=1.2, label="false reject")
    ax.plot(thresholds, accept, color=_IMPOSTOR, linewidth=1.2, label="false accept")
    ax.legend(loc="best", fontsize=7, frameon=True, edgecolor="none", framealpha=0.85)
    _mark_criterion(ax, result, level)
    _rate_axis(ax, "y", result)
    return ax


@draws(Matching)
def roc(
    result: Matching,
    ax: Axes | None = None,
    *,
    level: float = 0.001,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """The share of genuine pairs accepted against that of impostors, beside chance."""
    canvas, heading = Canvas(ax, title, size, dpi), f"ROC, area {result.auc:.4f}"
    ax = _matcher_panel(canvas, heading, "impostors accepted", "genuine pairs accepted")
    _rate_axis(ax, "x", result)
    grid = np.geomspace(ax.get_xlim()[0], 1, _POINTS)
    hits = np.interp(grid, result.roc["false_accept"], 1 - result.roc["false_reject"])
    ax.plot(grid, grid, color=MUTED, linewidth=0.6, linestyle=":")
    ax.plot(grid, hits, color=_GENUINE, linewidth=1.2)
    ax.axvline(result.supported(level), color=INK, linewidth=0.8, linestyle="--")
    ax.set_ylim(-0.02, 1.02)
    ax.yaxis.set_major_formatter(percent)
    return ax


@draws(Matching)
def cumulative_match(
    result: Matching,
    ax: Axes | None = None,
    *,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """The share of records whose own label is among the first so many."""
    curve = result.cumulative_match
    first = f"cumulative match, {curve['identified'][0]:.1%} at rank 1"
    ax = _matcher_panel(
        Canvas(ax, title, size, dpi), first, "rank of the right label", "records identified"
    )
    shown = np.pad(curve["identified"], (0, max(0, 5 - len(curve))), "edge")[:_MOST_RANKS]
    ax.plot(np.arange(len(shown)) + 1, shown, "o-", color=_GENUINE, linewidth=1.2, markersize=3)
    low = min(shown[0], 0.98)
    ax.set(xlim=(0.5, len(shown) + 0.5), ylim=(low - 0.1 * (1 - low), 1 + 0.04 * (1 - low)))
    round_ticks(ax.xaxis, 10)
    ax.yaxis.set_major_formatter(percent)
    ax.grid(color=FAINT, linewidth=0.5)
    return ax


@draws(Matching)
def matching(
    result: Matching,
    ax: Axes | None = None,
    *,
    level: float = 0.001,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """All the panels that the scores allow."""
    area = Canvas(ax, title, size, dpi).area((7.5, 5.7))
    if result.ranks is None:
        first, below = split(area, heights=(1, 1))
        split(first)  # a grid of its own, like the row below
        second, third = split(below, widths=(1, 1))
    else:
        first, second, third, fourth = split(area, widths=(1, 1), heights=(1, 1))
        cumulative_match(result, fourth)
    error_rates(result, second, level=level)
    roc(result, third, level=level)
    return distributions(result, first, level=level)
