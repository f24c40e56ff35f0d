"""From a photo to a number: patches, scan lines, layouts and fits, until one is beyond doubt."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PIL import Image

from seqpat.core import BITS, Array, Sequence
from seqpat.encoders.pictures import PictureLike, read_picture
from seqpat.encoders.results import Finding, settings_tag
from seqpat.encoders.upc.layout import lay_out, standardised
from seqpat.encoders.upc.model import GRID, Fit, fit_bars
from seqpat.encoders.upc.patches import Patch, Scan, find_patches, pyramid, scan
from seqpat.encoders.upc.symbology import MODULES, decode_upc, spell, upc_bits
from seqpat.errors import DataError

_BANDS = ((0, 0.3), (0.25, 0.15), (-0.25, 0.15), (0.4, 0.08), (-0.4, 0.08), (0.1, 0.05))
"""The height and thickness of each scan line, in turn."""
_LOOKS = ((1, 0.5), (1, 0.95), (-1, 0.5), (-1, 0.95))
"""Dark bars or light ones, and their blur in modules."""
_WORTH_FITTING, _WORTH_RESCANNING = 0.18, 0.11  # costs of a layout
_LEAST_MARGIN, _PRICE_OF_STRAIN, _WORST_FLAW = 15, 9, 0.42


@dataclass(frozen=True, eq=False)
class Barcode:
    """A symbol that was read."""

    name: str
    digits: str
    """Twelve for UPC-A, and thirteen for EAN-13."""
    ends: Array
    """(x, y) where the scan line enters the first guard, and where it leaves the last."""
    seen: Array
    """The ink along that line, from 0 to 1, straightened to four samples a module."""

    @property
    def symbology(self) -> str:
        return "UPC-A" if len(self.digits) == 12 else "EAN-13"

    @property
    def sequence(self) -> Sequence:
        """The 95 bits, in reading order."""
        description = f"alphabet=bits {settings_tag('upc')} digits={self.digits}"
        return Sequence(upc_bits(self.digits), BITS, name=self.name, description=description)

    @property
    def finding(self) -> Finding:
        strips = 1 - self.seen.clip(0, 1), 1 - upc_bits(self.digits)
        return Finding(f"{self.symbology} {self.digits}", [self.ends], self.ends[:1], strips=strips)


def _fits(levels: list[Image.Image], patch: Patch) -> Iterator[tuple[Scan, Fit]]:
    least = np.inf  # the cost of the best layout so far
    for tried, band in enumerate(_BANDS):
        if tried and least > (_WORTH_FITTING if tried == 1 else _WORTH_RESCANNING):
            return
        line = scan(levels, patch, *band)
        signal = standardised(line.profile)
        for sign, blur in _LOOKS:
            layout = lay_out(-sign * signal, blur)
            least = min(least, layout.cost)
            hopeful = layout.cost < min(_WORTH_FITTING, least + 0.08)
            if hopeful and (fit := fit_bars(-sign * line.profile, layout)):
                yield line, fit


def _barcode(name: str, line: Scan, fit: Fit) -> Barcode | None:
    # Digits that are hidden can pass for ones in odd light, so odd light needs better odds.
    if fit.margin < _LEAST_MARGIN + _PRICE_OF_STRAIN * fit.strain or fit.flaw > _WORST_FLAW:
        return None
    try:
        digits = decode_upc(Sequence(bits := spell(fit.readings[0]), BITS))
    except DataError:
        return None
    way = 1 if (bits == upc_bits(digits)).all() else -1
    ends = line.start + line.step * np.interp([0, MODULES], GRID, fit.places)[::way]
    seen = fit.seen[(GRID > 0) & (GRID < MODULES)][::way]
    return Barcode(name, digits, np.column_stack([ends.real, ends.imag]), seen)


def read_upc(picture: PictureLike) -> Barcode:
    """The UPC-A or EAN-13 symbol in a picture; of several, the most prominent.

    Raises `DataError` unless the number is beyond doubt.
    """
    picture = read_picture(picture)
    levels = pyramid(picture.grey)
    for patch in find_patches(levels):
        for line, fit in _fits(levels, patch):
            if found := _barcode(picture.name, line, fit):
                return found
    raise DataError(
        "no UPC-A or EAN-13 barcode could be read; "
        "take the whole symbol, closer and in focus, with the space at both its ends"
    )
