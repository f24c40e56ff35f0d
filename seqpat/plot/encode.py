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
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from PIL import Image

from seqpat.core import Array
from seqpat.core.previews import shorten
from seqpat.encoders.pictures import PictureLike, read_picture
from seqpat.encoders.results import Finding
from seqpat.plot.style import FAINT, PALETTE, new_figure, styled

_LINE, _POINT, _TINT = PALETTE[1], PALETTE[4], "#00b4ff"
_ARROWS: dict[str, Any] = {"width": 0.004, "minlength": 0, "color": _POINT, "ec": "k", "lw": 0.2}
_STRIP, _GAP = 0.16, 0.03  # of the picture's width


def _reduced(pixels: Array, side: int) -> Array:
    image = Image.fromarray(pixels)
    image.thumbnail((side, side))
    return np.asarray(image)


def _tint(mask: Array, side: int) -> Array:
    cover = _reduced(mask.astype(np.uint8) * np.uint8(255), side)
    tint = np.full((*cover.shape, 4), to_rgba(_TINT), np.float32)
    tint[..., 3] = cover * (0.7 / 255)
    return tint


@styled()
def finding(picture: PictureLike, found: Finding, *, ax: Axes | None = None) -> Axes:
    """Draw a picture, the marks on it, and any strips underneath."""
    picture = read_picture(picture)
    height, width = picture.shape
    ax = ax or _panels(1, _aspect(picture.shape, found))[0]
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
    letters = int(ax.get_position(original=True).width * ax.figure.bbox.width / ax.figure.dpi * 14)
    ax.set_title(shorten(picture.name, letters), fontsize=9)
    ax.set_xlabel(textwrap.fill(found.caption, letters, max_lines=3), fontsize=8)
    return ax


def _aspect(shape: tuple[int, int], found: Finding) -> float:
    return shape[0] / shape[1] + len(found.strips) * (_GAP + _STRIP)


def _panels(count: int, aspect: float) -> list[Axes]:
    columns = min(count, math.ceil(math.sqrt(1.4 * count)))
    rows, width = math.ceil(count / columns), max(6 / columns, 2)
    height = min(max(0.9 * width * aspect, 1), 1.25 * width) + 0.8
    figure = new_figure(columns * width, rows * height)
    size = 0.9 / columns, (1 - 0.8 / height) / rows
    corners = (
        ((k % columns + 0.05) / columns, (rows - 1 - k // columns + 0.5 / height) / rows)
        for k in range(count)
    )
    return [figure.add_axes((*corner, *size)) for corner in corners]


@styled()
def sheet(pictures: Rows[tuple[PictureLike, Finding]]) -> Figure:
    """Several pictures and their findings, side by side."""
    pairs = [(read_picture(picture), found) for picture, found in pictures]
    aspect = float(np.median([_aspect(picture.shape, found) for picture, found in pairs]))
    panels = _panels(len(pairs), aspect)
    for (picture, found), ax in zip(pairs, panels, strict=True):
        finding(replace(picture), found, ax=ax)  # a copy, whose cached arrays are then let go
    figure = panels[0].get_figure(root=True)
    assert figure is not None
    return figure
