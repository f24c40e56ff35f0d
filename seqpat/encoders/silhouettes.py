"""Tell the objects in a picture from its backdrop, whichever is the darker, and outline them."""

from typing import Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from seqpat.compute import log
from seqpat.core import Array
from seqpat.core.arrays import count_codes
from seqpat.core.options import at_least, one_of
from seqpat.core.outlines import compass
from seqpat.encoders.pictures import Picture
from seqpat.errors import DataError

Foreground: TypeAlias = Literal["auto", "dark", "light"]

MIN_AREA = 9  # pixels: a square of three, the least that has an inside as well as an edge

_NOTHING = "nothing stands out from the backdrop", "give a picture of an object on a plain one"
_NOTABLE = 0.05  # of the largest object's area; a smaller one is dirt, and worth no warning
_NOISE_SAMPLE, _NOISE_SIDE = 1 << 16, 16
"""Noise is judged from so many pixels, unless the picture is so small that it is mostly edges."""
_NOISE_GAP = 3  # cut in two, noise leaves a gap of about twice the median step between pixels
_PALE_GAP, _PALE_SHARE, _VALLEY_SHARE = 24, 0.15, 0.1
"""A paler part lies so many of 255 levels from the backdrop, and is this large beside the rest of
the object. The levels midway hold at most this share of it, where a shadow would fill them."""
_VALLEY = 0.35, 0.65  # what is midway, in shares of that gap
_EVEN_BORDER = 0.3, 0.7  # shares of the border that do not say which side is the backdrop


class Blob(NamedTuple):
    """Connected pixels, cut to their bounding box."""

    mask: Array
    x: int
    y: int


def _border(pixels: Array) -> Array:
    return np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])


def _unlike_the_border(picture: Picture) -> Array:
    """Opacity if it frames the object; else each pixel's distance from the border's colour."""
    if picture.opacity is not None and np.median(_border(picture.opacity)) < 0.5:
        return picture.opacity
    pixels = np.atleast_3d(picture.pixels)
    border = _border(pixels).astype(np.float32)
    usual = border[np.argsort(border.sum(axis=1), kind="stable")[len(border) // 2]]
    return np.asarray(np.sqrt(sum((pixels[..., k] - v) ** 2 for k, v in enumerate(usual))))


def _split(counts: Array) -> tuple[int, float]:
    """The first level above Otsu's threshold, and how far apart the means of the sides are."""
    from skimage.filters import threshold_otsu

    cut, scale = int(threshold_otsu(hist=counts)) + 1, np.arange(len(counts))
    low, high = (np.average(scale[s], weights=counts[s]) for s in (np.s_[:cut], np.s_[cut:]))
    return cut, float(high - low)


def _below_paler_parts(counts: Array, cut: int) -> int:
    """Lower the cut past any shade that a clear gap parts from the backdrop, as no shadow is."""
    while np.count_nonzero(counts[:cut]) > 1:
        lower, gap = _split(counts[:cut])
        paler, rest = counts[lower:cut].sum(), counts[cut:].sum()
        valley = counts[int(_VALLEY[0] * gap) : int(_VALLEY[1] * gap)].sum()
        if gap < _PALE_GAP or paler < _PALE_SHARE * rest or valley > _VALLEY_SHARE * paler:
            break
        cut = lower
    return cut


def _standing_out(values: Array) -> Array:
    """The high values, unless the picture is nothing but noise."""
    low, high = values.min(), values.max()
    if low == high:
        raise DataError(*_NOTHING)
    levels = ((values - low) * (255 / (high - low)) + 0.5).astype(np.uint8)
    counts = count_codes(levels.ravel(), 256)
    cut, gap = _split(counts)
    rows = levels[:: levels.size // _NOISE_SAMPLE + 1].astype(np.int16)
    steps = np.abs(rows[:, 2:] - rows[:, :-2])
    if min(levels.shape) > _NOISE_SIDE and gap < _NOISE_GAP * np.median(steps):
        raise DataError(*_NOTHING)
    return np.asarray(levels >= _below_paler_parts(counts, cut))


def silhouette(picture: Picture, foreground: Foreground = "auto") -> Array:
    """Where the objects are. Unless told, the backdrop is what holds most of the border."""
    one_of(get_args(Foreground), foreground=foreground)
    if foreground != "auto" or picture.is_mask:
        return _standing_out(-picture.grey if foreground == "dark" else picture.grey)
    mask = _standing_out(_unlike_the_border(picture))
    share = _border(mask).mean()
    # Cropped tightly, an object may hold half of the border, but then it holds more of the inside.
    most = mask.mean() if _EVEN_BORDER[0] < share < _EVEN_BORDER[1] else 0.5
    return ~mask if share > most else mask


def blobs(mask: Array, *, diagonal: bool = True, least: int = 1) -> list[Blob]:
    """The connected parts of at least `least` pixels, largest first."""
    from scipy import ndimage

    labels, _ = ndimage.label(mask, np.ones((3, 3)) if diagonal else None)
    areas, boxes = np.bincount(labels[mask])[1:], ndimage.find_objects(labels)
    return [
        Blob(labels[boxes[k]] == k + 1, boxes[k][1].start, boxes[k][0].start)
        for k in np.argsort(-areas, kind="stable")[: np.count_nonzero(areas >= least)]
    ]


def holes(blob: Blob, *, diagonal: bool = True, least: int = 1) -> list[Blob]:
    """The backdrop that a blob encloses. `diagonal` is how the blob itself is connected."""
    parts = blobs(np.pad(~blob.mask, 1, constant_values=True), diagonal=not diagonal, least=least)
    return [Blob(mask, blob.x + x - 1, blob.y + y - 1) for mask, x, y in parts if x]


def objects(
    picture: Picture,
    *,
    foreground: Foreground = "auto",
    every: bool = False,
    min_area: int = MIN_AREA,
    diagonal: bool = True,
) -> list[Blob]:
    """The largest object, or every one from the largest down."""
    at_least(1, min_area=min_area)
    found = blobs(silhouette(picture, foreground), diagonal=diagonal, least=min_area)
    if not found:
        raise DataError(f"it holds no object of {min_area:,} pixels or more", "see `min_area`")
    if not every and len(found) > 1 and found[1].mask.sum() >= _NOTABLE * found[0].mask.sum():
        log.warning(
            "%s holds several objects; only the largest is taken (see `all=True`)", picture.name
        )
    return found if every else found[:1]


def outline(blob: Blob, directions: int = 8) -> tuple[complex, Array]:
    """The leftmost of a blob's top pixels, and the steps through its edge pixels from there."""
    from seqpat.encoders._trace import trace

    mask, steps = np.pad(blob.mask, 1), compass(directions)
    offsets = (steps.real - steps.imag * mask.shape[1]).astype(np.int64)
    start = complex(blob.x + blob.mask[0].argmax(), -blob.y)
    return start, trace(mask.ravel(), int(mask.argmax()), offsets)


def on_screen(points: Array) -> Array:
    """A closed line of (x, y) pixels through complex points."""
    ring = np.append(points, points[0])
    return np.column_stack([ring.real, -ring.imag])


def part_name(picture: Picture, k: int) -> str:
    """The first record from a picture takes its name, and later ones a number as well."""
    return f"{picture.name}#{k + 1}" if k else picture.name
