"""Draw a barcode from its digits."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from seqpat.encoders.pictures import LARGEST_PICTURE
from seqpat.encoders.upc.symbology import GUARDS, MODULES, PLACES, STARTS, upc_bits, whole_number
from seqpat.errors import OptionError

QUIET, TOP, BARS = 11, 4, 69
"""In modules: the space on each side, the space above, and the height of a bar."""
_WIDTH, _HEIGHT, _DROP = MODULES + 2 * QUIET, TOP + BARS + 12, 5
_MILLIMETRES = 0.33  # in a module, at the standard size
_WIDEST = int((LARGEST_PICTURE / (_WIDTH * _HEIGHT)) ** 0.5)


def draw_upc(number: str, *, module: int = 4) -> Image.Image:
    """The UPC-A or EAN-13 symbol with its digits, at `module` pixels for the narrowest bar.

    `.info["dpi"]` is the resolution at which it prints at the standard size.
    """
    if not 1 <= module <= _WIDEST:
        raise OptionError(f"--module is from 1 to {_WIDEST} pixels, not {module}")
    digits, centres, long = whole_number(number), STARTS + 3.5, GUARDS
    if len(digits) == 12:  # UPC-A prints its outer digits beside the symbol
        centres, long = np.r_[-5, centres[1:-1], MODULES + 5], np.r_[GUARDS, *PLACES[[0, -1]]]
    else:
        centres = np.r_[-5, centres]
    ink, bits = np.zeros((_HEIGHT, _WIDTH), np.uint8), upc_bits(digits)
    ink[TOP : TOP + BARS, QUIET:-QUIET] = bits
    ink[TOP + BARS : TOP + BARS + _DROP, QUIET + long] = bits[long]
    image = Image.fromarray(255 - 255 * ink.repeat(module, axis=0).repeat(module, axis=1))
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(10 * module)
    for digit, centre in zip(digits, centres, strict=True):
        pen.text(((QUIET + centre) * module, (TOP + BARS + 8.5) * module), digit, 0, font, "ms")
    image.info["dpi"] = (25.4 * module / _MILLIMETRES,) * 2
    return image
