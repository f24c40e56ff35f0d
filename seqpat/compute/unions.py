"""Union and find, for kernels."""

from typing import Any

from seqpat.compute.jit import piece


@piece
def root(parents: Any, k: int) -> int:
    """That of an item's tree. The way there is halved for the next time."""
    while parents[k] != k:
        parents[k] = parents[parents[k]]
        k = parents[k]
    return k
