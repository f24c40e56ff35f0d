"""k-medoids by eager swaps (FasterPAM: Schubert and Rousseeuw 2021), O(n) for each candidate."""

from typing import NamedTuple

import numpy as np

from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import at, put
from seqpat.core import Array


class Assignment(NamedTuple):
    """Each record's nearest medoid, and its distances to that one and to the next."""

    nearest: Array
    first: Array
    second: Array


@piece
def _assign(matrix: Array, medoids: Array, out: Assignment) -> None:
    nearest, first, second = out
    for record in range(len(matrix)):
        put(first, record, np.inf)
    for k in range(len(medoids)):
        for record in range(len(matrix)):
            distance, least = at(matrix, at(medoids, k) * len(matrix) + record), at(first, record)
            put(second, record, min(max(distance, least), at(second, record) if k else np.inf))
            if distance < least:
                put(first, record, distance)
                put(nearest, record, k)


@bare_kernel
def swap_pass(matrix: Array, medoids: Array, out: Assignment, changes: Array) -> int:
    """Try each record in place of the medoid that is best spared, and count the swaps."""
    nearest, first, second = out
    _assign(matrix, medoids, out)
    swaps = 0
    for candidate in range(len(matrix)):
        for k in range(len(medoids)):
            put(changes, k, 0.0)
        gain = 0.0
        for record in range(len(matrix)):
            distance, own = at(matrix, candidate * len(matrix) + record), at(nearest, record)
            kept = min(distance, at(first, record))
            gain += at(first, record) - kept
            put(changes, own, at(changes, own) + min(distance, at(second, record)) - kept)
        spared = 0
        for k in range(len(medoids)):
            spared = k if at(changes, k) < at(changes, spared) else spared
        if at(changes, spared) < gain * (1 - 1e-9):
            put(medoids, spared, candidate)
            _assign(matrix, medoids, out)
            swaps += 1
    return swaps
