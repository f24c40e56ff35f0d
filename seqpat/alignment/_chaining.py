"""The recurrence that joins anchors into chains."""

from typing import NamedTuple

from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.scalars import signed
from seqpat.compute.simd import at, leading_zeros, put
from seqpat.core import Array

_BAND_BITS = 6  # diagonals are listed in bands of 64
_IN_BAND, _IN_ORDER = 3, 12  # how many anchors are tried in each of three bands, and just before
_LONG_INDEL, _DEAREST = 256, 80  # symbols that cost one more beyond the logarithm, up to so much
_FREE_BITS = 8  # of a distance along a diagonal, which cost nothing


class Boxes(NamedTuple):
    """Anchors in order of their starts in a."""

    corners: Array
    """Rows of the starts in a and b, and then of the ends."""
    weights: Array
    groups: Array
    max_gaps: Array
    max_indel: int
    opening: int


@piece
def _bits(value: int) -> int:
    return 64 - signed(leading_zeros(value))


@piece
def _gain(boxes: Boxes, last: int, k: int) -> int:
    """What an anchor adds to a chain that ends in another; far below zero if it cannot."""
    corners, weight = boxes.corners, at(boxes.weights, k)
    in_a = at(corners, 4 * k) - at(corners, 4 * last + 2)
    in_b = at(corners, 4 * k + 1) - at(corners, 4 * last + 3)
    indel, gap, length = (
        abs(in_a - in_b),
        min(in_a, in_b),
        at(corners, 4 * k + 2) - at(corners, 4 * k),
    )
    if (
        indel > boxes.max_indel
        or max(indel, gap) > at(boxes.max_gaps, k)
        or -gap > min(length, at(corners, 4 * last + 2) - at(corners, 4 * last))
        or at(boxes.groups, last) != at(boxes.groups, k)
    ):
        return -1 << 60
    if gap < 0:
        weight = signed(weight * (1 + gap / length))
    cost = boxes.opening + _bits(indel * indel) * 3 // 4 + min(indel // _LONG_INDEL, _DEAREST)
    cost = cost if indel else 0
    return int(weight - cost - _bits(max(gap, 0) >> _FREE_BITS))


@piece
def _better(
    boxes: Boxes, scores: Array, last: int, k: int, best: tuple[int, int]
) -> tuple[int, int]:
    if at(scores, last) + at(boxes.weights, k) <= best[0]:
        return best
    score = at(scores, last) + _gain(boxes, last, k)
    return (score, last) if score > best[0] else best


@bare_kernel
def link(boxes: Boxes, latest: Array, work: Array, chains: Array, totals: Array) -> int:
    """Give each anchor the number of its chain, and each chain its total. Returns their number.

    `latest`, all -1 and a power of two long, keeps the last anchor in each band of diagonals.
    `work` is four rows of scratch.
    """
    scores, before, in_band, peaks = work[0], work[1], work[2], work[3]
    corners, mask = boxes.corners, len(latest) - 1
    leader = highest = signed(0)
    for k in range(len(chains)):
        best = at(boxes.weights, k), signed(-1)
        band = at(corners, 4 * k + 1) - at(corners, 4 * k) >> _BAND_BITS
        if k:  # the best end within reach: mostly the answer, also for a long jump past many
            best = _better(boxes, scores, leader, k, best)
        if best[0] < highest + at(boxes.weights, k):
            for last in range(k - 1, max(k - 1 - _IN_ORDER, -1), -1):
                best = _better(boxes, scores, last, k, best)
            for near in range(band - 1, band + 2):
                last = at(latest, near & mask)
                for _ in range(_IN_BAND):
                    if last < 0:
                        break
                    best, last = _better(boxes, scores, last, k, best), at(in_band, last)
        highest = max(highest, best[0])
        put(scores, k, best[0])
        put(before, k, best[1])
        band = at(corners, 4 * k + 3) - at(corners, 4 * k + 2) >> _BAND_BITS
        put(in_band, k, at(latest, band & mask))
        put(latest, band & mask, k)
        behind = at(corners, 4 * k) - at(corners, 4 * leader + 2) > at(boxes.max_gaps, k)
        if behind or at(scores, k) > at(scores, leader):
            leader = k

    # Of the anchors that follow one, its heir is that which leads to the highest score.
    heirs = in_band
    for k in range(len(chains)):
        peaks[k], heirs[k] = scores[k], -1
    for k in range(len(chains) - 1, -1, -1):
        if before[k] >= 0 and peaks[k] >= peaks[before[k]]:
            peaks[before[k]], heirs[before[k]] = peaks[k], k
    count = 0
    for k in range(len(chains)):
        if before[k] >= 0 and heirs[before[k]] == k:
            chains[k] = chains[before[k]]
        else:
            chains[k], totals[count] = count, peaks[k] - scores[k] + boxes.weights[k]
            count += 1
    return count
