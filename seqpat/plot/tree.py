"""`tree`: branches to scale with their names and supports. `cluster` shares the branches."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.transforms import offset_copy

from seqpat.core import Array
from seqpat.core.previews import shorten
from seqpat.core.trees import Branches
from seqpat.multialign.trees.result import Tree
from seqpat.plot.canvas import Canvas, Size, draws, inches_of
from seqpat.plot.style import BLUE, FAINT, INK, MOST_SHAPES, MUTED, text_width

_WIDTH, _PAGE, _MARGIN, _TITLE = 6.5, 9.0, 0.15, 0.25  # inches
_ROOMY_ROW, _TIGHT_ROW = 0.19, 0.11  # inches for a leaf
_MOST_NAMED = 300  # leaves for which the figure grows, so that each has its name
_LARGEST, _SMALLEST, _SAMPLED = 8.0, 4.5, 6.0  # points of type: of all the names, or of some
_LEADING = 1.2  # of a line, in heights of its type
_FOOT, _LEFT, _PAD = 30, 12, 3  # points: for the scale bar, the root's supports, and beside text
_LONGEST_NAME, _FOR_NAMES = 80, 0.6  # characters, and the share of the width, at most
_HINTING = 1.05  # by which text may widen when it is fitted to pixels
_WELL_SUPPORTED = 0.7  # a tree too crowded for all its names shows no lower supports


@draws(Tree)
def tree(
    result: Tree,
    ax: Axes | None = None,
    *,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """The root at the left, with a scale bar. As many names and supports are shown as fit."""
    canvas, count = Canvas(ax, title, size, dpi), len(result)
    rows = max(min(count * _ROOMY_ROW, _PAGE), count * _TIGHT_ROW * (count <= _MOST_NAMED))
    top = _MARGIN + _TITLE * bool(title)
    width, height = canvas.width(_WIDTH), canvas.height(rows + _FOOT / 72 + _MARGIN + top)
    box = _MARGIN, _MARGIN, width - 2 * _MARGIN, height - _MARGIN - top
    ax = canvas.axes((width, height), box)
    ax.set_title(title or "")
    across, down = (72 * side for side in inches_of(ax))
    row = max(down - _FOOT, down / 2) / count
    places = draw_branches(ax, result)
    scale = _draw_names(ax, result, places, across - _LEFT, row)
    ax.set(xlim=(-_LEFT / scale, (across - _LEFT) / scale), ylim=(down / row - 0.5, -0.5))
    if result.supports is not None:
        supports = result.supports.copy()
        if not result.rooted:  # the root's upper child is one with the root
            supports[result.children[-1:, 0]] = np.nan
        _draw_supports(ax, result.branches, supports, places, (scale, row))
    if places[:, 0].any():
        _draw_scale_bar(ax, places[:, 0].max(), count - 0.5 + _FOOT / 2 / row, result.unit)
    return ax


def draw_branches(ax: Axes, tree: Tree) -> Array:
    """The branches alone: the root at x = 0, and the k-th leaf from the top at y = k.

    Gives the x and y of each node.
    """
    depths = tree.branches.depths()
    places = draw_forks(ax, tree.branches, depths, [INK])
    reach = depths.max() or 1
    ax.set_xlim(-0.02 * reach, 1.02 * reach)
    ax.set_axis_off()
    return places


def draw_forks(ax: Axes, tree: Branches, xs: Array, colours: Sequence[str]) -> Array:
    """A bracket in each fork's colour, with the nodes at these x. Gives the x and y of each."""
    ys = np.array(tree.upwards(tree.places()[: tree.leaves].tolist(), lambda a, b: (a + b) / 2))
    (upper, lower), forks = tree.children.T, np.arange(tree.leaves, len(xs))
    corners = xs[[upper, forks, forks, lower]].T, ys[[upper, upper, lower, lower]].T
    lines = LineCollection(
        list(np.stack(corners, axis=2)),
        colors=colours,
        linewidths=np.clip(0.7 * 72 * inches_of(ax)[1] / tree.leaves, 0.25, 0.9),
        capstyle="projecting",
        joinstyle="miter",
        rasterized=tree.leaves > MOST_SHAPES,
    )
    ax.add_collection(lines)
    ax.set_ylim(tree.leaves - 0.5, -0.5)
    return np.column_stack([xs, ys])


def _fitted(name: str, points: float, room: float) -> tuple[str, float]:
    """The name, shortened if need be, and its width."""
    text = shorten(name, _LONGEST_NAME)
    while (width := text_width(text, points)) > room and len(text) > 4:
        text = shorten(name, max(int(len(text) * room / width), 4))
    return text, width


def _write(
    ax: Axes, text: str, place: Sequence[float], shift: tuple[float, float], **style: object
) -> None:
    """Text that is some points away from a place."""
    moved = offset_copy(ax.transData, ax.get_figure(root=True), *shift, units="points")
    ax.text(place[0], place[1], text, transform=moved, **style)  # type: ignore[arg-type]


def _draw_names(ax: Axes, tree: Tree, places: Array, room: float, row: float) -> float:
    """Gives the points for a unit of length at which all of them fit in the room."""
    points, step = min(row / _LEADING, _LARGEST), 1
    if points < _SMALLEST:
        points, step = _SAMPLED, math.ceil(_SAMPLED * _LEADING / row)
    shown, reach = tree.order[step // 2 :: step], places[:, 0].max() or 1
    fitted = (_fitted(tree.names[leaf], points, _FOR_NAMES * room) for leaf in shown.tolist())
    names, widths = zip(*fitted, strict=True)
    tips = places[shown]
    if step > 1:  # at their tips they would lie over other branches
        ax.hlines(tips[:, 1], tips[:, 0], reach, FAINT, linewidths=0.4, zorder=0)
        tips[:, 0] = reach
        note = f"{len(tree):,} leaves; one in {step:,} is named"
        corner = offset_copy(ax.transAxes, ax.get_figure(root=True), 0, _FOOT / 2, units="points")
        ax.text(1, 0, note, transform=corner, ha="right", va="center", color=MUTED, size=7)
    for name, tip in zip(names, tips.tolist(), strict=True):
        _write(ax, name, tip, (_PAD, 0), size=points, va="center_baseline")
    left = room - _PAD - _HINTING * np.array(widths)
    scales = left.clip(room / 10) / tips[:, 0].clip(reach * 1e-9)
    return float(scales.min(initial=room / reach))


def _draw_supports(
    ax: Axes, tree: Branches, supports: Array, places: Array, scales: tuple[float, float]
) -> None:
    """Left of each fork, on the side away from its sister. Large clades have the first claim."""
    points, sizes = float(np.clip(0.75 * scales[1], _SMALLEST, 6.5)), tree.sizes()
    least = _WELL_SUPPORTED if scales[1] < _SMALLEST * _LEADING else 0
    wanted = (supports >= least) & (sizes * scales[1] >= 2 * points)
    is_upper = np.isin(np.arange(len(sizes)), tree.children[:, 0])
    taken, digit = np.empty((0, 3)), text_width("00", points) / 2
    for node in sorted(np.flatnonzero(wanted).tolist(), key=lambda node: -sizes[node]):
        text, rise = f"{100 * supports[node]:.0f}", (0.5 * points + 0.8) * (2 * is_upper[node] - 1)
        right, y = places[node] * scales - (0, rise)
        left = right - digit * len(text) - 1
        if not (
            (taken[:, 0] < right) & (left < taken[:, 1]) & (abs(taken[:, 2] - y) < points)
        ).any():
            taken = np.vstack([taken, (left, right, y)])
            style = {"size": points, "color": BLUE, "ha": "right", "va": "center_baseline"}
            _write(ax, text, places[node].tolist(), (-1.5, rise), **style)


def _draw_scale_bar(ax: Axes, reach: float, y: float, unit: str) -> None:
    power = 10.0 ** math.floor(math.log10(reach / 4))
    length = max(step * power for step in (1, 2, 5) if step == 1 or step * power <= reach / 4)
    ax.plot([0, length], [y, y], color=INK, lw=0.9, marker="|", markersize=4, markeredgewidth=0.9)
    number = np.format_float_positional(
        length, 1, fractional=False, trim="0" if length == 1 else "-"
    )
    _write(ax, f"{number} {unit}".rstrip(), (0, y), (0, -4), size=7, va="top")
