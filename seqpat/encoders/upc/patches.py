"""Find patches of parallel stripes at any angle and size, and take scan lines across them."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PIL import Image

from seqpat.core import Array

SAMPLES = 4 * 95  # of a scan line across its patch: four for each module of a symbol
MARGIN = 130  # more samples on each side, since a patch may cover only part of its symbol

_CELL = 6  # pixels a side: room for an edge or two, at the halving where a module is about a pixel
_NOISE = 0.005  # a gradient, as a share of the brightness around it, that says nothing
_SCHARR_GAIN, _BLACK = 3.2, 0.1
"""What `sum_gradients` makes of a slope of 1, and the brightness as which black is taken."""
_COHERENCE = 0.6  # how far nine cells must agree on a direction to be stripes, from 0 to 1
_LIKENESS = math.cos(math.radians(2 * 20))
"""Cells of one patch lie within 20 degrees. Angles are doubled, so that opposites agree."""
_SHORTEST = 70  # pixels across a patch; a whole symbol of a pixel a module has 95
_MOST_SLENDER = 6  # a patch whose stripes are so many times longer than it is wide is one long edge
_SAME_PLACE = 0.15  # in widths: a patch this near another is the same one, found at another halving
_THICKENED, _LONGEST_THICKENED = 200, 50_000
"""Pixels. A thin picture is thickened to a fifth of its length or to this, unless it is huge."""
_ROWS, _THICKEST = 9, 0.15  # of a scan line; and its greatest thickness, in widths of its patch
_LEAN_WIDTH = 25  # samples over which stripes are taken to lean alike: about a digit
_NEAR = 16  # samples from the picture's edge in which paper is sure to show: the widest bar


@dataclass(frozen=True)
class Patch:
    """A parallelogram. Points and vectors are complex numbers x + iy, in pixels."""

    centre: complex
    across: complex
    """From the first stripe to the last."""
    along: complex
    """From one end of a stripe to the other."""
    strength: float

    def repeats(self, other: "Patch") -> bool:
        """Whether scanning this would only scan the other again."""
        turned = min(abs(self.across - other.across), abs(self.across + other.across))
        return max(turned, 2 * abs(self.centre - other.centre)) < _SAME_PLACE * abs(other.across)


def pyramid(grey: Array) -> list[Image.Image]:
    """The picture, halved again and again. A thin one, even one row, is first thickened."""
    least = min(max(grey.shape) // 5, _THICKENED)
    if min(grey.shape) < least and max(grey.shape) < _LONGEST_THICKENED:
        grey = np.pad(grey, [(0, max(least - side, 0)) for side in grey.shape], "edge")
    levels = [Image.fromarray(grey)]
    while max(levels[-1].size) >= 3 * _SHORTEST:
        levels.append(levels[-1].reduce(2))
    return levels


def _smoothed(cells: Array) -> Array:
    """The sum over each cell and its eight neighbours, in the last two axes."""
    for _ in range(2):
        total = cells.copy()
        total[..., 1:] += cells[..., :-1]
        total[..., :-1] += cells[..., 1:]
        cells = total.swapaxes(-1, -2)
    return cells


def _patches_of(level: Image.Image, scale: int, most: int) -> Iterator[Patch]:
    from seqpat.encoders.upc._kernels import grow_patches, sum_gradients

    light = np.asarray(level.reduce(_CELL))
    sums = np.zeros((3, *light.shape), np.float32)
    sum_gradients(np.asarray(level), _CELL, sums)
    # Each cell has one vote, so that a strong edge cannot outweigh faint bars beside it.
    energy = sums[2] + (_SCHARR_GAIN * _CELL * _NOISE * (light + _BLACK)) ** 2
    votes = np.pad(_smoothed((sums[0] + 1j * sums[1]) / energy) / 9, 1)
    width, votes = votes.shape[1], votes.ravel()
    coherence = abs(votes)
    labels = np.where(coherence > _COHERENCE, 0, -1)
    cells = np.flatnonzero(labels == 0)
    seeds, directions = cells[np.argsort(-coherence[cells])], votes / (coherence + 1e-9)
    grow_patches(seeds, directions, width, _LIKENESS, labels, np.empty_like(labels))
    sizes = np.bincount(labels[cells], minlength=1)
    for label in np.argsort(-sizes)[: 3 * most]:
        if sizes[label] < _SHORTEST / _CELL:
            break
        own = cells[labels[cells] == label]
        points = (own % width - 0.5 + 1j * (own // width - 0.5)) * _CELL * scale - (0.5 + 0.5j)
        patch = _outline(points, votes[own], _CELL * scale)
        if abs(patch.across) >= max(_SHORTEST * scale, abs(patch.along) / _MOST_SLENDER):
            yield patch


def _outline(points: Array, votes: Array, cell: int) -> Patch:
    """The parallelogram with the cells' direction and spread."""
    normal = cmath.exp(0.5j * cmath.phase(votes.sum()))
    turned = (points - points.mean()) / normal
    u, v = turned.real, turned.imag
    slant = (u @ v) / (u @ u + cell**2)
    axis, middle = normal * (1 + 1j * slant), (u.max() + u.min()) / 2
    height = math.sqrt(12 * np.var(v - slant * u) + cell**2)
    length = u.max() - u.min() + cell
    strength = float((abs(votes) ** 4).sum()) * cell**1.5
    return Patch(points.mean() + middle * axis, length * axis, 1j * normal * height, strength)


def find_patches(levels: list[Image.Image], most: int) -> list[Patch]:
    """The likeliest places for a barcode: large, clear and near the middle, where people aim."""
    found = [patch for k, level in enumerate(levels) for patch in _patches_of(level, 2**k, most)]
    kept: list[Patch] = []
    middle = complex(*levels[0].size) / 2
    found.sort(key=lambda patch: patch.strength * (1.1 - abs(patch.centre / middle - 1)))
    for patch in reversed(found):
        if len(kept) < most and not any(map(patch.repeats, kept)):
            kept.append(patch)
    return kept


def smooth(signal: Array, sigma: float) -> Array:
    """A Gaussian mean of the samples around each one."""
    reach = min(math.ceil(3 * sigma), (len(signal) - 1) // 2)
    gaussian = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    weights = np.convolve(np.ones(len(signal)), gaussian, "same")
    return np.asarray(np.convolve(signal, gaussian, "same") / weights)


@dataclass(frozen=True)
class ScanLine:
    """Brightness along a line."""

    profile: Array
    start: complex
    step: complex


def scan(levels: list[Image.Image], patch: Patch, height: float, thickness: float) -> ScanLine:
    """The mean of a band across the patch, taken along the stripes wherever they lean.

    The band's height above the centre and its thickness are shares of the patch's height.
    """
    step, count = patch.across / SAMPLES, SAMPLES + 2 * MARGIN
    rise = patch.along * min(thickness, _THICKEST * abs(patch.across / patch.along)) / _ROWS
    start = patch.centre + height * patch.along - step * (count - 1) / 2
    k = min(max(math.floor(math.log2(abs(step)) + 0.5), 0), len(levels) - 1)
    corner = start - step / 2 - rise * _ROWS / 2 + (0.5 + 0.5j)
    affine = np.array([step, rise, corner]) / 2**k
    band = levels[k].transform(
        (count, _ROWS),
        Image.Transform.AFFINE,
        (*affine.real, *affine.imag),
        Image.Resampling.BICUBIC,
        fillcolor=math.nan,
    )
    return ScanLine(_along_stripes(_filled(np.array(band))), start, step)


def _filled(rows: Array) -> Array:
    """Paper beyond the picture's edge, so that a tightly cropped symbol has its quiet zones."""
    inside = np.isfinite(rows)
    kept = inside.sum(axis=1) > 0.8 * inside.sum(axis=1).max()
    if not len(columns := np.flatnonzero(inside[kept].all(axis=0) & kept.any())):
        return np.zeros((1, rows.shape[1]))
    rows, first, last = rows[kept].astype(float), columns[0], columns[-1] + 1
    rows[:, :first] = rows[:, columns[:_NEAR]].max()
    rows[:, last:] = rows[:, columns[-_NEAR:]].max()
    return np.asarray(rows)


def _along_stripes(rows: Array) -> Array:
    """The mean of the rows, each first shifted by the lean of the stripes."""
    places, offsets = np.arange(rows.shape[1]), np.arange(len(rows)) - (len(rows) - 1) / 2
    lean = np.zeros(len(places))
    for _ in range(2 if len(rows) > 1 else 0):
        dx, dy = np.gradient(rows[1:] + rows[:-1], axis=1) / 2, np.diff(rows, axis=0)
        power = smooth((dx * dx).sum(axis=0), _LEAN_WIDTH)
        lean = -smooth((dx * dy).sum(axis=0), _LEAN_WIDTH) / (power + 0.02 * power.mean() + 1e-12)
        rows = np.array(
            [
                np.interp(places + k * lean, places, row)
                for k, row in zip(offsets, rows, strict=True)
            ]
        )
    return np.asarray(rows.mean(axis=0))
