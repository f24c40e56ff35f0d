"""Coarseness, contrast and directionality (Tamura, Mori and Yamawaki 1978)."""

from collections.abc import Iterator

import numpy as np

from seqpat.core import Array
from seqpat.encoders.pictures import PictureLike, read_picture
from seqpat.encoders.results import Finding, Measures
from seqpat.errors import DataError

_WINDOWS = np.array([2, 4, 8, 16, 32])
_MARGIN = 32  # pixels around a tile: the largest window
_TILE = 256  # pixels a side, so that the sums of a tile stay in the cache
_BINS, _WEAKEST_EDGE, _NEARLY_BEST = 16, 12, 0.9
"""Tamura's: the directions, the threshold of Prewitt's operator on grey levels from 0 to 255, and
how near the best a larger window must come to win."""
_SECOND_PEAK, _VALLEY = 0.2, 0.5
"""Tamura's too: a second peak is this high beside the first, and the valleys this low beside it."""
_RIM = np.ones((5, 5))
"""Takes two pixels off an object: one of blended edge, and one that Prewitt's operator reaches."""
_ROSE = 0.45  # the reach of the longest line drawn, in sides of the picture


def _tiles(grey: Array, inside: Array) -> Iterator[tuple[Array, Array]]:
    """Overlapping squares that fit the cache, each with the mask of its middle."""
    padded = np.pad(grey, _MARGIN, "symmetric")
    for y in range(0, grey.shape[0], _TILE):
        for x in range(0, grey.shape[1], _TILE):
            span = _TILE + 2 * _MARGIN
            tile = 255 * padded[y : y + span, x : x + span].astype(float)
            yield tile, inside[y : y + _TILE, x : x + _TILE]


def _best_windows(tile: Array) -> Array:
    """At each pixel's top left corner, the window size whose neighbouring means differ most."""
    height, width = np.subtract(tile.shape, 2 * _MARGIN)
    sums, steps = np.pad(tile.cumsum(0).cumsum(1), (1, 0)), []
    for size in _WINDOWS:
        means = (
            sums[size:, size:] - sums[:-size, size:] - sums[size:, :-size] + sums[:-size, :-size]
        )
        before, middle = _MARGIN - size, _MARGIN - size // 2
        left, right, above, below = (
            means[y : y + height, x : x + width]
            for y, x in ((middle, before), (middle, _MARGIN), (before, middle), (_MARGIN, middle))
        )
        steps.append(np.maximum(np.abs(right - left), np.abs(below - above)) / size**2)
    enough, best = _NEARLY_BEST * np.max(steps, axis=0) - 1e-4, np.zeros((height, width), int)
    for size, step in zip(_WINDOWS, steps, strict=True):
        best[step >= enough] = size
    return best


def _edge_directions(tile: Array, inside: Array) -> Array:
    """How many edge pixels run in each of 16 directions, anticlockwise from level."""
    near = tile[_MARGIN - 1 : 1 - _MARGIN, _MARGIN - 1 : 1 - _MARGIN]
    columns, rows = near[:-2] + near[1:-1] + near[2:], near[:, :-2] + near[:, 1:-1] + near[:, 2:]
    across, down = columns[:, 2:] - columns[:, :-2], rows[2:] - rows[:-2]
    edges = inside & (np.abs(across) + np.abs(down) > 2 * _WEAKEST_EDGE - 1e-3)
    bins = np.rint(np.arctan2(across[edges], down[edges]) * (_BINS / np.pi)).astype(int)
    return np.bincount(bins % _BINS, minlength=_BINS)


def _directionality(counts: Array) -> float:
    """One less the spread about the highest peak or two, where even counts have a spread of 1."""
    if not counts.any():
        return 0.0
    shares = np.roll(counts, -counts.argmax()) / counts.sum()
    apart = np.abs((np.arange(_BINS) + _BINS // 2) % _BINS - _BINS // 2)
    spreads = [shares @ apart**2]
    for k in range(2, _BINS - 1):
        valley = max(shares[:k].min(), shares[k:].min())
        if shares[k] > _SECOND_PEAK * shares[0] and valley < _VALLEY * shares[k]:
            spreads.append(2 * shares @ np.minimum(apart, np.roll(apart, k)) ** 2)
    return max(0.0, 1 - float(min(spreads) / np.mean(apart**2)))


def _interior(mask: Array) -> Array:
    """The mask without its rim, where the object's own edge would pass for texture."""
    from scipy.ndimage import binary_erosion

    inner = binary_erosion(mask, _RIM)
    return np.asarray(inner if inner.any() else mask)


def tamura(grey: Array, mask: Array | None = None) -> tuple[dict[str, float], Array]:
    """The three features of a picture or of a part of it, and the counts of edge directions."""
    inside = np.ones(grey.shape, bool) if mask is None else _interior(mask)
    mean = grey.mean(dtype=float, where=inside)
    sums, counts = np.zeros(3), np.zeros(_BINS, int)
    for tile, part in _tiles(grey if mask is None else np.where(inside, grey, mean), inside):
        squares = (tile[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN][part] - 255 * mean) ** 2
        sums += _best_windows(tile)[part].sum(), squares.sum(), (squares**2).sum()
        counts += _edge_directions(tile, part)
    coarseness, variance, fourth = sums / np.count_nonzero(inside)
    return {
        "coarseness": coarseness,
        "contrast": variance / fourth**0.25 if variance > 1e-9 else 0,  # deviation / kurtosis^1/4
        "directionality": _directionality(counts),
    }, counts


def _rose(counts: Array, shape: tuple[int, int]) -> list[Array]:
    """A line through the centre for each direction, as long as its count is high."""
    angles, centre = np.arange(_BINS) * np.pi / _BINS, (np.array(shape[::-1]) - 1) / 2
    tips = np.column_stack([np.cos(angles), -np.sin(angles)]) * counts[:, None]
    return [centre + np.outer([-1, 1], tip) * _ROSE * min(shape) / counts.max() for tip in tips]


def measure_texture(picture: PictureLike) -> Measures:
    """A row for the whole picture, or for the opaque part of one with transparency."""
    picture = read_picture(picture)
    opaque = None if picture.opacity is None else picture.opacity >= picture.opacity.max() / 2
    row, counts = tamura(picture.grey, opaque)
    if not row["contrast"]:
        raise DataError("it is all one shade", "give a picture with some texture")
    caption = ", ".join(f"{key} {value:.3g}" for key, value in row.items())
    lines = _rose(counts, picture.shape) if counts.any() else []
    return Measures.of({picture.name: row}, Finding(caption, lines))
