"""Find the 7 x 5 cells of a dot-matrix display, as (x, y) centres row by row."""

import numpy as np

from seqpat.core import Array
from seqpat.encoders.led.digits import COLUMNS, ROWS

_FEWEST_DOTS, _MOST_BLOBS = 6, 1000
"""Fewer dots fix no grid. More blobs are noise, and would all be compared with each other."""
_LEVELS = 0.06, 0.12, 0.25, 0.4, 0.55, 0.7, 0.85
"""Thresholds in the range of brightness, closer where dark dots barely show against the panel."""
_BLUR = 200
"""Noise is smoothed over this part of the picture's height."""
_MOST_OVAL, _SAME_SIZE = 1.6, 0.45
"""A dot's length over its breadth, and the log of the ratio within which two are of one size."""
_OFF_LINE, _OFF_CENTRE = 0.25, 0.2
"""In pitches: how far a dot may lie from its line, and a centred display from the middle."""
_NEIGHBOURS = 1.25
"""In pitches: beyond the nearest dots, and short of the diagonal ones at 1.41."""
_LEAST_HEIGHT = 3.5
"""In pitches: a digit's dots span five rows or more."""
_WORST_DOUBT, _MEAN_DOUBT = 0.3, 0.08
"""The share of a block's pixels that may disagree with the rest: in any block, and on average."""


def _centres(xs: Array, ys: Array) -> Array:
    return np.asarray((xs + 1j * ys[:, None]).ravel())


def _blobs(mask: Array) -> Array:
    """The centres of the commonest size of round blob, as complex x + iy."""
    from scipy import ndimage

    labels, count = ndimage.label(mask)
    if not _FEWEST_DOTS <= count <= _MOST_BLOBS:
        return np.empty(0, complex)
    boxes = np.array([(x.start, y.start, x.stop, y.stop) for y, x in ndimage.find_objects(labels)])
    short, long = np.sort(boxes[:, 2:] - boxes[:, :2]).T
    possible = (short >= 2) & (long <= _MOST_OVAL * short) & (long <= len(mask) / 5)
    alike = possible & possible[:, None] & (np.abs(np.log(long / long[:, None])) < _SAME_SIZE)
    chosen = boxes[alike[(alike.sum(axis=1) * long).argmax()]]
    return np.asarray((chosen[:, :2] + chosen[:, 2:] - 1) @ [0.5, 0.5j])


def _lines(places: Array, pitch: float, count: int, middle: float) -> Array | None:
    """`count` evenly spaced lines on which all the places lie, if there are such."""
    places = np.sort(places)
    gaps = np.diff(places)
    if len(single := gaps[(gaps > 0.5 * pitch) & (gaps < 1.5 * pitch)]):
        pitch = float(np.median(single))
    numbers = np.append(0, np.rint(gaps / pitch).cumsum())
    if numbers[-1]:
        pitch = np.polyfit(numbers, places, 1)[0]
    first, spare = np.mean(places - numbers * pitch), count - 1 - numbers[-1]
    if spare < 0 or np.abs(first + numbers * pitch - places).max() > _OFF_LINE * pitch:
        return None
    # Where outer lines are dark, centre the display in the picture if it fits, or else the digit.
    before = (first - middle) / pitch + (count - 1) / 2
    if abs(before - round(before)) > _OFF_CENTRE or not 0 <= round(before) <= spare:
        before = spare // 2
    return np.asarray(first + (np.arange(count) - round(before)) * pitch)


def _lattice(dots: Array, middle: complex) -> Array | None:
    """The cells of the grid that the dots lie on, at any tilt below 45 degrees."""
    if not _FEWEST_DOTS <= len(dots) <= ROWS * COLUMNS:
        return None
    offsets = (dots - dots[:, None])[~np.eye(len(dots), dtype=bool)]
    pitch = np.sort(np.abs(offsets))[3]  # each pair is there twice, and the closest may be a stray
    if pitch < 2:
        return None
    # A fourth power gives the four directions of a grid one angle.
    tilt = np.exp(0.25j * np.angle(np.sum(offsets[np.abs(offsets) < _NEIGHBOURS * pitch] ** 4)))
    dots, middle = dots / tilt, middle / tilt
    xs, ys = (
        _lines(dots.real, pitch, COLUMNS, middle.real),
        _lines(dots.imag, pitch, ROWS, middle.imag),
    )
    if xs is None or ys is None or np.ptp(dots.imag) < _LEAST_HEIGHT * pitch:
        return None
    return np.asarray(_centres(xs, ys) * tilt)


def dot_centres(rgb: Array) -> Array | None:
    """The grid of separate dots, at the threshold that shows most of them, lit or not."""
    from scipy.ndimage import gaussian_filter

    found = []
    for plane in (rgb.max(axis=2).astype(float), -rgb.min(axis=2).astype(float)):
        plane = gaussian_filter(plane, len(plane) / _BLUR)
        found += [_blobs(plane > plane.min() + level * np.ptp(plane)) for level in _LEVELS]
    middle = complex(rgb.shape[1] - 1, rgb.shape[0] - 1) / 2
    for dots in sorted(found, key=len, reverse=True):
        if (cells := _lattice(dots, middle)) is not None:
            return np.column_stack([cells.real, cells.imag])
    return None


def _is_blocky(mask: Array, rows: int, columns: int) -> bool:
    """Whether each cell of this grid is all but wholly on or wholly off."""
    if mask.shape[0] < rows or mask.shape[1] < columns:
        return False
    y, x = (
        ((np.arange(n) + 0.5) * k / n).astype(int)
        for n, k in zip(mask.shape, (rows, columns), strict=True)
    )
    cells = (y[:, None] * columns + x).ravel()
    shares = np.bincount(cells, mask.ravel()) / np.bincount(cells)
    doubts = np.minimum(shares, 1 - shares)
    return bool(doubts.max() < _WORST_DOUBT and doubts.mean() < _MEAN_DOUBT)


def block_centres(mask: Array) -> Array | None:
    """The grid of cells that touch: over the whole picture, or else over what is lit."""
    (top, *_, bottom), (left, *_, right) = (
        np.flatnonzero(mask.any(axis=k)).repeat(2) for k in (1, 0)
    )
    lit = mask[top : bottom + 1, left : right + 1]
    square = min(max(round(lit.shape[1] * ROWS / len(lit)), 1), COLUMNS)
    for part, corner, columns in ((mask, (0, 0), COLUMNS), (lit, (left, top), square)):
        if _is_blocky(part, ROWS, columns):
            xs = (np.arange(COLUMNS) - (COLUMNS - columns) // 2 + 0.5) * part.shape[1] / columns
            cells = _centres(xs, (np.arange(ROWS) + 0.5) * len(part) / ROWS)
            return np.asarray(np.column_stack([cells.real, cells.imag]) + corner - 0.5)
    return None
