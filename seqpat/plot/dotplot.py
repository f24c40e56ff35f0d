"""The dot plot as a figure."""

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from seqpat.core import Array, Matches
from seqpat.dotmatrix import DotPlot
from seqpat.errors import OptionError
from seqpat.plot.canvas import Canvas, Size, draws
from seqpat.plot.dots.frame import MOST_LETTERS, Frame, make_frame
from seqpat.plot.dots.matches import place_matches, shade_of
from seqpat.plot.dots.raster import CROWDED, LINE_WIDTH, show_ranks
from seqpat.plot.dots.scene import GivenMatches, make_scene
from seqpat.plot.dots.shading import HEAT, LEVELS, RAMPS, STRANDS, WIDE_RAMPS, Key, Scale, ramp
from seqpat.plot.dots.tracks import Tracks
from seqpat.plot.style import INK, PURPLE

_AREA_CELLS = 300  # along a side; with fewer, even crowded dots are seen one by one
_MOST_LINES = 20_000  # more go into an SVG or a PDF as one image


@draws(DotPlot, Matches)
def dotplot(
    result: DotPlot | Matches,
    ax: Axes | None = None,
    *,
    tracks: Tracks = (),
    features: bool = True,
    matches: GivenMatches = None,
    dots: bool = True,
    triangle: bool = False,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """Draw a dot plot, or a table of matches, with A along x.

    `tracks` and the inputs' own `features` go along both axes. `matches` are drawn over the
    dots, or in their place without `dots`. `triangle` turns half of a self plot on its side.
    """
    canvas = Canvas(ax, title, size, dpi)
    if isinstance(result, Matches) and not len(result):
        return canvas.blank("no matches")
    scene = make_scene(result, tracks, features, matches, dots, title)
    if triangle and not scene.is_self:
        raise OptionError("`triangle` is for a sequence against itself; give one input")
    shown, longest = scene.dots, max(scene.x.layout.length, scene.y.layout.length)
    lettered = bool(shown and not (triangle or shown.translated)) and longest <= MOST_LETTERS
    frame = make_frame(canvas, scene, lettered=lettered, triangle=triangle)

    key = Key(Scale(np.zeros(2)), {}, {})
    if shown:
        draw = _draw_triangle if triangle else _draw_circles if lettered else _draw_dots
        key = draw(frame, shown)
    if scene.matches is not None:
        key = _draw_matches(frame, scene.matches, key if shown else None, triangle)
    if scene.y.layout.flipped.any():
        key = replace(key, plain={**key.plain, "flipped": PURPLE})
    key.draw(frame.ax, frame.legend_below, frame.width)
    return frame.ax


def _scale(plot: DotPlot, scores: Array, *, even: bool = False) -> Scale:
    full = plot.window if plot.filter.by_identity else None
    return Scale.fitted(scores, plot.filter.cut / plot.filter.scoring.scale, full, even=even)


def _named(ramps: dict[str, tuple[str, ...]], strands: list[str]) -> dict[str, tuple[str, ...]]:
    return {STRANDS[s] if strands != ["+"] else "": ramps[s] for s in strands}


def _draw_dots(frame: Frame, plot: DotPlot) -> Key:
    pixels = plot.pixels(*frame.pixels)
    filled = ~np.isnan(pixels)
    scores = pixels[filled]
    crowded = len(scores) > CROWDED * pixels[0].size and min(pixels.shape[1:]) > _AREA_CELLS
    scale, ramps = _scale(plot, scores, even=crowded), WIDE_RAMPS if crowded else RAMPS
    ranks = np.zeros(pixels.shape, np.uint8)
    # The strands' shades alternate, so that the higher score wins a pixel, and forward a tie.
    ranks[filled] = 2 * scale.levels(scores) + 2
    ranks = np.maximum(ranks[0], ranks[1] - filled[1])
    colours = np.stack([ramp(ramps["-"]), ramp(ramps["+"])], 1).reshape(2 * LEVELS, 4)
    show_ranks(frame, ranks, colours, crowded=crowded)
    return Key(scale, _named(ramps, plot.strands), {})


def _draw_circles(frame: Frame, plot: DotPlot) -> Key:
    """A disc for a forward dot and a ring for a reverse one, so that a cell can show both."""
    pixels = plot.pixels(MOST_LETTERS, MOST_LETTERS)
    scale = _scale(plot, pixels[~np.isnan(pixels)])
    cell = 72 * frame.width / pixels.shape[2]
    for strand, layer in zip(STRANDS, pixels, strict=True):
        y, x = np.nonzero(~np.isnan(layer))
        colours = ramp(RAMPS[strand])[scale.levels(layer[y, x])] / 255
        disc = {"s": (0.5 * cell) ** 2, "facecolors": colours, "linewidths": 0}
        ring = {
            "s": (0.72 * cell) ** 2,
            "facecolors": "none",
            "edgecolors": colours,
            "lw": cell / 16,
        }
        places = x + frame.x.layout.origin + 1, y + frame.y.layout.origin + 1
        frame.ax.scatter(*places, **(disc if strand == "+" else ring))
    return Key(scale, _named(RAMPS, plot.strands), {})


def _draw_triangle(frame: Frame, plot: DotPlot) -> Key:
    """A dot lies above the midpoint of its two positions, at half their distance."""
    width, height = frame.pixels
    best = np.fmax(*plot.pixels(width // 2, width // 2))
    filled, side = ~np.isnan(best), len(best)
    crowded = filled.mean() > CROWDED
    scale = _scale(plot, best[filled], even=crowded)
    ranks = np.zeros((side + 1, side + 1), np.uint8)
    ranks[:-1, :-1][filled] = scale.levels(best[filled]) + 1
    ranks = np.maximum(ranks, ranks.T)
    middle = (np.arange(width, dtype=np.float32) + 0.5) * (side / width)
    half = (np.arange(height, dtype=np.float32)[:, None] + 0.5) * (side / 2 / height)
    first, second = np.floor(middle - half).astype(int), np.floor(middle + half).astype(int)
    turned = ranks[np.maximum(first, -1), np.minimum(second, side)]  # the spare row is blank
    show_ranks(frame, turned, ramp(HEAT), crowded=crowded)
    return Key(scale, {"": HEAT}, {})


def _draw_matches(frame: Frame, matches: Matches, over: Key | None, triangle: bool) -> Key:
    lines, reverse, matches = place_matches(matches, frame.x.layout, frame.y.layout)
    if triangle:
        lines = np.stack([lines.mean(-1), np.abs(np.diff(lines)[..., 0])], -1)
    lines = lines + np.array([frame.x.limits[0], frame.y.limits[0]])
    style = {"capstyle": "round", "rasterized": len(lines) > _MOST_LINES, "zorder": 2}
    if over:
        frame.ax.add_collection(LineCollection(lines, colors=INK, lw=0.35, **style), autolim=False)  # type: ignore[arg-type]
        return replace(over, plain={"given pairs": INK})
    scores = shade_of(matches)
    lowest = scores.min() if len(scores) else 0
    scale = Scale.fitted(scores, lowest, 100 if "identity" in matches else None, even=False)
    ramps = {"+": HEAT, "-": HEAT} if triangle else RAMPS
    colours = np.stack([ramp(ramps[s]) for s in STRANDS])[reverse.astype(int), scale.levels(scores)]
    order = np.argsort(scores, kind="stable")
    drawn = LineCollection(lines[order], colors=colours[order] / 255, lw=72 * LINE_WIDTH, **style)  # type: ignore[arg-type]
    frame.ax.add_collection(drawn, autolim=False)
    return Key(scale, {"": HEAT} if triangle else _named(RAMPS, list(STRANDS)), {})
