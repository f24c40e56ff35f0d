"""Which words to keep, where a method has no room for all: the linked ones, then the commonest.

A sparse count of pairs is cheap at any size. It tests nothing; it only keeps a rare word that
plainly goes with another from being crowded out by common ones that go with nothing.
"""

import math
from typing import Any

import numpy as np

from seqpat.core import Array

_CHANCE = 1e-3  # of bringing forward any word that has no link, so tests need no correction for it


def pair_table(rows: Array, columns: Array, shape: tuple[int, int]) -> Any:
    """How often each pair occurs, among those that lie within the shape."""
    from scipy.sparse import csr_array

    inside = (rows < shape[0]) & (columns < shape[1])
    return csr_array((np.ones(inside.sum()), (rows[inside], columns[inside])), shape)


def linked_first(table: Any, counts: Array) -> Array:
    """The words of the table's rows, in the order in which to keep them."""
    cells = table.tocoo()
    margins = table.sum(axis=1)[cells.row] * table.sum(axis=0)[cells.col]
    ratios = np.maximum(cells.data * cells.data.sum() / margins, 1)
    evidence = cells.data * (np.log(ratios) - 1 + 1 / ratios)  # Chernoff's bound, in nats
    plain, best = evidence > math.log(math.prod(table.shape) / _CHANCE), np.zeros(len(counts))
    np.maximum.at(best, cells.row[plain], evidence[plain])
    return np.lexsort((-counts, -best))


def neighbour_table(numbers: Array, kinds: int, distances: range) -> Any:
    """How often two words lie these distances apart, in either order."""
    shape = kinds, kinds
    table: Any = sum(pair_table(numbers[:-apart], numbers[apart:], shape) for apart in distances)
    return table + table.T
