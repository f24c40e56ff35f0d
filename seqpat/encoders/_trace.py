"""Walk around a blob, and along a curve, in Freeman's steps."""

import numpy as np

from seqpat.compute.jit import kernel
from seqpat.core import Array

_FIRST_ROOM = 1024
"""Steps. The room doubles whenever an outline fills it."""
_TIE = 1e-9
"""Steps that end this nearly as close are tied, so that rounding does not choose between them."""


@kernel
def trace(mask: Array, start: int, offsets: Array) -> Array:
    """The steps clockwise around a blob with an empty margin, from its first pixel.

    `mask` is flat, and `offsets` says how far each direction moves in it. The walk keeps the
    backdrop on its left, and ends when it would repeat its first step from its first pixel.
    """
    directions = len(offsets)
    codes, count = np.empty(_FIRST_ROOM, np.uint8), 0
    place, heading = start, 0
    while True:
        heading = (heading + directions // 4) % directions
        for _ in range(directions):
            if mask[place + offsets[heading]]:
                break
            heading = (heading + directions - 1) % directions
        else:
            return codes[:0]
        if count and place == start and heading == codes[0]:
            return codes[:count]
        if count == len(codes):
            shorter, codes = codes, np.empty(2 * count, np.uint8)
            for k in range(count):
                codes[k] = shorter[k]
        codes[count] = heading
        place, count = place + offsets[heading], count + 1


@kernel
def follow(targets: Array, steps: Array, codes: Array) -> None:
    """From zero, take the step that ends nearest to each target, so that errors never add up."""
    place = 0j
    for k in range(len(targets)):
        best = 0
        for code in range(1, len(steps)):
            if abs(place + steps[code] - targets[k]) < abs(place + steps[best] - targets[k]) - _TIE:
                best = code
        codes[k] = best
        place += steps[best]
