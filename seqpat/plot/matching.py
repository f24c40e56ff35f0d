"""How a matcher did: its two distributions, its error rates, its ROC and its match curve."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, NullFormatter

from seqpat.core import Array
from seqpat.core.previews import shorten
from seqpat.evaluation import Matching
from seqpat.plot.canvas import Canvas, Size, draws, split
from seqpat.plot.style import BLUE, FAINT, INK, MUTED, RED, open_frame, percent, round_ticks

_GENUINE, _IMPOSTOR = BLUE, RED
_BINS, _POINTS = 80, 600  # at most, of a histogram; and of a curve, about one for each pixel
_MOST_RANKS = 20


def _panel(canvas: Canvas, title: str, x: str, y: str) -> Axes:
    ax = canvas.axes((4.5, 3.6))
    ax.set(xlabel=shorten(x, 55), ylabel=y)
    ax.set_title(canvas.heading(title), loc="left", size=9)
    open_frame(ax)
    return ax


def _edges(found: Matching) -> Array:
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
    criterion = found.criterion(level)
    name = f"{criterion.threshold:.4g}: {percent(level)} by the {criterion.source}"
    if criterion.source == "data" and level * len(found.impostor) < 1:
        name = f"{criterion.threshold:.4g}: no impostor in the data"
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
    ax = _panel(Canvas(ax, title, size, dpi), heading, result.label, "density")
    edges, top = _edges(result), 0.0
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
    ax = _panel(Canvas(ax, title, size, dpi), heading, "threshold", "")
    edges = _edges(result)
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
    ax = _panel(canvas, heading, "impostors accepted", "genuine pairs accepted")
    _rate_axis(ax, "x", result)
    grid = np.geomspace(ax.get_xlim()[0], 1, _POINTS)
    hits = np.interp(grid, result.roc["false_accept"], 1 - result.roc["false_reject"])
    ax.plot(grid, grid, color=MUTED, linewidth=0.6, linestyle=":")
    ax.plot(grid, hits, color=_GENUINE, linewidth=1.2)
    ax.axvline(level, color=INK, linewidth=0.8, linestyle="--")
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
    ax = _panel(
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
