"""Describe a tandem array's unit: its canonical form, and the higher order that it may have."""

import numpy as np

from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import at
from seqpat.core import Array

_PROBES, _PROBE = 96, 64


@bare_kernel
def least_rotations(pool: Array, starts: Array, periods: Array, out: Array) -> None:
    """Where each unit's first rotation in code order begins. Two rivals race, in linear time."""
    for row in range(len(out)):
        start, period = starts[row], periods[row]
        first, second, agreed = 0, 1, 0
        while second < period and agreed < period:
            x, y = pool[start + (first + agreed) % period], pool[start + (second + agreed) % period]
            if x == y:
                agreed += 1
            elif x < y:
                second, agreed = second + agreed + 1, 0
            else:
                first = max(first + agreed + 1, second)
                second, agreed = first + 1, 0
        out[row] = first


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
    the differences. Copies that diverged independently never do. `votes` is scratch by distance.
    """
    for row, call in enumerate(calls):
        length, shortest = call.end - call.start, call.period * 3 // 2 + 1
        longest, probe = min(length // 3, len(votes) - 1), min(_PROBE, length // 3)
        usual, out[row] = (1 - call.identity) * probe, 0
        if usual < 2 or longest < shortest:
            continue
        room = length - longest - probe
        probes = min(_PROBES, room // probe + 2)
        most = 0
        for distance in range(shortest, longest + 1):
            votes[distance] = 0
            for k in range(probes):
                i = call.start + k * room // (probes - 1)
                votes[distance] += 3 * _differences(text, i, i + distance, probe) < usual
            most = max(most, votes[distance])
        if most >= max(3, probes // 6):
            out[row] = shortest
            while votes[out[row]] < 0.75 * most:
                out[row] += 1
