"""Synthetic photos of barcodes, and of stripes that are none, for tests and benchmarks."""

import numpy as np
from PIL import Image
from scipy import ndimage

from seqpat.encoders.upc.drawing import draw_upc
from seqpat.encoders.upc.symbology import whole_number

_MODULE = 4  # pixels of a label


def random_number(rng):
    return whole_number("".join(map(str, rng.integers(0, 10, rng.choice([11, 12])))) + "?")


def stripes(rng, elements=None):
    """A label with bars and spaces of one to four modules, as most other symbologies have."""
    widths = rng.choice(
        [1, 2, 3, 4], elements or rng.integers(15, 45) * 2 + 1, p=[0.55, 0.3, 0.1, 0.05]
    )
    row = np.pad(np.repeat(np.arange(len(widths)) % 2, widths), 11, constant_values=1)
    label = np.pad(np.tile(row, (60, 1)), ((6, 6), (0, 0)), constant_values=1)
    return np.kron(255 * label, np.ones((_MODULE, _MODULE))).astype(np.uint8)


def damaged(number, rng):
    """A label of which up to five digits are hidden, or cut off, from top to bottom."""
    label = np.array(draw_upc(number, module=_MODULE))
    start = rng.integers(0, label.shape[1])
    label[:, start : start + rng.integers(1, 35 * _MODULE)] = rng.choice([0, 128, 255])
    return label


def photo(label, rng, *, blur=0.4, module=None, glare=0.3, noise=0.02, size=(360, 480)):
    """A label at any angle, curved and in perspective, on a cluttered table in uneven light.

    `blur` is a standard deviation in modules, and `module` a width in pixels.
    """
    label = np.asarray(draw_upc(label, module=_MODULE) if isinstance(label, str) else label) / 255
    module = module or rng.uniform(1.6, 2.6) * min(1, 480 / label.shape[1])
    rows, columns = np.indices(size, np.float32)
    spot = (size[1] + 1j * size[0]) / 2 + complex(*rng.uniform(-0.07, 0.07, 2)) * min(size)
    half = module * label.shape[1] / _MODULE / 2
    z = (columns + 1j * rows - spot) * np.exp(2j * np.pi * rng.random()) / half
    z = z / np.maximum(1 + (z * complex(*rng.uniform(-0.15, 0.15, 2))).real, 0.1)
    wrap = rng.uniform(0.01, 0.7)  # half the angle that the label takes of a can
    x = np.arcsin((z.real * wrap).clip(-1, 1)) / wrap
    places = np.array([z.imag, x]) * label.shape[1] / 2 + np.reshape(label.shape, (2, 1, 1)) / 2
    paper = ndimage.map_coordinates(
        ndimage.gaussian_filter(label, 1.2 / module), places, order=1, cval=-1
    )
    table = Image.fromarray(rng.random((9, 12), np.float32)).resize(size[::-1], Image.NEAREST)
    light = np.where(paper < 0, np.asarray(table) ** 2, 0.06 + 0.7 * paper)
    light *= np.exp((z * complex(*rng.uniform(-0.3, 0.3, 2))).real.clip(-1, 0.3))
    light += glare * np.exp(-((abs(z - complex(*rng.uniform(-0.7, 0.7, 2))) / 0.25) ** 2))
    light = ndimage.gaussian_filter(light, blur * module).clip(0, 1) ** (1 / 2.2)
    return (255 * (light + rng.normal(0, noise, size)).clip(0, 1)).astype(np.uint8)
