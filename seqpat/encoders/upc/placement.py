"""Place a symbol on a scan line: where its guards and digits begin, roughly.

Every blurred digit is tried at every position and width, and dynamic programming chains fifteen
segments whose widths change slowly. So no edge has to be seen, and the label may be curved.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from seqpat.core import Array
from seqpat.encoders.upc.patches import smooth
from seqpat.encoders.upc.symbology import PATTERNS, STARTS

KNOTS = np.r_[-4, STARTS[:6], 45, STARTS[6:], 92, 99]
"""The modules at which segments meet. An outer guard's includes four of the quiet zone."""

_START, _LEFT, _MIDDLE, _RIGHT, _END = range(5)
_KINDS = np.array([_START, *[_LEFT] * 6, _MIDDLE, *[_RIGHT] * 6, _END])
_MODULES_OF_KIND = 7, 7, 5, 7, 7
_WIDTHS = np.arange(14, 40)  # samples in seven modules: 28 if a symbol just fills its patch
_BLOCK = 64  # positions that the kernels take at once, at most
_GUARD_WEIGHT = 2  # of an outer guard, which shows most plainly under blur
_BEND = 12  # the price of a change of width, by its squared logarithm
_LOGISTIC_EDGE = 0.85  # makes a tanh close to the integral of a Gaussian, which NumPy lacks
_NEARBY, _LOCAL = 28, 6
"""Samples over which light is taken to be even (a digit), and over which stripes are busy."""
_LEAST_SPREAD = 0.3  # of the median, so that blank paper's noise is not blown up into stripes
_CLIP, _BEYOND = 2.2, 3
"""Spreads at which glare is cut off, and a value past the line's end that no template fits."""


class Templates(NamedTuple):
    """Blurred segments by width and pattern, on the scale of `standardised`."""

    shapes: Array
    """With a mean of zero."""
    kinds: Array
    """By pattern alone."""
    lengths: Array
    means: Array
    """What was taken from each shape."""
    energies: Array


@dataclass(frozen=True)
class Placement:
    places: Array
    """Where each of `KNOTS` lies on the scan line."""
    choices: Array
    """A row of `PATTERNS` for each digit."""
    blur: float
    """In modules."""
    cost: float


def _segments() -> list[tuple[int, list[float]]]:
    """Each kind's patterns, between two modules on each side. 0.5 is as likely bar as space."""
    digits = [[0.5, 1, *pattern, 0, 0.5] for pattern in PATTERNS.tolist()]
    guard = [0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 0.5]
    return [
        (_START, guard),
        (_END, guard[::-1]),
        *((_LEFT, digit) for digit in digits),
        *((_RIGHT, [1 - bit for bit in digit]) for digit in digits),
        (_MIDDLE, [0.5, 1, 0, 1, 0, 1, 0, 1, 0.5]),
    ]


@cache
def _templates(blur: float) -> Templates:
    kinds, patterns = zip(*_segments(), strict=True)
    shapes = np.zeros((len(_WIDTHS), len(kinds), _WIDTHS[-1]), np.float32)
    lengths = np.zeros(shapes.shape[:2], np.int64)
    means = np.zeros(shapes.shape[:2], np.float32)
    gain = 2 + 2 * blur**1.3  # blur lowers the spread, which `standardised` then restores
    for k, bits in enumerate(patterns):
        modules = len(bits) - 4
        lengths[:, k] = np.rint(_WIDTHS * modules / 7)
        places = (np.arange(_WIDTHS[-1]) + 0.5) * modules / lengths[:, k, None]
        edges = (places[..., None] - np.arange(-1, modules + 2)) / blur
        ink = bits[0] + (0.5 + 0.5 * np.tanh(_LOGISTIC_EDGE * edges)) @ np.diff(bits)
        shape = (ink - 0.5) * gain * (inside := places < modules)
        means[:, k] = mean = shape.sum(axis=1) / lengths[:, k]
        shapes[:, k] = (shape - mean[:, None]) * inside
    return Templates(shapes, np.array(kinds), lengths, means, (shapes**2).sum(axis=-1))


def standardised(profile: Array) -> Array:
    """With a mean of 0 and a spread of 1 among the nearby stripes, whatever the light."""
    edges = abs(np.gradient(profile))
    edges = np.minimum(edges, 2 * np.quantile(edges, 0.8)) + 1e-6  # no one edge may rule
    weight = smooth(edges, _NEARBY)
    middle = smooth(edges * profile, _NEARBY) / weight
    busy = smooth(edges, _LOCAL)
    spread = np.sqrt(smooth(busy * (profile - middle) ** 2, _NEARBY) / smooth(busy, _NEARBY))
    return np.asarray(
        (profile - middle) / np.maximum(spread, _LEAST_SPREAD * np.median(spread) + 1e-3)
    )


def place_symbol(signal: Array, blur: float) -> Placement:
    """The best chain of segments over a signal in which ink is positive and the spread is 1."""
    from seqpat.encoders.upc._kernels import chain_segments, match_templates

    templates = _templates(blur)
    positions = -(-len(signal) // _BLOCK) * _BLOCK
    padded = np.full(positions + _BLOCK, _BEYOND, np.float32)
    padded[: len(signal)] = np.clip(signal, -_CLIP, _CLIP)
    costs = np.full((len(_MODULES_OF_KIND), len(_WIDTHS), positions), np.inf, np.float32)
    match_templates(padded, *templates, costs)
    costs[[_START, _END]] *= _GUARD_WEIGHT
    lengths = np.rint(np.outer(_MODULES_OF_KIND, _WIDTHS) / 7).astype(np.int64)
    bends = _BEND * np.log(_WIDTHS / _WIDTHS[:, None]) ** 2
    totals = np.full((len(_KINDS), len(_WIDTHS), len(padded)), np.inf, np.float32)
    origins = np.empty(totals.shape, np.float32)
    chain_segments(costs, _KINDS, lengths, bends, totals, origins)
    w, place = divmod(int(totals[0].argmin()), len(padded))
    cost, places, choices = float(totals[0, w, place]), [place], []
    for s, kind in enumerate(_KINDS):
        if kind in (_LEFT, _RIGHT):
            own = templates.kinds == kind
            window = padded[place : place + _WIDTHS[-1]]
            fits = templates.shapes[w, own] @ window / np.sqrt(templates.energies[w, own])
            choices.append(fits.argmax())
        w, place = int(origins[s, w, place]), place + lengths[kind, w]
        places.append(place)
    return Placement(np.array(places) - 0.5, np.array(choices), blur, cost / len(_KINDS))
