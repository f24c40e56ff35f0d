"""Judge seeds by a rough gapped score around them, and collect the tiles in which one passes.

The score is that of a band of diagonals in eight bits, followed both ways from the seed. A path may
change its diagonal only between blocks of rows, so a row costs one lookup and one addition. It
skips no rows in doing so, and so the score may be a little too high as well as too low.
"""

from typing import Any, NamedTuple

import numpy as np

from seqpat.alignment._strip import small_table_row
from seqpat.compute import simd
from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.scalars import signed
from seqpat.compute.simd import add_saturating, at, load, maximum, put, sub_saturating
from seqpat.core import Array
from seqpat.kmers.rolling import hashed_bucket
from seqpat.searching.fast.layout import OWNER_BITS, Layout
from seqpat.searching.fast.sieve import LENGTH_BITS, LOWEST, Sieve
from seqpat.searching.fast.windows import TILE, WHOLE

SEEDS = 1 << 10  # that are judged at once
_WIDTH = 64  # diagonals, on every CPU
_REGISTERS = _WIDTH // simd.REGISTER_BYTES
_BLOCK = 8
_MOST_ROWS = 256


class Tiles(NamedTuple):
    """A hash set of corners, each `position in the queries << 32 | position in the targets`."""

    slots: Array
    """Zero where empty."""
    used: Array
    """Its one number counts the slots that are not."""


@piece
def is_full(tiles: Tiles) -> bool:
    return bool(2 * at(tiles.used, 0) > len(tiles.slots))


@piece
def _jumped(sieve: Sieve, cells: Any) -> Any:
    """Each diagonal's score, or that of a gap from one up to 16 away."""
    cost, down, up = sieve.extension, simd.shift_out, simd.shift_in
    near = maximum(up(cells, LOWEST, 1), down(cells, LOWEST, 1))
    near = maximum(near, sub_saturating(maximum(up(near, LOWEST, 1), down(near, LOWEST, 1)), cost))
    far = maximum(up(near, LOWEST, 2), down(near, LOWEST, 2))
    near = maximum(near, sub_saturating(far, 2 * cost))
    far = maximum(up(near, LOWEST, 4), down(near, LOWEST, 4))
    near = maximum(near, sub_saturating(far, 4 * cost))
    far = maximum(up(near, LOWEST, 8), down(near, LOWEST, 8))
    near = maximum(near, sub_saturating(far, 8 * cost))
    return maximum(cells, sub_saturating(near, sieve.opening))


@piece
def _gain(sieve: Sieve, a: Array, b: Array, i: int, j: int, step: int, rows: int, goal: int) -> int:
    """The best score from a cell on, in one direction. It stops on reaching the goal."""
    like = simd.wide(np.int8, _REGISTERS)
    cells = simd.select(simd.iota(like) == _WIDTH // 2, like, LOWEST)
    peak, best = cells, 0
    for _ in range(0, min(rows, _MOST_ROWS), _BLOCK):
        for _ in range(_BLOCK):
            scores = small_table_row(sieve.table, at(a, i))
            cells = add_saturating(cells, simd.lookup(scores, load(b, j - _WIDTH // 2, like)))
            peak = maximum(peak, cells)
            i, j = i + step, j + step
        best = signed(simd.largest(peak))
        if best >= goal or not simd.anywhere(cells > best - sieve.drop):
            break
        cells = _jumped(sieve, cells)
    return best


@bare_kernel
def judge(sieve: Sieve, a: Layout, b: Layout, seeds: Array, tiles: Tiles) -> None:
    """Add the tile of each seed that passes, unless the set is full. Seeds are as corners are."""
    slots = tiles.slots
    for seed in seeds:
        i, j = seed >> 32, seed & 0xFFFFFFFF
        query, target = at(a.owners, i >> OWNER_BITS), at(b.owners, j >> OWNER_BITS)
        top, bottom = at(a.starts, query), at(a.ends, query)
        left, right = at(b.starts, target), at(b.ends, target)
        area = (bottom - top) * (right - left)
        corner = top << 32 | left
        if area > WHOLE:
            corner += (i - top & -TILE) << 32 | j - left & -TILE
        slot = hashed_bucket(np.uint64(corner), len(slots))
        while at(slots, slot) and at(slots, slot) != corner:
            slot = slot + 1 & len(slots) - 1
        if at(slots, slot) or is_full(tiles):
            continue
        sizes = 64 - simd.leading_zeros(bottom - top), 64 - simd.leading_zeros(right - left)
        goal = at(sieve.goals, sizes[0] * LENGTH_BITS + sizes[1])
        for step in range(1, -2, -2):
            rows = min(bottom - i, right - j) if step > 0 else min(i - top, j - left)
            back = step < 0
            goal -= _gain(sieve, a.codes, b.codes, i - back, j - back, step, rows, goal)
            if goal <= 0:
                put(slots, slot, corner)
                put(tiles.used, 0, at(tiles.used, 0) + 1)
                break
