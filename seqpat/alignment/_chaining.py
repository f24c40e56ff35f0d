"""The sweep that joins anchors into chains."""

from seqpat.compute.jit import bare_kernel
from seqpat.core import Array

_INDEL_WEIGHT = 4  # against a symbol between two anchors, since indels are the rarer change


@bare_kernel
def link(
    anchors: Array,
    bands: Array,
    groups: Array,
    max_gaps: Array,
    max_indel: int,
    latest: Array,
    firsts: Array,
) -> None:
    """Give each anchor, in order of a, the first anchor of its chain, or -1 if it is dropped.

    `latest`, all -1, keeps the last anchor in each band of diagonals until another follows it.
    """
    for k in range(len(anchors)):
        a, b, length = anchors[k, 0], anchors[k, 1], anchors[k, 2]
        best, least, overlap = -1, 1 << 62, 0
        for band in range(bands[k] - 1, bands[k] + 2):
            last = latest[band]
            if last >= 0 and groups[last] == groups[k]:
                in_a = a - anchors[last, 0] - anchors[last, 2]
                in_b = b - anchors[last, 1] - anchors[last, 2]
                indel, gap = abs(in_a - in_b), min(in_a, in_b)
                cost = _INDEL_WEIGHT * indel + max(gap, 0)
                if indel <= max_indel and max(indel, gap) <= max_gaps[k] and cost < least:
                    best, least, overlap = last, cost, max(-gap, 0)
        firsts[k] = k if best < 0 else -1 if overlap > length else firsts[best]
        if firsts[k] >= 0:
            anchors[k, 0], anchors[k, 1], anchors[k, 2] = a + overlap, b + overlap, length - overlap
            if best >= 0:
                latest[bands[best]] = -1
            latest[bands[k]] = k
