"""Draw a barcode from its digits."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from seqpat.core import Content
from seqpat.encoders.pictures import LARGEST_PICTURE, format_png
from seqpat.encoders.results import Finding
from seqpat.encoders.upc.symbology import (
    GUARDS,
    MODULES,
    PLACES,
    STARTS,
    Numbered,
    upc_bits,
    whole_number,
)
from seqpat.errors import OptionError

MODULE = 4  # pixels; a symbol of the standard size then prints at about 300 dots an inch

_QUIET, _TOP, _BARS, _DROP, _TYPE = 11, 4, 69, 5, 10
"""In modules: the space on each side and above, a bar's height, a guard's extra, a digit's size."""
_WIDTH, _HEIGHT, _BASELINE = MODULES + 2 * _QUIET, _TOP + _BARS + 12, _TOP + _BARS + 8.5
_MILLIMETRES = 0.33  # in a module, at the standard size
_WIDEST = int((LARGEST_PICTURE / (_WIDTH * _HEIGHT)) ** 0.5)


def _marks(number: str) -> tuple[list[tuple[int, int, int]], list[tuple[str, float]]]:
    """Each bar's left, right and bottom, and each printed digit with its centre."""
    digits, centres, long = whole_number(number), STARTS + 3.5, GUARDS
    if len(digits) == 12:  # UPC-A prints its outer digits beside the symbol
        centres, long = np.r_[-5, centres[1:-1], MODULES + 5], np.r_[GUARDS, *PLACES[[0, -1]]]
    else:
        centres = np.r_[-5, centres]
    edges = np.flatnonzero(np.diff(np.pad(upc_bits(digits), 1))).reshape(-1, 2).tolist()
    bars = [(_QUIET + a, _QUIET + b, _TOP + _BARS + _DROP * (a in long)) for a, b in edges]
    return bars, list(zip(digits, (_QUIET + centres).tolist(), strict=True))


def _check(module: int) -> None:
    if not 1 <= module <= _WIDEST:
        raise OptionError(f"`module` is from 1 to {_WIDEST} pixels, not {module}")


def draw_upc(number: str, *, module: int = MODULE) -> Image.Image:
    """The UPC-A or EAN-13 symbol with its digits, at `module` pixels for the narrowest bar.

    `.info["dpi"]` is the resolution at which it prints at the standard size.
    """
    _check(module)
    bars, digits = _marks(number)
    image = Image.new("L", (_WIDTH * module, _HEIGHT * module), 255)
    for left, right, bottom in bars:
        image.paste(0, (left * module, _TOP * module, right * module, bottom * module))
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(_TYPE * module)
    for digit, centre in digits:
        pen.text((centre * module, _BASELINE * module), digit, 0, font, "ms")
    image.info["dpi"] = (25.4 * module / _MILLIMETRES,) * 2
    return image


def upc_svg(number: str) -> str:
    """The same symbol as an SVG file of the standard size."""
    bars, digits = _marks(number)
    size = f'width="{_WIDTH * _MILLIMETRES:g}mm" height="{_HEIGHT * _MILLIMETRES:g}mm"'
    path = "".join(f"M{left} {_TOP}H{right}V{bottom}H{left}z" for left, right, bottom in bars)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {_WIDTH} {_HEIGHT}">',
        f'<rect width="{_WIDTH}" height="{_HEIGHT}" fill="white"/>',
        f'<path d="{path}"/>',
        f'<g font-family="OCR-B, monospace" font-size="{_TYPE}" text-anchor="middle">',
        *(f'<text x="{centre:g}" y="{_BASELINE}">{digit}</text>' for digit, centre in digits),
        "</g></svg>\n",
    ]
    return "\n".join(lines)


@dataclass(frozen=True, eq=False, repr=False)
class BarcodeDrawing(Numbered):
    """A number's symbol, to be written as bits or as a picture."""

    module: int

    formats = (*Numbered.formats, "png", "svg")

    @property
    def finding(self) -> Finding:
        return Finding(f"{self.symbology} {self.digits}")

    def content(self, form: str) -> Content:
        if form == "png":
            return format_png(draw_upc(self.digits, module=self.module))
        return [upc_svg(self.digits)] if form == "svg" else self.record

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, Any]:
        return {"image/png": self.content("png")}


def make_upc(number: str, *, module: int = MODULE) -> BarcodeDrawing:
    """The symbol of `draw_upc` and `upc_svg` as a result, named by its digits."""
    digits = whole_number(number)
    _check(module)
    return BarcodeDrawing(digits, digits, module)
