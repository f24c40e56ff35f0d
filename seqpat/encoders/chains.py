"""Freeman chain codes: an outline as the directions of the steps that walk it clockwise.

Direction 0 is east, and the numbers run anticlockwise as seen on the screen.
"""

import re
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np

from seqpat.core import CHAIN4, CHAIN8, Array, Sequence, SequenceSet
from seqpat.core.outlines import COMPASS, from_farthest, headings, smoothed, spaced, walk
from seqpat.encoders.pictures import PictureLike, read_picture
from seqpat.encoders.results import Finding, settings_tag
from seqpat.encoders.silhouettes import Foreground, Region, holes, objects, part_name
from seqpat.errors import DataError, OptionError

Code: TypeAlias = Literal["directions", "differences", "shape-number"]

STEPS = 512
MOST_STEPS = 1_000_000
_START = re.compile(r"\bstart=(\d+),(\d+)")


@dataclass(frozen=True, eq=False)
class Chains:
    """The codes of one picture."""

    records: SequenceSet
    finding: Finding


def outline(region: Region, directions: int = 8) -> tuple[complex, Array]:
    """The leftmost of a region's top pixels, and the steps through its edge pixels from there."""
    from seqpat.encoders._trace import trace

    mask, steps = np.pad(region.mask, 1), COMPASS[:: 8 // directions]
    offsets = (steps.real - steps.imag * mask.shape[1]).astype(np.int64)
    start = complex(region.x + region.mask[0].argmax(), -region.y)
    return start, trace(mask.ravel(), int(mask.argmax()), offsets)


def on_screen(points: Array) -> Array:
    """A closed line of (x, y) pixels through complex points."""
    ring = np.append(points, points[0])
    return np.column_stack([ring.real, -ring.imag])


def _resampled(points: Array, count: int, directions: int) -> tuple[Array, Array]:
    """The code on the grid that gives `count` steps, and the points that it passes."""
    from seqpat.encoders._trace import follow

    points = from_farthest(smoothed(points, np.clip(len(points) / 50, 0, 1)))
    sides = np.roll(points, -1) - points
    across, down = np.abs(sides.real), np.abs(sides.imag)
    lengths = np.maximum(across, down) if directions == 8 else across + down
    grid, codes = lengths.sum() / count, np.empty(count, np.uint8)
    targets = (np.roll(spaced(points, count, lengths), -1) - points[0]) / grid
    follow(targets, COMPASS[:: 8 // directions].copy(), codes)
    return codes, points[0] + grid * walk(codes, directions)


def _least_rotation(codes: Array) -> int:
    """The start from which a circular code reads as the smallest number, in linear time."""
    twice, count = codes.tolist() * 2, len(codes)
    best, rival, agreed = 0, 1, 0
    while rival < count and agreed < count:
        ahead = twice[best + agreed] - twice[rival + agreed]
        if ahead > 0:  # no start within the stretch that agreed can be the least
            best = max(rival, best + agreed + 1)
            rival = best + 1
        elif ahead < 0:
            rival += agreed + 1
        agreed = 0 if ahead else agreed + 1
    return best


def first_differences(codes: Array, directions: int = 8) -> Array:
    """The anticlockwise turn into each step from the one before, round the whole circle."""
    return np.asarray((np.asarray(codes, int) - np.roll(codes, 1)) % directions, np.uint8)


def shape_number(codes: Array, directions: int = 8) -> Array:
    """The rotation of the first differences that reads as the smallest number."""
    turns = first_differences(codes, directions)
    return np.roll(turns, -_least_rotation(turns))


def trace_chains(
    picture: PictureLike,
    *,
    directions: int = 8,
    steps: int | None = None,
    raw: bool = False,
    code: Code = "directions",
    foreground: Foreground = "auto",
    all: bool = False,
    min_area: int = 9,
) -> Chains:
    """The code of the largest object's outline, or with `all` of every object and every hole.

    It has `steps` steps whatever the object's size, or with `raw` a step for each edge pixel.
    """
    if directions not in (4, 8) or code not in get_args(Code):
        raise OptionError(f"`directions` is 4 or 8, and `code` one of {', '.join(get_args(Code))}")
    if raw and steps is not None:
        raise OptionError("`raw` takes a step for each pixel; leave out `steps`")
    if not 4 <= (steps := STEPS if steps is None else steps) <= MOST_STEPS:
        raise OptionError(f"`steps` is from 4 to {MOST_STEPS:,}, not {steps:,}")
    picture, traced = read_picture(picture), directions if raw else 8
    least, diagonal = max(min_area, 2), traced == 8  # one pixel has no steps
    found = objects(picture, foreground=foreground, every=all, min_area=least, diagonal=diagonal)
    inner = [h for region in found if all for h in holes(region, diagonal=diagonal, least=least)]
    tag = settings_tag("chain", directions=directions, steps="raw" if raw else steps, code=code)
    records: list[Sequence] = []
    lines = []
    for k, region in enumerate(found + inner):
        start, codes = outline(region, traced)
        if not len(codes):  # a hole whose pixels touch only at their corners
            continue
        points = start + walk(codes, traced)
        if not raw:
            codes, points = _resampled(points, steps, directions)
        if code == "shape-number":
            first = _least_rotation(first_differences(codes, directions))
            codes, points = np.roll(codes, -first), np.roll(points, -first)
        words = [tag, *["hole=true"] * (k >= len(found))]
        if raw:
            words.append(f"start={int(points[0].real)},{int(-points[0].imag)}")
        if code != "directions":
            words.append(f"heading={codes[-1]}")
            codes = first_differences(codes, directions)
        alphabet, name = CHAIN8 if directions == 8 else CHAIN4, part_name(picture, len(records))
        records.append(
            Sequence(codes, alphabet, name=name, description=" ".join(words), circular=True)
        )
        lines.append(on_screen(points))
    caption = f"{len(lines):,} outlines" if len(lines) > 1 else f"{len(records[0]):,} steps"
    starts = np.array([line[0] for line in lines])
    return Chains(SequenceSet.of(records), Finding(caption, lines, starts))


def decode_chain(record: Sequence) -> Array:
    """The (x, y) at which each step starts: for a raw code, the outline's own pixels.

    A resampled code keeps no place or size, so it starts at (0, 0) on a grid of its own.
    """
    if record.alphabet not in (CHAIN4, CHAIN8):
        raise DataError(f"{record.name!r} is {record.alphabet.name}, not a chain code")
    steps = COMPASS[:: 8 // len(record.alphabet)][headings(record)]
    points = np.cumsum(steps) - steps
    start = _START.search(record.description)
    origin = [int(start[1]), int(start[2])] if start else [0, 0]
    return np.column_stack([points.real, -points.imag]).astype(np.int64) + origin
