"""A filter for many DNA patterns at once, at a cost that hardly grows with their number.

Cut a pattern into p pieces: a hit with k mismatches has a piece with at most k // p. So every
k-mer that close to a piece goes into one table, and each one of the text is looked up once.
It is all NumPy, so that a short run does not wait for compiled code to load.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from seqpat.core import DNA, Array
from seqpat.core.arrays import ragged_indices
from seqpat.kmers import Coder, PositionIndex
from seqpat.patterns.shapes import Shapes
from seqpat.patterns.symbol_sets import meanings

_PACKED = 16
"""The bases whose key fills 32 bits. A k-mer's key is the top of that of the 16 that it begins."""
_CODER = Coder.of(DNA, _PACKED)
_LENGTHS = range(4, 13)
"""Shorter k-mers are everywhere, and a table of all longer ones takes over 250 MB."""
_MOST_KMERS = 2e7
"""In the table, which bounds the memory that building it takes."""
_PER_SYMBOL, _PER_KMER, _PER_CANDIDATE, _PER_SLOT = 3, 60, 25, 1  # nanoseconds
_BASE = bytes(DNA.index[min(meanings(DNA).get(s, "A"))] for s in DNA.symbols).ljust(256)
"""A base that each symbol may stand for."""


def _bases(positions: Array) -> Array:
    """For each position, four bits: the bases that stand in for the symbols it accepts."""
    masks = (sum(1 << code for code in range(len(DNA)) if _BASE[code] == b) for b in range(4))
    return np.asarray(
        sum((positions & mask != 0).view(np.uint8) << b for b, mask in enumerate(masks))
    )


class _Pieces(NamedTuple):
    shapes: Array
    shifts: Array
    allowed: Array


def _pieces(shapes: Shapes, chosen: Array, width: int, mismatches: int) -> _Pieces:
    counts = np.minimum(mismatches + 1, shapes.lengths[chosen] // width)
    rows, numbers = ragged_indices(counts)
    return _Pieces(chosen[rows], numbers * width, mismatches // counts[rows])


def _kmer_counts(shapes: Shapes, choices: Array, width: int, mismatches: int) -> Array:
    """How many k-mers each shape would put in the table."""
    pieces = _pieces(shapes, np.arange(len(shapes)), width, mismatches)
    starts = shapes.starts[pieces.shapes] + pieces.shifts
    ways = np.zeros((min(mismatches, width) + 2, len(starts)))  # row k + 1: with k mismatches
    ways[1] = 1
    for step in range(width):
        right = choices[starts + step]
        ways[1:] = ways[1:] * right + ways[:-1] * (4 - right)
    within = (ways[1:] * (np.arange(len(ways) - 1)[:, None] <= pieces.allowed)).sum(axis=0)
    return np.where(shapes.lengths < width, np.inf, np.bincount(pieces.shapes, within, len(shapes)))


def plan_seeds(
    shapes: Shapes, mismatches: int, size: int, rival: float
) -> tuple[float, int, Array]:
    """The nanoseconds, k-mer length and shapes of the best plan; any other shape costs `rival`."""
    choices, plans = np.bitwise_count(_bases(shapes.positions)), [(np.inf, 0, np.empty(0, int))]
    for width in _LENGTHS:
        kmers = _kmer_counts(shapes, choices, width, mismatches)
        times = kmers * (_PER_KMER + _PER_CANDIDATE * size / 4**width)
        chosen = np.flatnonzero(times < rival)
        if len(chosen) and kmers[chosen].sum() <= _MOST_KMERS:
            fixed = _PER_SYMBOL * size + _PER_SLOT * 4**width
            plans.append((fixed + np.minimum(times, rival).sum(), width, chosen))
    return min(plans, key=lambda plan: plan[0])


def _neighbours(bases: Array, starts: Array, allowed: Array, width: int) -> tuple[Array, Array]:
    """Every k-mer within reach of each piece, and its piece."""
    pieces, kmers = np.arange(len(starts)), np.zeros(len(starts), np.int64)
    spare = np.minimum(allowed, width).astype(np.int8)
    for step in range(width):
        wrong = (~bases[starts + step][pieces] >> np.arange(4, dtype=np.uint8)[:, None]) & 1
        left = (spare - wrong.view(np.int8)).ravel()
        kept = np.flatnonzero(left >= 0)
        base = kept // len(pieces)
        parents = kept - base * len(pieces)
        pieces, kmers, spare = pieces[parents], kmers[parents] << 2 | base, left[kept]
    return kmers, pieces


def _packed(codes: Array, start: int, count: int) -> Array:
    """The 16 bases from each of `count` places on, with A for those outside the text."""
    inside = codes[max(start, 0) : start + count + _PACKED].tobytes().translate(_BASE)
    bases = (bytes(max(-start, 0)) + inside).ljust(count + _PACKED, b"\0")
    return _CODER.keys(np.frombuffer(bases, np.uint8))[:count]


@dataclass(frozen=True)
class KmerFilter:
    """The k-mers near each piece, and for each piece 16 bases to check beside it."""

    mismatches: int
    width: int
    present: Array
    """For every k-mer, whether it is in the index. Most look-ups end in this small table."""
    buckets: Array
    """For those that are, their bucket. One for every k-mer would take long to set up."""
    index: PositionIndex
    """Its positions are those of the pieces in their list."""
    pieces: _Pieces
    beside: Array
    """How far from a piece its 16 bases start."""
    expected: Array
    checked: Array
    """The low bit of each of those bases that the pattern leaves no choice in."""

    @classmethod
    def of(cls, shapes: Shapes, chosen: Array, width: int, mismatches: int) -> "KmerFilter":
        pieces, bases = _pieces(shapes, chosen, width, mismatches), _bases(shapes.positions)
        starts, lengths = shapes.starts[pieces.shapes], shapes.lengths[pieces.shapes]
        kmers, holders = _neighbours(bases, starts + pieces.shifts, pieces.allowed, width)
        present, buckets = np.zeros(4**width, bool), np.zeros(4**width, np.int32)
        present[kmers], buckets[kmers] = True, np.arange(len(kmers))
        index = PositionIndex.of_keys(buckets[kmers], holders, len(kmers))

        after = lengths - pieces.shifts - width >= pieces.shifts
        first = np.where(after, pieces.shifts + width, pieces.shifts - _PACKED)
        first = first.clip(0, np.maximum(lengths - _PACKED, 0))
        places = first[:, None] + np.arange(_PACKED)
        near = bases.take(starts[:, None] + places, mode="clip")
        sure = (np.bitwise_count(near) == 1) & (places < lengths[:, None])
        weights = 4 ** np.arange(_PACKED, dtype=np.uint32)[::-1]
        expected, checked = (np.bitwise_count(near - 1) & 3) @ weights, sure @ weights
        beside = first - pieces.shifts
        return cls(mismatches, width, present, buckets, index, pieces, beside, expected, checked)

    @property
    def density(self) -> float:
        """The candidates that a random k-mer brings."""
        return len(self.index.positions) / len(self.present)

    def __call__(self, codes: Array, span: range) -> tuple[Array, Array]:
        """The shapes and starts that a k-mer in this span points to. A hit may come twice."""
        packed = _packed(codes, span.start - _PACKED, len(span) + 2 * _PACKED)
        kmers = packed[_PACKED:-_PACKED] >> 2 * (_PACKED - self.width)
        places = np.flatnonzero(self.present.take(kmers))
        rows, pieces = self.index.hits(self.buckets.take(kmers.take(places)))
        places = places.take(rows)
        differ = packed.take(places + _PACKED + self.beside.take(pieces)) ^ self.expected.take(
            pieces
        )
        wrong = np.bitwise_count((differ | differ >> 1) & self.checked.take(pieces))
        kept = np.flatnonzero(wrong <= self.mismatches)
        pieces = pieces[kept]
        return self.pieces.shapes[pieces], span.start + places[kept] - self.pieces.shifts[pieces]
