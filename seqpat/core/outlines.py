"""Closed outlines as complex points, x to the east and y to the north, and their chain codes."""

import numpy as np

from seqpat.core.arrays import Array
from seqpat.core.sets import Sequence, tags_of

_COMPASS = np.array([1, 1 + 1j, 1j, -1 + 1j, -1, -1 - 1j, -1j, 1 - 1j])


def compass(directions: int) -> Array:
    """The step of each of Freeman's eight directions, or of his four."""
    return _COMPASS[:: 8 // directions]


def headings(record: Sequence) -> Array:
    """The direction of each step. A code of turns has `heading=N`: the one before its first."""
    if (before := tags_of(record.description).get("heading", "")).isdecimal():
        return np.asarray((int(before) + np.cumsum(record.codes, dtype=int)) % len(record.alphabet))
    return record.codes


def walk(codes: Array, directions: int) -> Array:
    """Where each step starts, counted from the first. A gap at the end is spread over them all."""
    steps = compass(directions)[codes]
    steps = steps - steps.sum() / max(len(steps), 1)
    return np.asarray(np.cumsum(steps) - steps)


def spaced(points: Array, count: int, lengths: Array | None = None) -> Array:
    """`count` points at equal distances along the outline, whose sides have these `lengths`."""
    ring = np.append(points, points[0])
    along = np.append(0, np.cumsum(np.abs(np.diff(ring)) if lengths is None else lengths))
    return np.asarray(np.interp(np.arange(count) * (along[-1] / count), along, ring))


def smoothed(points: Array, sigma: float) -> Array:
    """The outline under a Gaussian that is `sigma` points wide."""
    damping = np.exp(-2 * (np.pi * sigma * np.fft.fftfreq(len(points))) ** 2)
    return np.fft.ifft(np.fft.fft(points) * damping)


def from_farthest(points: Array) -> Array:
    """The outline from its point farthest from the centre, wherever it started before."""
    return np.roll(points, -np.abs(points - points.mean()).argmax())
