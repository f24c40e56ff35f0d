"""Find the 7 x 5 cells of a dot-matrix display, as (x, y) centres row by row."""

import numpy as np

from seqpat.core import Array

ROWS, COLUMNS = 7, 5

_FEWEST_DOTS = 6
_LEVELS = 0.06, 0.12, 0.25, 0.4, 0.55, 0.7, 0.85


def _centres(xs: Array, ys: Array) -> Array:
    return np.asarray((xs + 1j * ys[:, None]).ravel())


def _blobs(mask: Array) -> Array:
    """The centres of the commonest size of round blob, as complex x + iy."""
    from scipy import ndimage

    labels, count = ndimage.label(mask)
    if not _FEWEST_DOTS <= count <= 1000:
        return np.empty(0, complex)
    boxes = np.array([(x.start, y.start, x.stop, y.stop) for y, x in ndimage.find_objects(labels)])
    short, long = np.sort(boxes[:, 2:] - boxes[:, :2]).T
    possible = (short >= 2) & (long <= 1.6 * short) & (long <= len(mask) / 5)
    alike = possible & possible[:, None] & (np.abs(np.log(long / long[:, None])) < 0.45)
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
    if spare < 0 or np.abs(first + numbers * pitch - places).max() > 0.25 * pitch:
        return None
    # Where outer lines are dark, centre the display in the picture if it fits, or else the digit.
    before = (first - middle) / pitch + (count - 1) / 2
    if abs(before - round(before)) > 0.2 or not 0 <= round(before) <= spare:
        before = spare // 2
    return np.asarray(first + (np.arange(count) - round(before)) * pitch)


def _lattice(dots: Array, middle: complex) -> Array | None:
    """The cells of the grid that the dots lie on, at any tilt below 45 degrees."""
    if not _FEWEST_DOTS <= len(dots) <= ROWS * COLUMNS:
        return None
    offsets = (dots - dots[:, None])[~np.eye(len(dots), dtype=bool)]
    pitch = np.sort(np.abs(offsets))[3]
    if pitch < 2:
        return None
    tilt = np.exp(0.25j * np.angle(np.sum(offsets[np.abs(offsets) < 1.25 * pitch] ** 4)))
    dots, middle = dots / tilt, middle / tilt
    xs, ys = (
        _lines(dots.real, pitch, COLUMNS, middle.real),
        _lines(dots.imag, pitch, ROWS, middle.imag),
    )
    if xs is None or ys is None or np.ptp(dots.imag) < 3.5 * pitch:
        return None
    return np.asarray(_centres(xs, ys) * tilt)


def dot_centres(rgb: Array) -> Array | None:
    """The grid of separate dots, at the threshold that shows most of them, lit or not."""
    from scipy.ndimage import gaussian_filter

    found = []
    for plane in (rgb.max(axis=2).astype(float), -rgb.min(axis=2).astype(float)):
        plane = gaussian_filter(plane, len(plane) / 200)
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
    return bool(doubts.max() < 0.3 and doubts.mean() < 0.08)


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
