"""From a photo to a number: patches, scan lines, layouts and fits, until one is beyond doubt."""

from collections.abc import Iterator
from collections.abc import Sequence as Rows
from dataclasses import dataclass, replace

import numpy as np

from seqpat.core import BITS, Array, Sequence
from seqpat.encoders.pictures import Picture, PictureLike, read_picture
from seqpat.encoders.results import Finding
from seqpat.encoders.upc.layout import lay_out, standardised
from seqpat.encoders.upc.model import GRID, RATE, Fit, fit_bars
from seqpat.encoders.upc.patches import Scan, find_patches, pyramid, scan
from seqpat.encoders.upc.symbology import MODULES, decode_upc, spell, upc_bits, upc_record
from seqpat.errors import DataError

_PATCHES, _PATCHES_FOR_ALL = 10, 150
_BANDS = ((0, 0.3), (0.25, 0.15), (-0.25, 0.15), (0.4, 0.08), (-0.4, 0.08), (0.1, 0.05))
"""The height and thickness of each scan line, in turn."""
_LOOKS = ((1, 0.5), (1, 0.95), (-1, 0.5), (-1, 0.95))
"""Dark bars or light ones, and their blur in modules."""
_DEAREST, _ALWAYS, _IMPATIENCE, _SLACK = 0.2, 0.02, 0.006, 0.08
"""Costs of a layout: the most that is fitted at first and at last, the step between, and the
most by which it may trail its patch's best."""
_LEAST_MARGIN, _PRICE_OF_STRAIN, _WORST_FLAW = 15, 9, 0.42
_NONE = (
    "no UPC-A or EAN-13 barcode could be read; "
    "take the whole symbol, closer and in focus, with the space at both its ends"
)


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
    def record(self) -> Sequence:
        """The 95 bits, in reading order."""
        return upc_record(self.digits, self.name)

    @property
    def finding(self) -> Finding:
        return finding_of([self])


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


def _barcodes(picture: Picture, patches: int) -> Iterator[Barcode]:
    """What each scan line reads, if anything.

    Each fit that fails asks more of the next layout, so a picture of mere stripes ends soon.
    """
    levels, dearest = pyramid(picture.grey), _DEAREST
    for patch in find_patches(levels, patches):
        cheapest = np.inf
        for band in _BANDS:
            line = scan(levels, patch, *band)
            signal = standardised(line.profile)
            for sign, blur in _LOOKS:
                layout = lay_out(-sign * signal, blur)
                cheapest = min(cheapest, layout.cost)
                if layout.cost < min(dearest, cheapest + _SLACK):
                    fit = fit_bars(-sign * line.profile, layout)
                    if fit and (found := _barcode(picture.name, line, fit)):
                        yield found
                        break
                    dearest = max(dearest - _IMPATIENCE, _ALWAYS)
            if cheapest > dearest:
                break


def read_upc(picture: PictureLike) -> Barcode:
    """The UPC-A or EAN-13 symbol in a picture; of several, the most prominent.

    Raises `DataError` unless the number is beyond doubt.
    """
    if found := next(_barcodes(read_picture(picture), _PATCHES), None):
        return found
    raise DataError(_NONE)


def read_upcs(picture: PictureLike) -> list[Barcode]:
    """Each different number in a picture, named `stem`, `stem.2` and so on. `DataError` if none."""
    numbers: dict[str, Barcode] = {}
    for found in _barcodes(read_picture(picture), _PATCHES_FOR_ALL):
        name = f"{found.name}.{len(numbers) + 1}" if numbers else found.name
        numbers.setdefault(found.digits, replace(found, name=name))
    if not numbers:
        raise DataError(_NONE)
    return list(numbers.values())


def finding_of(barcodes: Rows[Barcode]) -> Finding:
    """Each scan line, with a dot where reading starts; and the first one's ink above its bits."""
    caption = ", ".join(f"{barcode.symbology} {barcode.digits}" for barcode in barcodes)
    lines, first = [barcode.ends for barcode in barcodes], barcodes[0]
    strips = 1 - first.seen.clip(0, 1), 1 - upc_bits(first.digits).repeat(RATE)
    return Finding(caption, lines, np.array(lines)[:, 0], strips=strips)
