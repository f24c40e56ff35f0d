"""Optical flow: two frames as a field, and a series as directions numbered as in a chain code.

The method is Horn and Schunck's (1981), from coarse to fine. At each size the second frame is
warped back by the flow so far, the remaining motion is solved for, and a median takes out the
outliers (Sun, Roth and Black 2010). Most of the broad shading is removed first, so that a change
of light does not pass for motion.
"""

import math
import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PIL import Image

from seqpat.compute import public_call, require_memory, run_tasks
from seqpat.core import CHAIN8, Array, Content, Sequence, Table
from seqpat.core.options import at_least
from seqpat.encoders.batch import (
    FAILURES,
    Attempt,
    Sources,
    as_paths,
    empty_folders,
    files_of,
    list_series,
)
from seqpat.encoders.pictures import Picture, PictureLike, format_png, read_frames, read_picture
from seqpat.encoders.results import Encoded, Finding, settings_tag
from seqpat.errors import DataError, OptionError
from seqpat.io.files import PathLike, naming, read_bytes
from seqpat.io.writer import open_output

SMOOTHNESS = 0.5  # Horn and Schunck's alpha, for frames whose detail has a deviation of 1
_SHRINK, _SMALLEST = 0.7, 12
"""From each size to the next, gently enough that one warp is a fair guess; and the last side."""
_WARPS, _SWEEPS = 3, 30  # at each size, and after each warp; the time grows with their product
_OVER_RELAXATION = 1.9  # converges fastest just under 2, at which it would diverge
_SHADING, _SHADING_WIDTH, _BLUR = 0.95, 2, 0.5
"""The share of the shading that goes, as in Sun and others; the pixels over which it is averaged;
and those over which noise is."""
_BYTES_A_PIXEL = 100  # some 25 planes of `float32` at once

_HEADER, _MAGIC = struct.Struct("<4sii"), b"PIEH"
_UNKNOWN = 1e9  # the format takes anything larger for unknown
_FULL_COLOUR, _LEAST_SPEED = 99.5, 0.5
"""The percentile of speed that gets full colour, so that a few wild pixels do not bleach the rest;
and the least such speed in pixels, so that noise stays pale."""

MIN_SPEED = 0.25  # pixels a frame; less is a pause, since flow is seldom exact to a tenth
_ARROWS = 28  # along the longer side: as many as stay apart in a panel
_PATH_SPAN = 0.8  # the share of the picture that a drawn path may span
_SAMPLING = 3  # noise is a median, for which every third row and column is enough
_ABOVE_NOISE, _LEAST_CHANGE = 4, 1e-4
"""A change counts from so many median deviations, and in noiseless frames from above rounding."""


def _resized(plane: Array, shape: tuple[int, int]) -> Array:
    return np.asarray(Image.fromarray(plane).resize(shape[::-1], Image.Resampling.BILINEAR))


def _pyramid(frames: list[Array]) -> list[list[Array]]:
    """Both frames at each size, the smallest first."""
    levels = [frames]
    while min(shape := levels[-1][0].shape) * _SHRINK >= _SMALLEST:
        smaller = round(shape[0] * _SHRINK), round(shape[1] * _SHRINK)
        levels.append([_resized(f, smaller) for f in levels[-1]])
    return levels[::-1]


def _detail(frames: list[Array]) -> list[Array]:
    """Both frames without most of their shading, with a joint deviation of 1."""
    from scipy.ndimage import gaussian_filter

    fine = np.array(
        [gaussian_filter(f, _BLUR) - _SHADING * gaussian_filter(f, _SHADING_WIDTH) for f in frames]
    )
    return list((fine - fine.mean()) / max(fine.std(), 1e-6))


def _field(*planes: Array) -> Array:
    from seqpat.encoders._flow import ALIGN, PAD

    slack = -(planes[0].shape[1] + 2 * PAD) % ALIGN
    return np.pad(np.array(planes, np.float32), ((0, 0), (PAD, PAD), (PAD, PAD + slack)), "edge")


def _refined(frames: list[Array], guess: list[Array], smoothness: float) -> Array:
    from seqpat.encoders._flow import ALIGN, PAD, linearise, median, relax, warp

    (height, width), (first, second), flow = frames[0].shape, map(_field, frames), _field(*guess)
    warped, terms = (np.zeros((planes, *flow.shape[1:]), np.float32) for planes in (2, 4))
    spare, window = flow.copy(), np.empty(25 * ALIGN, np.float32)
    for _ in range(_WARPS):
        warp(second, flow, height, width, warped)
        linearise(first, warped, flow, smoothness, terms)
        for sweep in range(_SWEEPS):
            relax(terms, flow, height, width, _OVER_RELAXATION if sweep else 1.0, spare)
            flow, spare = spare, flow
        median(flow, height, width, window, spare)
        flow, spare = spare, flow
    return flow[:, PAD : PAD + height, PAD : PAD + width]


def optical_flow(
    first: PictureLike, second: PictureLike, *, smoothness: float = SMOOTHNESS
) -> Array:
    """How far each pixel of the first frame moves, right and down, as (height, width, 2).

    A higher `smoothness` suits noisier frames, and blurs the edges of moving things.
    """
    if not 0.01 <= smoothness <= 1000:
        raise OptionError(f"`smoothness` is from 0.01 to 1,000, not {smoothness:g}")
    a, b = read_picture(first), read_picture(second)
    if a.shape != b.shape:
        sizes = " and ".join(f"{p.name} is {p.shape[1]} x {p.shape[0]}" for p in (a, b))
        raise DataError(f"frames have one size, but {sizes}", "crop or scale one")
    require_memory(_BYTES_A_PIXEL * math.prod(a.shape), "the flow", "scale the frames down")
    flow = np.zeros((2, 1, 1), np.float32)
    for frames in map(_detail, _pyramid([a.grey, b.grey])):
        shape = frames[0].shape
        growth = np.divide(shape, flow.shape[1:])[::-1].tolist()
        guess = [_resized(part * factor, shape) for part, factor in zip(flow, growth, strict=True)]
        flow = _refined(frames, guess, float(smoothness))
    return np.stack(list(flow), axis=-1)


def _format_flo(flow: Array) -> bytes:
    values = np.where(np.isnan(flow), 10 * _UNKNOWN, flow).astype("<f4")
    return _HEADER.pack(_MAGIC, flow.shape[1], flow.shape[0]) + values.tobytes()


def write_flo(flow: Array, path: PathLike) -> None:
    """Write a (height, width, 2) field as a Middlebury `.flo` file."""
    with open_output(path) as file:
        file.write(_format_flo(flow))


def read_flo(path: PathLike) -> Array:
    """A (height, width, 2) field, with NaN where the flow is unknown."""
    with naming(path):
        data = read_bytes(path)
        magic, width, height = _HEADER.unpack(data[: _HEADER.size].ljust(_HEADER.size))
        size = _HEADER.size + 8 * width * height
        if magic != _MAGIC or min(width, height) < 1 or len(data) != size:
            raise DataError("it is not a whole .flo file", "copy it again")
    flow = np.frombuffer(data, "<f4", offset=_HEADER.size).reshape(height, width, 2)
    return np.where(np.abs(flow) > _UNKNOWN, np.float32("nan"), flow)


def flow_colours(flow: Array) -> Array:
    """Hue for direction (red is right, then yellow-green down) and white for standing still."""
    dx, dy = np.moveaxis(np.nan_to_num(flow), -1, 0)
    speed = np.hypot(dx, dy)
    strength = np.minimum(speed / max(np.percentile(speed, _FULL_COLOUR), _LEAST_SPEED), 1)
    planes = np.arctan2(dy, dx) / (2 * np.pi) % 1, strength, np.ones_like(speed)
    bands = [Image.fromarray((255 * plane + 0.5).astype(np.uint8)) for plane in planes]
    return np.asarray(Image.merge("HSV", bands).convert("RGB"))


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
            return _format_flo(self.flow)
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
    steps = run_tasks(_step, smoothness, pairs, threads=threads, label="following", imports=True)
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
