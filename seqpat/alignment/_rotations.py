"""The best rotation of b, by branch and bound (Marzal and Barrachina 2000).

One sweep in which paths may start at any of a block of rotations gives each of them an upper
bound. The block with the highest bound is divided until that bound is a single rotation's score.

If a is a circle too, a gap may run across its beginning. A path may then start in a vertical gap
whose opening is `waived`, as long as it pays for one at its end.
"""

import numpy as np

from seqpat.alignment._pairs import fill
from seqpat.alignment._sweep import start
from seqpat.alignment.scheme import NEVER, Scheme
from seqpat.compute.jit import kernel, piece
from seqpat.compute.simd import at, put
from seqpat.core import Array

_UNEVEN = 24  # with a smaller block or difference in length, a second, tilted sweep is not tried


@piece
def _tighten(scheme: Scheme, a: Array, turns: Array, bounds: Array, tilt: int, waived: int) -> None:
    """Lower the bounds of a block of rotations, given the symbols that they run over.

    A path may start at one rotation and end at another, and so take too few or too many symbols.
    It is charged `tilt` for each symbol too few, which cancels for the paths that count.
    """
    length = len(turns) - len(bounds) + 1
    borders = start(scheme, len(turns), 1, len(bounds))
    for r in range(len(bounds) if tilt or waived else 0):
        put(borders.scores, 2 * r, -tilt * r)
        put(borders.scores, 2 * r + 1, waived - tilt * r - scheme.opening)
    best = fill(scheme, a, turns, borders, scheme.tallest).score
    if waived and len(bounds) == 1:  # no bound, but the better of the two kinds of path
        closed = at(borders.scores, 2 * length + 1) + scheme.extension
        plain = fill(scheme, a, turns, start(scheme, length, 1, 1), scheme.tallest).score
        put(borders.scores, 2 * length, max(closed, plain))
    for r in range(len(bounds)):
        own = best if scheme.free_b else at(borders.scores, 2 * (r + length)) + tilt * r
        put(bounds, r, min(own, at(bounds, r)))


@kernel
def refine(scheme: Scheme, a: Array, doubled: Array, waived: int, state: Array, steps: int) -> int:
    """Take some steps. Returns the best rotation once it is proven, and -1 until then.

    `state` starts as zeros and has two rows with a place for each rotation: its bound, and the
    size of the block that gave it.
    """
    bounds, blocks, length = state[0], state[1], len(doubled) // 2
    excess = length - len(a)
    tilt = scheme.extension if excess > 0 else -scheme.extension - scheme.match
    if not at(blocks, 0):
        bounds[:], blocks[:] = -NEVER, -NEVER
    for _ in range(steps):
        chosen, best, size, finest = 0, at(bounds, 0), at(blocks, 0), at(blocks, 0)
        for r in range(1, len(bounds)):
            finest = min(finest, at(blocks, r))
            if at(bounds, r) > best or (at(bounds, r) == best and at(blocks, r) < size):
                chosen, best, size = r, at(bounds, r), at(blocks, r)
        if size == 1:
            return chosen
        if size == -NEVER:
            size = 1 << int(np.ceil(np.log2(len(bounds))))
        else:  # between close relatives the first guess is right, and proves itself
            size = max(size // 4, 1) if finest == 1 else 1
        low = chosen // size * size
        high = min(low + size, len(bounds))
        turns = doubled[low : high - 1 + length]
        tilted = size > _UNEVEN and abs(excess) > _UNEVEN and not scheme.free_b
        for attempt in range(1 + tilted):
            _tighten(scheme, a, turns, bounds[low:high], attempt * tilt, waived)
        for r in range(low, high):
            put(blocks, r, min(size, at(blocks, r)))
    return -1


@kernel
def rotations(
    scheme: Scheme, a: Array, doubled: Array, ranges: Array, waived: int, out: Array
) -> None:
    """The best score and its rotation for each pair. Each range of b is followed by its copy."""
    for k in range(len(ranges)):
        origin, length = ranges[k, 2], ranges[k, 3] - ranges[k, 2]
        x, y = a[ranges[k, 0] : ranges[k, 1]], doubled[origin : origin + 2 * length]
        state = np.zeros((2, length), np.int64)
        chosen = refine(scheme, x, y, waived, state, 3 * length + 3)
        out[k, 0], out[k, 1] = state[0, chosen], chosen
