"""Cyclic alignment of two rings of angles, with a different starting point in each lane.

An angle is a byte, so that subtraction wraps as angles do. The table holds differences between
neighbouring scores, which also fit a byte (Suzuki and Kasahara 2018).
"""

from typing import Any

import numpy as np

from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import (
    REGISTER_BYTES,
    aligned,
    at,
    convert,
    lanes,
    largest,
    load,
    maximum,
    minimum,
    splat,
    store,
    sub_saturating,
)
from seqpat.core import Array
from seqpat.distance.base import Tile


@piece
def _fill_gains(a: Array, b: Array, reward: int, gains: Array, sums: Array) -> None:
    """What pairing each point of a with each of b saves over two gaps. Each row comes twice."""
    angles, points = a.shape
    zero = splat(gains, 0)
    for i in range(points):
        for j in range(0, points, lanes(zero)):
            cost = convert(zero, sums)
            for k in range(angles):
                turn = load(b, k * points + j, zero) - at(a, k * points + i)
                cost += convert(minimum(turn, zero - turn), sums)
            gain = sub_saturating(splat(cost, reward), cost >> 3)
            store(gains, 2 * points * i + j, gain)
            store(gains, 2 * points * i + points + j, gain)


@piece
def _cell(gain: Any, from_above: Any, from_left: Any) -> tuple[Any, Any]:
    """The rises to a cell from its left and from above, given those to these from its diagonal."""
    rise = maximum(maximum(gain, from_above), from_left)
    return rise - from_left, rise - from_above


@piece
def _best_gain(gains: Array, points: int, row: Array, sums: Array) -> int:
    zero, best = splat(gains, 0), 0
    count = lanes(zero)
    for start in range(0, points, count):
        for j in range(points):
            store(row, j * count, zero)
        total = convert(zero, sums)
        for i in range(0, points, 4):  # four rows a pass, so that no cell waits for the last
            down0 = down1 = down2 = down3 = zero
            for j in range(points):
                place, across = 2 * points * i + start + j, load(row, j * count, zero)
                across, down0 = _cell(load(gains, place, zero), across, down0)
                across, down1 = _cell(load(gains, place + 2 * points, zero), across, down1)
                across, down2 = _cell(load(gains, place + 4 * points, zero), across, down2)
                across, down3 = _cell(load(gains, place + 6 * points, zero), across, down3)
                store(row, j * count, across)
            for down in (down0, down1, down2, down3):
                total += convert(down, sums)
        best = max(best, int(largest(total)))
    return best


@bare_kernel
def _fill(
    a: Array, b: Array, tile: Tile, reward: int, gains: Array, row: Array, sums: Array, out: Array
) -> None:
    for r in range(len(tile.rows)):
        for c in range(tile.skipped[r], len(tile.columns)):
            for image in range(2):
                _fill_gains(a[tile.rows[r], 0], b[tile.columns[c], image], reward, gains, sums)
                out[r, c] = max(out[r, c], _best_gain(gains, a.shape[3], row, sums))


def best_gains(a: Array, b: Array, tile: Tile, reward: int) -> Array:
    """The most that aligning each pair gains, over all starts and both mirror images.

    `a` and `b` are indexed by record, mirror image, angle and point; the points number a multiple
    of 64. Pairing two gains `reward`, less an eighth of the differences of their angles.
    """
    points, out = a.shape[3], np.zeros((len(tile.rows), len(tile.columns)))
    gains, row = aligned(2 * points**2, np.uint8), aligned(points * REGISTER_BYTES, np.uint8)
    tile = Tile(*(np.array(part, np.int64) for part in tile))
    _fill(a, b, tile, reward, gains, row, np.empty(0, np.uint16), out)
    return out
