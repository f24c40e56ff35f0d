"""The frame around a dot plot: its size, axes, record borders, margins and titles."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection
from matplotlib.transforms import ScaledTranslation, Transform

from seqpat.core import Alphabet, Array, SequenceSet
from seqpat.core.layout import Layout
from seqpat.core.previews import counted, shorten
from seqpat.errors import OptionError
from seqpat.plot.margins import Margin, inches_from, text_inches
from seqpat.plot.style import DPI, FAINT, MUTED, Size, new_figure, position_ticks, sides
from seqpat.plot.tracks import Row, add_rows

MOST_LETTERS = 60
_BORDER = "#999999"
_LEFT, _BELOW, _LEGEND, _TITLES, _EDGE = 0.8, 0.5, 0.38, 0.47, 0.25  # inches


@dataclass(frozen=True, eq=False)
class Side:
    """One axis: its records, and their symbols if they are at hand."""

    layout: Layout
    alphabet: Alphabet
    sequences: SequenceSet | None = None

    @property
    def limits(self) -> tuple[float, float]:
        return self.layout.origin + 0.5, self.layout.origin + self.layout.length + 0.5

    def symbols(self) -> list[str]:
        assert self.sequences is not None
        spelling = self.sequences.spelling
        tokens = (
            spelling.decode().upper() if spelling else self.alphabet.tokens(self.sequences.codes)
        )
        return [shorten(token, 14) for token in tokens]


@dataclass(frozen=True, eq=False)
class Frame:
    """Axes that are ready for dots. A symbol's coordinate is its 1-based position on the axis."""

    ax: Axes
    x: Side
    y: Side
    width: float
    height: float
    lettered: bool
    legend_below: float
    """How far under the axes the legend goes. All sizes are in inches."""

    @property
    def pixels(self) -> tuple[int, int]:
        """Those of the output; more for the user's own axes, which may be saved at any size."""
        dpi = max(self.ax.figure.dpi, DPI if self.ax.get_label() != "seqpat" else 0)
        return max(1, round(self.width * dpi)), max(1, round(self.height * dpi))


def _margin(side: Side, where: str, inches: float, rows: list[Row], title_inches: float) -> Margin:
    margin = Margin(side.layout, inches, where)
    add_rows(margin, rows, title_inches)
    margin.name_records()
    return margin


def _label_axis(axis: Axis, side: Side, inches: float, lettered: bool) -> None:
    layout, notes = side.layout, []
    if len(layout.names) > 1:
        notes.append(f"{counted(len(layout.names), 'record')}{' end to end' * bool(inches > 3)}")
    if lettered:
        symbols = side.symbols()
        size = min(10, 0.8 * 72 * inches / len(symbols))
        turned = axis.axis_name == "x" and max(map(len, symbols)) > 1  # type: ignore[attr-defined]
        axis.set_ticks(layout.origin + 1 + np.arange(len(symbols)), symbols, parse_math=False)
        axis.set_tick_params(length=0, labelsize=size, labelrotation=90 * turned)
    else:
        end = layout.origin + layout.length
        notes.append(
            position_ticks(
                axis, side.alphabet, end, max(4, int(inches * (1.6 if layout.origin == 0 else 1.1)))
            )
        )
    name = shorten(layout.title, max(12, int(inches * 12) - 16))
    axis.set_label_text(f"{name} ({', '.join(notes)})".strip() if notes else name, parse_math=False)


def _record_borders(side: Side, inches: float) -> Array:
    """Those beside a record that is wide enough to see, unless they would be a misleading few."""
    layout = side.layout
    visible = layout.lengths >= 0.02 * layout.length / inches
    visible &= layout.lengths[visible].sum() > 0.2 * layout.length
    return layout.offsets[1:-1][np.flatnonzero(visible[:-1] | visible[1:])]


def _add_lines(ax: Axes, lines: list[Any], colour: str, transform: Transform) -> None:
    if lines:
        grid = LineCollection(lines, colors=colour, linewidths=0.4, transform=transform, zorder=0.5)
        ax.add_collection(grid, autolim=False)


def _add_grid(frame: Frame) -> None:
    """Lines between letters and between records."""
    ax = frame.ax
    for side, inches, order, transform in (
        (frame.x, frame.width, 1, ax.get_xaxis_transform()),
        (frame.y, frame.height, -1, ax.get_yaxis_transform()),
    ):
        borders = _record_borders(side, inches)
        letters = np.arange(1, side.layout.length if frame.lettered else 0)
        for places, colour in (
            (letters, FAINT),
            (borders, _BORDER if len(borders) < 40 else FAINT),
        ):
            lines = [[(p, 0)[::order], (p, 1)[::order]] for p in places + side.limits[0]]
            _add_lines(ax, lines, colour, transform)


def _add_triangles(frame: Frame) -> None:
    """The outline, and from each border between records a line to either side of it."""
    shares = _record_borders(frame.x, frame.width) / frame.x.layout.length
    lines = [[(p / 2, p), (p, 0), ((1 + p) / 2, 1 - p)] for p in (0, *shares, 1)]
    _add_lines(frame.ax, lines, _BORDER if len(lines) < 40 else FAINT, frame.ax.transAxes)


def _letter_room(side: Side, lettered: bool) -> float:
    return max(0, max(text_inches(s, 10) for s in side.symbols()) - 0.15) if lettered else 0


def make_frame(
    ax: Axes | None,
    x: Side,
    y: Side,
    rows: list[Row],
    titles: tuple[str, str],
    *,
    size: Size = None,
    dpi: int | None = None,
    lettered: bool = False,
    triangle: bool = False,
) -> Frame:
    """Both axes have one scale, unless that would leave a sliver or a height was given."""
    ratio = max(y.layout.length, 1) / max(x.layout.length, 1)
    shape = 0.5 if triangle else ratio if lettered else float(np.clip(ratio, 0.3, 1.4))
    left, below = _LEFT + _letter_room(y, lettered), _BELOW + _letter_room(x, lettered)
    longest = max(x.layout.length, y.layout.length)
    natural = float(np.clip(left + 0.3 * longest, 4.5, 7)) if lettered else 7
    total_width, total_height = sides(size, natural)
    depths = 0.0, 0.0
    while True:  # labels need room, and the room decides which labels fit
        if ax is None:
            width = total_width - left - _EDGE - depths[1]
            rest = below + _LEGEND + _TITLES + depths[0]
            height = (
                min(width * shape, 1.4 * width) if total_height is None else total_height - rest
            )
            if lettered or triangle:
                width, height = min(width, height / shape), min(height, width * shape)
        else:
            width, height = np.multiply(ax.get_position().size, ax.figure.bbox.size) / ax.figure.dpi
            width, height = min(width, height / shape), min(height, width * shape)
        if ax is None and min(width, height) < 0.05:
            raise OptionError("the tracks and names leave no room for the plot; raise `size`")
        top = _margin(x, "bottom" if triangle else "top", width, rows, left - 0.1)
        right = (
            Margin(y.layout, height, "right")
            if triangle
            else _margin(y, "right", height, rows, below + 0.15)
        )
        if top.depth <= depths[0] and right.depth <= depths[1]:
            break
        depths = max(top.depth, depths[0]), max(right.depth, depths[1])

    under = top.depth * triangle
    if ax is None:
        total_height = total_height or height + rest
        figure = new_figure(total_width, total_height, dpi)
        left += (total_width - left - _EDGE - depths[1] - width) / 2
        bottom = below + _LEGEND + under + (total_height - rest - height) / 2
        # Whole pixels, so that no line of dots is thinned by resampling.
        box = np.round(np.array([left, bottom, width, height]) * figure.dpi)
        width, height = box[2:] / figure.dpi
        ax = figure.add_axes(tuple(box / np.tile(figure.bbox.size, 2)), label="seqpat")
    else:
        ax.set_box_aspect(shape)
    ax.set(xlim=x.limits, ylim=y.limits)
    frame = Frame(ax, x, y, width, height, lettered, below + under + 0.12)
    _label_axis(ax.xaxis, x, width, lettered)
    if triangle:
        _add_triangles(frame)
        ax.yaxis.set_visible(False)
        ax.spines[["left", "right", "top"]].set_visible(False)
        ax.spines["bottom"].set_position(("outward", 72 * under))
    else:
        _label_axis(ax.yaxis, y, height, lettered)
        _add_grid(frame)
        right.draw(ax)
    top.draw(ax)
    _add_titles(ax, titles, top.depth - under, width)
    return frame


def _add_titles(ax: Axes, titles: tuple[str, str], above: float, width: float) -> None:
    title, settings = titles
    room = width + 2 * _EDGE - 0.1

    def fitting(text: str, size: float) -> float:
        return max(4, min(size, size * room / max(text_inches(text, size), 0.1)))

    ax.set_title(title, y=1, fontsize=fitting(title, 10), parse_math=False)
    ax.title.set_transform(
        ax.transAxes + ScaledTranslation(0, above + 0.24, ax.figure.dpi_scale_trans)
    )
    place = inches_from(ax, 0.5, 1)
    ax.text(
        0,
        above + 0.08,
        settings,
        transform=place,
        ha="center",
        color=MUTED,
        size=fitting(settings, 7.5),
    )
