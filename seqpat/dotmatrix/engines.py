"""Set up each engine for a pair of views, estimate its cost, and run it on a strip of rows.

Costs are nanoseconds on one core with 64-byte registers. They are constants, so the same input
takes the same way on every machine.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seqpat.compute import require_memory
from seqpat.core import Array
from seqpat.core.arrays import frozen
from seqpat.dotmatrix import _scan, _seeds
from seqpat.dotmatrix._follow import Plane, Sink
from seqpat.dotmatrix.chance import Distribution, coincidence
from seqpat.dotmatrix.filters import Filter
from seqpat.dotmatrix.views import PADDING, View

_CELL, _LOOKUP, _HIT, _SURVIVOR, _ENTRY = 0.009, 8.0, 0.4, 25.0, 20.0
_SAMPLED_ENTRIES = 8_000_000
_SURVEYED = 20_000
TILES = 2048
"""Sampling shares its work out over a grid with this many squares along the longer axis."""


@dataclass(eq=False)
class Pair:
    """A view of each axis, ready for the kernels."""

    a: View
    b: View
    filter: Filter

    @cached_property
    def table(self) -> Array | None:
        return None if self.filter.by_identity else self.filter.scoring.table

    @cached_property
    def plane(self) -> Plane:
        by_identity = self.filter.by_identity
        a, b = (
            (
                view.padded(side if by_identity else None),
                frozen(view.starts + PADDING),
                frozen(view.ends + PADDING),
            )
            for side, view in enumerate((self.a, self.b))
        )
        changes = np.empty(0, np.int8 if by_identity else np.int32)
        window, cut = self.filter.window, self.filter.cut
        perfect = window * (1 if self.table is None else int(self.table.max()))
        return Plane(*a, *b, window, cut, perfect, len(self.a.alphabet), changes)

    @cached_property
    def chance(self) -> Distribution:
        return self.filter.by_chance(self.a, self.b)

    @property
    def tile(self) -> int:
        return max(256, max(len(self.a.codes), len(self.b.codes)) // TILES)


@dataclass(eq=False)
class Scan:
    pair: Pair

    @cached_property
    def _step(self) -> int:
        table = self.pair.table
        return 1 if table is None else max(1, int(table.max(initial=0) - table.min(initial=0)))

    @cached_property
    def _lane(self) -> type[np.unsignedinteger]:
        """The narrowest type in which chance seldom raises a false alarm."""
        chance, cut = self.pair.chance, self.pair.filter.cut
        for lane in (np.uint8, np.uint16):
            size = int(np.iinfo(lane).max) + 1
            alarms = ((chance.scores - cut) % size < self._step) & (chance.scores < cut)
            if 2 * self._step < size and chance.odds[alarms].sum() < 1e-7:
                return lane
        return np.uint32

    @cached_property
    def profile(self) -> Array | None:
        if (table := self.pair.table) is None:
            return None
        plane = self.pair.plane
        rows = table[: int(plane.a.max()) + 1].astype(np.int8 if self._step < 128 else np.int32)
        size = len(rows) * len(plane.b) * rows.itemsize
        require_memory(2 * size, "scoring by a matrix", "put the longer input first, or use -s")
        return frozen(rows.take(plane.b, axis=1))

    @property
    def row_cost(self) -> float:
        size = max(np.dtype(self._lane).itemsize, np.dtype(self.pair.b.alphabet.dtype).itemsize)
        return _CELL * size * len(self.pair.b.codes)

    def fill(self, sink: Sink) -> None:
        scratch = np.empty(_scan.MOST_LANES, self._lane), np.empty(_scan.MOST_LANES, np.int64)
        _scan.scan(self.pair.plane, self.pair.table, sink, self.profile, self._step, *scratch)


def _words(pair: Pair, length: int, step: int, flank: int, mismatches: int) -> _seeds.Words:
    alphabet = pair.a.alphabet
    symbol_bits = max(1, (alphabet.definite - 1).bit_length())
    bucket_bits = min(length * symbol_bits, (len(pair.b.codes) // step).bit_length() + 1)
    return _seeds.Words(length, step, alphabet.known, symbol_bits, bucket_bits, flank, mismatches)


def _telling_length(pair: Pair, entries: float, hits: float) -> int:
    """The shortest word that has so few hits by chance, if it fits the window and 60 bits."""
    chance = min(max(coincidence(pair.a.counts, pair.b.counts), 1e-9), 0.6)
    length = math.ceil(math.log(max(entries / hits, 2)) / -math.log(chance))
    return min(
        length, pair.filter.window, 60 // max(1, (pair.a.alphabet.definite - 1).bit_length())
    )


def lossless_words(pair: Pair) -> _seeds.Words | None:
    """Words such that every passing window holds one, if there are any.

    A window with e mismatches that covers e + 1 disjoint words of the index leaves one intact,
    and the longer side of the window around that word has at most e mismatches too.
    """
    window, errors = pair.filter.window, pair.filter.window - pair.filter.cut
    if not pair.filter.by_identity:
        return None
    length = min((window + 1) // (errors + 2), _telling_length(pair, len(pair.b.codes), 0.5))
    if length < 1:
        return None
    step = (window - length + 1) // (errors + 1)
    return _words(pair, length, step, min(_seeds.FLANK, (window - length + 1) // 2), errors)


def _flank_mismatches(pair: Pair, flank: int) -> Distribution:
    """How many mismatches the screen sees in a flank by chance."""
    folded = (np.bincount(np.arange(len(v.counts)) % 4, v.counts, 4) for v in (pair.a, pair.b))
    same = min(coincidence(*folded), 0.6)
    return Distribution(0, 1, np.array([same, 1 - same])) * max(flank, 1)


def sampled_words(pair: Pair) -> _seeds.Words:
    """Words with a few hits each, and a screen that stops all but a sliver of the chance ones."""
    step = -(-max(len(pair.b.codes), 1) // _SAMPLED_ENTRIES)
    if not pair.filter.by_identity:  # similar letters count, so the flanks tell nothing
        return _words(pair, _telling_length(pair, len(pair.b.codes) / step, 8), step, 0, 0)
    length = _telling_length(pair, len(pair.b.codes) / step, 4)
    flank = min(_seeds.FLANK, (pair.filter.window - length + 1) // 2)
    mismatches = _flank_mismatches(pair, flank)
    most = int(mismatches.scores[np.cumsum(mismatches.odds) <= 2e-3].max(initial=flank // 4))
    return _words(pair, length, step, flank, min(most, pair.filter.window - pair.filter.cut))


def least_seeded_cost(pair: Pair, words: _seeds.Words) -> float:
    """What chance hits alone would cost: enough to rule an index out before building it."""
    entries = len(pair.b.codes) / words.step
    hits = entries * coincidence(pair.a.counts, pair.b.counts) ** words.length
    passed = min(
        1, 2 * (1 - float(_flank_mismatches(pair, words.flank).at_least(words.mismatches + 1)))
    )
    return entries * _ENTRY + len(pair.a.codes) * (_LOOKUP + hits * (_HIT + passed * _SURVIVOR))


def build_index(codes: Array, words: _seeds.Words) -> _seeds.Index:
    count = max(0, (len(codes) - 2 * PADDING - words.length) // words.step + 1)
    require_memory(60 * count, "the index of words", "put the longer input first, or use `fast`")
    index = _seeds.Index(
        words,
        np.zeros((1 << words.bucket_bits) + 2, np.uint32),
        np.empty(count, np.uint32),
        np.zeros(2 * count + 32, np.uint64),
    )
    _seeds.build_index(codes, PADDING, index, np.zeros(count + 16, np.uint32))
    return index


@dataclass(eq=False)
class Seeded:
    pair: Pair
    index: _seeds.Index
    sampled: bool
    seed: int

    @cached_property
    def _remembered(self) -> int:
        """Room for the diagonals that the commonest word keeps open at once."""
        return 1 << min(22, max(14, (32 * int(np.diff(self.index.starts).max())).bit_length()))

    def row_costs(self, block: int) -> Array:
        """The cost of a row in each block of rows, from a sample of its words."""
        if self.sampled:
            return np.full(1, _LOOKUP + _seeds.HITS_A_ROW * _SURVIVOR)
        rows = max(1, len(self.pair.a.codes) - self.index.words.length + 1)
        step = max(1, min(block // 4, rows // _SURVEYED))
        found = np.zeros((-(-rows // step), 2))
        _seeds.survey(
            self.pair.plane.a, PADDING, step, self.index, np.empty(len(found), np.uint32), found
        )
        blocks = np.arange(len(found)) * step // block
        return _LOOKUP + np.bincount(blocks, found @ (_HIT, _SURVIVOR)) / np.bincount(blocks)

    def fill(self, sink: Sink) -> None:
        plane, tile = self.pair.plane, self.pair.tile * self.sampled
        tiles = ((sink.last - sink.first) // tile + 1) * (len(plane.b) // tile + 1) if tile else 0
        sampling = _seeds.Sampling(tile, self.seed % (1 << 30), np.zeros(tiles, np.int64))
        scratch = np.zeros(2 * self._remembered, np.int64), np.empty(4096, np.uint32)
        _seeds.look_up(plane, self.pair.table, sink, self.index, sampling, *scratch)
