"""Digits on a matrix of 7 x 5 LEDs, as 35 bits row by row, in which 1 is lit."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from seqpat.core import BITS, Array, Sequence, SequenceSet, Table
from seqpat.encoders.lattices import COLUMNS, ROWS, block_centres, dot_centres
from seqpat.encoders.pictures import Picture, PictureLike, read_picture
from seqpat.encoders.results import Finding, settings_tag
from seqpat.encoders.silhouettes import Foreground, check_foreground, silhouette
from seqpat.errors import DataError, LimitError, OptionError

_FONT = """
.###. ..#.. .###. ##### ...#. ##### ..##. ##### .###. .###.
#...# .##.. #...# ...#. ..##. #.... .#... ....# #...# #...#
#..## ..#.. ....# ..#.. .#.#. ####. #.... ...#. #...# #...#
#.#.# ..#.. ...#. ...#. #..#. ....# ####. ..#.. .###. .####
##..# ..#.. ..#.. ....# ##### ....# #...# .#... #...# ....#
#...# ..#.. .#... #...# ...#. #...# #...# .#... #...# ...#.
.###. .###. ##### .###. ...#. .###. .###. .#... .###. .##..
"""
DIGITS = np.array([[c == "#" for c in "".join(_FONT.split()[d::10])] for d in range(10)], np.uint8)
"""The 35 bits of each digit, from 0 to 9."""

MOST_DIGITS = 10_000_000
_TAG = settings_tag("led")
_PANEL_DARK_LIT = np.array([(16, 16, 16), (58, 44, 44), (255, 72, 40)], np.uint8)
_SIDE = 280
_NO_DIGIT = "no digit of 7 x 5 dots was found; crop the picture to one upright digit"


@dataclass(frozen=True, eq=False)
class Display:
    """What one picture shows."""

    record: Sequence
    finding: Finding


def generate_led(count: int, *, fault: float = 0, seed: int = 0) -> SequenceSet:
    """The digits 0 to 9 in turn, with each LED the wrong way with probability `fault`.

    Each header gives the true digit as `label=`.
    """
    if count < 1 or not 0 <= fault <= 1:
        raise OptionError("`generate` is at least 1, and `fault` a probability from 0 to 1")
    if count > MOST_DIGITS:
        raise LimitError(f"at most {MOST_DIGITS:,} digits are made at once; use several seeds")
    digits = np.arange(count) % 10
    wrong = np.random.default_rng(seed).random((count, ROWS * COLUMNS), np.float32) < fault
    headers = [f"{_TAG} label={digit}" for digit in range(10)]
    return SequenceSet(
        (DIGITS[digits] ^ wrong).ravel(),
        np.arange(count + 1) * ROWS * COLUMNS,
        BITS,
        tuple(f"led{k + 1}" for k in range(count)),
        descriptions=tuple(headers[digit] for digit in digits),
    )


def led_table(digits: SequenceSet) -> Table:
    """A column for each LED, from `r1c1` to `r7c5`, and `label` if the headers give one."""
    keys = (f"r{row + 1}c{column + 1}" for row in range(ROWS) for column in range(COLUMNS))
    bits = dict(zip(keys, digits.codes.reshape(len(digits), -1).T, strict=True))
    labels = [text.partition("label=")[2] for text in digits.descriptions]
    table = Table({"name": digits.name_array, **bits})
    return table.with_columns(label=labels) if any(labels) else table


def draw_led(bits: Sequence | Array, *, pitch: int = 24) -> Array:
    """A picture of a display that shows these 35 bits, with its dots `pitch` pixels apart."""
    lit = np.reshape(bits.codes if isinstance(bits, Sequence) else bits, (ROWS, COLUMNS)) == 1
    offsets = np.arange(pitch) - (pitch - 1) / 2
    dot = np.hypot(offsets[:, None], offsets) < 0.38 * pitch
    shades = np.pad(np.kron(1 + lit, dot), pitch // 2)
    return np.asarray(_PANEL_DARK_LIT[shades])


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
    dots = _colours(rgb, centres, float(np.linalg.norm(diagonal)) / 11)
    glow = np.abs(dots - panel).max(axis=1).astype(int)
    if glow.min() >= 0.7 * glow.max():
        return None
    lit: Array = glow > threshold_otsu(glow)
    if foreground != "auto":
        return lit if (dots[lit].mean() > dots[~lit].mean()) == (foreground == "light") else ~lit
    # On squared paper the "panel" is the ruling, and the empty squares differ most from it.
    corners = np.abs(_colours(rgb, centres[lit] + 0.4 * diagonal, 0) - panel).max(axis=1)
    return _as_a_digit(lit) if corners.mean() > 0.6 * glow[lit].mean() else lit


def _lit_blocks(picture: Picture, foreground: Foreground) -> tuple[Array, Array] | None:
    """The centres of cells that touch, and which are lit."""
    mask = silhouette(picture, foreground)
    if (centres := block_centres(mask)) is None:
        return None
    x, y = np.rint(centres).astype(int).T
    lit = np.pad(mask, max(mask.shape))[y + max(mask.shape), x + max(mask.shape)]
    if foreground == "auto" and np.ptp(y) > 0.8 * len(mask):  # no margin shows the backdrop
        lit = _as_a_digit(lit)
    return (centres, lit) if 0 < lit.sum() < len(lit) else None


def read_led(picture: PictureLike, *, foreground: Foreground = "auto") -> Display:
    """The bits of a picture of one digit, whether of separate dots or of blocks that touch."""
    check_foreground(foreground)
    picture = read_picture(picture)
    image = Image.fromarray(picture.rgb)
    image.thumbnail((_SIDE, _SIDE), Image.Resampling.BOX)
    small = Picture(picture.name, np.asarray(image))
    centres = dot_centres(small.rgb)
    if centres is None or (lit := _lit_dots(small.rgb, centres, foreground)) is None:
        if (blocks := _lit_blocks(small, foreground)) is None:
            raise DataError(_NO_DIGIT)
        centres, lit = blocks
    centres = (centres + 0.5) * np.divide(picture.shape, small.shape)[::-1] - 0.5
    first, across, down = centres[0], centres[1] - centres[0], centres[COLUMNS] - centres[0]
    corners = np.array([(0, 0), (COLUMNS, 0), (COLUMNS, ROWS), (0, ROWS), (0, 0)]) - 0.5
    record = Sequence(lit, BITS, name=picture.name, description=_TAG)
    frame = first + corners @ np.array([across, down])
    return Display(record, Finding(f"{lit.sum()} of 35 lit", [frame], centres[lit]))
