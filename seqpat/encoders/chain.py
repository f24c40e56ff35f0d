"""Freeman chain codes: an outline as the directions of the steps that walk it clockwise.

Direction 0 is east, and the numbers run anticlockwise as seen on the screen.
"""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np

from seqpat.core import CHAIN4, CHAIN8, Array, Content, Sequence, SequenceSet, Table
from seqpat.core.options import one_of, refuse
from seqpat.core.outlines import compass, from_farthest, headings, smoothed, spaced, walk
from seqpat.core.rotations import least_rotation
from seqpat.core.sets import tags_of
from seqpat.encoders.pictures import PictureLike, read_picture
from seqpat.encoders.results import Encoded, Finding, settings_tag
from seqpat.encoders.silhouettes import (
    MIN_AREA,
    Blob,
    Foreground,
    holes,
    objects,
    on_screen,
    outline,
    part_name,
)
from seqpat.errors import DataError, OptionError

Code: TypeAlias = Literal["directions", "differences", "shape-number"]

STEPS = 512  # eight for each of the 64 points by which outlines are compared
FEWEST_STEPS, MOST_STEPS = 4, 1_000_000  # a square; more than any picture's outline
_SMOOTHED_FROM = 50  # points; a shorter outline is smoothed over less than one, or would melt


@dataclass(frozen=True, eq=False, repr=False)
class ChainCodes(Encoded):
    """The codes of one picture."""

    records: SequenceSet
    finding: Finding

    formats = ("fasta",)

    @property
    def table(self) -> Table:
        return Table({"name": self.records.name_array, "code": list(map(str, self.records))})

    def content(self, form: str) -> Content:
        return self.records


def _resampled(points: Array, count: int, directions: int) -> tuple[Array, Array]:
    """The code on the grid that gives `count` steps, and the points that it passes."""
    from seqpat.encoders._trace import follow

    points = from_farthest(smoothed(points, min(len(points) / _SMOOTHED_FROM, 1)))
    sides = np.roll(points, -1) - points
    across, down = np.abs(sides.real), np.abs(sides.imag)
    lengths = np.maximum(across, down) if directions == 8 else across + down
    grid, codes = lengths.sum() / count, np.empty(count, np.uint8)
    targets = (np.roll(spaced(points, count, lengths), -1) - points[0]) / grid
    follow(targets, compass(directions).copy(), codes)
    return codes, points[0] + grid * walk(codes, directions)


def first_differences(codes: Array, directions: int = 8) -> Array:
    """The anticlockwise turn into each step from the one before, round the whole circle."""
    return np.asarray((np.asarray(codes, int) - np.roll(codes, 1)) % directions, np.uint8)


def shape_number(codes: Array, directions: int = 8) -> Array:
    """The rotation of the first differences that reads as the smallest number."""
    turns = first_differences(codes, directions)
    return np.roll(turns, -least_rotation(turns.tolist(), 0, len(turns)))


@dataclass(frozen=True)
class _ChainSettings:
    """The settings that shape a code."""

    directions: int
    steps: int | None
    """None for a step at each edge pixel."""
    code: Code

    @property
    def traced(self) -> int:
        """The directions of the walk. One that is to be resampled is best taken in all eight."""
        return 8 if self.steps else self.directions

    def walk(self, blob: Blob) -> tuple[Array, Array]:
        """The directions round a blob, and the point at which each starts."""
        start, codes = outline(blob, self.traced)
        points = start + walk(codes, self.traced)
        if self.steps and len(codes):
            codes, points = _resampled(points, self.steps, self.directions)
        if self.code == "shape-number":
            turns = first_differences(codes, self.directions)
            first = least_rotation(turns.tolist(), 0, len(turns))
            codes, points = np.roll(codes, -first), np.roll(points, -first)
        return codes, points

    def record(self, codes: Array, start: complex, name: str, *, is_hole: bool) -> Sequence:
        """The code, under a header with all that `decode_chain` needs."""
        steps = self.steps or "raw"
        tags = [settings_tag("chain", directions=self.directions, steps=steps, code=self.code)]
        if is_hole:
            tags.append("hole=true")
        if not self.steps:
            tags.append(f"start={int(start.real)},{int(-start.imag)}")
        if self.code != "directions":
            tags.append(f"heading={codes[-1]}")
            codes = first_differences(codes, self.directions)
        alphabet = CHAIN8 if self.directions == 8 else CHAIN4
        return Sequence(codes, alphabet, name=name, description=" ".join(tags), circular=True)


def trace_chains(
    picture: PictureLike,
    *,
    directions: int = 8,
    steps: int | None = None,
    raw: bool = False,
    code: Code = "directions",
    foreground: Foreground = "auto",
    all: bool = False,
    min_area: int = MIN_AREA,
) -> ChainCodes:
    """The code of the largest object's outline, or with `all` of every object and every hole.

    It has `steps` steps whatever the object's size, or with `raw` a step for each edge pixel.
    """
    one_of((4, 8), directions=directions)
    one_of(get_args(Code), code=code)
    if raw:
        refuse("does not go with `raw=True`, which takes a step for each pixel", steps=steps)
    elif not FEWEST_STEPS <= (steps := STEPS if steps is None else steps) <= MOST_STEPS:
        raise OptionError(f"`steps` is from {FEWEST_STEPS} to {MOST_STEPS:,}, not {steps:,}")
    picture, coder = read_picture(picture), _ChainSettings(directions, steps, code)
    least, diagonal = max(min_area, 2), coder.traced == 8  # one pixel has no steps
    found = objects(picture, foreground=foreground, every=all, min_area=least, diagonal=diagonal)
    inner = [h for blob in found if all for h in holes(blob, diagonal=diagonal, least=least)]
    records: list[Sequence] = []
    lines = []
    for k, blob in enumerate(found + inner):
        codes, points = coder.walk(blob)
        if len(codes):  # not a hole whose pixels touch only at their corners
            name = part_name(picture, len(records))
            records.append(coder.record(codes, points[0], name, is_hole=k >= len(found)))
            lines.append(on_screen(points))
    caption = f"{len(lines):,} outlines" if len(lines) > 1 else f"{len(records[0]):,} steps"
    starts = np.array([line[0] for line in lines])
    return ChainCodes(SequenceSet.of(records), Finding(caption, lines, starts))


def decode_chain(record: Sequence) -> Array:
    """The (x, y) at which each step starts: for a raw code, the outline's own pixels.

    A resampled code keeps no place or size, so it starts at (0, 0) on a grid of its own.
    """
    if record.alphabet not in (CHAIN4, CHAIN8):
        raise DataError(f"{record.name!r} is {record.alphabet.name}, not a chain code")
    steps = compass(len(record.alphabet))[headings(record)]
    points = np.cumsum(steps) - steps
    x, _, y = tags_of(record.description).get("start", "").partition(",")
    origin = [int(x), int(y)] if x.isdecimal() and y.isdecimal() else [0, 0]
    return np.column_stack([points.real, -points.imag]).astype(np.int64) + origin
