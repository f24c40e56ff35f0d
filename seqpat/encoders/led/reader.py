"""Read a picture of one digit: find its cells, and tell the lit ones from the dark."""

from dataclasses import dataclass
from typing import get_args

import numpy as np
from PIL import Image

from seqpat.core import BITS, Array, Content, Sequence, Table
from seqpat.core.options import one_of
from seqpat.encoders.led.digits import COLUMNS, DIGITS, ROWS, TAG, Digits
from seqpat.encoders.led.lattice import block_centres, dot_centres
from seqpat.encoders.pictures import Picture, PictureLike, read_picture
from seqpat.encoders.results import Encoded, Finding
from seqpat.encoders.silhouettes import Foreground, silhouette
from seqpat.errors import DataError

_SIDE = 280
"""Pixels to which a picture is shrunk: 40 for each row of a digit that fills it."""
_CORE = 11
"""A dot's colour is taken within this part of a cell's diagonal, well inside its edge."""
_ALL_ALIKE = 0.7
"""If the faintest dot glows this much beside the brightest, there are not two kinds."""
_CORNER, _FILLED = 0.4, 0.6
"""A cell is a square and no dot if, so far along its diagonal, it keeps this much of its glow."""
_NO_MARGIN = 0.8
"""Of the height. The centres of seven rows that fill a picture span 6/7 of it."""


@dataclass(frozen=True, eq=False, repr=False)
class Display(Encoded):
    """What one picture shows."""

    record: Sequence
    finding: Finding

    formats = Digits.formats

    @property
    def table(self) -> Table:
        return Digits(
            self.record.codes, np.array([0, ROWS * COLUMNS]), BITS, (self.record.name,)
        ).table

    def content(self, form: str) -> Content:
        return self.record


def _colours(rgb: Array, points: Array, reach: float) -> Array:
    """The mean colour within `reach` of each point."""
    from scipy.ndimage import map_coordinates, uniform_filter

    planes = (uniform_filter(rgb[..., k].astype(float), 2 * int(reach) + 1) for k in range(3))
    return np.transpose(
        [map_coordinates(p, points.T[::-1], order=1, mode="nearest") for p in planes]
    )


def _as_a_digit(lit: Array) -> Array:
    """The cells or their opposite, whichever is nearer to a digit."""
    agreement = (lit == DIGITS).mean(axis=1)
    return ~lit if 1 - agreement.min() > agreement.max() else lit


def _lit_dots(rgb: Array, centres: Array, foreground: Foreground) -> Array | None:
    """The dots that differ most from the panel between them, if they fall into two kinds."""
    from skimage.filters import threshold_otsu

    grid, diagonal = centres.reshape(ROWS, COLUMNS, 2), centres[COLUMNS + 1] - centres[0]
    panel = np.median(_colours(rgb, grid[1:, 1:].reshape(-1, 2) - diagonal / 2, 0), axis=0)
    dots = _colours(rgb, centres, float(np.linalg.norm(diagonal)) / _CORE)
    glow = np.abs(dots - panel).max(axis=1).astype(int)
    if glow.min() >= _ALL_ALIKE * glow.max():
        return None
    lit: Array = glow > threshold_otsu(glow)
    if foreground != "auto":
        return lit if (dots[lit].mean() > dots[~lit].mean()) == (foreground == "light") else ~lit
    # On squared paper the "panel" is the ruling, and the empty squares differ most from it.
    corners = np.abs(_colours(rgb, centres[lit] + _CORNER * diagonal, 0) - panel).max(axis=1)
    return _as_a_digit(lit) if corners.mean() > _FILLED * glow[lit].mean() else lit


def _lit_blocks(picture: Picture, foreground: Foreground) -> tuple[Array, Array] | None:
    """The centres of cells that touch, and which are lit."""
    mask = silhouette(picture, foreground)
    if (centres := block_centres(mask)) is None:
        return None
    x, y = np.rint(centres).astype(int).T
    lit = np.pad(mask, max(mask.shape))[y + max(mask.shape), x + max(mask.shape)]
    if foreground == "auto" and np.ptp(y) > _NO_MARGIN * len(mask):
        lit = _as_a_digit(lit)
    return (centres, lit) if 0 < lit.sum() < len(lit) else None


def read_led(picture: PictureLike, *, foreground: Foreground = "auto") -> Display:
    """The bits of a picture of one digit, whether of separate dots or of blocks that touch."""
    one_of(get_args(Foreground), foreground=foreground)
    picture = read_picture(picture)
    image = Image.fromarray(picture.rgb)
    image.thumbnail((_SIDE, _SIDE), Image.Resampling.BOX)
    small = Picture(picture.name, np.asarray(image))
    centres = dot_centres(small.rgb)
    if centres is None or (lit := _lit_dots(small.rgb, centres, foreground)) is None:
        if (blocks := _lit_blocks(small, foreground)) is None:
            raise DataError(
                "no digit of 7 x 5 dots was found", "crop the picture to one upright digit"
            )
        centres, lit = blocks
    centres = (centres + 0.5) * np.divide(picture.shape, small.shape)[::-1] - 0.5
    first, across, down = centres[0], centres[1] - centres[0], centres[COLUMNS] - centres[0]
    corners = np.array([(0, 0), (COLUMNS, 0), (COLUMNS, ROWS), (0, ROWS), (0, 0)]) - 0.5
    record = Sequence(lit, BITS, name=picture.name, description=TAG)
    frame = first + corners @ np.array([across, down])
    return Display(record, Finding(f"{lit.sum()} of 35 lit", [frame], centres[lit]))
