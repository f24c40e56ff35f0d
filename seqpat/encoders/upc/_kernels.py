"""The loops of the barcode reader."""

import numpy as np

from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import (
    Vector,
    at,
    lanes,
    load,
    maximum,
    minimum,
    multiply_add,
    select,
    splat,
    store,
    wide,
)
from seqpat.core import Array

_GAIN_PENALTY, _OFFSET_PENALTY = 2.0, 0.15
"""Ridge weights that hold a template's gain near 1 and its offset near 0, as in a standardised
signal they should be."""
_REWARD = 0.017
"""For covering stripes; without it a tiny symbol would fit any smooth stretch."""
_WIDTH_CHANGE = 5
"""The most by which neighbouring segments differ, in samples. More would cost too much to win."""


@bare_kernel
def sum_gradients(grey: Array, side: int, sums: Array) -> None:
    """Add each square cell's squared gradients to `sums`: xx - yy, 2xy and xx + yy."""
    for y in range(1, min(len(grey) - 1, side * sums.shape[1])):
        above, row, below = grey[y - 1], grey[y], grey[y + 1]
        for cell in range(sums.shape[2]):
            xx = yy = xy = np.float32(0)
            for x in range(max(1, side * cell), min(side * (cell + 1), len(row) - 1)):
                # Scharr's weights, which favour no direction.
                falling = at(below, x + 1) - at(above, x - 1)
                rising = at(above, x + 1) - at(below, x - 1)
                dx = np.float32(0.3) * (falling + rising) + at(row, x + 1) - at(row, x - 1)
                dy = np.float32(0.3) * (falling - rising) + at(below, x) - at(above, x)
                xx, yy, xy = xx + dx * dx, yy + dy * dy, xy + dx * dy
            sums[0, y // side, cell] += xx - yy
            sums[1, y // side, cell] += 2 * xy
            sums[2, y // side, cell] += xx + yy


@bare_kernel
def grow_patches(
    seeds: Array, directions: Array, width: int, likeness: float, labels: Array, queue: Array
) -> None:
    """Give each seed's number to the neighbouring cells of label 0 that point its patch's way.

    The cells are flat, with a border that is not 0. Directions are complex, of length 1.
    """
    for seed in seeds:
        if labels[seed]:
            continue
        labels[seed], queue[0], done, size, mean = seed, seed, 0, 1, directions[seed]
        while done < size:
            cell, done = queue[done], done + 1
            for near in (cell - 1, cell + 1, cell - width, cell + width):
                way = directions[near]
                along = way.real * mean.real + way.imag * mean.imag
                if not labels[near] and along > likeness * abs(mean):
                    labels[near], queue[size], size, mean = seed, near, size + 1, mean + way


@piece
def _products(
    signal: Array, start: int, weights: Array, first: int, count: int, like: Vector
) -> Vector:
    total: Vector = splat(like, 0)
    for k in range(count):
        weight = splat(like, at(weights, first + k))
        total = multiply_add(load(signal, start + k, like), weight, total)
    return total


@bare_kernel
def match_templates(
    signal: Array,
    shapes: Array,
    kinds: Array,
    lengths: Array,
    means: Array,
    energies: Array,
    costs: Array,
) -> None:
    """Lower `costs[kind, width, position]` to each template's mean squared error there.

    The arrays between are the fields of `Templates`.
    """
    like = wide(signal, 4)
    _, widths, positions = costs.shape
    _, count, longest = shapes.shape
    for w in range(widths):
        for start in range(0, positions, lanes(like)):
            length, level, variation = 0, like, like
            for k in range(count):
                if lengths[w, k] != length:
                    length, level, variation = lengths[w, k], like, like
                    for j in range(length):
                        value = load(signal, start + j, like)
                        level, variation = level + value, multiply_add(value, value, variation)
                    variation = variation - level * level * (1 / length)
                    level = level * (1 / length)
                first, pull = (w * count + k) * longest, _GAIN_PENALTY * energies[w, k]
                fit = maximum(_products(signal, start, shapes, first, length, like) + pull, like)
                explained = fit * fit * (1 / (pull + energies[w, k]))
                offset = level - means[w, k]
                cost = (variation + pull - explained) * (1 / length)
                cost = cost + offset * offset * _OFFSET_PENALTY
                cost = cost - minimum(variation, splat(like, length / 4)) * _REWARD
                place = (kinds[k] * widths + w) * positions + start
                store(costs, place, minimum(cost, load(costs, place, like)))


@bare_kernel
def chain_segments(
    costs: Array, kinds: Array, lengths: Array, bends: Array, totals: Array, origins: Array
) -> None:
    """`totals[s, w, p]`: the least cost of segments s onwards, with s of width w at position p.

    `origins` gets the next segment's width. `bends[w, v]` is the price of going from w to v.
    Rows of `totals` are longer than those of `costs`, and infinite past them.
    """
    like = wide(costs, 1)
    _, widths, positions = costs.shape
    stride = totals.shape[2]
    for s in range(len(kinds) - 1, -1, -1):
        for w in range(widths):
            for start in range(0, positions, lanes(like)):
                best, origin = like, like
                if s < len(kinds) - 1:
                    best, onward = splat(like, np.inf), start + lengths[kinds[s], w]
                    for v in range(max(0, w - _WIDTH_CHANGE), min(widths, w + _WIDTH_CHANGE + 1)):
                        rest = load(totals, ((s + 1) * widths + v) * stride + onward, like)
                        rest = rest + bends[w, v]
                        origin = select(rest < best, splat(like, v), origin)
                        best = minimum(rest, best)
                own = load(costs, (kinds[s] * widths + w) * positions + start, like)
                store(totals, (s * widths + w) * stride + start, own + best)
                store(origins, (s * widths + w) * stride + start, origin)
