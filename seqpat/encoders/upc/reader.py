"""From a photo to a number: patches, scan lines, placements and fits, until one is certain."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self, overload

import numpy as np

from seqpat.core import BITS, Array, Content, Sequence, SequenceSet, Table
from seqpat.encoders.pictures import Picture, PictureLike, read_picture
from seqpat.encoders.results import Encoded, Finding
from seqpat.encoders.upc.fitting import GRID, RATE, BarFit, fit_bars
from seqpat.encoders.upc.patches import ScanLine, find_patches, pyramid, scan
from seqpat.encoders.upc.placement import place_symbol, standardised
from seqpat.encoders.upc.symbology import MODULES, Numbered, decode_upc, spell, upc_bits
from seqpat.errors import DataError

_PATCHES, _PATCHES_FOR_ALL = 10, 150
"""How many are tried, which bounds the time spent on a picture with no barcode."""
_BANDS = ((0, 0.3), (0.25, 0.15), (-0.25, 0.15), (0.4, 0.08), (-0.4, 0.08), (0.1, 0.05))
"""The height and thickness of each scan line: first a thick one, which averages out the most
noise, and then thinner ones that may pass beside glare or damage."""
_APPEARANCES = ((1, 0.5), (1, 0.95), (-1, 0.5), (-1, 0.95))
"""Dark bars or light ones, and their blur in modules; the commonest first."""
_FIRST_LIMIT, _LAST_LIMIT, _LIMIT_STEP = 0.2, 0.02, 0.006
"""The highest cost of a placement that is fitted. It falls with each fit that fails, so that a
picture of mere stripes ends soon."""
_SLACK = 0.08  # by how much a placement's cost may trail its patch's best and still be fitted
_LEAST_MARGIN, _PRICE_OF_STRAIN = 15, 9
"""The log odds that put a reading beyond doubt, and the more for each unit of strain: digits that
are hidden can pass for others in odd light."""
_WORST_FLAW = 0.42  # a digit that fits worse than this may be a scratch or a highlight
_NONE = (
    "no UPC-A or EAN-13 barcode could be read",
    "take the whole symbol, closer and in focus, with the space at both its ends",
)


@dataclass(frozen=True, eq=False, repr=False)
class Barcode(Numbered):
    """A symbol that was read."""

    ends: Array
    """(x, y) where the scan line enters the first guard, and where it leaves the last."""
    seen: Array
    """The ink along that line, from 0 to 1, straightened to four samples a module."""

    @property
    def finding(self) -> Finding:
        return Barcodes((self,)).finding


@dataclass(frozen=True, eq=False, repr=False)
class Barcodes(Encoded):
    """The symbols of one picture, indexed and iterated as a list is."""

    barcodes: tuple[Barcode, ...]

    formats = Barcode.formats

    def __len__(self) -> int:
        return len(self.barcodes)

    def __iter__(self) -> Iterator[Barcode]:
        return iter(self.barcodes)

    @overload
    def __getitem__(self, key: int) -> Barcode: ...
    @overload
    def __getitem__(self, key: slice) -> Self: ...
    def __getitem__(self, key: int | slice) -> Barcode | Self:
        return type(self)(self.barcodes[key]) if isinstance(key, slice) else self.barcodes[key]

    @property
    def table(self) -> Table:
        rows = [barcode.table for barcode in self]
        return Table.concatenate(rows) if rows else Table({"name": [], "digits": [], "bits": []})

    def content(self, form: str) -> Content:
        return SequenceSet.of((barcode.record for barcode in self), BITS)

    @property
    def finding(self) -> Finding:
        """Each scan line, with a dot where reading starts; and the first's ink above its bits."""
        if not self.barcodes:
            return Finding("none")
        caption = ", ".join(f"{barcode.symbology} {barcode.digits}" for barcode in self)
        lines, first = [barcode.ends for barcode in self], self[0]
        strips = 1 - first.seen.clip(0, 1), 1 - upc_bits(first.digits).repeat(RATE)
        return Finding(caption, lines, np.array(lines)[:, 0], strips=strips)


def _barcode(name: str, line: ScanLine, fit: BarFit) -> Barcode | None:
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
    """What each scan line reads, if anything."""
    levels, limit = pyramid(picture.grey), _FIRST_LIMIT
    for patch in find_patches(levels, patches):
        cheapest = np.inf
        for band in _BANDS:
            line = scan(levels, patch, *band)
            signal = standardised(line.profile)
            for sign, blur in _APPEARANCES:
                placement = place_symbol(-sign * signal, blur)
                cheapest = min(cheapest, placement.cost)
                if placement.cost < min(limit, cheapest + _SLACK):
                    fit = fit_bars(-sign * line.profile, placement)
                    if fit and (found := _barcode(picture.name, line, fit)):
                        yield found
                        break
                    limit = max(limit - _LIMIT_STEP, _LAST_LIMIT)
            if cheapest > limit:
                break


def read_upc(picture: PictureLike) -> Barcode:
    """The UPC-A or EAN-13 symbol in a picture; of several, the most prominent.

    Raises `DataError` unless the number is beyond doubt.
    """
    if found := next(_barcodes(read_picture(picture), _PATCHES), None):
        return found
    raise DataError(*_NONE)


def read_upcs(picture: PictureLike) -> Barcodes:
    """Each different number in a picture, named `stem`, `stem.2` and so on. `DataError` if none."""
    numbers: dict[str, Barcode] = {}
    for found in _barcodes(read_picture(picture), _PATCHES_FOR_ALL):
        name = f"{found.name}.{len(numbers) + 1}" if numbers else found.name
        numbers.setdefault(found.digits, replace(found, name=name))
    if not numbers:
        raise DataError(*_NONE)
    return Barcodes(tuple(numbers.values()))
