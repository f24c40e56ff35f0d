"""The frame around a dot plot: its size, axes, record borders, margins and titles."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection
from matplotlib.transforms import ScaledTranslation, Transform

from seqpat.core import Array
from seqpat.core.levels import are_levels, measurements
from seqpat.core.previews import counted, shorten
from seqpat.errors import OptionError
from seqpat.plot.canvas import DPI, Canvas, Pair, inches_of
from seqpat.plot.curves import outline
from seqpat.plot.dots.margins import Edge, Margin, inches_from, text_inches
from seqpat.plot.dots.records import Names, tick_records
from seqpat.plot.dots.scene import FLATTEST, TALLEST, Scene, Side
from seqpat.plot.dots.tracks import Row, add_rows
from seqpat.plot.style import FAINT, GREY, MUTED, position_ticks, record_ticks

MOST_LETTERS = 60  # along an axis, as many symbols as can be read in the usual width
_USUAL_WIDTH = 7  # inches: a page's text
_LEFT, _BELOW, _LEGEND, _TITLES, _EDGE = 0.8, 0.5, 0.38, 0.47, 0.25  # inches around the axes
_TICKS_A_PAGE = 6  # at most, with `each`: every one takes three milliseconds
_MANY_BORDERS = 40  # so many are drawn paler, or they would outshine the dots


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
    dpi: float
    names: list[Names]
    """Along x and, unless this is a triangle, along y."""
    paged: bool
    """Whether it is one of many figures, which must be quick to draw."""

    @property
    def pixels(self) -> tuple[int, int]:
        return max(1, round(self.width * self.dpi)), max(1, round(self.height * self.dpi))

    def draw_margins(self, matched: list[Array]) -> None:
        """`matched` has, for x and for y, how many symbols of each record are in a match."""
        for names, symbols in zip(self.names, matched, strict=False):
            names.place(symbols)
            names.margin.draw(self.ax)


def _margin(side: Side, where: Edge, inches: float, rows: list[Row], title_inches: float) -> Names:
    margin = Margin(side.layout, inches, where)
    if side.sequences is not None and are_levels(side.alphabet):
        margin.add_curve(*outline(measurements(side.sequences), side.layout.offsets, 1000))
    add_rows(margin, rows, title_inches)
    margin.mark_flipped()
    return Names.reserved(margin)


def _label_axis(axis: Axis, side: Side, inches: float, frame: Frame) -> None:
    layout, lettered = side.layout, frame.lettered
    noun = "place" if frame.paged else "record"
    notes = [counted(len(layout.names), noun)] * (len(layout.names) > 1)
    if lettered:
        symbols = side.symbols()
        size = min(10, 0.8 * 72 * inches / len(symbols))
        turned = axis.axis_name == "x" and max(map(len, symbols)) > 1  # type: ignore[attr-defined]
        axis.set_ticks(layout.origin + 1 + np.arange(len(symbols)), symbols, parse_math=False)
        axis.set_tick_params(length=0, labelsize=size, labelrotation=90 * turned)
    elif notes or layout.flipped.any() or layout.rotations.any():
        unit = tick_records(axis, side, inches)
        notes.append(unit if inches > 3 else unit.removesuffix(" within each"))
    else:
        end = layout.origin + layout.length
        most = max(4, int(inches * (1.1 if layout.origin else 1.6)))  # a region's labels are longer
        most = min(most, _TICKS_A_PAGE) if frame.paged else most
        if side.sequences is None or side.sequences.traces is None:
            notes.append(position_ticks(axis, side.alphabet, end, most))
        else:
            notes.append(record_ticks(axis, side.sequences, layout.origin + 1, most))
    name = shorten(side.label, max(12, int(inches * 12) - 16))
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
            (borders, GREY if len(borders) < _MANY_BORDERS else FAINT),
        ):
            lines = [[(p, 0)[::order], (p, 1)[::order]] for p in places + side.limits[0]]
            _add_lines(ax, lines, colour, transform)


def _add_triangles(frame: Frame) -> None:
    """The outline, and from each border between records a line to either side of it."""
    shares = _record_borders(frame.x, frame.width) / frame.x.layout.length
    lines = [[(p / 2, p), (p, 0), ((1 + p) / 2, 1 - p)] for p in (0, *shares, 1)]
    _add_lines(frame.ax, lines, GREY if len(lines) < _MANY_BORDERS else FAINT, frame.ax.transAxes)


def _letter_room(side: Side, lettered: bool) -> float:
    return max(0, max(text_inches(s, 10) for s in side.symbols()) - 0.15) if lettered else 0


@dataclass(frozen=True, eq=False)
class _Planner:
    """Fits the axes and their margins into a canvas. All sizes are in inches."""

    canvas: Canvas
    scene: Scene
    lettered: bool
    triangle: bool

    @cached_property
    def shape(self) -> float:
        """Height over width."""
        ratio = max(self.scene.y.layout.length, 1) / max(self.scene.x.layout.length, 1)
        if self.triangle:
            return 0.5
        return ratio if self.lettered else min(max(ratio, FLATTEST), TALLEST)

    @cached_property
    def left(self) -> float:
        return _LEFT + _letter_room(self.scene.y, self.lettered)

    @cached_property
    def below(self) -> float:
        return _BELOW + _letter_room(self.scene.x, self.lettered)

    @cached_property
    def total_width(self) -> float:
        letters = max(self.scene.x.layout.length, self.scene.y.layout.length)
        usual = min(max(self.left + 0.3 * letters, 4.5), _USUAL_WIDTH)
        return self.canvas.width(usual if self.lettered else _USUAL_WIDTH)

    def _around(self, top: float, right: float) -> Pair:
        """What is not the axes, across and down, with margins of these depths."""
        return self.left + _EDGE + right, self.below + _LEGEND + _TITLES + top

    def _sides(self, top: float, right: float) -> Pair:
        """Both axes have one scale, unless that would leave a sliver or a height was given."""
        if self.canvas.ax is not None:
            width, height = inches_of(self.canvas.ax)
        else:
            across, down = self._around(top, right)
            width = self.total_width - across
            height = self.canvas.height(width * min(self.shape, TALLEST) + down) - down
            if min(width, height) < 0.05:
                raise OptionError("the tracks and names leave no room for the plot; raise `size`")
            if not (self.lettered or self.triangle):
                return width, height
        return min(width, height / self.shape), min(height, width * self.shape)

    def margins(self) -> tuple[Names, Names]:
        """Along x and along y. Labels need room, and the room decides which labels fit."""
        x, y, rows = self.scene.x, self.scene.y, self.scene.rows
        top = right = 0.0
        while True:
            width, height = self._sides(top, right)
            along_x = _margin(x, "bottom" if self.triangle else "top", width, rows, self.left - 0.1)
            along_y = Names(Margin(y.layout, height, "right"), {}, False, 0)
            if not self.triangle:
                along_y = _margin(y, "right", height, rows, self.below + 0.15)
            if along_x.margin.depth <= top and along_y.margin.depth <= right:
                return along_x, along_y
            top, right = max(along_x.margin.depth, top), max(along_y.margin.depth, right)

    def axes(self, along_x: Margin, along_y: Margin) -> Axes:
        """In the middle of the room that the margins leave."""
        width, height = along_x.inches, along_y.inches
        across, down = self._around(along_x.depth, along_y.depth)
        total_height = self.canvas.height(height + down)
        left = self.left + (self.total_width - across - width) / 2
        bottom = self.below + _LEGEND + (total_height - down - height) / 2
        box = left, bottom + along_x.depth * self.triangle, width, height
        return self.canvas.axes((self.total_width, total_height), box)


def make_frame(canvas: Canvas, scene: Scene, *, lettered: bool, triangle: bool) -> Frame:
    """Axes with all that goes around the dots, but for the margins, the titles and the legend."""
    planner, x, y = _Planner(canvas, scene, lettered, triangle), scene.x, scene.y
    names = list(planner.margins())
    along_x, along_y = (each.margin for each in names)
    ax = planner.axes(along_x, along_y)
    if canvas.ax is None:
        (width, height), dpi = inches_of(ax), ax.figure.dpi
    else:  # the caller's figure may be saved at any dpi
        width, height, dpi = along_x.inches, along_y.inches, max(ax.figure.dpi, DPI)
        ax.set_box_aspect(planner.shape)
    ax.set(xlim=x.limits, ylim=y.limits)
    under = along_x.depth * triangle
    legend = planner.below + under + 0.12
    paged = scene.shades is not None
    dpi = dpi / 2 if paged else dpi
    frame = Frame(ax, x, y, width, height, lettered, legend, dpi, names[: 2 - triangle], paged)
    _label_axis(ax.xaxis, x, width, frame)
    if triangle:
        _add_triangles(frame)
        ax.yaxis.set_visible(False)
        ax.spines[["left", "right", "top"]].set_visible(False)
        ax.spines["bottom"].set_position(("outward", 72 * under))
    else:
        _label_axis(ax.yaxis, y, height, frame)
        _add_grid(frame)
    return frame


def add_titles(frame: Frame, scene: Scene) -> None:
    ax, margin, room = frame.ax, frame.names[0].margin, frame.width + 2 * _EDGE - 0.1
    above = margin.depth * (margin.side == "top")

    def fitting(text: str, size: float) -> float:
        return max(4, min(size, size * room / max(text_inches(text, size), 0.1)))

    ax.set_title(scene.title, y=1, fontsize=fitting(scene.title, 10), parse_math=False)
    lift = ScaledTranslation(0, above + 0.24, ax.figure.dpi_scale_trans)
    ax.title.set_transform(ax.transAxes + lift)
    place, size = inches_from(ax, 0.5, 1), fitting(scene.settings, 7.5)
    ax.text(0, above + 0.08, scene.settings, transform=place, ha="center", color=MUTED, size=size)
