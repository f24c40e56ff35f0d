"""Dots as an image: grown until a line can be seen, but not until they bury each other."""

from typing import Any

import numpy as np
from matplotlib.collections import PathCollection
from matplotlib.path import Path

from seqpat.core import Array
from seqpat.plot.dots.frame import Frame
from seqpat.plot.dots.margins import boxes

COARSE = 4
"""One shade in so many serves the pages of `each`, where each colour takes time."""
_LINE_WIDTH = 0.014  # in inches: one point
_SPECKLED = 0.03  # the most that lone dots, such as a genome's short repeats, may cover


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


def show_ranks(frame: Frame, ranks: Array, colours: Array, *, crowded: bool) -> None:
    """Draw an image whose low bytes count into `colours` from 1. Of two dots, the higher shows."""
    width, height = np.maximum(frame.pixels, ranks.shape[::-1]).tolist()
    cell = min(width / ranks.shape[1], height / ranks.shape[0])
    for axis, count in enumerate((height, width)):
        if (cells := ranks.shape[axis]) != count:
            ranks = ranks.take((2 * np.arange(count) + 1) * cells // (2 * count), axis)
    line = max(2, round(_LINE_WIDTH * width / frame.width))
    ranks = _visible(ranks, line + 1 - int(cell), crowded)
    if frame.paged:
        _add_boxes(frame, ranks.astype(np.uint8), colours)
        return
    palette = np.vstack([np.zeros((1, 4), np.uint8), colours]).view(np.uint32).ravel()
    image = palette.take(ranks.astype(np.uint8)).view(np.uint8).reshape(*ranks.shape, 4)
    extent = (*frame.x.limits, *frame.y.limits)
    frame.ax.imshow(
        image, extent=extent, origin="lower", aspect="auto", interpolation="none", zorder=1
    )


def _add_boxes(frame: Frame, image: Array, colours: Array) -> None:
    """As shapes, because a PDF holds all its images in memory until its last page."""
    padded = np.pad(image, ((0, 0), (1, 1)))
    rows, columns = np.divmod(np.flatnonzero(padded[:, 1:] != padded[:, :-1]), image.shape[1] + 1)
    own = np.flatnonzero(padded[rows, columns + 1])
    shades = image[rows[own], columns[own]]
    corners = boxes(columns[own], columns[own + 1], rows[own], rows[own] + 1) / image.shape[::-1]
    used = np.unique(shades)
    paths = [Path.make_compound_path_from_polys(corners[shades == k]) for k in used]
    style: dict[str, Any] = {"linewidths": 0, "antialiaseds": False, "zorder": 1}
    shapes = PathCollection(paths, facecolors=colours[used - 1] / 255, **style)
    shapes.set_transform(frame.ax.transAxes)
    frame.ax.add_collection(shapes, autolim=False)
