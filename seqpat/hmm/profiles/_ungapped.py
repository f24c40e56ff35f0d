"""The best ungapped segment of many profiles at once, in thirds of a bit.

A lane holds `DEPTH` match states of one profile, and a diagonal runs down a lane and on into the
next (Farrar 2007). So profiles of any lengths fill a register, whose cells never leave the CPU.
Zero is stored as -128, which makes saturation the floor.
"""

import numpy as np

from seqpat.compute.jit import bare_kernel
from seqpat.compute.simd import (
    add_saturating,
    at,
    bits,
    lane,
    lanes,
    load,
    maximum,
    put,
    shift_in,
    splat,
    trailing_zeros,
    without_lowest,
)
from seqpat.core import Array
from seqpat.hmm.profiles.panels import DEPTH, PANEL, ZERO


@bare_kernel
def best_segments(
    panels: Array,
    first: int,
    owners: Array,
    least: Array,
    codes: Array,
    stretches: Array,
    carried: Array,
    out: Array,
) -> None:
    """Raise `out[stretch, owner]` to each lane's best score, where that is above the least.

    `owners` and `least` are those of the lanes from `first` on. A stretch is a row of its start,
    its end, what it adds to the least, and whether it goes on from the one before. `carried` has
    room for all their symbols, and starts at zero.
    """
    count, zero, symbols = lanes(panels), splat(panels, ZERO), panels.shape[1]
    for own in range(0, len(owners), count):
        table = (first + own) // PANEL * symbols * DEPTH * PANEL + (first + own) % PANEL
        h0 = h1 = h2 = h3 = h4 = h5 = h6 = h7 = zero
        place = 0
        for k in range(len(stretches)):
            if not stretches[k, 3]:
                h0 = h1 = h2 = h3 = h4 = h5 = h6 = h7 = zero
            best = zero
            for i in range(stretches[k, 0], stretches[k, 1]):
                row = table + np.intp(at(codes, i)) * DEPTH * PANEL
                entering = shift_in(h7, at(carried, place), 1)
                put(carried, place, lane(h7, count - 1))
                place += 1
                h7 = add_saturating(h6, load(panels, row + 7 * PANEL, zero))
                h6 = add_saturating(h5, load(panels, row + 6 * PANEL, zero))
                h5 = add_saturating(h4, load(panels, row + 5 * PANEL, zero))
                h4 = add_saturating(h3, load(panels, row + 4 * PANEL, zero))
                h3 = add_saturating(h2, load(panels, row + 3 * PANEL, zero))
                h2 = add_saturating(h1, load(panels, row + 2 * PANEL, zero))
                h1 = add_saturating(h0, load(panels, row + PANEL, zero))
                h0 = add_saturating(entering, load(panels, row, zero))
                low = maximum(maximum(h0, h1), maximum(h2, h3))
                best = maximum(best, maximum(low, maximum(maximum(h4, h5), maximum(h6, h7))))
            passing = bits(best > add_saturating(load(least, own, zero), stretches[k, 2]))
            while passing:
                j, passing = trailing_zeros(passing), without_lowest(passing)
                cell = k * out.shape[1] + at(owners, own + j)
                put(out, cell, max(at(out, cell), lane(best, j) - ZERO))
