"""Pictures with what an encoder found on them."""

import math
import textwrap
from collections.abc import Sequence as Rows
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.patheffects import withStroke
from PIL import Image

from seqpat.core import Array
from seqpat.core.previews import shorten
from seqpat.encoders.pictures import Picture, PictureLike, read_picture
from seqpat.encoders.results import Finding
from seqpat.plot.canvas import Canvas, Size, inches_of, split, wrong_kind
from seqpat.plot.style import FAINT, ORANGE, RED, styled

_LINE, _POINT, _TINT = RED, ORANGE, "#00b4ff"
_ARROWS: dict[str, Any] = {"width": 0.004, "minlength": 0, "color": _POINT, "ec": "k", "lw": 0.2}
_STRIP, _GAP = 0.16, 0.03  # of the picture's width
_ABOVE, _BELOW = 0.3, 0.5  # inches for a picture's name, and for its caption
_FILLED = 0.9  # of a panel's width
_LETTERS_PER_INCH = 14  # at the captions' type size


def _reduced(pixels: Array, side: int) -> Array:
    image = Image.fromarray(pixels)
    image.thumbnail((side, side))
    return np.asarray(image)


def _tint(mask: Array, side: int) -> Array:
    cover = _reduced(mask.astype(np.uint8) * np.uint8(255), side)
    tint = np.full((*cover.shape, 4), to_rgba(_TINT), np.float32)
    tint[..., 3] = cover * (0.7 / 255)
    return tint


def _draw(ax: Axes, picture: Picture, found: Finding, title: str | None) -> None:
    height, width = picture.shape
    side = math.ceil(max(ax.bbox.size))
    extent = (-0.5, width - 0.5, height - 0.5, -0.5)
    ax.imshow(_reduced(picture.rgb, side), extent=extent)
    if found.mask is not None:
        ax.imshow(_tint(found.mask, side), extent=extent)
    halo = [withStroke(linewidth=1.8, foreground="white")]
    ax.add_collection(LineCollection(found.lines, colors=_LINE, lw=1.1, path_effects=halo))
    if found.arrows is not None and len(found.arrows):
        ax.quiver(*found.arrows.T, angles="xy", scale_units="xy", scale=1, **_ARROWS)
    if found.points is not None:
        ax.plot(*np.reshape(found.points, (-1, 2)).T, "o", ms=4, c=_POINT, mec="black", mew=0.4)
    greys, bottom = colormaps["gray"].with_extremes(bad=_TINT), height - 0.5
    for strip in found.strips:
        top, bottom = bottom + _GAP * width, bottom + (_GAP + _STRIP) * width
        place = (*extent[:2], bottom, top)
        ax.imshow(np.atleast_2d(strip).astype(float), greys, vmin=0, vmax=1, extent=place)
    ax.set(xlim=extent[:2], ylim=(bottom, -0.5), xticks=[], yticks=[], anchor="N")
    ax.spines[:].set_color(FAINT)
    letters = max(int(inches_of(ax)[0] * _LETTERS_PER_INCH), 8)
    ax.set_title(shorten(picture.name, letters) if title is None else title, fontsize=9)
    ax.set_xlabel(textwrap.fill(found.caption, letters, max_lines=3), fontsize=8)


def _panels(canvas: Canvas, pairs: list[tuple[Picture, Finding]]) -> list[Axes]:
    """A grid a little wider than tall, whose cells suit the median picture with its strips."""
    aspects = [p.shape[0] / p.shape[1] + len(f.strips) * (_GAP + _STRIP) for p, f in pairs]
    columns = min(len(pairs), math.ceil(math.sqrt(1.4 * len(pairs))))
    rows = math.ceil(len(pairs) / columns)
    cell = canvas.width(max(6, 2 * columns)) / columns
    tall = min(max(_FILLED * cell * float(np.median(aspects)), 1), 1.25 * cell)
    words, heading = _ABOVE + _BELOW, _ABOVE * bool(canvas.title)
    width, height = columns * cell, canvas.height(rows * (tall + words) + heading)
    tall, aside = max((height - heading) / rows - words, 0.1), (1 - _FILLED) * cell
    box = aside / 2, _BELOW, width - aside, rows * (tall + words) - words
    area, gaps = canvas.area((width, height), box=box), (1 / _FILLED - 1, words / tall)
    panels = split(area, widths=[1] * columns, heights=[1] * rows, gaps=gaps)
    for spare in panels[len(pairs) :]:
        spare.remove()
    return panels[: len(pairs)]


def _read(function: str, picture: PictureLike, found: Finding) -> tuple[Picture, Finding]:
    if not isinstance(found, Finding):
        raise wrong_kind(function, "a picture with the .finding of an encoder's result", found)
    return read_picture(picture), found


@styled()
def finding(
    picture: PictureLike,
    found: Finding,
    ax: Axes | None = None,
    *,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """Draw a picture, the marks on it, and any strips underneath."""
    canvas, pair = Canvas(ax, None, size, dpi), _read("finding", picture, found)
    ax = ax or _panels(canvas, [pair])[0]
    _draw(ax, *pair, title)
    return ax


@styled()
def sheet(
    pictures: Rows[tuple[PictureLike, Finding]],
    ax: Axes | None = None,
    *,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """Several pictures and their findings, side by side."""
    if not isinstance(pictures, Rows) or not all(isinstance(p, tuple | list) for p in pictures):
        raise wrong_kind("sheet", "a list of pairs of a picture and its finding", pictures)
    canvas, pairs = Canvas(ax, title, size, dpi), [_read("sheet", *pair) for pair in pictures]
    if not pairs:
        return canvas.blank("no pictures")
    panels = _panels(canvas, pairs)
    for (picture, found), panel in zip(pairs, panels, strict=True):
        _draw(panel, replace(picture), found, None)  # a copy, whose cached arrays are then let go
    return panels[0]
