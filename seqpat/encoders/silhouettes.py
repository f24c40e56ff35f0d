"""Tell the objects in a picture from its backdrop, whichever is the darker, and outline them."""

from contextlib import suppress
from typing import Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from seqpat.compute import log
from seqpat.core import Array
from seqpat.core.arrays import count_codes
from seqpat.core.options import at_least, one_of
from seqpat.core.outlines import compass
from seqpat.encoders.light import evenly_lit, sharpness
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
_SMALLEST_PHOTO = 48  # pixels across; in less, shading and edges look alike
_PURE = 0.97  # of a drawing has its two shades; the rest smooths its edges
_GRAIN, _CLEAR = 4, 8
"""In median deviations of the border: how far its grain reaches, and an object stands out."""
_SHADED, _SAME_HUE, _DARKEST = 5, 0.995, 0.25
"""A hard shadow holds this percentage of the border, has such a cosine to the lit colour, and keeps
this share of its brightness. What does not is an object that the frame cuts."""
_STROKES, _ENCLOSED = 40, 0.005
"""A picture is at least so many strokes wide, and an object by a shadow encloses this much."""
_RIM = 0.4  # a shadow's edge is within this of halfway from its dark to the light
_FAINT = 0.5  # of a blurred object's contrast: evening leaves less of it than that
_UNEVEN = 0.7  # if evening leaves less of the backdrop's spread, the light was uneven
_SHARPER = 1.2  # times, for an outline to be taken in place of a likelier one


class Blob(NamedTuple):
    """Connected pixels, cut to their bounding box."""

    mask: Array
    x: int
    y: int


def _border(pixels: Array) -> Array:
    return np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])


def _border_colours(picture: Picture, *percentiles: float) -> Array:
    """The colours at these ranks of brightness."""
    border = _border(np.atleast_3d(picture.pixels)).astype(np.float32)
    ranks = (len(border) * np.array(percentiles) / 100).astype(int)
    return np.asarray(border[np.argsort(border.sum(axis=1), kind="stable")[ranks]])


def _usual_colour(picture: Picture) -> Array:
    """The border's median; or if it is half one colour and half another, the lighter of those."""
    darker, median, lighter, lightest = _border_colours(picture, 40, 50, 60, 90)
    below, above, rest = np.linalg.norm(
        np.diff([darker, median, lighter, lightest], axis=0), axis=1
    )
    return np.asarray(lighter if min(below, above) > rest else median)


def _unlike(picture: Picture, colour: Array | list[Array]) -> Array:
    """Each pixel's distance from a colour, which may have a plane for each channel."""
    pixels = np.atleast_3d(picture.pixels)
    return np.asarray(np.sqrt(sum((pixels[..., k] - v) ** 2 for k, v in enumerate(colour))))


def _contrast(picture: Picture, foreground: Foreground) -> Array:
    """Values that are high on the objects. From black to white is about 1."""
    if foreground == "auto":
        distances = _unlike(picture, _usual_colour(picture))
        return distances / 256 if picture.pixels.dtype == np.uint8 else distances
    return -picture.grey if foreground == "dark" else picture.grey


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


def _inside(mask: Array, foreground: Foreground) -> Array:
    """The mask or its opposite, whichever is the objects."""
    share = _border(mask).mean()
    # Cropped tightly, an object may hold half of the border, but then it holds more of the inside.
    most = mask.mean() if _EVEN_BORDER[0] < share < _EVEN_BORDER[1] else 0.5
    return ~mask if foreground == "auto" and share > most else mask


def _above_the_grain(contrast: Array) -> Array:
    """The high values. A fine line has so few that Otsu's threshold alone would split the grain."""
    usual = np.median(border := _border(contrast))
    spread = np.median(np.abs(border - usual))
    mask = _standing_out(np.maximum(contrast, usual + _GRAIN * spread))
    if np.median(contrast[mask]) < usual + _CLEAR * spread:
        raise DataError(*_NOTHING)
    return mask


def _beside_a_shadow(picture: Picture, foreground: Foreground) -> tuple[Array, bool]:
    """What is neither the backdrop nor a hard shadow on it, and whether that is sure.

    All in a shadow that holds little of the border, it may as well be a mark on a grey object.
    """
    from scipy.ndimage import binary_dilation, binary_fill_holes, grey_closing, grey_opening

    dark, lit = _border_colours(picture, _SHADED, 100 - _SHADED)
    span, low, high = lit - dark, np.linalg.norm(dark), np.linalg.norm(lit)
    if not _DARKEST * high < low < high or dark @ lit < _SAME_HUE * low * high:
        raise DataError(*_NOTHING)
    along = (np.atleast_3d(picture.pixels) @ span - dark @ span) / (span @ span)
    stroke = max(picture.shape) // _STROKES + 1
    # Strokes are no light, though a pencil's may be as grey as the shadow.
    light = grey_opening(grey_closing(along, stroke), stroke).clip(0, 1)
    contrast = _unlike(picture, [dark[k] + light * rise for k, rise in enumerate(span)])
    contrast /= low + light * (high - low)
    if foreground != "auto":
        contrast *= (along < light) == (foreground == "dark")
    rim = np.abs(light - 0.5) < _RIM  # where a stroke that crosses it shows least
    mask = binary_dilation(_above_the_grain(contrast), np.ones((3, 3)), stroke // 8 + 1, rim)
    if binary_fill_holes(blobs(mask)[0].mask).sum() < _ENCLOSED * mask.size:
        raise DataError(*_NOTHING)
    around = (np.roll(mask, stroke, 0) | np.roll(mask, -stroke, 0)) & ~mask
    in_the_light = (light[around] > 0.5).sum() > _NOTABLE * around.sum()
    return mask, bool(in_the_light or np.median(_border(light)) < 0.5)


def _sharpest_first(picture: Picture, masks: list[Array]) -> list[Array]:
    """Up to two masks, which change places if the second is clearly the sharper."""
    if len(masks) < 2:
        return masks
    first, second = sharpness(picture, masks)
    return masks[::-1] if second > _SHARPER * first else masks


def _holds_the_border(mask: Array) -> bool:
    return bool(100 * _border(mask).mean() > _SHADED)


def _height(contrast: Array, mask: Array) -> float:
    return float(abs(contrast.mean(where=mask) - contrast.mean(where=~mask)))


def _thinned(picture: Picture) -> Array:
    """The brightness of one pixel in nine, which is enough for a statistic."""
    return Picture(picture.name, picture.pixels[::3, ::3]).grey


def _spread(picture: Picture, mask: Array) -> float:
    """Of the brightness outside the mask."""
    return float(_thinned(picture).std(where=~mask[::3, ::3]))


def _is_drawn(picture: Picture) -> bool:
    """Whether it is too small to show shading, or has two shades but at its edges."""
    grey = _thinned(picture)
    pure = np.count_nonzero((grey == grey.min()) | (grey == grey.max()))
    return bool(min(picture.shape) < _SMALLEST_PHOTO or pure >= _PURE * grey.size)


def silhouette(picture: Picture, foreground: Foreground = "auto") -> Array:
    """Where the objects are. Unless told, the backdrop is what holds most of the border.

    A photo is also tried in even light, and as if a hard shadow lay on it. The likeliest outline
    is taken, unless another is clearly sharper.
    """
    one_of(get_args(Foreground), foreground=foreground)
    if foreground == "auto" and picture.is_mask:
        return _standing_out(picture.grey)
    opacity = picture.opacity
    if foreground == "auto" and opacity is not None and np.median(_border(opacity)) < 0.5:
        return _inside(_standing_out(opacity), foreground)
    contrast = _contrast(picture, foreground)
    if _is_drawn(picture):
        return _inside(_standing_out(contrast), foreground)
    masks, even = [], evenly_lit(picture)  # the likeliest first
    with suppress(DataError):
        masks.append(_inside(_standing_out(contrast), foreground))
        if even is picture and not _holds_the_border(masks[0]):
            return masks[0]
    with suppress(DataError):
        mask = _inside(_above_the_grain(left := _contrast(even, foreground)), foreground)
        is_framed = masks and not _border(masks[0]).any()
        if not (is_framed and _height(left, mask) < _FAINT * _height(contrast, masks[0])):
            was_uneven = _spread(even, mask) < _UNEVEN * _spread(picture, mask)
            masks.insert(0 if was_uneven else 1, mask)
    masks = _sharpest_first(picture, masks)
    if not masks or _holds_the_border(masks[0]):
        with suppress(DataError):
            mask, is_sure = _beside_a_shadow(even, foreground)
            masks = [mask] if is_sure else _sharpest_first(picture, [*masks[:1], mask])
    if not masks:
        raise DataError(*_NOTHING)
    return masks[0]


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
