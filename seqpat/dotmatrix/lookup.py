"""The engine that looks up shared k-mers: its seeds, its cost, and its run on a strip."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seqpat.compute import require_memory
from seqpat.core import Array
from seqpat.dotmatrix._lookup import HITS_A_ROW, Sampling, Seeds, look_up, survey
from seqpat.dotmatrix.chance import HIGHEST_COINCIDENCE, coincidence
from seqpat.dotmatrix.comparison import Comparison, Sink
from seqpat.dotmatrix.views import PADDING
from seqpat.kmers import Coder, PositionIndex, kmer_length
from seqpat.kmers.seeding import FLANK, Seeding, index_positions
from seqpat.stats.distribution import Distribution

_ENTRY, _LOOKUP, _HIT, _SURVIVOR = 20.0, 8.0, 0.4, 25.0
"""Nanoseconds to index a k-mer, look one up, screen a hit, and follow one that passes."""
_BYTES_PER_ENTRY = 60
"""Its position, two flanks, scratch and up to four buckets, with room for their differences."""
_SAMPLED_ENTRIES = 8_000_000
"""The most in a sample's index, which keeps it under half a gigabyte."""
_LOSSLESS_HITS, _SAMPLED_HITS, _MATRIX_HITS = 0.5, 4, 8
"""The chance hits that a k-mer aims at. A sample takes shorter k-mers, to see weaker likeness."""
_SAMPLE_EFFORT, _MOST_THOROUGH = 8e7, 64
"""A sample that would take fewer nanoseconds looks at up to so many times the hits, so that
neither time nor recall drops at the size where sampling begins."""
_LEAST_ROW = 80.0
"""Nanoseconds for a row of the usual sample, with its part of the index."""
_MOST_KMER_BITS = 60
"""A key fits one machine word."""
_CHANCE_PASSES = 2e-3
"""The share of unrelated flanks that a sample's screen may let through."""
_SURVEYED = 20_000
"""So many k-mers of A stand for all in an estimate of the cost."""
_TILES, _SMALLEST_TILE = 2048, 256
"""A sample shares its work out over squares about as fine as a picture's pixels."""
_BATCH = 4096
"""K-mers whose buckets are found together, and stay in the first cache."""
_FEWEST_DIAGONAL_BITS, _MOST_DIAGONAL_BITS, _SLOTS_A_DIAGONAL = 14, 22, 32
"""The table of followed diagonals is sparse, so that they seldom collide, and at most 64 MB."""


def _seeds(comparison: Comparison, k: int, step: int, flank: int, mismatches: int) -> Seeds:
    """An ambiguity code is identical to itself in a plot, so its k-mers must be seeds too."""
    coder = Coder.of(comparison.a.alphabet, k, ambiguous=True)
    return Seeds(Seeding(coder, step, flank), mismatches)


def _seed_length(comparison: Comparison, entries: float, hits: float) -> int:
    """The shortest k-mer that has so few hits by chance, if it fits the window."""
    a, b = comparison.a, comparison.b
    collision = min(max(coincidence(a.counts, b.counts), 1e-9), HIGHEST_COINCIDENCE)
    longest = _MOST_KMER_BITS // max(1, (a.alphabet.definite - 1).bit_length())
    k = kmer_length(max(entries, 2 * hits), collision, hits)
    return min(k, comparison.filter.window, longest)


def _flank_length(window: int, k: int) -> int:
    """So much of the window lies on the longer side of a k-mer in it."""
    return min(FLANK, (window - k + 1) // 2)


def _flank_mismatches(comparison: Comparison, flank: int) -> Distribution:
    """How many mismatches the screen, which keeps two bits of a symbol, sees by chance."""
    views = comparison.a, comparison.b
    folded = (np.bincount(np.arange(len(view.counts)) % 4, view.counts, 4) for view in views)
    same = min(coincidence(*folded), HIGHEST_COINCIDENCE)
    return Distribution.bernoulli(1 - same) * max(flank, 1)


def lossless_seeds(comparison: Comparison) -> Seeds | None:
    """K-mers such that every passing window holds one, if there are any.

    A window with e mismatches that covers e + 1 disjoint k-mers of the index leaves one intact,
    and the longer side of the window around that k-mer has at most e mismatches too.
    """
    rule = comparison.filter
    if not rule.by_identity:
        return None
    window, errors = rule.window, rule.window - rule.cut
    selective = _seed_length(comparison, len(comparison.b.codes), _LOSSLESS_HITS)
    if (k := min((window + 1) // (errors + 2), selective)) < 1:
        return None
    step = (window - k + 1) // (errors + 1)
    return _seeds(comparison, k, step, _flank_length(window, k), errors)


def _thoroughness(comparison: Comparison) -> float:
    """How many times the usual hits a sample can afford."""
    a_hit = _HIT + 2 * _CHANCE_PASSES * _SURVIVOR if comparison.filter.by_identity else _SURVIVOR
    spare = _SAMPLE_EFFORT / len(comparison.a.codes) - _LEAST_ROW
    return min(max(spare / (a_hit * HITS_A_ROW), 1), _MOST_THOROUGH)


def sampled_seeds(comparison: Comparison) -> Seeds:
    """K-mers with a few hits each, and a screen that stops all but a sliver of the chance ones."""
    rule, size = comparison.filter, len(comparison.b.codes)
    step = -(-max(size, 1) // _SAMPLED_ENTRIES)
    hits = (_SAMPLED_HITS if rule.by_identity else _MATRIX_HITS) * _thoroughness(comparison)
    k = _seed_length(comparison, size / step, hits)
    if not rule.by_identity:  # similar letters count, so the flanks tell nothing
        return _seeds(comparison, k, step, 0, 0)
    flank = _flank_length(rule.window, k)
    mismatches = _flank_mismatches(comparison, flank)
    rare = mismatches.scores[np.cumsum(mismatches.pmf) <= _CHANCE_PASSES]
    most = min(int(rare.max(initial=flank // 4)), rule.window - rule.cut)
    return _seeds(comparison, k, step, flank, most)


def least_lookup_cost(comparison: Comparison, seeds: Seeds) -> float:
    """What chance hits alone would cost: enough to rule an index out before building it."""
    a, b, (coder, step, flank) = comparison.a, comparison.b, seeds.seeding
    entries = len(b.codes) / step
    hits = entries * coincidence(a.counts, b.counts) ** coder.k
    fails = float(_flank_mismatches(comparison, flank).at_least(seeds.mismatches + 1))
    passed = min(1, 2 * (1 - fails))  # either flank may pass
    return entries * _ENTRY + len(a.codes) * (_LOOKUP + hits * (_HIT + passed * _SURVIVOR))


@dataclass(eq=False)
class Lookup:
    comparison: Comparison
    seeds: Seeds
    index: PositionIndex
    """Of B's view, which other comparisons may share."""
    sampled: bool = False
    seed: int = 0

    @classmethod
    def of(
        cls, comparison: Comparison, seeds: Seeds, sampled: bool = False, seed: int = 0
    ) -> "Lookup":
        need = _BYTES_PER_ENTRY * len(comparison.b.codes) // seeds.seeding.step
        cure = "put the longer input first, or pass `fast=True`"
        require_memory(need, "the index of k-mers", cure)
        borders = PADDING + np.append(0, comparison.b.ends)
        index = index_positions(comparison.plane.b, borders, seeds.seeding)
        return cls(comparison, seeds, index, sampled, seed)

    @cached_property
    def _remembered(self) -> int:
        """Room for the diagonals that the commonest k-mer keeps open at once."""
        bits = (_SLOTS_A_DIAGONAL * int(np.diff(self.index.starts).max())).bit_length()
        return 1 << min(_MOST_DIAGONAL_BITS, max(_FEWEST_DIAGONAL_BITS, bits))

    def _sampling(self, rows: int) -> Sampling:
        if not self.sampled:
            return Sampling(0, 0, 0, np.zeros(0, np.int64))
        longer = max(len(self.comparison.a.codes), len(self.comparison.b.codes))
        tile = max(_SMALLEST_TILE, longer // _TILES)
        tiles = (rows // tile + 1) * (len(self.comparison.plane.b) // tile + 1)
        hits = int(HITS_A_ROW * _thoroughness(self.comparison))
        return Sampling(tile, hits, self.seed % (1 << 30), np.zeros(tiles, np.int64))

    def row_costs(self, block: int) -> Array:
        """The cost of a row in each block of rows, from a few k-mers of each."""
        if self.sampled:
            return np.full(1, _LOOKUP + HITS_A_ROW * _SURVIVOR)
        rows = max(1, len(self.comparison.a.codes) - self.seeds.seeding.coder.k + 1)
        step = max(1, min(block // 4, rows // _SURVEYED))
        hits = np.zeros((-(-rows // step), 2))
        buckets = np.empty(len(hits), np.uint32)
        survey(self.comparison.plane.a, PADDING, step, self.seeds, self.index, buckets, hits)
        blocks = np.arange(len(hits)) * step // block
        return _LOOKUP + np.bincount(blocks, hits @ (_HIT, _SURVIVOR)) / np.bincount(blocks)

    def fill(self, sink: Sink) -> None:
        plane, table = self.comparison.plane, self.comparison.table
        sampling = self._sampling(sink.last - sink.first)
        done, buckets = np.zeros(2 * self._remembered, np.int64), np.empty(_BATCH, np.uint32)
        look_up(plane, table, sink, self.seeds, self.index, sampling, done, buckets)
