"""The dot plot as a figure.

Dots are an image: grown until a line can be seen, but not until they bury each other.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from seqpat.alignment.mapping import Blocks
from seqpat.core import Array, Matches
from seqpat.dotmatrix import DotPlot
from seqpat.dotmatrix.shades import Shades
from seqpat.errors import OptionError
from seqpat.plot.canvas import Canvas, Size, draws
from seqpat.plot.dots.frame import MOST_LETTERS, Frame, make_frame
from seqpat.plot.dots.pairs import Lines
from seqpat.plot.dots.scene import GivenMatches, Side, make_scene
from seqpat.plot.dots.shading import (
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
from seqpat.plot.dots.tracks import Tracks
from seqpat.plot.style import INK, PURPLE

_AREA_CELLS = 300  # along a side; with fewer, even crowded dots are seen one by one
_MOST_LINES = 20_000  # more go into an SVG or a PDF as one image

_LINE_WIDTH = 0.014  # in inches: one point
_FIRM_POINTS = 1.4
_CROWDED = 0.08  # the share of pixels from which dots are an area
_SPECKLED = 0.03  # the most that lone dots, such as a genome's short repeats, may cover


@draws(DotPlot, Blocks, Matches)
def dotplot(
    result: DotPlot | Blocks | Matches,
    ax: Axes | None = None,
    *,
    tracks: Tracks = (),
    features: bool = True,
    matches: GivenMatches = None,
    dots: bool = True,
    triangle: bool = False,
    title: str | None = None,
    x_label: str | None = None,
    y_label: str | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """Draw a dot plot, alignments, or a table of matches, with A along x.

    `tracks` and the inputs' own `features` go along both axes. `matches` are drawn over the
    dots, or in their place without `dots`. `triangle` turns half of a self plot on its side.
    `x_label` and `y_label` name A and B, on the axes and in the usual title.
    """
    canvas = Canvas(ax, title, size, dpi)
    if isinstance(result, Matches) and not len(result):
        return canvas.blank("no matches")
    scene = make_scene(result, tracks, features, matches, dots, title, (x_label, y_label))
    if triangle and not scene.is_self:
        raise OptionError("`triangle` is for a sequence against itself; give one input")
    shown, longest = scene.dots, max(scene.x.layout.length, scene.y.layout.length)
    lettered = bool(shown and not (triangle or shown.translated)) and longest <= MOST_LETTERS
    frame = make_frame(canvas, scene, lettered=lettered, triangle=triangle)

    key, shades = Key(Scale(np.zeros(2)), {}, {}), None
    if shown:
        half = frame.pixels[0] // 2
        sides = (half, half) if triangle else (MOST_LETTERS,) * 2 if lettered else frame.pixels
        shades = shown.shades(*sides)
        draw = _draw_triangle if triangle else _draw_circles if lettered else _draw_dots
        key = draw(frame, shown, shades)
    if scene.aligned:
        key = _draw_lines(frame, scene.aligned, triangle)
    if scene.lines and (shown or scene.aligned):
        _add_lines(frame, scene.lines.ends, triangle, colors=INK, lw=0.35)
        key = replace(key, plain={**key.plain, "given pairs": INK})
    elif scene.lines:
        key = _draw_lines(frame, scene.lines.by_shade(), triangle)
    frame.draw_margins(
        [
            _matched(s, k, shades, scene.lines or scene.aligned)
            for k, s in enumerate((frame.x, frame.y))
        ]
    )
    if scene.y.layout.flipped.any():
        key = replace(key, plain={**key.plain, "flipped": PURPLE})
    key.draw(frame.ax, frame.legend_below, frame.width)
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


def _scale(plot: DotPlot, scores: Array, *, even: bool = False) -> Scale:
    full = plot.window if plot.filter.by_identity else None
    scale = Scale.fitted(scores, plot.filter.cut / plot.filter.scoring.scale, full, even=even)
    return scale if plot.is_self else scale.finer_near_full()


def _ranks(shades: Shades, colours: Array) -> Array:
    """An image of the pixels' `colours`, each under a byte that favours long matches.

    Among matches of like length the column decides, or a thick line would be darker than it is.
    """
    lengths = shades.lengths
    weights = (4 * np.log2(lengths + 1, dtype=np.float32)).astype(np.uint16)
    weights = np.where(lengths > 0, 4 * weights + shades.places[2] % 4, 0)
    _, height, width = shades.shape
    ranks = np.zeros(height * width, np.uint16)
    places = shades.places[1] * width + shades.places[2]
    np.maximum.at(ranks, places, (weights << 8 | colours).astype(np.uint16))
    return ranks.reshape(height, width)


def _as_area(shades: Shades) -> Shades:
    return shades._replace(scores=shades.best, lengths=np.zeros_like(shades.lengths))


def _named(ramps: dict[str, tuple[str, ...]], strands: list[str]) -> dict[str, tuple[str, ...]]:
    return {STRANDS[s] if strands != ["+"] else "": ramps[s] for s in strands}


def _draw_dots(frame: Frame, plot: DotPlot, shades: Shades) -> Key:
    _, height, width = shades.shape
    crowded = len(shades.scores) > _CROWDED * width * height and min(width, height) > _AREA_CELLS
    shades = _as_area(shades) if crowded and plot.is_self else shades
    scale, ramps = _scale(plot, shades.scores, even=crowded), WIDE_RAMPS if crowded else RAMPS
    # The strands' shades alternate, so that the higher score wins a pixel, and forward a tie.
    ranks = _ranks(shades, 2 * scale.levels(shades.scores) + 2 - shades.places[0])
    colours = np.stack([ramp(ramps["-"]), ramp(ramps["+"])], 1).reshape(2 * LEVELS, 4)
    _show_ranks(frame, ranks, colours, crowded=crowded)
    return Key(scale, _named(ramps, plot.strands), {})


def _draw_circles(frame: Frame, plot: DotPlot, shades: Shades) -> Key:
    """A disc for a forward dot and a ring for a reverse one, so that a cell can show both."""
    scale, cell = _scale(plot, shades.scores), 72 * frame.width / shades.shape[2]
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


def _draw_triangle(frame: Frame, plot: DotPlot, shades: Shades) -> Key:
    """A dot lies above the midpoint of its two positions, at half their distance."""
    width, height = frame.pixels
    side, best = shades.shape[1], np.full(shades.shape, np.nan, np.float32)
    best[shades.places] = shades.best
    tops = (best := np.fmax(*best))[~np.isnan(best)]
    crowded = len(tops) > _CROWDED * side**2
    shades = _as_area(shades) if crowded else shades
    scale = _scale(plot, tops, even=crowded)
    ranks = np.pad(_ranks(shades, scale.levels(shades.scores) + 1), (0, 1))
    ranks = np.maximum(ranks, ranks.T)
    middle = (np.arange(width, dtype=np.float32) + 0.5) * (side / width)
    half = (np.arange(height, dtype=np.float32)[:, None] + 0.5) * (side / 2 / height)
    first, second = np.floor(middle - half).astype(int), np.floor(middle + half).astype(int)
    turned = ranks[np.maximum(first, -1), np.minimum(second, side)]  # the spare row is blank
    _show_ranks(frame, turned, ramp(HEAT), crowded=crowded)
    return Key(scale, {"": HEAT}, {})


def _add_lines(frame: Frame, ends: Array, triangle: bool, **style: Any) -> None:
    if triangle:
        ends = np.stack([ends.mean(-1), np.abs(np.diff(ends)[..., 0])], -1)
    ends = ends + np.array([frame.x.limits[0], frame.y.limits[0]])
    style |= {"capstyle": "round", "rasterized": len(ends) > _MOST_LINES, "zorder": 2}
    frame.ax.add_collection(LineCollection(ends, **style), autolim=False)  # type: ignore[arg-type]


def _draw_lines(frame: Frame, lines: Lines, triangle: bool) -> Key:
    scale = lines.scale if triangle else lines.scale.finer_near_full()
    ramps = {"+": HEAT, "-": HEAT} if triangle else FIRM_RAMPS
    colours = np.stack([ramp(ramps[s]) for s in STRANDS]) / 255
    colours = colours[lines.reverse.astype(int), scale.levels(lines.shades)]
    _add_lines(frame, lines.ends, triangle, colors=colours, lw=_FIRM_POINTS)
    return Key(scale, {"": HEAT} if triangle else _named(ramps, list(STRANDS)), {})


def _thickened(ranks: Array, thickness: int) -> Array:
    ranks = ranks.copy()
    for axis in (0, 1):
        view = ranks.swapaxes(0, axis)
        for step in range(thickness - 1):
            if step % 2:
                np.maximum(view[:-1], view[1:].copy(), out=view[:-1])
            else:
                np.maximum(view[1:], view[:-1].copy(), out=view[1:])
    return ranks


def _in_lines(filled: Array) -> Array:
    """The pixels with others near them on both sides, along either diagonal."""
    near, (height, width) = np.pad(_thickened(filled, 3), 3), filled.shape
    low, high = slice(0, height), slice(6, 6 + height)
    left, right = slice(0, width), slice(6, 6 + width)
    rising, falling = near[low, left] & near[high, right], near[high, left] & near[low, right]
    return np.asarray(filled & (rising | falling))


def _visible(ranks: Array, thickness: int, crowded: bool) -> Array:
    """Dots grown to the thickness of a line, except where that would bury what matters."""
    if crowded:  # an area keeps its texture
        return np.where(ranks > 0, ranks, _thickened(ranks, thickness - 1))
    if (count := np.count_nonzero(ranks)) * thickness**2 > _SPECKLED * ranks.size:
        lines = ranks * _in_lines(ranks > 0)
        specks = (count - np.count_nonzero(lines)) / ranks.size
        side = int(np.clip(np.sqrt(_SPECKLED / max(specks, 1e-9)), (thickness + 1) // 3, thickness))
        return np.maximum(_thickened(lines, thickness), _thickened(ranks, side))
    return _thickened(ranks, thickness)


def _show_ranks(frame: Frame, ranks: Array, colours: Array, *, crowded: bool) -> None:
    """Draw an image whose low bytes count into `colours` from 1. Of two dots, the higher shows."""
    width, height = frame.pixels
    cell = min(width / ranks.shape[1], height / ranks.shape[0])
    for axis, count in enumerate((height, width)):
        if (cells := ranks.shape[axis]) != count:
            ranks = ranks.take((2 * np.arange(count) + 1) * cells // (2 * count), axis)
    line = max(2, round(_LINE_WIDTH * width / frame.width))
    ranks = _visible(ranks, line + 1 - int(cell), crowded)
    palette = np.vstack([np.zeros((1, 4), np.uint8), colours]).view(np.uint32).ravel()
    image = palette.take(ranks.astype(np.uint8)).view(np.uint8).reshape(*ranks.shape, 4)
    extent = (*frame.x.limits, *frame.y.limits)
    frame.ax.imshow(
        image, extent=extent, origin="lower", aspect="auto", interpolation="none", zorder=1
    )
