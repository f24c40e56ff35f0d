"""Tell the objects in a picture from its backdrop, whichever of them is the darker."""

from typing import Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from seqpat.compute import log
from seqpat.core import Array
from seqpat.core.arrays import count_codes
from seqpat.encoders.pictures import Picture
from seqpat.errors import DataError, OptionError

Foreground: TypeAlias = Literal["auto", "dark", "light"]

_NOTHING = "nothing stands out from the backdrop; give a picture of an object on a plain one"
_SAMPLE = 1 << 16
_NOTABLE = 0.05  # of the largest object's area


class Region(NamedTuple):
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
        paler, valley = counts[lower:cut].sum(), counts[int(0.35 * gap) : int(0.65 * gap)].sum()
        if gap < 24 or paler < 0.15 * counts[cut:].sum() or valley > 0.1 * paler:
            break
        cut = lower
    return cut


def _standing_out(values: Array) -> Array:
    """The high values, unless the picture is nothing but noise."""
    low, high = values.min(), values.max()
    if low == high:
        raise DataError(_NOTHING)
    levels = ((values - low) * (255 / (high - low)) + 0.5).astype(np.uint8)
    counts = count_codes(levels.ravel(), 256)
    cut, gap = _split(counts)
    # Cut in two, noise leaves a gap of about twice the median step between two nearby pixels.
    rows = levels[:: levels.size // _SAMPLE + 1].astype(np.int16)
    if min(levels.shape) > 16 and gap < 3 * np.median(np.abs(rows[:, 2:] - rows[:, :-2])):
        raise DataError(_NOTHING)
    return np.asarray(levels >= _below_paler_parts(counts, cut))


def silhouette(picture: Picture, foreground: Foreground = "auto") -> Array:
    """Where the objects are. Unless told, the backdrop is what holds most of the border."""
    check_foreground(foreground)
    if foreground != "auto" or picture.is_mask:
        return _standing_out(-picture.grey if foreground == "dark" else picture.grey)
    mask = _standing_out(_unlike_the_border(picture))
    share = _border(mask).mean()
    # Cropped tightly, an object may hold half of the border, but then it holds more of the inside.
    return ~mask if share > (mask.mean() if 0.3 < share < 0.7 else 0.5) else mask


def check_foreground(foreground: Foreground) -> None:
    if foreground not in get_args(Foreground):
        raise OptionError(f"`foreground` is auto, dark or light, not {foreground!r}")


def regions(mask: Array, *, diagonal: bool = True, least: int = 1) -> list[Region]:
    """The connected parts of at least `least` pixels, largest first."""
    from scipy import ndimage

    labels, _ = ndimage.label(mask, np.ones((3, 3)) if diagonal else None)
    areas, boxes = np.bincount(labels[mask])[1:], ndimage.find_objects(labels)
    return [
        Region(labels[boxes[k]] == k + 1, boxes[k][1].start, boxes[k][0].start)
        for k in np.argsort(-areas, kind="stable")[: np.count_nonzero(areas >= least)]
    ]


def holes(region: Region, *, diagonal: bool = True, least: int = 1) -> list[Region]:
    """The backdrop that a region encloses. `diagonal` is how the region itself is connected."""
    parts = regions(
        np.pad(~region.mask, 1, constant_values=True), diagonal=not diagonal, least=least
    )
    return [Region(mask, region.x + x - 1, region.y + y - 1) for mask, x, y in parts if x]


def objects(
    picture: Picture,
    *,
    foreground: Foreground = "auto",
    every: bool = False,
    min_area: int = 9,
    diagonal: bool = True,
) -> list[Region]:
    """The largest object, or every one from the largest down."""
    if min_area < 1:
        raise OptionError(f"`min_area` is at least 1, not {min_area}")
    found = regions(silhouette(picture, foreground), diagonal=diagonal, least=min_area)
    if not found:
        raise DataError(f"it holds no object of {min_area:,} pixels or more; see `min_area`")
    if not every and len(found) > 1 and found[1].mask.sum() >= _NOTABLE * found[0].mask.sum():
        log.warning("%s holds several objects; only the largest is taken (see `all`)", picture.name)
    return found if every else found[:1]


def part_name(picture: Picture, k: int) -> str:
    """The first record from a picture takes its name, and later ones a number as well."""
    return f"{picture.name}#{k + 1}" if k else picture.name
