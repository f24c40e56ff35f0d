"""An object's size, place, moments and outline spectrum as a row of numbers.

x is the column and y the row, both counted from 0 at the centre of the top left pixel.
"""

import math

import numpy as np

from seqpat.core import Array
from seqpat.core.outlines import from_farthest, smoothed, spaced, walk
from seqpat.encoders.pictures import Picture, PictureLike, read_picture
from seqpat.encoders.results import Finding, Measures
from seqpat.encoders.silhouettes import (
    MIN_AREA,
    Blob,
    Foreground,
    objects,
    on_screen,
    outline,
    part_name,
)
from seqpat.encoders.texture import tamura

_HARMONICS = (*range(1, 9), *range(-1, -9, -1))
_ORDERS = [(order - q, q) for order in range(4) for q in range(order + 1)]
INVARIANT = ("holes", *(f"hu{k}" for k in range(1, 7)), *(f"fourier{k}" for k in _HARMONICS))
"""The columns that moving, scaling, turning and mirroring leave as they are."""

_STRIP = 256  # rows that are summed at once; as floats, the whole of a large mask would be 400 MB
_SMOOTHING, _SMOOTHING_SHARE = 1.5, 100
"""The staircase of pixels is smoothed over so many, or over this part of a short outline."""
_POINTS = 512  # on the outline: far more than eight harmonics need, so that none alias
_ROUND = 1e-9  # an elongation that rounding alone could give, and that has no axis


def _moments(mask: Array, x: float, y: float) -> Array:
    """The sums of x^p y^q at [p, q], when the mask's first pixel lies at (x, y)."""
    down, across = (
        np.vander(np.arange(size) + first, 4, increasing=True)
        for size, first in zip(mask.shape, (y, x), strict=True)
    )
    strips = (slice(k, k + _STRIP) for k in range(0, len(mask), _STRIP))
    return np.asarray(sum((mask[rows] @ across).T @ down[rows] for rows in strips))


def _fourier(points: Array) -> dict[str, float]:
    """Each harmonic's size, over the root of the sum of the squares of them all."""
    sigma = min(_SMOOTHING, len(points) / _SMOOTHING_SHARE)
    even = spaced(from_farthest(smoothed(points, sigma)), _POINTS)
    sizes = np.abs(np.fft.fft(even.conj() - even.conj().mean()))
    return {f"fourier{k}": sizes[k] / np.linalg.norm(sizes) for k in _HARMONICS}


def _measure(blob: Blob, points: Array) -> dict[str, float]:
    from skimage.measure import euler_number, moments_hu, moments_normalized

    height, width = blob.mask.shape
    raw = _moments(*blob)
    x, y = raw[1, 0] / raw[0, 0], raw[0, 1] / raw[0, 0]
    central = _moments(blob.mask, blob.x - x, blob.y - y)
    normalised = moments_normalized(central)
    stretch = complex(central[2, 0] - central[0, 2], -2 * central[1, 1])
    is_round = abs(stretch) < _ROUND * (central[2, 0] + central[0, 2])
    return {
        "area": raw[0, 0],
        "height": height,
        "width": width,
        "height_width": height / width,
        "holes": 1 - euler_number(blob.mask),
        "x": x,
        "y": y,
        "axis": 0 if is_round else round(math.degrees(np.angle(stretch)) / 2, 8) % 180,
        **{f"m{p}{q}": raw[p, q] for p, q in _ORDERS},
        **{f"mu{p}{q}": central[p, q] for p, q in _ORDERS[3:]},
        **{f"eta{p}{q}": normalised[p, q] for p, q in _ORDERS[3:]},
        **{f"hu{k}": value for k, value in enumerate(moments_hu(normalised), 1)},
        **_fourier(points),
    }


def _axis_line(row: dict[str, float]) -> Array:
    reach = np.exp(1j * math.radians(row["axis"])) * max(row["height"], row["width"]) / 2
    return on_screen(complex(row["x"], -row["y"]) + np.array([-reach, reach]))


def _with_texture(picture: Picture, blob: Blob, row: dict[str, float]) -> dict[str, float]:
    height, width = blob.mask.shape
    grey = picture.grey[blob.y : blob.y + height, blob.x : blob.x + width]
    groups = {"shape": row, "texture": tamura(grey, blob.mask)[0]}
    return {f"{group}.{key}": v for group, part in groups.items() for key, v in part.items()}


def measure_shape(
    picture: PictureLike,
    *,
    invariant: bool = False,
    texture: bool = False,
    foreground: Foreground = "auto",
    all: bool = False,
    min_area: int = MIN_AREA,
) -> Measures:
    """A row for the largest object, or with `all` for each.

    `invariant` keeps the columns that suit retrieval. `texture` adds the texture inside the
    object, and puts `shape.` or `texture.` before each column's name.
    """
    picture = read_picture(picture)
    found = objects(picture, foreground=foreground, every=all, min_area=max(min_area, 2))
    rows, lines, centres = {}, [], []
    for k, blob in enumerate(found):
        start, codes = outline(blob)
        points = start + walk(codes, 8)
        row = _measure(blob, points)
        lines += [on_screen(points), _axis_line(row)]
        centres.append((row["x"], row["y"]))
        caption = f"area {row['area']:,.0f}, holes {row['holes']}"
        row = {key: row[key] for key in INVARIANT} if invariant else row
        rows[part_name(picture, k)] = _with_texture(picture, blob, row) if texture else row
    caption = f"{len(rows):,} objects" if len(rows) > 1 else caption
    return Measures.of(rows, Finding(caption, lines, np.array(centres)))
