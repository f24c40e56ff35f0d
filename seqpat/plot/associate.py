"""The strongest associations: as a graph of their words, and each with its lift."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch

from seqpat.core.arrays import ragged_indices
from seqpat.core.previews import counted, shorten
from seqpat.mining.association.associate import Associations
from seqpat.plot.panels import canvas, open_frame, say
from seqpat.plot.style import MUTED, PALETTE, Size, styled

_SHOWN = 25
_JOINTS = {"together": " + ", "follows": " → ", "label": " in "}

Node = tuple[str, bool]
"""A word, or if the flag is set a label."""


def _ring(edges: list[tuple[Node, Node]]) -> list[Node]:
    """The nodes in depth-first order, which keeps linked ones side by side."""
    order: list[Node] = []
    stack = [first for first, _ in reversed(edges)]
    while stack:
        if (node := stack.pop()) not in order:
            order.append(node)
            stack += [other for edge in reversed(edges) if node in edge for other in edge]
    return order


def _graph(ax: Axes, top: Associations, by: str) -> None:
    edges = [((a, False), (b, by == "label")) for a, b in zip(top["a"], top["b"], strict=True)]
    nodes = _ring(edges)
    angles = dict(zip(nodes, np.linspace(np.pi, -np.pi, len(nodes), endpoint=False), strict=True))
    points = {node: (np.cos(angle), np.sin(angle)) for node, angle in angles.items()}
    for (a, b), strength in zip(edges, top["count"] / top["count"].max(), strict=True):
        style = {"color": PALETTE[0], "alpha": 0.6, "linewidth": 0.6 + 1.6 * strength}
        turn = np.sin(angles[b] - angles[a])
        if a == b:
            ax.plot(
                *np.multiply(points[a], 0.94),
                "o",
                fillstyle="none",
                markersize=11,
                color=PALETTE[0],
            )
        else:
            arrow, bend = (
                "-|>" if by == "follows" else "-",
                f"arc3,rad={-0.45 * np.sign(turn) * (1 + np.cos(angles[b] - angles[a])) / 2}",
            )
            ax.add_artist(
                FancyArrowPatch(
                    points[a],
                    points[b],
                    arrowstyle=arrow,
                    connectionstyle=bend,
                    mutation_scale=8,
                    shrinkA=3,
                    shrinkB=3,
                    **style,
                )
            )
    for (text, is_label), (x, y) in points.items():
        colour, degrees = PALETTE[1] if is_label else MUTED, np.degrees(angles[text, is_label])
        ax.plot(x, y, "o", color=colour, markersize=5 if is_label else 3.5)
        side = {"ha": "left" if x >= 0 else "right", "rotation": degrees + 180 * (x < 0)}
        ax.text(
            1.07 * x,
            1.07 * y,
            shorten(text, 14),
            va="center",
            rotation_mode="anchor",
            size=7,
            **side,
        )
    ax.set(xlim=(-1.55, 1.55), ylim=(-1.55, 1.55), aspect="equal")
    ax.set_axis_off()


@styled()
def associations(
    found: Associations,
    *,
    title: str | None = None,
    ax: Axes | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """The most significant links. Thicker lines are commoner ones."""
    if not len(found):
        return say(canvas(ax, size, dpi, (4, 1.75), title)[0], "no significant link")
    rows = np.arange(len(found))
    if found.by == "label":  # the labels take turns, or one could fill the figure
        labels = np.unique(found["b"], return_inverse=True)[1]
        turns = ragged_indices(np.bincount(labels))[1][
            np.argsort(np.argsort(labels, kind="stable"))
        ]
        rows = np.argsort(turns, kind="stable")
    top = found[np.sort(rows[:_SHOWN])]
    some = f"The top {_SHOWN} of " if len(found) > _SHOWN else ""
    title = title or some + counted(len(found), "link")
    left, right = canvas(ax, size, dpi, (9, 4.6), title, ncols=2, width_ratios=[1.4, 1])
    _graph(left, top, found.by)
    bars = right.barh(range(len(top)), top["lift"], 0.7, color=PALETTE[0])
    right.bar_label(
        bars, [f"n = {n:,}" for n in top["count"].tolist()], padding=3, color=MUTED, size=6.5
    )
    names = (
        _JOINTS[found.by].join(shorten(w, 16) for w in pair)
        for pair in zip(top["a"], top["b"], strict=True)
    )
    right.set_yticks(range(len(top)), list(names), size=7)
    right.set(
        xlabel="lift", ylim=(max(len(top), 10) - 0.5, -0.6), xlim=(0, 1.25 * top["lift"].max())
    )
    right.tick_params(axis="y", length=0)
    open_frame(right)
    return right
