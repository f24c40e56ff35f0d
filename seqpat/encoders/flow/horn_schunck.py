"""Optical flow by the method of Horn and Schunck (1981), from coarse to fine.

At each size the second frame is warped back by the flow so far, the remaining motion is solved
for, and a median takes out the outliers (Sun, Roth and Black 2010). Most of the broad shading is
removed first, so that a change of light does not pass for motion.
"""

import math

import numpy as np
from PIL import Image

from seqpat.compute import require_memory
from seqpat.core import Array
from seqpat.encoders.pictures import PictureLike, read_picture
from seqpat.errors import DataError, OptionError

SMOOTHNESS = 0.5
"""Horn and Schunck's alpha, for frames whose detail has a deviation of 1."""
_SHRINK, _SMALLEST = 0.7, 12
"""From each size to the next, gently enough that one warp is a fair guess; and the last side."""
_WARPS, _SWEEPS = 3, 30
"""At each size, and after each warp. The time grows with their product."""
_OVER_RELAXATION = 1.9
"""Converges fastest just under 2, at which it would diverge."""
_SHADING, _SHADING_WIDTH, _BLUR = 0.95, 2, 0.5
"""The share of the shading that goes, as in Sun and others; the pixels over which it is averaged;
and those over which noise is."""
_BYTES_A_PIXEL = 100


def _resized(plane: Array, shape: tuple[int, int]) -> Array:
    return np.asarray(Image.fromarray(plane).resize(shape[::-1], Image.Resampling.BILINEAR))


def _pyramid(frames: list[Array]) -> list[list[Array]]:
    """Both frames at each size, the smallest first."""
    levels = [frames]
    while min(shape := levels[-1][0].shape) * _SHRINK >= _SMALLEST:
        smaller = round(shape[0] * _SHRINK), round(shape[1] * _SHRINK)
        levels.append([_resized(f, smaller) for f in levels[-1]])
    return levels[::-1]


def _detail(frames: list[Array]) -> list[Array]:
    """Both frames without most of their shading, with a joint deviation of 1."""
    from scipy.ndimage import gaussian_filter

    fine = np.array(
        [gaussian_filter(f, _BLUR) - _SHADING * gaussian_filter(f, _SHADING_WIDTH) for f in frames]
    )
    return list((fine - fine.mean()) / max(fine.std(), 1e-6))


def _field(*planes: Array) -> Array:
    from seqpat.encoders.flow._horn_schunck import ALIGN, PAD

    slack = -(planes[0].shape[1] + 2 * PAD) % ALIGN
    return np.pad(np.array(planes, np.float32), ((0, 0), (PAD, PAD), (PAD, PAD + slack)), "edge")


def _refined(frames: list[Array], guess: list[Array], smoothness: float) -> Array:
    from seqpat.encoders.flow._horn_schunck import ALIGN, PAD, linearise, median, relax, warp

    (height, width), (first, second), flow = frames[0].shape, map(_field, frames), _field(*guess)
    warped, terms = (np.zeros((planes, *flow.shape[1:]), np.float32) for planes in (2, 4))
    spare, window = flow.copy(), np.empty(25 * ALIGN, np.float32)
    for _ in range(_WARPS):
        warp(second, flow, height, width, warped)
        linearise(first, warped, flow, smoothness, terms)
        for sweep in range(_SWEEPS):
            relax(terms, flow, height, width, _OVER_RELAXATION if sweep else 1.0, spare)
            flow, spare = spare, flow
        median(flow, height, width, window, spare)
        flow, spare = spare, flow
    return flow[:, PAD : PAD + height, PAD : PAD + width]


def optical_flow(
    first: PictureLike, second: PictureLike, *, smoothness: float = SMOOTHNESS
) -> Array:
    """How far each pixel of the first frame moves, right and down, as (height, width, 2).

    A higher `smoothness` suits noisier frames, and blurs the edges of moving things.
    """
    if not 0.01 <= smoothness <= 1000:
        raise OptionError(f"`smoothness` is from 0.01 to 1,000, not {smoothness:g}")
    a, b = read_picture(first), read_picture(second)
    if a.shape != b.shape:
        sizes = " and ".join(f"{p.name} is {p.shape[1]} x {p.shape[0]}" for p in (a, b))
        raise DataError(f"frames have one size, but {sizes}", "crop or scale one")
    require_memory(_BYTES_A_PIXEL * math.prod(a.shape), "the flow", "scale the frames down")
    flow = np.zeros((2, 1, 1), np.float32)
    for frames in map(_detail, _pyramid([a.grey, b.grey])):
        shape = frames[0].shape
        growth = np.divide(shape, flow.shape[1:])[::-1].tolist()
        guess = [_resized(part * factor, shape) for part, factor in zip(flow, growth, strict=True)]
        flow = _refined(frames, guess, float(smoothness))
    return np.stack(list(flow), axis=-1)
