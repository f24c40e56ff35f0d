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
    flow: Array
    """From the first frame to the second."""

    @property
    def directions(self) -> Array:
        """For each pair of frames 0 (east) to 7, anticlockwise; or -1 if nothing moves."""
        dx, dy = self.shifts.T
        eighths = np.rint(np.arctan2(-dy, dx) * (4 / np.pi)).astype(int) % 8
        return np.where(np.hypot(dx, dy) > self.min_speed, eighths, -1)

    @property
    def record(self) -> Sequence:
        """The directions, with the pauses left out."""
        if not len(codes := self.directions[self.directions >= 0]):
            raise DataError(
                f"nothing moves over {self.min_speed:g} pixels a frame; see --min-speed"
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


def _step(smoothness: float, pair: tuple[Picture, Picture]) -> tuple[Picture, Array, Array]:
    """Pixels count by how much they change, since flow in a blank area is only a guess."""
    flow = optical_flow(*pair, smoothness=smoothness)
    change = pair[1].grey - pair[0].grey
    change = (change - np.median(change)) ** 2
    return pair[0], flow, np.tensordot(change, flow, 2) / max(change.sum(), 1e-12)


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
        raise OptionError(f"--min-speed is zero or more, not {min_speed:g}")
    pairs = pairwise(map(read_picture, frames))
    steps = run_tasks(_step, smoothness, pairs, threads=threads, label="following")
    if (opening := next(steps, None)) is None:
        raise DataError("motion needs at least two frames; give more, or an animation")
    first, flow, shift = opening
    shifts = np.array([shift, *(shift for _, _, shift in steps)], float)
    return Motion(name, shifts, min_speed, smoothness, first, flow)
