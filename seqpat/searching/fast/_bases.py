"""Look up the words of DNA, and screen each pair by how many bases around it are the same."""

import numpy as np

from seqpat.compute import simd
from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.scalars import signed
from seqpat.compute.simd import at, load, prefetch, put
from seqpat.core import Array
from seqpat.kmers import PositionIndex
from seqpat.kmers.seeding import AHEAD, entries_of
from seqpat.searching.fast._tiles import SEEDS, Tiles, judge
from seqpat.searching.fast.layout import Layout
from seqpat.searching.fast.sieve import Sieve

_BASES, _BEFORE = 64, 23  # around a word, and before its start
_REGISTERS = _BASES // simd.REGISTER_BYTES


@piece
def _screen(sieve: Sieve, a: Array, b: Array, seeds: Array, count: int) -> int:
    """Keep those that pass, and count them."""
    like, kept = simd.wide(np.uint8, _REGISTERS), 0
    for k in range(count):
        prefetch(a, at(seeds, min(k + AHEAD, count - 1)) >> 32)
        seed = at(seeds, k)
        x, y = load(a, (seed >> 32) - _BEFORE, like), load(b, (seed & 0xFFFFFFFF) - _BEFORE, like)
        put(seeds, kept, seed)
        bases = simd.bits(x | y < 4)
        same = simd.popcount(simd.bits(x == y) & bases)
        kept += 4 * (same - sieve.screen) >= simd.popcount(bases)
    return kept


@bare_kernel
def look_up(
    sieve: Sieve,
    a: Layout,
    b: Layout,
    index: PositionIndex,
    words: tuple[Array, Array],
    seeds: Array,
    tiles: Tiles,
) -> None:
    """Judge the seeds of these keys and positions of the targets. `seeds` is scratch."""
    (keys, positions), used = words, 0
    last = len(keys) - 1
    for k in range(len(keys)):
        prefetch(index.starts, at(keys, min(k + 2 * AHEAD, last)))
        prefetch(index.positions, at(index.starts, at(keys, min(k + AHEAD, last))))
        begin, end = entries_of(index, at(keys, k))
        for entry in range(begin, end):
            put(seeds, used, signed(at(index.positions, entry)) << 32 | at(positions, k))
            used += 1
            if used == SEEDS:
                judge(sieve, a, b, seeds[: _screen(sieve, a.codes, b.codes, seeds, used)], tiles)
                used = 0
    judge(sieve, a, b, seeds[: _screen(sieve, a.codes, b.codes, seeds, used)], tiles)
