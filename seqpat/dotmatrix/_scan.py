"""Look at every cell: a diagonal to a lane, four registers of lanes to a pass.

Sliding a window costs two loads, whatever its length. The sums may wrap, so that 8-bit lanes
serve nearly every filter: a sum that rises to the threshold must land within one `step` above
it, and that shows even modulo 256. A false alarm costs only a call to `follow`.

Most filters on DNA are far above chance, and need less. One load scores two letters, and one sum
over a few more cells than a window bounds eight windows: that is a quarter of the loads.
"""

from typing import Any, NamedTuple

from seqpat.compute import simd
from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import at, lanes, load, put
from seqpat.core import Array
from seqpat.dotmatrix._follow import follow, is_full, window_score
from seqpat.dotmatrix.comparison import Plane, Sink
from seqpat.dotmatrix.views import PADDING

_REGISTERS = 4  # they share the load of A's symbol
MOST_LANES = _REGISTERS * simd.REGISTER_BYTES
_BLOCK = 128  # rows between two looks at the alarms
_LONG_ANSWER = 8 * _BLOCK  # where alarms never cease, it is cheaper than many short ones
GROUP, RING = 8, 32  # windows that share a bound, and the most groups of cells in one


class Bound(NamedTuple):
    """`scores[pairs[i], j]` is at least the identities of a[i : i + 2] with b[j : j + 2]."""

    pairs: Array
    scores: Array
    groups: int
    """Of cells, that cover a group of windows. Zero if there is no bound."""


@piece
def _slide(plane: Plane, profile: Array | None, sums: Any, i: int, j: int, sign: int) -> Any:
    """Add or take off the scores of a[i] against b[j], b[j + 1], ..."""
    if profile is None:
        same = load(plane.b, j, simd.convert(sums, plane.b)) == at(plane.a, i)
        return simd.select(same, sums + sign, sums)
    return sums + load(profile, at(plane.a, i) * len(plane.b) + j, sums) * sign


@piece
def _count_on(bound: Bound, ring: Array, counts: Any, group: int, first: int, diagonal: int) -> Any:
    """Remember the counts, and add those of this group of cells from row `first` on."""
    simd.store(ring, (group & (RING - 1)) * lanes(counts), counts)
    for k in range(0, GROUP, 2):
        i = first + group * GROUP + k
        row = at(bound.pairs, i) * bound.scores.shape[1]
        counts += load(bound.scores, row + i + diagonal, counts)
    return counts


@piece
def _answer(
    plane: Plane, table: Array | None, sink: Sink, diagonal: int, i: int, stop: int, end: int
) -> int:
    """Follow an alarm until the sum is under the threshold: only then can it rise to it again."""
    stride = _BLOCK
    while i < stop:
        i = follow(plane, table, sink, diagonal, i, stop)
        if i < end and window_score(plane, table, i, i + diagonal) >= plane.threshold:
            stop, stride = min(i + stride, end), 2 * stride
    return i


@bare_kernel
def scan(
    plane: Plane,
    table: Array | None,
    sink: Sink,
    profile: Array | None,
    step: int,
    bound: Bound,
    ring: Array,
    excess: Array,
    done: Array,
) -> None:
    """Fill the sink. `profile[s, j]` scores symbol s against b[j].

    The last three are scratch for each lane. The unsigned type of `ring` and `excess` is the sums'.
    """
    zero, window = simd.wide(excess, _REGISTERS), plane.window
    b_last = len(plane.b) - PADDING - window + 1
    for diagonal in range(PADDING - sink.last + 1, b_last - sink.first, lanes(zero)):
        first = max(sink.first, PADDING - diagonal - lanes(zero) + 1)
        last = min(sink.last, b_last - diagonal)
        for k in range(lanes(zero)):
            put(done, k, 0)
        sums = zero - plane.threshold
        least = ~zero if plane.threshold > 0 else zero
        if bound.groups:
            for group in range(bound.groups - 1):
                sums = _count_on(bound, ring, sums, group, first, diagonal)
        else:
            for i in range(first, first + window - 1):
                sums = _slide(plane, profile, sums, i, i + diagonal, 1)
                least = simd.minimum(least, sums)
        for block in range(first, last, _BLOCK):
            stop = min(block + _BLOCK, last)
            if bound.groups:
                most = zero
                for group in range((block - first) // GROUP, (stop - first - 1) // GROUP + 1):
                    sums = _count_on(bound, ring, sums, group + bound.groups - 1, first, diagonal)
                    before = load(ring, (group & (RING - 1)) * lanes(zero), zero)
                    most = simd.maximum(most, sums - before)
                least = simd.select(most >= plane.threshold, zero, ~zero)
            else:
                for i in range(block, stop):
                    enters = i + window - 1
                    sums = _slide(plane, profile, sums, enters, enters + diagonal, 1)
                    least = simd.minimum(least, sums)
                    sums = _slide(plane, profile, sums, i, i + diagonal, -1)
            if simd.anywhere(least < step):
                simd.store(excess, 0, least)
                for part in range(0, lanes(zero), lanes(excess)):
                    alarms = simd.bits(load(excess, part, excess) < step)
                    while alarms:
                        k = part + simd.trailing_zeros(alarms)
                        alarms = simd.without_lowest(alarms)
                        row, soon = max(block, at(done, k)), block - at(done, k) < _BLOCK
                        until = min(stop + _LONG_ANSWER, last) if soon and row < stop else stop
                        put(done, k, _answer(plane, table, sink, diagonal + k, row, until, last))
                if is_full(sink):
                    return
            least = ~zero
