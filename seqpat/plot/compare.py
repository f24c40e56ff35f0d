"""A comparison of genomes: a dot plot of two, a stack of synteny ribbons, or their identities."""

from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.path import Path

from seqpat.alignment.mapping import Blocks, Mapper
from seqpat.compute import log
from seqpat.core import DNA, Array
from seqpat.core.intervals import merged
from seqpat.core.previews import shorten
from seqpat.genomes.comparison import Comparison, aligned_shares
from seqpat.plot.canvas import Canvas, Size, draws, inches_of
from seqpat.plot.distance import heatmap, percent_decimals
from seqpat.plot.dotplot import draw_scene
from seqpat.plot.dots.alignments import PIXELS
from seqpat.plot.dots.margins import boxes, text_inches
from seqpat.plot.dots.scene import Look, Scene, make_scene
from seqpat.plot.dots.shading import Key, Scale, ramp
from seqpat.plot.style import INK, MUTED, position_ticks
from seqpat.plot.synteny import Pieces, Ribbons, Row, arrange, ribbons_of

_RAMPS: dict[str, tuple[str, ...]] = {
    "forward": ("#dcebf6", "#a3cbe8", "#5b9fd1"),
    "inverted": ("#fbcb9b", "#f29544", "#d95c0b"),
}
"""The dot plot's hues, paler since these are areas, and so that what lies on top shows."""
_MOVED = "#17508f"
_BAR, _FLIPPED, _CRUMBS = "#ededed", "#d9c8e6", "#999999"

_WIDTH, _PITCH, _LEAST_PITCH, _PAGE = 7.2, 0.85, 0.32, 8.5  # inches: a journal's two columns
_BELOW, _RIGHT, _BAR_HEIGHT = 0.8, 0.95, 0.115  # inches
_PIXELS, _WINDOWS = 1200, 80  # across the figure
_DRAFT = 10  # records more than the reference has
_UNCROWDED = 40  # moved ribbons between two rows; the edges of more grow thinner
_LEAST_WINDOW = 1000  # bases; the identity of fewer is noise
_NAME_SIZE, _NAME_LENGTH, _SHORTEST_NAME = 8, 32, 16  # points; characters

_OUTLINE = [Path.MOVETO, *[Path.CURVE4] * 3, Path.LINETO, *[Path.CURVE4] * 3, Path.CLOSEPOLY]
_CORNERS, _DEPTHS = [0, 0, 2, 2, 3, 3, 1, 1, 0], np.array([0, 0.5, 0.5, 1, 1, 0.5, 0.5, 0, 0])


@draws(Comparison)
def comparison(
    result: Comparison,
    ax: Axes | None = None,
    *,
    order: bool = False,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """Draw two genomes as a dot plot, more as synteny ribbons, and all pairs as a heat map.

    Ribbons join each genome with the next. Records are ordered, flipped and rotated to follow
    their neighbours, and marked where they were flipped or rotated. With `order`, so are
    those of B in the dot plot.
    """
    if result.all_pairs:
        return heatmap(result.identities, ax=ax, title=title, size=size, dpi=dpi)
    if len(result.names) > 2:
        return _stack(result, Canvas(ax, title, size, dpi))
    return draw_scene(Canvas(ax, title, size, dpi), pair_scene(result, order, title, PIXELS), False)


def pair_scene(result: Comparison, order: bool, title: str | None, pixels: int) -> Scene:
    """The dot plot of two genomes, for a figure or a page."""
    (a, b), blocks = result.names, result.alignments[0]
    if title is None:
        title = f"{shorten(a, _NAME_LENGTH)} against {shorten(b, _NAME_LENGTH)}: "
        title += _likeness(blocks.select(blocks.primary), ", ")
    scene = make_scene(blocks, Look(title=title, labels=(a, b)), pixels)
    if not order and len(blocks.b) >= len(blocks.a) + _DRAFT:
        log.info("%s has many contigs; `order=True` draws them in the reference's order", b)
    # Mapped afresh, as a dot plot's are: the page's commands must find the same order.
    return scene.ordered(Mapper(blocks.a, result.threads).map(blocks.b)) if order else scene


def _likeness(blocks: Blocks, separator: str) -> str:
    """The identity, and the aligned share of the shorter genome."""
    if not len(blocks):
        return "nothing aligns"
    identity, share = (
        100 * blocks.identical.sum() / blocks.columns.sum(),
        max(aligned_shares(blocks)),
    )
    return f"{identity:.{percent_decimals(identity)}f}% identity{separator}{share:.1%} aligned"


def _stack(result: Comparison, canvas: Canvas) -> Axes:
    longest, count = max(len(genome.codes) for genome in result.genomes), len(result.genomes)
    pixel, window = -(-longest // _PIXELS), max(longest // _WINDOWS, _LEAST_WINDOW)
    links, notes = [], []
    for pair in pairwise(range(count)):
        blocks = result.between(*pair)
        blocks = blocks.select(blocks.primary)
        links.append(Pieces.of(blocks, pixel))
        notes.append(_likeness(blocks, "\n"))
    rows = arrange(result.genomes, links)
    bands = [ribbons_of(link, rows[k], rows[k + 1], pixel, window) for k, link in enumerate(links)]

    ax = _axes(canvas, result.names, max(row.rights.max() for row in rows))
    width, height = inches_of(ax)
    half = min(_BAR_HEIGHT * (count - 1) / height, 0.4) / 2
    ax.set_ylim(count - 1 + half, -half)
    scale = _scale([band.pieces for band in bands])
    scale = scale.finer_near_full() if width > _WIDTH / 2 else scale  # if its ticks have room
    for k, band in enumerate(bands):
        _draw_ribbons(ax, band, k + half, 1 - 2 * half, scale)
    for k, row in enumerate(rows):
        _draw_row(ax, row, k, half)
    place, points = ax.get_yaxis_transform(), min(6, 25 * height / len(notes))
    for k, note in enumerate(notes):
        ax.text(1.015, k + 0.5, note, size=points, color=MUTED, va="center", transform=place)
    marks = {
        "moved": (_MOVED, any(band.moved.any() for band in bands)),
        "flipped": (_FLIPPED, any(row.flipped.any() for row in rows)),
        "▾ first base": ("#ffffff00", any(len(row.origins) for row in rows)),
    }
    if any(map(len, links)):
        plain = {word: colour for word, (colour, is_used) in marks.items() if is_used}
        Key(scale, _RAMPS, plain).draw(ax, _BELOW - 0.22, width + _RIGHT - 0.25)
    return ax


def _axes(canvas: Canvas, names: tuple[str, ...], extent: float) -> Axes:
    """A named row for each genome, over an axis of lengths."""
    labels, title = [shorten(name, _NAME_LENGTH) for name in names], canvas.heading("")
    width, above = canvas.width(_WIDTH), 0.42 if title else 0.18
    pitch = np.clip(_PAGE / len(names), _LEAST_PITCH, _PITCH)
    height = canvas.height(pitch * (len(names) - 1) + _BAR_HEIGHT + above + _BELOW)
    down = max(height - above - _BELOW, height / 4)
    widest = max(text_inches(label, 1) for label in labels)
    points = min(_NAME_SIZE, 0.3 * width / max(widest, 1e-9), 60 * down / len(names))
    left = max(widest * points + 0.2, 0.7)
    across = max(width - left - _RIGHT, width / 4)
    ax = canvas.axes((width, height), (left, min(_BELOW, height / 2), across, down))
    ax.set_title(title, pad=9)
    ax.set_yticks(range(len(names)), labels, size=points)
    ax.tick_params(axis="y", length=0, pad=5)
    ax.set_xlim(0, extent)
    unit = position_ticks(ax.xaxis, DNA, extent, max(2, round(1.6 * inches_of(ax)[0])))
    ax.tick_params(axis="x", labelsize=7)
    ax.annotate(unit, (1, 0), (12, -16.5), "axes fraction", "offset points", size=7, va="center")
    ax.spines[["left", "top", "right"]].set_visible(False)
    ax.spines["bottom"].set_position(("outward", 6))
    return ax


def _scale(ribbons: list[Pieces]) -> Scale:
    """From a round identity that nearly all of the area reaches."""
    percents = 100 * np.concatenate([each.identity for each in ribbons])
    sizes = np.concatenate([each.sizes for each in ribbons])
    low = np.quantile(percents, 0.02, weights=sizes, method="inverted_cdf") if len(sizes) else 0
    lowest = max(stop for stop in (0, 40, 50, 60, 70, 80, 90, 95, 98, 99) if stop <= low)
    return Scale(np.array([lowest, 100.0]), 100)


def _draw_ribbons(ax: Axes, band: Ribbons, top: float, depth: float, scale: Scale) -> None:
    """An edge in a ribbon's own colour hides seams, and keeps the thinnest in sight."""
    pieces, moved = band
    corners = pieces.spans.reshape(-1, 4)
    corners = np.where(pieces.reverse[:, None], corners[:, [0, 1, 3, 2]], corners)
    points = np.stack(np.broadcast_arrays(corners[:, _CORNERS], top + depth * _DEPTHS), -1)
    shades = np.stack([ramp(colours) for colours in _RAMPS.values()]) / 255
    faces = shades[pieces.reverse.astype(int), scale.levels(100 * pieces.identity)]
    edges = np.where(moved[:, None], to_rgba(_MOVED), faces)
    thinning = np.clip(_UNCROWDED / max(moved.sum(), 1), 0.4, 1)
    widths = np.where(pieces.reverse, 0.6, 0.3) * thinning
    drawn = PathCollection([Path(each, _OUTLINE) for each in points])
    drawn.set(facecolor=faces, edgecolor=edges, linewidth=widths)
    ax.add_collection(drawn, autolim=False)


def _draw_row(ax: Axes, row: Row, y: int, half: float) -> None:
    """Bars that hold their names. Those too short to tell apart run together in grey."""
    (width, height), (bottom, top) = inches_of(ax), ax.get_ylim()
    per_inch, points = ax.get_xlim()[1] / width, min(6, 0.8 * 144 * half * height / (bottom - top))
    lefts, rights, lengths = row.lefts, row.rights, np.diff(row.borders)
    wide = lengths > 0.02 * per_inch
    crumbs = merged(lefts[~wide], rights[~wide] + 0.005 * per_inch)
    colours: Array = np.where(row.flipped[wide], _FLIPPED, _BAR)
    for spans, faces, edge in ((crumbs, _CRUMBS, 0), ((lefts[wide], rights[wide]), colours, 0.4)):
        bars = PolyCollection(list(boxes(*spans, y - half, y + half)), clip_on=False, zorder=2)
        bars.set(facecolor=faces, edgecolor=MUTED, linewidth=edge)
        ax.add_collection(bars, autolim=False)
    for x in row.origins:
        ax.plot(x, y - half, "v", color=INK, ms=4, mew=0, clip_on=False)
    longest = np.argsort(-lengths, kind="stable")[: np.count_nonzero(wide)]
    records, firsts = np.unique(row.records[longest], return_index=True)
    for record, k in zip(records.tolist(), longest[firsts].tolist(), strict=True):
        if text := _fitted(row.genome.names[record], (lengths[k] / per_inch - 0.05) / points):
            middle = (lefts[k] + rights[k]) / 2
            ax.text(middle, y, text, size=points, ha="center", va="center_baseline")


def _fitted(name: str, inches: float) -> str:
    """As much of a name as fits in one-point type, if that still tells it from others."""
    lengths = range(_NAME_LENGTH, _SHORTEST_NAME - 1, -4)
    texts = (shorten(name, length) for length in lengths)
    return next((text for text in texts if text_inches(text, 1) <= inches), "")
