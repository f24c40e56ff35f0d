"""A series of frames as the directions in which things move, numbered as in a chain code."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from seqpat.compute import run_tasks
from seqpat.core import CHAIN8, Array, Sequence, Table
from seqpat.encoders.flow import SMOOTHNESS, optical_flow
from seqpat.encoders.pictures import Picture, PictureLike, read_picture
from seqpat.encoders.results import Finding, settings_tag
from seqpat.errors import DataError, OptionError

MIN_SPEED = 0.25
_ARROWS = 28  # along the longer side


@dataclass(frozen=True, eq=False)
class Motion:
    """What moves in one series of frames."""

    name: str
    shifts: Array
    """From each frame to the next, how many pixels the moving parts go right and down."""
    min_speed: float
    smoothness: float
    first: Picture
    """The first frame, under the name of the series."""
    flow: Array
    """From the first frame to the second."""

    @property
    def directions(self) -> Array:
        """For each pair of frames 0 (east) to 7, anticlockwise; or -1 if nothing moves."""
        return np.where(np.hypot(*self.shifts.T) > self.min_speed, _eighths(self.shifts), -1)

    @property
    def record(self) -> Sequence:
        """The directions, with the pauses left out."""
        if not len(codes := self.directions[self.directions >= 0]):
            raise DataError(
                f"nothing moves over {self.min_speed:g} pixels a frame; see `min_speed`"
            )
        tag = settings_tag("flow", smoothness=f"{self.smoothness:g}", speed=f"{self.min_speed:g}")
        return Sequence(codes, CHAIN8, name=self.name, description=tag)

    @property
    def table(self) -> Table:
        """A row for each frame but the last, counted from 1."""
        count, (dx, dy) = len(self.shifts), self.shifts.T.round(3) + 0.0
        columns = {"name": [self.name] * count, "frame": np.arange(count) + 1, "dx": dx, "dy": dy}
        return Table({**columns, "direction": np.array([*"01234567."])[self.directions]})

    @property
    def finding(self) -> Finding:
        """The first flow as arrows, and the path of any longer series."""
        height, width = self.first.shape
        step = max(max(height, width) // _ARROWS, 1)
        y, x = np.mgrid[
            min(step, height) // 2 : height : step, min(step, width) // 2 : width : step
        ]
        vectors = self.flow[y, x].reshape(-1, 2)
        speeds = np.hypot(*vectors.T)
        arrows = np.column_stack([x.ravel(), y.ravel(), vectors * step / max(speeds.max(), 1)])
        if len(self.shifts) == 1:
            return Finding(f"the longest arrow is {speeds.max():.3g} pixels", arrows=arrows)
        path = np.cumsum([(0, 0), *self.shifts], axis=0)
        path *= 0.8 / max(0.8, *np.ptp(path, axis=0) / (width, height))
        path += ((width, height) - path.min(axis=0) - path.max(axis=0)) / 2
        return Finding("".join(self.table["direction"]), [path], path[:1])


def _eighths(vectors: Array) -> Array:
    return np.asarray(np.rint(np.arctan2(-vectors[:, 1], vectors[:, 0]) * (4 / np.pi)) % 8, int)


def _change(first: Array, second: Array, flow: Array) -> Array:
    """How much each pixel changes, or zero if no more than the noise, which flow cannot explain."""
    from scipy.ndimage import map_coordinates, uniform_filter

    y, x = np.mgrid[: first.shape[0] : 3, : first.shape[1] : 3]
    places = y + flow[y, x, 1], x + flow[y, x, 0]
    unexplained = map_coordinates(second, places, order=1, mode="nearest") - first[y, x]
    flicker = np.median(unexplained)
    noise = np.median(np.abs(unexplained - flicker))
    change = np.abs(uniform_filter(second - first, 3) - flicker)
    return np.where(change > 4 * noise + 1e-4, change, 0)


def _main_shift(flow: Array, change: Array) -> Array:
    """The mean of the flow that runs about the commonest way, so that opposites do not cancel.

    Pixels count by how much they change, since flow in a blank area is only a guess.
    """
    vectors, weights = flow.reshape(-1, 2), change.ravel() ** 2
    eighths = _eighths(vectors)
    votes = np.bincount(eighths, weights, 8)
    commonest = (2 * votes + np.roll(votes, 1) + np.roll(votes, -1)).argmax()
    weights *= (eighths - commonest + 1) % 8 <= 2
    return np.asarray(weights @ vectors / max(weights.sum(), 1e-12))


def _step(smoothness: float, pair: tuple[Picture, Picture]) -> tuple[Picture, Array, Array]:
    flow = optical_flow(*pair, smoothness=smoothness)
    return pair[0], flow, _main_shift(flow, _change(pair[0].grey, pair[1].grey, flow))


def track_motion(
    frames: Iterable[PictureLike],
    *,
    name: str = "motion",
    smoothness: float = SMOOTHNESS,
    min_speed: float = MIN_SPEED,
    threads: int | None = None,
) -> Motion:
    """The main motion between each frame and the next. Only a few frames are held at a time."""
    if not min_speed >= 0:
        raise OptionError(f"`min_speed` is zero or more, not {min_speed:g}")
    pairs = pairwise(map(read_picture, frames))
    steps = run_tasks(_step, smoothness, pairs, threads=threads, label="following")
    if (opening := next(steps, None)) is None:
        raise DataError("motion needs at least two frames; give more, or an animation")
    first, flow, shift = opening
    shifts = np.array([shift, *(shift for _, _, shift in steps)], float)
    return Motion(name, shifts, min_speed, smoothness, read_picture(first, name=name), flow)
