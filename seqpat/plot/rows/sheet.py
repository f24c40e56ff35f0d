"""What the figures of an alignment share. They are laid out in points, from the top left."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from seqpat.core import Array, MultipleAlignment
from seqpat.core.previews import shorten
from seqpat.multialign.trees.result import Tree
from seqpat.plot.canvas import Canvas, inches_of
from seqpat.plot.rows.colours import Palette, palette_of
from seqpat.plot.style import FAINT, MUTED, text_width
from seqpat.plot.tree import draw_branches

WIDTH = 7.2  # inches: two columns of a journal
TYPE, PAD, RULER, TRACK, KEY = 6.5, 4, 13, 17, 16  # points
LEADING = 1.25  # of a row, in heights of its type
SMALLEST = 4.0  # points of type that can still be read
_MARGIN, _TITLE = 0.1, 0.25  # inches
_NAME_SHARE, _TREE_SHARE = 0.22, 0.14  # of the width, at most
_TRACK_COLOURS = {"conservation": "#555555", "confidence": "#7fb2d3"}


@dataclass(frozen=True)
class Page:
    canvas: Canvas

    @property
    def _top(self) -> float:
        return _MARGIN + _TITLE * bool(self.canvas.title)

    @property
    def across(self) -> float:
        ax = self.canvas.ax
        return 72 * (self.canvas.width(WIDTH) - 2 * _MARGIN if ax is None else inches_of(ax)[0])

    def down(self, usual: float) -> float:
        """The height that there is, which is `usual` unless the caller has set it."""
        ax, margins = self.canvas.ax, _MARGIN + self._top
        if ax is not None:
            return 72 * inches_of(ax)[1]
        return 72 * (self.canvas.height(usual / 72 + margins) - margins)

    def axes(self, usual: float) -> Axes:
        across, down = self.across, self.down(usual)
        page = across / 72 + 2 * _MARGIN, down / 72 + _MARGIN + self._top
        ax = self.canvas.axes(page, (_MARGIN, _MARGIN, across / 72, down / 72))
        ax.set(xlim=(0, across), ylim=(down, 0), title=self.canvas.title or "")
        ax.set_axis_off()
        return ax


@dataclass(frozen=True)
class Sheet(Page):
    """An alignment with what is to be shown of it."""

    found: MultipleAlignment
    order: Array
    """The rows, from top to bottom."""
    columns: Array
    tree: Tree | None

    @cached_property
    def palette(self) -> Palette:
        return palette_of(self.found)

    @cached_property
    def tracks(self) -> dict[str, Array]:
        values = {key: getattr(self.found, key) for key in _TRACK_COLOURS}
        return {key: value for key, value in values.items() if value is not None}

    @property
    def tree_room(self) -> float:
        return 0 if self.tree is None else _TREE_SHARE * self.across

    def names(self, rows: Array, points: float) -> tuple[list[str], float]:
        """Those of these rows, cut to fit, and the left edge of the cells beside them."""
        longest = max(int(_NAME_SHARE * self.across / (0.6 * points)), 4)
        names = [
            shorten(self.found.names[row], longest) + " (\u2212)" * bool(self.found.flipped[row])
            for row in rows.tolist()
        ]
        room = max((text_width(name, points) for name in names), default=0) + self.tree_room
        return names, 1.02 * max(room, text_width("conservation", min(TYPE, 1.2 * points))) + PAD

    def draw_tree(self, ax: Axes, top: float, height: float) -> None:
        if self.tree is not None:
            inset = ax.inset_axes((0, top, self.tree_room - PAD, height), transform=ax.transData)
            tips = draw_branches(inset, self.tree)[: len(self.tree)]
            if height / len(tips) >= 2:
                inset.hlines(tips[:, 1], tips[:, 0], inset.get_xlim()[1], FAINT, lw=0.3, zorder=0)

    def draw_names(self, ax: Axes, names: list[str], ys: Array, points: float) -> None:
        for name, y in zip(names, ys.tolist(), strict=True):
            ax.text(self.tree_room, y, name, size=points, va="center_baseline")

    def draw_tracks(
        self, ax: Axes, bins: list[Array], edges: Array, top: float, size: float
    ) -> None:
        """Bars between these edges, each as high as the mean of its columns, under their labels."""
        for number, (key, values) in enumerate(self.tracks.items(), 1):
            floor = top + number * TRACK
            tops = floor - (TRACK - 3) * np.array([values[columns].mean() for columns in bins])
            outline = [(edges[0], floor), *zip(edges.repeat(2)[1:-1], tops.repeat(2), strict=True)]
            shape = [*outline, (edges[-1], floor)]
            ax.add_collection(PolyCollection([shape], color=_TRACK_COLOURS[key], lw=0))
            ax.hlines([floor - TRACK + 3, floor], edges[0], edges[-1], FAINT, lw=0.3, zorder=0)
            label(ax, edges[0] - PAD, floor - TRACK / 2 + 1.5, key, size)


def draw_key(ax: Axes, left: float, y: float, keys: list[tuple[Any, str]], note: str) -> None:
    """Swatches with their labels and then a note, as far as they fit on the line."""
    across = ax.get_xlim()[1]
    for colour, text in keys:
        if (right := left + 10 + text_width(text := shorten(text, 16), TYPE)) > across:
            break
        ax.add_collection(boxes(np.array([[left, y - 3.5, left + 7, y + 3.5]]), [colour]))
        ax.text(left + 9, y, text, size=TYPE, va="center_baseline")
        left = right + 7
    if note and left + text_width(note, TYPE) < across:
        label(ax, across, y, note, TYPE)
    elif note:
        label(ax, across, y + 1.3 * TYPE, note, TYPE)


def label(ax: Axes, right: float, y: float, text: str, points: float) -> None:
    ax.text(right, y, text, size=points, color=MUTED, ha="right", va="center_baseline")


def boxes(bounds: Array, colours: Any) -> PolyCollection:
    """From rows of left, top, right and bottom. They meet without seams."""
    corners: Any = bounds[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]
    return PolyCollection(corners, facecolors=colours, linewidths=0, antialiaseds=False)


def draw_ruler(ax: Axes, columns: Array, xs: Array, floor: float, points: float) -> None:
    """The numbers of the columns that stand at these x: round ones, unless some are left out."""
    numbers, pitch = columns + 1, np.ptp(xs) / max(len(xs) - 1, 1) or math.inf
    least = (text_width(f"{numbers[-1]:,}", points) + 5 * points) / pitch
    step = next(s * 10**p for p in range(12) for s in (1, 2, 5) if s * 10**p >= least)
    is_whole = numbers[-1] - numbers[0] < len(numbers)
    counted = numbers if is_whole else np.arange(len(numbers))
    ticks = np.flatnonzero(counted % step == 0).tolist() or [0]
    ax.vlines(xs[ticks], floor - 3, floor - 0.5, MUTED, lw=0.5)
    for k in ticks:
        text = f"{numbers[k]:,}"
        x = min(xs[k], ax.get_xlim()[1] - text_width(text, points) / 2)
        ax.text(x, floor - 4.5, text, size=points, color=MUTED, ha="center")
