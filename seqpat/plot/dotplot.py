"""The dot plot as a figure."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Literal, overload

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array

from seqpat.alignment.mapping import Blocks
from seqpat.alignment.passages import Passages
from seqpat.compute import run_tasks
from seqpat.core import Array, Matches
from seqpat.core.previews import shorten
from seqpat.dotmatrix import DotPlot
from seqpat.dotmatrix.each import each_record
from seqpat.dotmatrix.shades import Shades
from seqpat.dotmatrix.viewport import Viewport
from seqpat.errors import OptionError
from seqpat.plot.book import Book
from seqpat.plot.canvas import Canvas, Size, draws, say
from seqpat.plot.dots.alignments import PIXELS
from seqpat.plot.dots.colouring import CROWDED, Colouring, as_area, scale_of
from seqpat.plot.dots.frame import MOST_LETTERS, Frame, add_titles, make_frame
from seqpat.plot.dots.image import COARSE, show_ranks
from seqpat.plot.dots.pairs import Lines
from seqpat.plot.dots.scene import ONE_INPUT, GivenMatches, Look, Scene, Side, make_scene
from seqpat.plot.dots.shading import (
    FAINT_RAMPS,
    FIRM_RAMPS,
    HEAT,
    LEVELS,
    RAMPS,
    STRANDS,
    WIDE_RAMPS,
    Key,
    Scale,
    ramp,
)
from seqpat.plot.dots.tracks import Row, Tracks
from seqpat.plot.style import INK, PURPLE, styled

_MOST_LINES = 20_000  # more go into an SVG or a PDF as one image

_FIRM_POINTS = 1.4  # the width of an alignment
_PAGE_DPI = 110  # of `each`: clear on a screen, and much quicker than the usual
_PAGE_INCHES = 5  # about the width of its axes, for which the dots are painted


@overload
def dotplot(result: DotPlot, ax: None = None, *, each: Literal[True], **options: Any) -> Book: ...
@overload
def dotplot(result: DotPlot | Blocks | Matches, ax: Axes | None = None, **options: Any) -> Axes: ...
@draws(DotPlot, Blocks, Matches)  # type: ignore[misc]
def dotplot(
    result: DotPlot | Blocks | Matches,
    ax: Axes | None = None,
    *,
    tracks: Tracks = (),
    features: bool = True,
    matches: GivenMatches = None,
    dots: bool = True,
    triangle: bool = False,
    each: bool = False,
    view: str | None = None,
    min_length: int | None = None,
    min_identity: float | None = None,
    title: str | None = None,
    x_label: str | None = None,
    y_label: str | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes | Book:
    """Draw a dot plot, alignments, or a table of matches, with A along x.

    `tracks` and the inputs' own `features` go along both axes. `matches` are drawn over the
    dots, or in their place without `dots`. `triangle` turns half of a self plot on its side.
    `min_length` and `min_identity` leave out runs, alignments and matches. `x_label` and `y_label`
    name A and B, on the axes and in the usual title. `view` picks a part, as the page's address
    does. With `each`, here or in `seqpat.dotplot`, it
    returns a `Book` of figures, one for each record of B, for `save` or a loop.
    """
    canvas = Canvas(ax, title, size, dpi)
    labels = x_label, y_label
    look = Look(tracks, features, matches, dots, title, labels, min_length, min_identity)
    if isinstance(result, Matches) and not (len(result) or isinstance(result, Passages)):
        return canvas.blank("no matches")
    if view and isinstance(result, DotPlot):
        result, view = result.at(view), None
    if triangle and isinstance(result, DotPlot) and not result.is_self:
        raise OptionError(ONE_INPUT)
    if not (each or (isinstance(result, DotPlot) and result.each)):
        scene = make_scene(result, look, PIXELS)
        lengths = scene.x.layout.length, scene.y.layout.length
        scene = scene.within(Viewport.parse(view).box(lengths)) if view else scene
        return draw_scene(canvas, scene, triangle)
    if not isinstance(result, DotPlot) or ax is not None or matches is not None:
        raise OptionError("`each` makes its own figures, of a dot plot without `matches`")
    canvas = replace(canvas, dpi=dpi or _PAGE_DPI)
    return Book(
        len(result.b), partial(_pages, result, canvas, look, look.rows(result.cells), triangle)
    )


def _pages(
    whole: DotPlot, canvas: Canvas, look: Look, rows: list[Row], triangle: bool
) -> Iterator[tuple[str, Axes]]:
    """Other threads paint and align the next records while this one draws."""

    def prepare(_: None, record: tuple[str, DotPlot | None]) -> tuple[str, Scene | None]:
        name, plot = record
        if plot is None:
            return name, None
        own = [row.moved(whole.layouts, plot.layouts) for row in rows]
        return name, make_scene(plot, look, PIXELS, own).painted(_PAGE_INCHES * (canvas.dpi or 1))

    for name, scene in run_tasks(prepare, None, each_record(whole), threads=whole.threads):
        with styled():
            if scene is None:
                ax = say(canvas.panel((7, 2)), f"{shorten(name, 70)}\naligns nowhere")
            else:
                ax = draw_scene(canvas, scene, triangle)
        yield name, ax


def draw_scene(canvas: Canvas, scene: Scene, triangle: bool) -> Axes:
    if triangle and not scene.is_self:
        raise OptionError(ONE_INPUT)
    shown, longest = scene.dots, max(scene.x.layout.length, scene.y.layout.length)
    lettered = bool(shown and not (triangle or shown.translated)) and longest <= MOST_LETTERS
    frame = make_frame(canvas, scene, lettered=lettered, triangle=triangle)

    key, shades = Key(Scale(np.zeros(2)), {}, {}), None
    if shown:
        half = frame.pixels[0] // 2
        sides = (half, half) if triangle else (MOST_LETTERS,) * 2 if lettered else frame.pixels
        shades = (not (triangle or lettered) and scene.shades) or shown.shades(*sides)
        scene = scene if frame.paged else scene.with_alignments(PIXELS, shades)
        draw = _draw_triangle if triangle else _draw_dots
        key = (
            _draw_circles(frame, shown, shades)
            if lettered
            else draw(frame, shown, shades, scene.aligned)
        )
    if scene.lines and scene.aligned:
        key = _draw_lines(frame, scene.lines, triangle, bool(scene.x.alphabet.complement))
        key = replace(key, plain={"dots": FAINT_RAMPS["+"][-1]} if shown else {})
    elif scene.lines and shown:
        _add_lines(frame, scene.lines.ends, triangle, colors=INK, lw=0.35)
        key = replace(key, plain={"given pairs": INK})
    elif scene.lines:
        key = _draw_lines(frame, scene.lines.by_shade(), triangle)
    frame.draw_margins(
        [_matched(s, k, shades, scene.lines) for k, s in enumerate((frame.x, frame.y))]
    )
    if scene.y.layout.flipped.any():
        key = replace(key, plain={**key.plain, "flipped": PURPLE})
    add_titles(frame, scene)
    key.draw(frame.ax, frame.legend_below, frame.width, COARSE if frame.paged else 1)
    return frame.ax


def _matched(side: Side, axis: int, shades: Shades | None, lines: Lines | None) -> Array:
    """About how many symbols of each record have a dot or a line. `axis` is 0 for x."""
    offsets = side.layout.offsets
    matched = np.zeros(len(offsets) - 1)
    if shades:
        count = shades.shape[2 - axis]
        dotted = np.bincount(shades.places[2 - axis], minlength=count) > 0
        borders = np.linspace(0, offsets[-1], count + 1)
        matched += np.diff(np.interp(offsets, borders, np.append(0, dotted.cumsum()) * borders[1]))
    if lines:
        ends = lines.ends[..., axis]
        records = offsets[1:-1].searchsorted(ends.mean(1), side="right")
        matched += np.bincount(records, np.ptp(ends, axis=1), len(matched))
    return np.asarray(np.minimum(matched, side.layout.lengths))


def _named(ramps: dict[str, tuple[str, ...]], strands: list[str]) -> dict[str, tuple[str, ...]]:
    return {STRANDS[s] if strands != ["+"] else "": ramps[s] for s in strands}


def _draw_dots(frame: Frame, plot: DotPlot, shades: Shades, faint: bool) -> Key:
    dots = Colouring.of(plot, shades)
    ramps = FAINT_RAMPS if faint else WIDE_RAMPS if dots.crowded else RAMPS
    # The strands' shades alternate, so that the higher score wins a pixel, and forward a tie.
    ranks = dots.ranks(2 * dots.levels + 2 - shades.places[0])
    colours = np.stack([ramp(ramps["-"]), ramp(ramps["+"])], 1).reshape(2 * LEVELS, 4)
    show_ranks(frame, ranks, colours, crowded=dots.crowded)
    return Key(dots.scale, _named(ramps, plot.strands), {})


def _draw_circles(frame: Frame, plot: DotPlot, shades: Shades) -> Key:
    """A disc for a forward dot and a ring for a reverse one, so that a cell can show both."""
    scale, cell = scale_of(plot, shades.scores), 72 * frame.width / shades.shape[2]
    for number, strand in enumerate(STRANDS):
        own = shades.places[0] == number
        _, y, x = (each[own] for each in shades.places)
        colours = ramp(RAMPS[strand])[scale.levels(shades.scores[own])] / 255
        disc: dict[str, Any] = {"s": (0.5 * cell) ** 2, "facecolors": colours, "linewidths": 0}
        ring: dict[str, Any] = {
            "s": (0.72 * cell) ** 2,
            "facecolors": "none",
            "edgecolors": colours,
            "lw": cell / 16,
        }
        places = x + frame.x.layout.origin + 1, y + frame.y.layout.origin + 1
        frame.ax.scatter(*places, **(disc if strand == "+" else ring))
    return Key(scale, _named(RAMPS, plot.strands), {})


def _draw_triangle(frame: Frame, plot: DotPlot, shades: Shades, faint: bool) -> Key:
    """A dot lies above the midpoint of its two positions, at half their distance."""
    width, height = frame.pixels
    side, best = shades.shape[1], np.full(shades.shape, np.nan, np.float32)
    best[shades.places] = shades.best
    tops = (best := np.fmax(*best))[~np.isnan(best)]
    crowded = len(tops) > CROWDED * side**2
    scale = scale_of(plot, tops, even=crowded)
    dots = Colouring(as_area(shades) if crowded else shades, scale, crowded)
    ranks = np.pad(dots.ranks(dots.levels + 1), (0, 1))
    ranks = np.maximum(ranks, ranks.T)
    middle = (np.arange(width, dtype=np.float32) + 0.5) * (side / width)
    half = (np.arange(height, dtype=np.float32)[:, None] + 0.5) * (side / 2 / height)
    first, second = np.floor(middle - half).astype(int), np.floor(middle + half).astype(int)
    turned = ranks[np.maximum(first, -1), np.minimum(second, side)]  # the spare row is blank
    show_ranks(frame, turned, ramp(FAINT_RAMPS["+"] if faint else HEAT), crowded=crowded)
    return Key(scale, {"": HEAT}, {})


def _add_lines(frame: Frame, ends: Array, triangle: bool, **style: Any) -> None:
    if triangle:
        # Each line and its mirror image, as one may cross the diagonal. The axes clip the rest.
        ends = np.stack([ends, ends[..., ::-1]], 1).reshape(-1, 2, 2)
        ends = np.stack([ends.mean(-1), np.diff(ends)[..., 0]], -1)
        style["colors"] = to_rgba_array(style["colors"]).repeat(2, axis=0)
    ends = ends + np.array([frame.x.limits[0], frame.y.limits[0]])
    style |= {"capstyle": "round", "rasterized": len(ends) > _MOST_LINES, "zorder": 2}
    frame.ax.add_collection(LineCollection(ends, **style), autolim=False)


def _draw_lines(frame: Frame, lines: Lines, triangle: bool, stranded: bool = True) -> Key:
    scale = lines.scale if triangle else lines.scale.finer_near_full()
    ramps: dict[str, tuple[str, ...]] = {"+": HEAT, "-": HEAT} if triangle else FIRM_RAMPS
    colours = np.stack([ramp(ramps[s]) for s in STRANDS]) / 255
    colours = colours[lines.reverse.astype(int), scale.levels(lines.shades)]
    _add_lines(frame, lines.ends, triangle, colors=colours, lw=_FIRM_POINTS)
    strands = [s for k, s in enumerate(STRANDS) if k in lines.reverse or not frame.paged]
    strands = strands if stranded else ["+"]
    return Key(scale, {"": HEAT} if triangle else _named(ramps, strands), {})
