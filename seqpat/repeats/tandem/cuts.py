"""Where to cut a circle so that no array is parted. It is then searched as a line."""

import numpy as np

from seqpat.core import Array, SequenceSet
from seqpat.core.circles import rotated, unrolled
from seqpat.core.intervals import merged
from seqpat.kmers.circles import least_starts
from seqpat.repeats.tandem.calling import Limits, find_calls
from seqpat.repeats.tandem.workspace import FEWEST_COPIES

_REACH = 8  # longest periods in a stretch, so that an array in its middle half shows two copies


def _outside(calls: Array, low: int, high: int) -> int | None:
    """The middle of the longest stretch without a call, or else the best call's edge, if any."""
    starts, ends = merged(calls["start"].clip(low, high), calls["end"].clip(low, high))
    firsts, lasts = np.append(low, ends), np.append(starts, high)
    widest = np.argmax(lasts - firsts)
    if lasts[widest] > firsts[widest]:
        return int(firsts[widest] + lasts[widest]) // 2
    calls = calls[np.argsort(-calls["score"], kind="stable")]
    edges = np.column_stack([calls["start"], calls["end"]]).ravel().tolist()
    return next((edge for edge in edges if low <= edge <= high), None)


def cuts_between_arrays(sequences: SequenceSet, limits: Limits) -> Array:
    """A start for each record: 0 on a line. A circle that is one array keeps its canonical start.

    A stretch from that start is searched, and a longer one if need be, up to two laps.
    """
    cuts, reach = least_starts(sequences), _REACH * max(limits.longest, 1000)
    left = np.flatnonzero(sequences.circular & (sequences.lengths > 0))
    while len(left):
        circles = sequences.select(left)
        laps = unrolled(rotated(circles, cuts[left]), reach)
        stretches = SequenceSet.of(record[:reach] for record in laps)
        calls, _ = find_calls(stretches, limits, circles.lengths / FEWEST_COPIES)
        owned = np.split(calls, np.searchsorted(calls["start"], stretches.offsets[1:-1]))
        again = 2 * circles.lengths > reach
        for k, (own, length) in enumerate(zip(owned, stretches.lengths.tolist(), strict=True)):
            low = int(stretches.offsets[k]) + length // 4
            if (cut := _outside(own, low, low + length // 2)) is not None:
                cuts[left[k]] = (cuts[left[k]] + cut - stretches.offsets[k]) % circles.lengths[k]
                again[k] = False
        left, reach = left[again], _REACH * reach
    return cuts
