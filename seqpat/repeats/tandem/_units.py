"""Find the higher order that a tandem array's unit may have."""

import numpy as np

from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import at
from seqpat.core import Array

_PROBES, _PROBE = 96, 64  # their most, and their length: the cost does not grow with the array
_CLOSER = 3  # times fewer differences than from the consensus, which chance does not give
_FEWEST_DIFFERENCES = 2  # expected in a probe; in a purer array, any distance would do
_FEWEST_VOTES, _VOTING_PART = 3, 6  # a sixth of the probes, as only a part may have the order
_NEARLY_MOST = 0.75  # of the best distance's votes, which may go to a multiple of the order


@piece
def _differences(text: Array, i: int, j: int, length: int) -> int:
    count = np.int32(0)
    for k in range(length):
        count = np.int32(count + (at(text, i + k) != at(text, j + k)))
    return int(count)


@bare_kernel
def higher_orders(text: Array, calls: Array, votes: Array, out: Array) -> None:
    """The distance at which each array resembles itself far more than its consensus, or 0.

    Probes spread over the array vote for each distance at which they recur with under a third of
    the differences. Copies that diverged independently never do. A distance is longer than one
    and a half units, and fits in the array three times. `votes` is scratch by distance.
    """
    for row, call in enumerate(calls):
        length, shortest = call.end - call.start, call.period * 3 // 2 + 1
        longest, probe = min(length // 3, len(votes) - 1), min(_PROBE, length // 3)
        usual, out[row] = (1 - call.identity) * probe, 0
        if usual < _FEWEST_DIFFERENCES or longest < shortest:
            continue
        room = length - longest - probe
        probes = min(_PROBES, room // probe + 2)
        most = 0
        for distance in range(shortest, longest + 1):
            votes[distance] = 0
            for k in range(probes):
                i = call.start + k * room // (probes - 1)
                votes[distance] += _CLOSER * _differences(text, i, i + distance, probe) < usual
            most = max(most, votes[distance])
        if most >= max(_FEWEST_VOTES, probes // _VOTING_PART):
            out[row] = shortest
            while votes[out[row]] < _NEARLY_MOST * most:
                out[row] += 1
