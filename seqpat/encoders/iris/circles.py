"""Find the pupil and the iris as two circles, which need not share a centre.

Every centre and radius gets a vote from the edges that would lie on its circle. The best few
dark discs are fitted closely, and the one with the clearest outer boundary is the pupil.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from seqpat.core import Array

_COARSE = 200  # pixels in the longer side of what is searched; the votes grow with its cube
_CANDIDATES = 3  # dark discs that are fitted, since the roundest may be the iris itself or a shadow
_PUPIL_RADIUS = 30  # pixels; a larger pupil is shrunk, so that one set of edge widths suits all
_RAYS = np.exp(2j * np.pi * np.arange(96) / 96)
_SIDES = _RAYS[(_RAYS.imag > -0.45) & (_RAYS.imag < 0.8)]
"""Where eyelids seldom reach. The upper one comes farther in."""
_BLACK_AND_WHITE = 0.001, 0.95
"""Quantiles of brightness: the pupil may be tiny, and reflections are not to count."""
_BRIGHTEST, _PEDESTAL = 1.2, 0.15
"""On that scale: where glare is cut off, and what keeps the log of black finite."""
_FAINT_SLOPE, _FAINT_STEP = 0.08, 0.2
"""Edges well above these have one vote each, so that a long edge beats a strong one."""
_PUPIL_REACHES, _IRIS_REACH = (0.25, 0.12), 0.07
"""In radii: how far each fit looks from the circle before it."""
_LAST_TOLERANCE = 0.015  # in radii: edge points farther from the circle end up with little weight
_LOG_RATIOS = 0.1, 1.9, 0.01
"""The range and step of the log of the iris's radius over the pupil's, with room at both ends."""
_MOVES, _PRICE_OF_MOVE = np.linspace(-0.12, 0.12, 9), 3
"""Of the iris's centre from the pupil's, in its radii; and by their square, as most are small."""
_INSIDE_OUTSIDE = np.array([[0.88, 0.91, 0.94], [1.06, 1.09, 1.12]])
"""Radii at which the two sides of a boundary are sampled, clear of its blur."""
_ON_CIRCLE = 0.055  # in radii: an edge this near belongs to the circle
_THINNEST, _MOST_ECCENTRIC = 0.12, 0.2
"""In iris radii: the ring at its narrowest, and the distance between the centres, in any eye."""
_INNER_HIDDEN, _OUTER_HIDDEN = 0.3, 0.35
"""The shares of the two boundaries that eyelids and glare may hide at no cost."""
_CLEAR_RISE = 0.3  # of the outer boundary; more than this makes it no likelier to be an iris
_LEAST_CLARITY = 0.1  # below this the best pair of circles is taken for no eye


class Circle(NamedTuple):
    x: float
    y: float
    radius: float

    @property
    def centre(self) -> complex:
        return complex(self.x, self.y)

    def points(self, rays: Array) -> Array:
        """Where these complex directions meet it, as x + iy."""
        return self.centre + self.radius * rays

    def scaled(self, factor: float) -> "Circle":
        """The same circle on the picture enlarged by this factor."""
        x, y = ((value + 0.5) * factor - 0.5 for value in (self.x, self.y))
        return Circle(x, y, self.radius * factor)


def sample(grey: Array, points: Array) -> Array:
    """The picture at points x + iy, between pixels too."""
    return np.asarray(
        ndimage.map_coordinates(grey, [points.imag, points.real], order=1, mode="nearest")
    )


def shrunk(grey: Array, factor: float) -> Array:
    """The picture made smaller by exactly this factor, less any part of a last row or column."""
    height, width = (max(int(side / factor), 1) for side in grey.shape)
    box = 0, 0, min(width * factor, grey.shape[1]), min(height * factor, grey.shape[0])
    return np.asarray(Image.fromarray(grey).resize((width, height), Image.Resampling.BILINEAR, box))


def _dark_discs(shade: Array) -> Iterator[Circle]:
    """The circles that are most evenly darker inside than out, best first."""
    height, width = shade.shape
    radii = np.arange(3, min(shade.shape) // 3)
    if not len(radii):
        return
    dx, dy = (ndimage.gaussian_filter(shade, 1, order) for order in ((0, 1), (1, 0)))
    votes, reach = np.zeros((len(radii), height, width), np.float32), radii[-1]
    for ray in _RAYS[::4].tolist():
        outward, sideways = dx * ray.real + dy * ray.imag, dy * ray.real - dx * ray.imag
        vote = np.pad((outward - abs(sideways)).clip(0) / (np.hypot(dx, dy) + _FAINT_SLOPE), reach)
        for tally, offset in zip(votes, np.round(radii * ray) + reach * (1 + 1j), strict=True):
            x, y = int(offset.real), int(offset.imag)
            tally += vote[y : y + height, x : x + width]
    votes *= (radii / (radii + 2))[:, None, None]  # specks are round too
    for _ in range(_CANDIDATES):
        k, y, x = map(int, np.unravel_index(votes.argmax(), votes.shape))
        yield Circle(x, y, int(radii[k]))
        near = 2 + k // 4
        votes[tuple(slice(max(middle - near, 0), middle + near + 1) for middle in (k, y, x))] = 0


def _steps(shade: Array, centre: complex, radii: Array, rays: Array, width: float) -> Array:
    """By ray and radius, the rise in brightness over an edge about `width` radii wide."""
    polar = sample(shade, centre + rays[:, None] * radii)
    return np.asarray(
        2.5 * width * ndimage.gaussian_filter1d(polar, width, order=1, mode="nearest")
    )


def _fitted(shade: Array, circle: Circle, rays: Array, reach: float) -> Circle:
    """The circle through the strongest edges within `reach` radii, stray ones aside."""
    radii = circle.radius * (1 + reach * np.linspace(-2, 2, 81))  # the middle half is searched
    steps = _steps(shade, circle.centre, radii, rays, 4)[:, 20:61]
    edges, strengths = radii[20 + steps.argmax(axis=1)], steps.max(axis=1).clip(1e-6)
    strengths = np.minimum(strengths, np.median(strengths))
    terms = np.array([rays.real, rays.imag, np.ones(len(rays))])
    change = np.array([0, 0, circle.radius])
    for tolerance in circle.radius * np.geomspace(reach / 2, _LAST_TOLERANCE, 6):
        weights = strengths / (1 + ((edges - change @ terms) / tolerance) ** 2) ** 2
        change = np.linalg.lstsq((terms * weights) @ terms.T, terms @ (weights * edges))[0]
    return Circle(circle.x + float(change[0]), circle.y + float(change[1]), float(change[2]))


def _around(shade: Array, pupil: Circle) -> Circle:
    """The likeliest outer boundary, judged on both sides of the pupil at once."""
    least, most, growth = _LOG_RATIOS
    radii = pupil.radius * np.exp(np.arange(least, most, growth))
    steps = _steps(shade, pupil.centre, radii, _SIDES, 3)
    steps = steps / (abs(steps) + _FAINT_STEP)
    moves = (_MOVES + 1j * _MOVES[:, None]).ravel()
    detours = np.rint((moves[:, None] * _SIDES.conj()).real / growth).astype(int)
    tried = np.arange(14, len(radii) - 18)  # the detours stay within the radii
    votes = steps[np.arange(len(_SIDES))[:, None], (detours[..., None] + tried).clip(0)]
    left, right = (votes[:, side].mean(axis=1) for side in (_SIDES.real < 0, _SIDES.real > 0))
    scores = (
        np.minimum(left, right) + (left + right) / 2 - _PRICE_OF_MOVE * abs(moves[:, None]) ** 2
    )
    move, k = np.unravel_index(scores.argmax(), scores.shape)
    centre = pupil.centre + moves[move] * (radius := float(radii[tried[k]]))
    return Circle(float(centre.real), float(centre.imag), radius)


def _rises(shade: Array, circle: Circle, rays: Array) -> Array:
    radii = circle.radius * _INSIDE_OUTSIDE
    inner, outer = sample(shade, circle.centre + radii[..., None] * rays).mean(axis=1)
    return np.asarray(outer - inner)


def _roundness(shade: Array, circle: Circle, rays: Array) -> float:
    """The share of the rays on which the strongest edge nearby is the circle's."""
    offsets = np.linspace(-0.25, 0.25, 51)
    steps = _steps(shade, circle.centre, circle.radius * (1 + offsets), rays, 3)
    return float(np.mean(abs(offsets[steps.argmax(axis=1)]) < _ON_CIRCLE))


def _clarity(shade: Array, pupil: Circle, iris: Circle) -> float:
    """How well both boundaries show along most of their length; 0 if this is no eye's shape."""
    apart = abs(iris.centre - pupil.centre)
    narrowest = iris.radius - pupil.radius - apart
    if narrowest < _THINNEST * iris.radius or apart > _MOST_ECCENTRIC * iris.radius:
        return 0
    inner = np.quantile(_rises(shade, pupil, _RAYS), _INNER_HIDDEN)
    sides = _SIDES[_SIDES.real < 0], _SIDES[_SIDES.real > 0]
    outer = min(np.quantile(_rises(shade, iris, rays), _OUTER_HIDDEN) for rays in sides)
    inside = sample(shade, pupil.centre + pupil.radius * np.outer([0.3, 0.5, 0.7], _RAYS))
    mottle = np.ptp(np.quantile(inside, [0.1, 0.7]))  # a pupil is even, but for its reflections
    roundness = _roundness(shade, pupil, _RAYS) * _roundness(shade, iris, _SIDES)
    return roundness * math.sqrt(max(inner - mottle, 0) * min(max(outer, 0), _CLEAR_RISE))


def find_circles(grey: Array) -> tuple[Circle, Circle] | None:
    """The pupil and the iris, if the picture shows both."""
    factor = max(max(grey.shape) / _COARSE, 1)
    coarse = shrunk(grey, factor)
    black, white = np.quantile(coarse, _BLACK_AND_WHITE)
    if white <= black:
        return None

    def shaded(pixels: Array) -> Array:
        """Ratios of brightness count, so that the pupil's edge outdoes any other."""
        scaled = ((pixels - black) / (white - black)).clip(0, _BRIGHTEST)
        return np.asarray(np.log(scaled + _PEDESTAL), np.float32)

    eyes = []
    for disc in _dark_discs(shaded(ndimage.grey_opening(coarse, 3))):
        scale = max(disc.radius * factor / _PUPIL_RADIUS, 1)
        shade = shaded(ndimage.gaussian_filter(shrunk(grey, scale), 1))
        pupil = disc.scaled(factor / scale)
        for reach in _PUPIL_REACHES:
            pupil = _fitted(shade, pupil, _RAYS, reach)
        iris = _fitted(shade, _around(shade, pupil), _SIDES, _IRIS_REACH)
        eyes.append((_clarity(shade, pupil, iris), pupil.scaled(scale), iris.scaled(scale)))
    if not eyes or (best := max(eyes))[0] < _LEAST_CLARITY:
        return None
    return best[1:]
