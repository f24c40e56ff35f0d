"""Set up each engine for a pair of views, estimate its cost, and run it on a strip of rows.

Costs are nanoseconds on one core with 64-byte registers. They are constants, so the same input
takes the same way on every machine.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seqpat.compute import require_memory
from seqpat.core import Array
from seqpat.core.arrays import frozen
from seqpat.dotmatrix import _scan, _seeds
from seqpat.dotmatrix._follow import Sink
from seqpat.dotmatrix.chance import Distribution, coincidence
from seqpat.dotmatrix.comparison import Comparison
from seqpat.dotmatrix.views import PADDING
from seqpat.kmers import Coder, PositionIndex, kmer_length
from seqpat.kmers.seeding import FLANK, Seeding, index_positions

_CELL, _LOOKUP, _HIT, _SURVIVOR, _ENTRY = 0.009, 8.0, 0.4, 25.0, 20.0
_SAMPLED_ENTRIES = 8_000_000
_SURVEYED = 20_000
_LOSSLESS_HITS, _SAMPLED_HITS, _MATRIX_HITS = 0.5, 4, 8
"""The chance hits that a k-mer aims at. A sample takes shorter k-mers, to see weaker likeness."""
_HIGHEST_COLLISION, _MOST_KMER_BITS = 0.6, 60
"""However plain the composition, k-mers stay short enough to survive a few changes."""
_CHANCE_PASSES = 2e-3
"""The share of unrelated flanks that a sample's screen may let through."""
_BYTES_PER_ENTRY = 60
"""Its position, two flanks, scratch and up to four buckets, with room for their differences."""


@dataclass(eq=False)
class Scan:
    pair: Comparison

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


def _seeds_of(pair: Comparison, k: int, step: int, flank: int, mismatches: int) -> _seeds.Seeds:
    """An ambiguity code is identical to itself in a plot, so its k-mers must be seeds too."""
    coder = Coder.of(pair.a.alphabet, k, ambiguous=True)
    return _seeds.Seeds(Seeding(coder, step, flank), mismatches)


def _seed_length(pair: Comparison, entries: float, hits: float) -> int:
    """The shortest k-mer that has so few hits by chance, if it fits the window."""
    collision = min(max(coincidence(pair.a.counts, pair.b.counts), 1e-9), _HIGHEST_COLLISION)
    longest = _MOST_KMER_BITS // max(1, (pair.a.alphabet.definite - 1).bit_length())
    return min(kmer_length(max(entries, 2 * hits), collision, hits), pair.filter.window, longest)


def lossless_seeds(pair: Comparison) -> _seeds.Seeds | None:
    """K-mers such that every passing window holds one, if there are any.

    A window with e mismatches that covers e + 1 disjoint k-mers of the index leaves one intact,
    and the longer side of the window around that k-mer has at most e mismatches too.
    """
    window, errors = pair.filter.window, pair.filter.window - pair.filter.cut
    if not pair.filter.by_identity:
        return None
    k = min((window + 1) // (errors + 2), _seed_length(pair, len(pair.b.codes), _LOSSLESS_HITS))
    if k < 1:
        return None
    step = (window - k + 1) // (errors + 1)
    return _seeds_of(pair, k, step, min(FLANK, (window - k + 1) // 2), errors)


def _flank_mismatches(pair: Comparison, flank: int) -> Distribution:
    """How many mismatches the screen sees in a flank by chance."""
    folded = (np.bincount(np.arange(len(v.counts)) % 4, v.counts, 4) for v in (pair.a, pair.b))
    same = min(coincidence(*folded), _HIGHEST_COLLISION)
    return Distribution(0, 1, np.array([same, 1 - same])) * max(flank, 1)


def sampled_seeds(pair: Comparison) -> _seeds.Seeds:
    """K-mers with a few hits each, and a screen that stops all but a sliver of the chance ones."""
    step = -(-max(len(pair.b.codes), 1) // _SAMPLED_ENTRIES)
    entries = len(pair.b.codes) / step
    if not pair.filter.by_identity:  # similar letters count, so the flanks tell nothing
        return _seeds_of(pair, _seed_length(pair, entries, _MATRIX_HITS), step, 0, 0)
    k = _seed_length(pair, entries, _SAMPLED_HITS)
    flank = min(FLANK, (pair.filter.window - k + 1) // 2)
    mismatches = _flank_mismatches(pair, flank)
    rare = mismatches.scores[np.cumsum(mismatches.odds) <= _CHANCE_PASSES]
    most = min(int(rare.max(initial=flank // 4)), pair.filter.window - pair.filter.cut)
    return _seeds_of(pair, k, step, flank, most)


def least_seeded_cost(pair: Comparison, seeds: _seeds.Seeds) -> float:
    """What chance hits alone would cost: enough to rule an index out before building it."""
    coder, step, flank = seeds.seeding
    entries = len(pair.b.codes) / step
    hits = entries * coincidence(pair.a.counts, pair.b.counts) ** coder.k
    passed = min(1, 2 * (1 - float(_flank_mismatches(pair, flank).at_least(seeds.mismatches + 1))))
    return entries * _ENTRY + len(pair.a.codes) * (_LOOKUP + hits * (_HIT + passed * _SURVIVOR))


def build_index(pair: Comparison, seeds: _seeds.Seeds) -> PositionIndex:
    need = _BYTES_PER_ENTRY * len(pair.b.codes) // seeds.seeding.step
    require_memory(need, "the index of words", "put the longer input first, or use `fast`")
    return index_positions(pair.plane.b, PADDING + np.append(0, pair.b.ends), seeds.seeding)


@dataclass(eq=False)
class Seeded:
    pair: Comparison
    seeds: _seeds.Seeds
    index: PositionIndex
    sampled: bool
    seed: int

    @cached_property
    def _remembered(self) -> int:
        """Room for the diagonals that the commonest k-mer keeps open at once."""
        return 1 << min(22, max(14, (32 * int(np.diff(self.index.starts).max())).bit_length()))

    def row_costs(self, block: int) -> Array:
        """The cost of a row in each block of rows, from a sample of its k-mers."""
        if self.sampled:
            return np.full(1, _LOOKUP + _seeds.HITS_A_ROW * _SURVIVOR)
        rows = max(1, len(self.pair.a.codes) - self.seeds.seeding.coder.k + 1)
        step = max(1, min(block // 4, rows // _SURVEYED))
        found = np.zeros((-(-rows // step), 2))
        buckets = np.empty(len(found), np.uint32)
        _seeds.survey(self.pair.plane.a, PADDING, step, self.seeds, self.index, buckets, found)
        blocks = np.arange(len(found)) * step // block
        return _LOOKUP + np.bincount(blocks, found @ (_HIT, _SURVIVOR)) / np.bincount(blocks)

    def fill(self, sink: Sink) -> None:
        plane, tile = self.pair.plane, self.pair.tile * self.sampled
        tiles = ((sink.last - sink.first) // tile + 1) * (len(plane.b) // tile + 1) if tile else 0
        sampling = _seeds.Sampling(tile, self.seed % (1 << 30), np.zeros(tiles, np.int64))
        scratch = np.zeros(2 * self._remembered, np.int64), np.empty(4096, np.uint32)
        _seeds.look_up(plane, self.pair.table, sink, self.seeds, self.index, sampling, *scratch)
