"""The light that falls on a picture: all of its shading that has no edge (Horn's retinex).

The gradients of the log of brightness are the light's, except at edges, where they are filled in
from nearby. Summing them again takes one cosine transform.
"""

import numpy as np
from PIL import Image

from seqpat.core import Array
from seqpat.encoders.pictures import Picture

_SIDE = 192  # pixels to which a picture is shrunk, so that an edge is a few of them wide
_WINDOW = 11  # of those: a slope that lasts for over half of this is shading
_BLACK = 0.1  # added before the log, which would make much of the noise in the dark
_EVEN = 0.06  # light that varies by a smaller share misleads no threshold
_LEAST_STEP, _NOISE_STEPS = 0.012, 3.5
"""An edge is steeper than its surroundings by two grey levels, and by so many median errors."""


def _resized(plane: Array, shape: tuple[int, int], method: Image.Resampling) -> Array:
    return np.asarray(Image.fromarray(plane.astype(np.float32)).resize(shape[::-1], method))


def _running_median(slopes: Array, axis: int) -> Array:
    from scipy.ndimage import median_filter

    return np.asarray(median_filter(slopes, _WINDOW, axes=axis, mode="mirror"))


def _summed(down: Array, across: Array) -> Array:
    """The surface whose steps to the next row and column are nearest to these."""
    from scipy.fft import dctn, idctn

    sources = np.diff(down[:-1], axis=0, prepend=0, append=0)
    sources += np.diff(across[:, :-1], axis=1, prepend=0, append=0)
    rows, columns = (2 * np.cos(np.pi * np.arange(n) / n) - 2 for n in sources.shape)
    waves = rows[:, None] + columns
    waves[0, 0] = np.inf
    return np.asarray(idctn(dctn(sources) / waves))


def _log_light(grey: Array) -> Array:
    from scipy.ndimage import binary_dilation, gaussian_filter

    levels = np.log(grey + _BLACK)
    slopes = [np.diff(levels, axis=k, append=levels.take([-1], k)) for k in (0, 1)]
    excess = np.maximum(*(np.abs(s - _running_median(s, k)) for k, s in enumerate(slopes)))
    edges = binary_dilation(
        excess > _LEAST_STEP + _NOISE_STEPS * np.median(excess), np.ones((3, 3))
    )
    known = gaussian_filter(1.0 - edges, 2) + 1e-3
    return _summed(*(np.where(edges, gaussian_filter(s * ~edges, 2) / known, s) for s in slopes))


def _small(picture: Picture, side: int) -> tuple[int, int]:
    scale = min(side / (picture.shape[0] * picture.shape[1]) ** 0.5, 1)
    return max(round(picture.shape[0] * scale), 2), max(round(picture.shape[1] * scale), 2)


def sharpness(picture: Picture, masks: list[Array]) -> list[float]:
    """For each mask, how steep the picture is along its border: far less where that is shading."""
    from scipy.ndimage import morphological_gradient

    shape, found = _small(picture, 2 * _SIDE), []  # which still shows a fine line
    planes = np.moveaxis(np.atleast_3d(picture.pixels), 2, 0)
    steps = (morphological_gradient(_resized(p, shape, Image.Resampling.BOX), 3) for p in planes)
    steepness = np.sqrt(sum(step**2 for step in steps))
    for mask in masks:
        border = (mask[1:, 1:] ^ mask[:-1, 1:]) | (mask[1:, 1:] ^ mask[1:, :-1])
        weights = _resized(border, shape, Image.Resampling.BOX)
        found.append(float(np.vdot(weights, steepness) / (weights.sum() or 1)))
    return found


def evenly_lit(picture: Picture) -> Picture:
    """The picture without its gradients, vignette and soft shadows, or itself if it has none.

    Its brightness may then be outside the range from 0 to 1.
    """
    light = _log_light(_resized(picture.grey, _small(picture, _SIDE), Image.Resampling.BOX))
    if np.ptp(np.percentile(light, [1, 99])) < _EVEN:
        return picture
    gain = _resized(np.exp(np.median(light) - light), picture.shape, Image.Resampling.BILINEAR)
    pixels = picture.pixels * np.float32(1 / 255 if picture.pixels.dtype == np.uint8 else 1)
    pixels += _BLACK
    pixels *= gain if pixels.ndim == 2 else gain[..., None]
    pixels -= _BLACK
    return Picture(picture.name, pixels)
