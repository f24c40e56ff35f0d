"""A series of frames as the directions in which things move, numbered as in a chain code."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PIL import Image

from seqpat.compute import public_call, run_tasks
from seqpat.core import CHAIN8, Array, Content, Sequence, Table
from seqpat.core.options import at_least
from seqpat.encoders.batch import FAILURES, Attempt, empty_folders
from seqpat.encoders.flow.fields import flow_colours, format_flo
from seqpat.encoders.flow.horn_schunck import SMOOTHNESS, optical_flow
from seqpat.encoders.folders import Sources, as_paths, files_of, list_series
from seqpat.encoders.pictures import Picture, PictureLike, format_png, read_frames, read_picture
from seqpat.encoders.results import Encoded, Finding, settings_tag
from seqpat.errors import DataError, OptionError
from seqpat.io.files import PathLike, naming

MIN_SPEED = 0.25
"""Pixels a frame. Slower than this is a pause, since flow is seldom exact to a tenth."""
_ARROWS = 28
"""Along the longer side: as many as stay apart in a panel."""
_PATH_SPAN = 0.8
"""The share of the picture that a drawn path may span."""
_SAMPLING = 3
"""Noise is a median, for which every third row and column is enough."""
_ABOVE_NOISE, _LEAST_CHANGE = 4, 1e-4
"""A change counts from so many median deviations, and in noiseless frames from above rounding."""


@dataclass(frozen=True, eq=False, repr=False)
class Motion(Encoded):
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

    formats = ("fasta", "tsv", "flo", "png")

    @property
    def directions(self) -> Array:
        """For each pair of frames 0 (east) to 7, anticlockwise; or -1 if nothing moves."""
        return np.where(np.hypot(*self.shifts.T) > self.min_speed, _eighths(self.shifts), -1)

    @property
    def record(self) -> Sequence:
        """The directions, with the pauses left out."""
        if not len(codes := self.directions[self.directions >= 0]):
            problem = f"nothing moves over {self.min_speed:g} pixels a frame"
            raise DataError(problem, "see `min_speed`", file=self.name)
        tag = settings_tag("flow", smoothness=f"{self.smoothness:g}", speed=f"{self.min_speed:g}")
        return Sequence(codes, CHAIN8, name=self.name, description=tag)

    @property
    def table(self) -> Table:
        """A row for each frame but the last, counted from 1."""
        count, (dx, dy) = len(self.shifts), self.shifts.T.round(3) + 0.0
        columns = {"name": [self.name] * count, "frame": np.arange(count) + 1, "dx": dx, "dy": dy}
        return Table({**columns, "direction": np.array([*"01234567."])[self.directions]})

    def content(self, form: str) -> Content:
        if form == "fasta":
            return self.record
        if len(self.shifts) > 1:
            raise OptionError(
                "a field of flow is for two frames", "give two, or write .fasta or .tsv"
            )
        if form == "flo":
            return format_flo(self.flow)
        return format_png(Image.fromarray(flow_colours(self.flow)))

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
        path *= _PATH_SPAN / max(_PATH_SPAN, *np.ptp(path, axis=0) / (width, height))
        path += ((width, height) - path.min(axis=0) - path.max(axis=0)) / 2
        return Finding("".join(self.table["direction"]), [path], path[:1])


def _eighths(vectors: Array) -> Array:
    return np.asarray(np.rint(np.arctan2(-vectors[:, 1], vectors[:, 0]) * (4 / np.pi)) % 8, int)


def _change(first: Array, second: Array, flow: Array) -> Array:
    """How much each pixel changes, or zero if no more than the noise, which flow cannot explain."""
    from scipy.ndimage import map_coordinates, uniform_filter

    y, x = np.mgrid[: first.shape[0] : _SAMPLING, : first.shape[1] : _SAMPLING]
    places = y + flow[y, x, 1], x + flow[y, x, 0]
    unexplained = map_coordinates(second, places, order=1, mode="nearest") - first[y, x]
    flicker = np.median(unexplained)
    noise = np.median(np.abs(unexplained - flicker))
    change = np.abs(uniform_filter(second - first, 3) - flicker)
    return np.where(change > _ABOVE_NOISE * noise + _LEAST_CHANGE, change, 0)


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


@public_call
def track_motion(
    frames: Iterable[PictureLike],
    *,
    name: str = "motion",
    smoothness: float = SMOOTHNESS,
    min_speed: float = MIN_SPEED,
    threads: int | None = None,
) -> Motion:
    """The main motion between each frame and the next. Only a few frames are held at a time."""
    at_least(0, min_speed=min_speed)
    pairs = pairwise(map(read_picture, frames))
    steps = run_tasks(_step, smoothness, pairs, threads=threads, label="following")
    if (opening := next(steps, None)) is None:
        raise DataError("motion needs at least two frames", "give more, or an animation")
    first, flow, shift = opening
    shifts = np.array([shift, *(shift for _, _, shift in steps)], float)
    return Motion(name, shifts, min_speed, smoothness, read_picture(first, name=name), flow)


def _readable_frames(paths: list[PathLike], failures: list[Attempt[Motion]]) -> Iterator[Picture]:
    for path in paths:
        try:
            yield from read_frames(path)
        except FAILURES as error:
            failures.append(Attempt.failed(error))


@public_call
def track_each(
    images: Sources,
    *,
    smoothness: float = SMOOTHNESS,
    min_speed: float = MIN_SPEED,
    threads: int | None = None,
) -> Iterator[Attempt[Motion]]:
    """An attempt for each series of `list_series`, after a failed one for each unreadable frame."""
    sources = as_paths(images)
    yield from empty_folders(files_of(sources))
    for name, paths in list_series(sources).items():
        attempts: list[Attempt[Motion]] = []
        frames = _readable_frames(paths, attempts)
        try:
            with naming(name):
                motion = track_motion(
                    frames, name=name, smoothness=smoothness, min_speed=min_speed, threads=threads
                )
            attempts.append(Attempt(motion, picture=motion.first))
        except FAILURES as error:
            attempts.append(Attempt.failed(error))
        yield from attempts
