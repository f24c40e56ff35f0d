"""Digits on a matrix of 7 x 5 LEDs, as 35 bits row by row, in which 1 is lit.

A picture is read by finding its cells, as (x, y) centres, and telling the lit ones from the dark.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import get_args

import numpy as np
from PIL import Image

from seqpat.compute import public_call
from seqpat.core import BITS, Array, Content, Sequence, SequenceSet, Table
from seqpat.core.options import at_least, one_of
from seqpat.encoders.light import evenly_lit
from seqpat.encoders.pictures import Picture, PictureLike, read_picture
from seqpat.encoders.results import Encoded, Finding, settings_tag
from seqpat.encoders.silhouettes import Foreground, silhouette
from seqpat.errors import DataError, LimitError, OptionError

ROWS, COLUMNS = 7, 5
TAG = settings_tag("led")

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

MOST_DIGITS = 10_000_000  # their random numbers alone take 1.4 GB
_PANEL_DARK_LIT = np.array([(16, 16, 16), (58, 44, 44), (255, 72, 40)], np.uint8)
_DOT_RADIUS = 0.38  # in pitches, so that a quarter of one stays dark between two dots

_FEWEST_DOTS, _MOST_BLOBS = 6, 1000
"""Fewer dots fix no grid. More blobs are noise, and would all be compared with each other."""
_LEVELS = 0.06, 0.12, 0.25, 0.4, 0.55, 0.7, 0.85
"""Thresholds in the range of brightness, closer where dark dots barely show against the panel."""
_BLUR = 200  # noise is smoothed over this part of the picture's height
_MOST_OVAL, _SAME_SIZE = 1.6, 0.45
"""A dot's length over its breadth, and the log of the ratio within which two are of one size."""
_OFF_LINE, _OFF_CENTRE = 0.25, 0.2
"""In pitches: how far a dot may lie from its line, and a centred display from the middle."""
_NEIGHBOURS = 1.25  # in pitches: beyond the nearest dots, and short of the diagonal ones at 1.41
_LEAST_HEIGHT = 3.5  # in pitches: a digit's dots span five rows or more
_WORST_DOUBT, _MEAN_DOUBT = 0.3, 0.08
"""The share of a block's pixels that may disagree with the rest: in any block, and on average."""

_SIDE = 280  # pixels to which a picture is shrunk: 40 for each row of a digit that fills it
_CORE = 11  # a dot's colour is taken within this part of a cell's diagonal, well inside its edge
_ALL_ALIKE = 0.7  # a faintest dot that glows this much beside the brightest is of the same kind
_CORNER, _FILLED = 0.4, 0.6
"""A cell is a square and no dot if, so far along its diagonal, it keeps this much of its glow."""
_NO_MARGIN = 0.8  # of the height; the centres of seven rows that fill a picture span 6/7 of it


class Digits(SequenceSet):
    """Records of 35 bits, which can be written as a table too."""

    formats = ("fasta", "tsv")  # type: ignore[assignment]

    @property
    def table(self) -> Table:
        """A column for each LED, from `r1c1` to `r7c5`, and `label` if the headers give one."""
        keys = (f"r{row + 1}c{column + 1}" for row in range(ROWS) for column in range(COLUMNS))
        bits = dict(zip(keys, self.codes.reshape(len(self), ROWS * COLUMNS).T, strict=True))
        labels = [text.partition("label=")[2] for text in self.descriptions]
        table = Table({"name": self.name_array, **bits})
        return table.with_columns(label=labels) if any(labels) else table

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        return ((form, self.table if form == "tsv" else self) for form in formats)


@public_call
def generate_led(count: int, *, fault: float = 0, seed: int = 0) -> Digits:
    """The digits 0 to 9 in turn, with each LED the wrong way with probability `fault`.

    Each header gives the true digit as `label=`.
    """
    at_least(1, count=count)
    if not 0 <= fault <= 1:
        raise OptionError(f"`fault` is a probability from 0 to 1, not {fault:g}")
    if count > MOST_DIGITS:
        raise LimitError(f"at most {MOST_DIGITS:,} digits are made at once", "use several seeds")
    digits = np.arange(count) % 10
    wrong = np.random.default_rng(seed).random((count, ROWS * COLUMNS), np.float32) < fault
    headers = [f"{TAG} label={digit}" for digit in range(10)]
    return Digits(
        (DIGITS[digits] ^ wrong).ravel(),
        np.arange(count + 1) * ROWS * COLUMNS,
        BITS,
        tuple(f"led{k + 1}" for k in range(count)),
        descriptions=tuple(headers[digit] for digit in digits),
    )


def draw_led(bits: Sequence | Array, *, pitch: int = 24) -> Array:
    """A picture of a display that shows these 35 bits, with its dots `pitch` pixels apart."""
    lit = np.reshape(bits.codes if isinstance(bits, Sequence) else bits, (ROWS, COLUMNS)) == 1
    offsets = np.arange(pitch) - (pitch - 1) / 2
    dot = np.hypot(offsets[:, None], offsets) < _DOT_RADIUS * pitch
    shades = np.pad(np.kron(1 + lit, dot), pitch // 2)
    return np.asarray(_PANEL_DARK_LIT[shades])


def _centres(xs: Array, ys: Array) -> Array:
    return np.asarray((xs + 1j * ys[:, None]).ravel())


def _blobs(mask: Array) -> Array:
    """The centres of the commonest size of round blob, as complex x + iy."""
    from scipy import ndimage

    labels, count = ndimage.label(mask)
    if not _FEWEST_DOTS <= count <= _MOST_BLOBS:
        return np.empty(0, complex)
    boxes = np.array([(x.start, y.start, x.stop, y.stop) for y, x in ndimage.find_objects(labels)])
    short, long = np.sort(boxes[:, 2:] - boxes[:, :2]).T
    possible = (short >= 2) & (long <= _MOST_OVAL * short) & (long <= len(mask) / 5)
    alike = possible & possible[:, None] & (np.abs(np.log(long / long[:, None])) < _SAME_SIZE)
    chosen = boxes[alike[(alike.sum(axis=1) * long).argmax()]]
    return np.asarray((chosen[:, :2] + chosen[:, 2:] - 1) @ [0.5, 0.5j])


def _lines(places: Array, pitch: float, count: int, middle: float) -> Array | None:
    """`count` evenly spaced lines on which all the places lie, if there are such."""
    places = np.sort(places)
    gaps = np.diff(places)
    if len(single := gaps[(gaps > 0.5 * pitch) & (gaps < 1.5 * pitch)]):
        pitch = float(np.median(single))
    numbers = np.append(0, np.rint(gaps / pitch).cumsum())
    if numbers[-1]:
        pitch = np.polyfit(numbers, places, 1)[0]
    first, spare = np.mean(places - numbers * pitch), count - 1 - numbers[-1]
    if spare < 0 or np.abs(first + numbers * pitch - places).max() > _OFF_LINE * pitch:
        return None
    # Where outer lines are dark, centre the display in the picture if it fits, or else the digit.
    before = (first - middle) / pitch + (count - 1) / 2
    if abs(before - round(before)) > _OFF_CENTRE or not 0 <= round(before) <= spare:
        before = spare // 2
    return np.asarray(first + (np.arange(count) - round(before)) * pitch)


def _lattice(dots: Array, middle: complex) -> Array | None:
    """The cells of the grid that the dots lie on, at any tilt below 45 degrees."""
    if not _FEWEST_DOTS <= len(dots) <= ROWS * COLUMNS:
        return None
    offsets = (dots - dots[:, None])[~np.eye(len(dots), dtype=bool)]
    pitch = np.sort(np.abs(offsets))[3]  # each pair is there twice, and the closest may be a stray
    if pitch < 2:
        return None
    # A fourth power gives the four directions of a grid one angle.
    tilt = np.exp(0.25j * np.angle(np.sum(offsets[np.abs(offsets) < _NEIGHBOURS * pitch] ** 4)))
    dots, middle = dots / tilt, middle / tilt
    xs, ys = (
        _lines(dots.real, pitch, COLUMNS, middle.real),
        _lines(dots.imag, pitch, ROWS, middle.imag),
    )
    if xs is None or ys is None or np.ptp(dots.imag) < _LEAST_HEIGHT * pitch:
        return None
    return np.asarray(_centres(xs, ys) * tilt)


def _dot_centres(rgb: Array) -> Array | None:
    """The grid of separate dots, at the threshold that shows most of them, lit or not."""
    from scipy.ndimage import gaussian_filter

    found = []
    for plane in (rgb.max(axis=2).astype(float), -rgb.min(axis=2).astype(float)):
        plane = gaussian_filter(plane, len(plane) / _BLUR)
        found += [_blobs(plane > plane.min() + level * np.ptp(plane)) for level in _LEVELS]
    middle = complex(rgb.shape[1] - 1, rgb.shape[0] - 1) / 2
    for dots in sorted(found, key=len, reverse=True):
        if (cells := _lattice(dots, middle)) is not None:
            return np.column_stack([cells.real, cells.imag])
    return None


def _is_blocky(mask: Array, rows: int, columns: int) -> bool:
    """Whether each cell of this grid is all but wholly on or wholly off."""
    if mask.shape[0] < rows or mask.shape[1] < columns:
        return False
    y, x = (
        ((np.arange(n) + 0.5) * k / n).astype(int)
        for n, k in zip(mask.shape, (rows, columns), strict=True)
    )
    cells = (y[:, None] * columns + x).ravel()
    shares = np.bincount(cells, mask.ravel()) / np.bincount(cells)
    doubts = np.minimum(shares, 1 - shares)
    return bool(doubts.max() < _WORST_DOUBT and doubts.mean() < _MEAN_DOUBT)


def _block_centres(mask: Array) -> Array | None:
    """The grid of cells that touch: over the whole picture, or else over what is lit."""
    (top, *_, bottom), (left, *_, right) = (
        np.flatnonzero(mask.any(axis=k)).repeat(2) for k in (1, 0)
    )
    lit = mask[top : bottom + 1, left : right + 1]
    square = min(max(round(lit.shape[1] * ROWS / len(lit)), 1), COLUMNS)
    for part, corner, columns in ((mask, (0, 0), COLUMNS), (lit, (left, top), square)):
        if _is_blocky(part, ROWS, columns):
            xs = (np.arange(COLUMNS) - (COLUMNS - columns) // 2 + 0.5) * part.shape[1] / columns
            cells = _centres(xs, (np.arange(ROWS) + 0.5) * len(part) / ROWS)
            return np.asarray(np.column_stack([cells.real, cells.imag]) + corner - 0.5)
    return None


@dataclass(frozen=True, eq=False, repr=False)
class Display(Encoded):
    """What one picture shows."""

    record: Sequence
    finding: Finding

    formats = Digits.formats

    @property
    def table(self) -> Table:
        offsets = np.array([0, ROWS * COLUMNS])
        return Digits(self.record.codes, offsets, BITS, (self.record.name,)).table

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


def _glow(rgb: Array, centres: Array, diagonal: Array) -> tuple[Array, Array, Array]:
    """The colour of the panel between the dots, their own, and how far each is from the panel's."""
    between = centres.reshape(ROWS, COLUMNS, 2)[1:, 1:].reshape(-1, 2) - diagonal / 2
    panel = np.median(_colours(rgb, between, 0), axis=0)
    dots = _colours(rgb, centres, float(np.linalg.norm(diagonal)) / _CORE)
    return panel, dots, np.abs(dots - panel).max(axis=1).astype(int)


def _parting(glow: Array) -> float:
    """The share of the variance that is between two kinds of dot, at the best cut."""
    ranked, below = np.sort(glow) - glow.mean(), np.arange(1, len(glow))
    between = ranked.cumsum()[:-1] ** 2 / (below * below[::-1])
    return float(between.max() / (glow.var() or 1))


def _lit_dots(views: list[Array], centres: Array, foreground: Foreground) -> Array | None:
    """The dots that differ most from the panel, in the view that best parts them into two kinds."""
    from skimage.filters import threshold_otsu

    diagonal = centres[COLUMNS + 1] - centres[0]
    seen = ((rgb, *_glow(rgb, centres, diagonal)) for rgb in views)
    rgb, panel, dots, glow = max(seen, key=lambda view: _parting(view[-1]))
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
    if (centres := _block_centres(mask)) is None:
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
    views = [small.rgb] if (even := evenly_lit(small)) is small else [small.rgb, 255 * even.pixels]
    centres = next((found for found in map(_dot_centres, views) if found is not None), None)
    if centres is None or (lit := _lit_dots(views, centres, foreground)) is None:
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
