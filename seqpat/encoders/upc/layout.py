"""Lay a symbol over a scan line: where its guards and digits begin, roughly.

Every blurred digit is tried at every position and width, and dynamic programming chains fifteen
segments whose widths change slowly. So no edge has to be seen, and the label may be curved.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from seqpat.core import Array
from seqpat.encoders.upc.patches import smooth
from seqpat.encoders.upc.symbology import PATTERNS, STARTS

KNOTS = np.r_[-4, STARTS[:6], 45, STARTS[6:], 92, 99]
"""The modules at which segments meet. An outer guard's includes four of the quiet zone."""

_KINDS = np.array([0, *[1] * 6, 2, *[3] * 6, 4])
_WIDTHS = np.arange(14, 40)  # samples in seven modules
_BLOCK = 64  # positions that the kernels take at once, at most
_GUARDS = 2  # the weight of an outer guard, which shows most plainly under blur
_BEND = 12  # the price of a change of width, by its squared logarithm


@dataclass(frozen=True)
class Layout:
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
        (0, guard),
        (4, guard[::-1]),
        *((1, digit) for digit in digits),
        *((3, [1 - bit for bit in digit]) for digit in digits),
        (2, [0.5, 1, 0, 1, 0, 1, 0, 1, 0.5]),
    ]


@cache
def _templates(blur: float) -> tuple[Array, Array]:
    """What `match_templates` takes, on the scale of `standardised`."""
    segments = _segments()
    templates = np.zeros((len(_WIDTHS), len(segments), _WIDTHS[-1]), np.float32)
    facts = np.zeros((*templates.shape[:2], 4), np.float32)
    for k, (kind, bits) in enumerate(segments):
        modules = len(bits) - 4
        lengths = np.rint(_WIDTHS * modules / 7)[:, None]
        places = (np.arange(_WIDTHS[-1]) + 0.5) * modules / lengths
        edges = (places[..., None] - np.arange(-1, modules + 2)) / blur
        ink = bits[0] + (0.5 + 0.5 * np.tanh(0.85 * edges)) @ np.diff(bits)
        shape = (ink - 0.5) * (2 + 2 * blur**1.3) * (inside := places < modules)
        means = shape.sum(axis=1, keepdims=True) / lengths
        templates[:, k] = (shape - means) * inside
        energies = (templates[:, k] ** 2).sum(axis=1, keepdims=True)
        facts[:, k] = np.hstack([np.full_like(means, kind), lengths, means, energies])
    return templates, facts


def standardised(profile: Array) -> Array:
    """With a mean of 0 and a spread of 1 among the nearby stripes, whatever the light."""
    edges = abs(np.gradient(profile))
    edges = np.minimum(edges, 2 * np.quantile(edges, 0.8)) + 1e-6
    weight = smooth(edges, 28)
    middle = smooth(edges * profile, 28) / weight
    busy = smooth(edges, 6)
    spread = np.sqrt(smooth(busy * (profile - middle) ** 2, 28) / smooth(busy, 28))
    return np.asarray((profile - middle) / np.maximum(spread, 0.3 * np.median(spread) + 1e-3))


def lay_out(signal: Array, blur: float) -> Layout:
    """The best chain of segments over a signal in which ink is positive and the spread is 1."""
    from seqpat.encoders.upc._kernels import chain_segments, match_templates

    templates, facts = _templates(blur)
    positions = -(-len(signal) // _BLOCK) * _BLOCK
    padded = np.full(positions + _BLOCK, 3, np.float32)
    padded[: len(signal)] = np.clip(signal, -2.2, 2.2)
    costs = np.full((5, len(_WIDTHS), positions), np.inf, np.float32)
    match_templates(padded, templates, facts, costs)
    costs[[0, -1]] *= _GUARDS
    lengths = np.rint(np.outer([7, 7, 5, 7, 7], _WIDTHS) / 7).astype(np.int64)
    bends = _BEND * np.log(_WIDTHS / _WIDTHS[:, None]) ** 2
    totals = np.full((len(_KINDS), len(_WIDTHS), len(padded)), np.inf, np.float32)
    origins = np.empty(totals.shape, np.float32)
    chain_segments(costs, _KINDS, lengths, bends, totals, origins)
    w, place = divmod(int(totals[0].argmin()), len(padded))
    cost, places, choices = float(totals[0, w, place]), [place], []
    for s, kind in enumerate(_KINDS):
        if kind % 2:
            own = facts[w, :, 0] == kind
            window = padded[place : place + _WIDTHS[-1]]
            fits = templates[w, own] @ window / np.sqrt(facts[w, own, 3])
            choices.append(fits.argmax())
        w, place = int(origins[s, w, place]), place + lengths[kind, w]
        places.append(place)
    return Layout(np.array(places) - 0.5, np.array(choices), blur, cost / len(_KINDS))
