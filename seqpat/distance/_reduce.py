"""Kernels that put a tile of distances in its place, or keep the least of each row."""

import numpy as np

from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import anywhere, at, lanes, load, put
from seqpat.core import Array
from seqpat.distance.base import Tile, TopK

_BLOCK = 32  # rows that are mirrored together, so that the cache holds a line of each


@bare_kernel
def place(values: Array, tile: Tile, mirrored: bool, out: Array) -> int:
    """Copy a tile into the matrix, and its mirror image too. Gives the number of NaNs."""
    height, width, size = len(tile.rows), len(tile.columns), out.shape[1]
    missing = 0
    for row in range(height):
        start = at(tile.rows, row) * size
        for column in range(at(tile.skipped, row), width):
            value = at(values, row * width + column)
            put(out, start + at(tile.columns, column), value)
            missing += np.isnan(value)
    for top in range(0, height if mirrored else 0, _BLOCK):
        for column in range(width):
            start = at(tile.columns, column) * size
            for row in range(top, min(top + _BLOCK, height)):
                if column >= at(tile.skipped, row):
                    put(out, start + at(tile.rows, row), at(values, row * width + column))
    return missing


@piece
def _precedes(value: float, record: int, best: TopK, place: int) -> bool:
    distances, records = best
    held = at(distances, place)
    return bool(value < held or (value == held and record < at(records, place)))


@piece
def _offer(value: float, record: int, best: TopK, row: int) -> None:
    """Insert into a row that is sorted by distance and then by record, if it belongs there."""
    distances, records = best
    first = row * distances.shape[1]
    place = first + distances.shape[1] - 1
    if _precedes(value, record, best, place):
        while place > first and _precedes(value, record, best, place - 1):
            put(distances, place, at(distances, place - 1))
            put(records, place, at(records, place - 1))
            place -= 1
        put(distances, place, value)
        put(records, place, record)


@bare_kernel
def keep_least(values: Array, columns: Array, best: TopK) -> None:
    """Offer each row's values to that row of `best`."""
    width, count = len(columns), best.distances.shape[1]
    for row in range(len(values)):
        for left in range(0, width, lanes(values)):
            right, worst = left + lanes(values), at(best.distances, (row + 1) * count - 1)
            if right > width or anywhere(load(values, row * width + left, values) <= worst):
                for column in range(left, min(right, width)):
                    _offer(at(values, row * width + column), at(columns, column), best, row)


@bare_kernel
def merge_least(found: TopK, rows: Array, best: TopK) -> None:
    """Offer the rows of one list to these rows of another."""
    distances, records = found
    for row in range(len(rows)):
        for place in range(row * distances.shape[1], (row + 1) * distances.shape[1]):
            _offer(at(distances, place), at(records, place), best, at(rows, row))
