"""An iris as the phase of its texture (Daugman 1993).

The ring between the two circles is unwrapped, which undoes size and dilation, and filtered with a
Gabor wavelet. Each response gives two bits: the signs of its real and imaginary parts.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from seqpat.core import BITS, Array, Content, Sequence, Table
from seqpat.encoders.iris.circles import Circle, find_circles, sample, shrunk
from seqpat.encoders.iris.masks import Eyelid, blemishes, find_eyelids
from seqpat.encoders.pictures import PictureLike, read_picture
from seqpat.encoders.results import Encoded, Finding, settings_tag
from seqpat.errors import DataError, OptionError

ANGLES = 128  # with 8 rings and two bits, they give Daugman's 2,048
SHIFTS = 8  # steps of 360 / `ANGLES` degrees, each way, by which codes are turned to be compared

_DEPTHS = (np.arange(64) + 0.5) / 64 * 0.86 + 0.06
"""From the pupil's edge (0) to the iris's (1), clear of both, as a circle may be a bit off."""
_RAYS = np.exp(-2j * np.pi * np.arange(4 * ANGLES) / (4 * ANGLES))
_RADIUS, _SMALLEST = 100, 20
"""Pixels. A larger iris is shrunk, so that the rays miss none of it; a smaller one is refused."""
_CYCLES, _BANDWIDTH = 18, 8
"""Of the wavelet, in waves around the iris. A wave spans seven angles, so half a step of tilt
turns few bits."""
_RING_WIDTH = 0.4  # the wavelet's deviation in depth, in rings, so that neighbours share little
_MOST_RINGS = len(_DEPTHS) // 2
_LEAST_SEEN = 0.75  # of a wavelet's weight; with more of it masked, its bits are unknown
_FAINTEST = 2e-4  # a response that rounding alone could give
_LEAST_USABLE = 1 / 4
"""Of the bits: what two codes must have in common, so that a code with fewer matches nothing."""
_MASK_RADIUS = 40  # pixels, of a drawn mask: the points of `unwrapped` then leave no gaps


@dataclass(frozen=True, eq=False, repr=False)
class Iris(Encoded):
    """An iris code, and what it was made from."""

    name: str
    pupil: Circle
    iris: Circle
    eyelids: tuple[Eyelid, ...]
    unwrapped: Array
    """From the pupil outwards, and anticlockwise from three o'clock. NaN where it is masked."""
    codes: Array
    """By angle, ring and part of the response: 0, 1, or 2 for unknown."""
    shape: tuple[int, int]
    """Of the picture."""

    formats = ("fasta", "tsv")

    @property
    def usable(self) -> float:
        """The share of the bits that are known."""
        return float(np.mean(self.codes < BITS.known))

    @property
    def record(self) -> Sequence:
        """The bits. The header says how to compare them: see docs/iris.md."""
        bits, overlap = self.codes.size, int(self.codes.size * _LEAST_USABLE)
        matching = f"shifts={SHIFTS} shift_step={bits // ANGLES} min_overlap={overlap}"
        description = f"{settings_tag('iris', bits=bits)} {matching}"
        codes = self.codes.ravel()
        return Sequence(codes, BITS, name=self.name, description=description, circular=True)

    @property
    def table(self) -> Table:
        """The circles in pixels, the share of known bits, and the bits."""
        circles = {
            f"{part}_{key}": np.round([value], 1)
            for part, circle in (("pupil", self.pupil), ("iris", self.iris))
            for key, value in circle._asdict().items()
        }
        usable = np.round([self.usable], 3)
        return Table({"name": [self.name], **circles, "usable": usable, "bits": [str(self.record)]})

    def content(self, form: str) -> Content:
        return self.record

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
        """The masked points, put back on a small picture."""
        scale = min(_MASK_RADIUS / self.iris.radius, 1)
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
    bands = np.exp(-0.5 * (offsets / _RING_WIDTH) ** 2)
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
    """The rings of a code of so many bits. Raises `OptionError` if there is no such code."""
    rings, rest = divmod(bits, 2 * ANGLES)
    if rest or not 1 <= rings <= _MOST_RINGS:
        most = 2 * ANGLES * _MOST_RINGS
        raise OptionError(f"`bits` is a multiple of {2 * ANGLES} up to {most:,}, not {bits}")
    return rings


def read_iris(picture: PictureLike, *, bits: int = 2048) -> Iris:
    """Segment and encode the eye in a picture. Raises `DataError` if there is none to use."""
    rings, picture = rings_for(bits), read_picture(picture)
    grey = picture.grey
    circles = find_circles(grey) or find_circles(grey := 1 - grey)
    if not circles:
        raise DataError("no pupil and iris were found", "take one open eye, close up and in focus")
    if (radius := circles[1].radius) < _SMALLEST:
        raise DataError(f"the iris is only {2 * radius:.0f} pixels wide", "take it from closer")
    unwrapped, eyelids = _unwrap(grey, *circles)
    codes = phase_bits(unwrapped, rings)
    kept = unwrapped[::2, ::2].astype(np.float16)  # a large gallery must fit in memory
    found = Iris(picture.name, *circles, tuple(eyelids), kept, codes, picture.shape)
    if found.usable < _LEAST_USABLE:
        raise DataError(
            f"only {found.usable:.0%} of the iris shows its texture", "take the eye wide open"
        )
    return found
