"""The strongest associations: as a graph of their words, and each with its lift."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch

from seqpat.core import Array
from seqpat.core.arrays import ragged_indices
from seqpat.core.previews import counted, shorten
from seqpat.mining import Associations
from seqpat.plot.canvas import Canvas, Size, draws, split
from seqpat.plot.style import BLUE, MUTED, RED, ranked_bars

_SHOWN = 25  # as many bars as can be named in the figure's height
_JOINTS = {"together": " + ", "follows": " → ", "label": " in "}
_REACH = 1.55  # of the axes, in radii of the ring: the names stand outside it


class _Node(NamedTuple):
    text: str
    is_label: bool = False


def _ring(edges: list[tuple[_Node, _Node]]) -> list[_Node]:
    """The nodes in depth-first order, which keeps linked ones side by side."""
    order: list[_Node] = []
    stack = [first for first, _ in reversed(edges)]
    while stack:
        if (node := stack.pop()) not in order:
            order.append(node)
            stack += [other for edge in reversed(edges) if node in edge for other in edge]
    return order


def _chord(ax: Axes, start: float, end: float, strength: float, *, directed: bool) -> None:
    """A line between two angles of the ring. Between neighbours it bends most, into the ring."""
    first, second = ((np.cos(angle), np.sin(angle)) for angle in (start, end))
    if start == end:
        ax.plot(*np.multiply(first, 0.94), "o", fillstyle="none", markersize=11, color=BLUE)
        return
    bend = -0.45 * np.sign(np.sin(end - start)) * (1 + np.cos(end - start)) / 2
    style = "-|>" if directed else "-"
    line = FancyArrowPatch(first, second, arrowstyle=style, mutation_scale=8, shrinkA=3, shrinkB=3)
    line.set(connectionstyle=f"arc3,rad={bend}", color=BLUE, alpha=0.6, lw=0.6 + 1.6 * strength)
    ax.add_artist(line)


def _graph(ax: Axes, links: Associations) -> None:
    pairs = zip(links["a"], links["b"], strict=True)
    edges = [(_Node(a), _Node(b, links.by == "label")) for a, b in pairs]
    nodes = _ring(edges)
    angles = dict(zip(nodes, np.linspace(np.pi, -np.pi, len(nodes), endpoint=False), strict=True))
    for (a, b), strength in zip(edges, links["count"] / links["count"].max(), strict=True):
        _chord(ax, angles[a], angles[b], strength, directed=links.by == "follows")
    for node, angle in angles.items():
        x, y = np.cos(angle), np.sin(angle)
        ax.plot(x, y, "o", color=RED if node.is_label else MUTED, ms=5 if node.is_label else 3.5)
        name = ax.text(1.07 * x, 1.07 * y, shorten(node.text, 14), va="center", size=7)
        upright = np.degrees(angle) + 180 * (x < 0)
        name.set(ha="left" if x >= 0 else "right", rotation=upright, rotation_mode="anchor")
    ax.set(xlim=(-_REACH, _REACH), ylim=(-_REACH, _REACH), aspect="equal")
    ax.set_axis_off()


def _in_turns(labels: Array) -> Array:
    """The first row of each label, then the second of each, and so on."""
    groups = np.unique(labels, return_inverse=True)[1]
    turns = np.empty(len(groups), int)
    turns[np.argsort(groups, kind="stable")] = ragged_indices(np.bincount(groups))[1]
    return np.argsort(turns, kind="stable")


@draws(Associations)
def associations(
    result: Associations,
    ax: Axes | None = None,
    *,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """The most significant links. Thicker lines are commoner ones."""
    canvas = Canvas(ax, title, size, dpi)
    if not len(result):
        return canvas.blank("no significant link")
    # Labels take turns, or one could fill the figure.
    rows = _in_turns(result["b"]) if result.by == "label" else np.arange(len(result))
    top = result[np.sort(rows[:_SHOWN])]
    heading = f"The top {_SHOWN} of " * (len(result) > _SHOWN) + counted(len(result), "link")
    left, right = split(canvas.area((9, 4.6), heading), widths=(1.4, 1), main=1)
    _graph(left, top)
    pairs = zip(top["a"], top["b"], strict=True)
    names = [_JOINTS[result.by].join(shorten(word, 16) for word in pair) for pair in pairs]
    notes = [f"n = {count:,}" for count in top["count"].tolist()]
    ranked_bars(right, top["lift"], names, notes, [BLUE], room=0.25)
    right.set_xlabel("lift")
    return right
