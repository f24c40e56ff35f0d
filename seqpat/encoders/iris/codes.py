"""An iris as the phase of its texture (Daugman 1993).

The ring between the two circles is unwrapped, which undoes size and dilation, and filtered with a
Gabor wavelet. Each response gives two bits: the signs of its real and imaginary parts.
"""

from collections.abc import Sequence as Rows
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import ndimage

from seqpat.core import BITS, Array, Sequence, Table
from seqpat.encoders.iris.circles import Circle, find_circles, sample, shrunk
from seqpat.encoders.iris.masks import Eyelid, blemishes, find_eyelids
from seqpat.encoders.pictures import PictureLike, read_picture
from seqpat.encoders.results import Finding, settings_tag
from seqpat.errors import DataError, OptionError

ANGLES = 128
SHIFTS = 8
"""Steps of 360 / `ANGLES` degrees by which two codes are turned against each other, each way."""

_DEPTHS = (np.arange(64) + 0.5) / 64 * 0.86 + 0.06  # from the pupil's edge (0) to the iris's (1)
_RAYS = np.exp(-2j * np.pi * np.arange(4 * ANGLES) / (4 * ANGLES))
_CYCLES, _BANDWIDTH = 18, 8  # of the wavelet, in waves around the iris
_LEAST_SEEN = 0.75  # of a wavelet's weight
_FAINTEST = 2e-4  # a response that rounding alone could give
_RADIUS, _SMALLEST = 100, 20  # pixels: a larger iris is shrunk, and a smaller one refused


@dataclass(frozen=True, eq=False)
class Iris:
    """An iris code, and what it was made from."""

    name: str
    pupil: Circle
    iris: Circle
    eyelids: list[Eyelid]
    unwrapped: Array
    """From the pupil outwards, and anticlockwise from three o'clock. NaN where it is masked."""
    codes: Array
    """By angle, ring and part of the response: 0, 1, or 2 for unknown."""
    shape: tuple[int, int]
    """Of the picture."""

    @property
    def usable(self) -> float:
        """The share of the bits that are known."""
        return float(np.mean(self.codes < BITS.known))

    @property
    def record(self) -> Sequence:
        """The bits. The header says how to compare them: see docs/iris.md."""
        bits = self.codes.size
        matching = f"shifts={SHIFTS} shift_step={bits // ANGLES} min_overlap={bits // 4}"
        description = f"{settings_tag('iris', bits=bits)} {matching}"
        codes = self.codes.ravel()
        return Sequence(codes, BITS, name=self.name, description=description, circular=True)

    @property
    def finding(self) -> Finding:
        lines = [circle.points(np.r_[_RAYS, 1]) for circle in (self.pupil, self.iris)]
        x = np.linspace(-1.1, 1.1, 40)
        lines += [self.iris.points(x + 1j * eyelid.edge(x)) for eyelid in self.eyelids]
        low, high = np.nanmin(self.unwrapped), np.nanmax(self.unwrapped)
        bits = np.where(self.codes < BITS.known, self.codes, np.nan).reshape(ANGLES, -1).T
        return Finding(
            f"{self.usable:.0%} of {self.codes.size:,} bits known",
            [np.column_stack([line.real, line.imag]) for line in lines],
            mask=self._hidden(),
            strips=[(self.unwrapped - low) / (high - low), bits.repeat(4, 0).repeat(4, 1)],
        )

    def _hidden(self) -> Array:
        """The masked points, put back on a picture small enough that they leave no gaps."""
        scale = min(40 / self.iris.radius, 1)
        mask = np.zeros(np.ceil(np.multiply(self.shape, scale)).astype(int), bool)
        points = _ring(self.pupil, self.iris)[::2, ::2][np.isnan(self.unwrapped)]
        points = (points + (0.5 + 0.5j)) * scale
        points = points[_within(points, mask.shape)]
        mask[points.imag.astype(int), points.real.astype(int)] = True
        return mask


def _ring(pupil: Circle, iris: Circle) -> Array:
    inner, outer = pupil.points(_RAYS), iris.points(_RAYS)
    return np.asarray(inner + _DEPTHS[:, None] * (outer - inner))


def _within(points: Array, shape: tuple[int, ...]) -> Array:
    x, y = points.real, points.imag
    return np.asarray((x >= 0) & (x <= shape[1] - 1) & (y >= 0) & (y <= shape[0] - 1))


def _unwrap(grey: Array, pupil: Circle, iris: Circle) -> tuple[Array, list[Eyelid]]:
    if (scale := iris.radius / _RADIUS) > 1:
        grey, pupil, iris = shrunk(grey, scale), pupil.scaled(1 / scale), iris.scaled(1 / scale)
    points, eyelids = _ring(pupil, iris), find_eyelids(grey, pupil, iris)
    polar, covered = sample(grey, points), ~_within(points, grey.shape)
    for eyelid in eyelids:
        covered |= eyelid.covers((points - iris.centre) / iris.radius)
    polar[covered | blemishes(ndimage.uniform_filter(polar, 2), covered)] = np.nan
    return polar, eyelids


def phase_bits(unwrapped: Array, rings: int) -> Array:
    """Codes by angle, ring and part, for an unwrapped iris with NaN where it is masked."""
    depths, count = unwrapped.shape
    offsets = (np.arange(depths) + 0.5) * rings / depths - (np.arange(rings)[:, None] + 0.5)
    bands = np.exp(-0.5 * (offsets / 0.4) ** 2)
    bands /= bands.sum(axis=1, keepdims=True)
    waves = np.fft.fftfreq(count, 1 / count)
    envelope, wavelet = (np.exp(-0.5 * ((waves - f) / _BANDWIDTH) ** 2) for f in (0, _CYCLES))

    def filtered(rows: Array, response: Array) -> Array:
        return np.fft.ifft(np.fft.fft(rows) * response)

    seen = np.isfinite(unwrapped)
    values, weights = np.nan_to_num(unwrapped), seen.astype(float)
    # Taking away the mean of what is seen nearby leaves no step at the edge of a mask.
    means = filtered(values, envelope).real / np.maximum(filtered(weights, envelope).real, 1e-6)
    responses = filtered(bands @ ((values - means) * seen), wavelet)
    known = (filtered(bands @ weights, envelope).real > _LEAST_SEEN) & (abs(responses) > _FAINTEST)
    bits = np.where(known, [responses.real > 0, responses.imag > 0], BITS.known)
    return bits[..., :: count // ANGLES].T.astype(np.uint8)


def rings_for(bits: int) -> int:
    rings, rest = divmod(bits, 2 * ANGLES)
    if rest or not 1 <= rings <= 32:
        raise OptionError(f"`bits` is a multiple of {2 * ANGLES} up to {64 * ANGLES:,}, not {bits}")
    return rings


def read_iris(picture: PictureLike, *, bits: int = 2048) -> Iris:
    """Segment and encode the eye in a picture. Raises `DataError` if there is none to use."""
    rings, picture = rings_for(bits), read_picture(picture)
    grey = picture.grey
    circles = find_circles(grey) or find_circles(grey := 1 - grey)
    if not circles:
        raise DataError("no pupil and iris were found; take one open eye, close up and in focus")
    if (radius := circles[1].radius) < _SMALLEST:
        raise DataError(f"the iris is only {2 * radius:.0f} pixels wide; take it from closer")
    unwrapped, eyelids = _unwrap(grey, *circles)
    codes = phase_bits(unwrapped, rings)
    kept = unwrapped[::2, ::2].astype(np.float16)  # a large gallery must fit in memory
    found = Iris(picture.name, *circles, eyelids, kept, codes, picture.shape)
    if found.usable < 1 / 4:
        raise DataError(
            f"only {found.usable:.0%} of the iris shows its texture; take the eye wide open"
        )
    return found


def iris_table(found: Rows[Iris]) -> Table:
    """The circles in pixels, the share of known bits, and the bits."""
    columns: dict[str, Any] = {"name": [one.name for one in found]}
    for part in ("pupil", "iris"):
        values = np.round([getattr(one, part) for one in found], 1).T
        columns |= {f"{part}_{key}": row for key, row in zip(Circle._fields, values, strict=True)}
    columns["usable"] = np.round([one.usable for one in found], 3)
    return Table(columns | {"bits": [str(one.record) for one in found]})
