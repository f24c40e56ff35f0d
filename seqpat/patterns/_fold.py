"""What the vector filters share: a padded copy of the text, and a list of what passed."""

from collections.abc import Callable
from typing import Any

import numpy as np

from seqpat.compute.jit import piece
from seqpat.compute.simd import at, put
from seqpat.core import Array
from seqpat.patterns.haystack import require_room
from seqpat.patterns.symbol_sets import CLASSES


@piece
def fold(codes: Array, start: int, out: Array) -> None:
    """Copy the classes of the codes from `start` on. Beyond the text, `out` stays as it is."""
    for k in range(max(0, -start), min(len(out), len(codes) - start)):
        put(out, k, at(codes, start + k) & CLASSES - 1)


@piece
def append(out: Array, count: int, row: Any) -> int:
    """Write a row if there is room, and count it in any case."""
    if count < len(out):
        for k in range(len(row)):
            put(out, count * len(row) + k, row[k])
    return count + 1


def listed(fill: Callable[[Array], int], width: int) -> Array:
    """The columns of the rows that a kernel appends. If they overflow, it is run again."""
    out = np.empty((1 << 15, width), np.int64)
    if (count := fill(out)) > len(out):
        require_room(count)
        fill(out := np.empty((count, width), np.int64))
    return out[:count].T.copy()
