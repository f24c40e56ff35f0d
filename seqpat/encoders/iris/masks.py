"""What hides the iris: eyelids, lashes, reflections and the picture's edge."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from seqpat.core import Array
from seqpat.encoders.iris.circles import Circle, sample

_STEP = 0.015  # iris radii between the points at which eyelids are sought: a pixel or two
_MARGIN = 0.05  # iris radii that are left out beside an eyelid, which is no exact parabola
_CLEAR_OF_CIRCLES = 0.07  # iris radii beside each circle, whose own edge would pass for an eyelid's
_SHAPES = np.mgrid[-0.3:0.31:0.04, 0.05:0.56:0.05].reshape(2, -1, 1, 1)
"""The slopes and bends that are tried: tilts of up to 17 degrees, from nearly flat to arched."""
_STRONGEST_EDGE = 4  # deviations of the iris's edges, so that no lash or glint outvotes a long edge
_LEAST_EVIDENCE = 11  # deviations along a parabola; the best of thousands gets some by chance
_OUTLIER, _FAINTEST = 3.5, 0.005
"""A blemish is so many deviations from its ring, and this far: about a grey level."""
_MAD_TO_DEVIATION = 1.48  # of a normal distribution
_HALO = 5  # samples across the square that is masked about each odd point, for its blurred edge


class Eyelid(NamedTuple):
    """A parabola, in iris radii from the iris's centre. `side` is -1 above and 1 below."""

    side: int
    height: float
    slope: float
    bend: float

    def edge(self, x: Array) -> Array:
        return np.asarray(self.side * (self.height + self.slope * x - self.bend * x**2))

    def covers(self, points: Array) -> Array:
        return np.asarray(self.side * (points.imag - self.edge(points.real)) > -_MARGIN)


def find_eyelids(grey: Array, pupil: Circle, iris: Circle) -> list[Eyelid]:
    """On each side, the parabola across the iris with the most edge along it, if that is much."""
    across = np.arange(-1, 1, _STEP)
    points = across + 1j * across[:, None]
    places = iris.points(points)
    beyond_pupil = abs(places - pupil.centre) > pupil.radius + _CLEAR_OF_CIRCLES * iris.radius
    on_iris = beyond_pupil & (abs(points) < 1 - _CLEAR_OF_CIRCLES)
    edges = ndimage.gaussian_filter(sample(grey, places), 1.2, (1, 0))
    deviation = 1.5 * np.median(abs(edges[on_iris])) + 1e-4  # from the median, as for a normal
    edges = (edges / deviation).clip(-_STRONGEST_EDGE, _STRONGEST_EDGE) * on_iris
    slopes, bends = _SHAPES
    heights, columns = np.arange(0.1, 1, _STEP), np.arange(0, len(across), 2)
    curves = heights[:, None] + slopes * across[columns] - bends * across[columns] ** 2
    cells = np.rint((curves + 1) / _STEP).astype(int).clip(0, len(across) - 1)
    cells = cells * len(across) + columns
    eyelids = []
    for side in (-1, 1):
        lengths = on_iris[::side].ravel()[cells].sum(axis=-1)
        evidence = abs(edges[::side].ravel()[cells].sum(axis=-1)) / np.sqrt(lengths + 4)
        shape, k = np.unravel_index(evidence.argmax(), evidence.shape)
        if evidence[shape, k] > _LEAST_EVIDENCE:
            eyelids.append(Eyelid(side, heights.item(k), slopes.item(shape), bends.item(shape)))
    return eyelids


def blemishes(polar: Array, covered: Array) -> Array:
    """Reflections and lashes: what is far brighter or darker than the iris around it."""
    if covered.all():
        return covered
    rings = np.nanmedian(np.where(covered & ~covered.all(1, keepdims=True), np.nan, polar), axis=1)
    rays = np.exp(2j * np.pi * np.arange(polar.shape[1]) / polar.shape[1])
    left, usual = polar - rings[:, None], ~covered
    terms = np.stack(np.broadcast_arrays(1, rays.real, rays.imag, left)[:3], axis=-1)
    for _ in range(2):  # light that falls from one side is no blemish
        left = left - terms @ np.linalg.lstsq(terms[usual][::7], left[usual][::7])[0]
        odd = abs(left) > _OUTLIER * _MAD_TO_DEVIATION * np.median(abs(left[~covered])) + _FAINTEST
        usual = ~covered & ~odd
    return np.asarray(ndimage.maximum_filter(odd, _HALO, mode=("nearest", "wrap")))
