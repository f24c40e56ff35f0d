"""A filter for many DNA patterns at once, at a cost that hardly grows with their number.

Cut a pattern into p pieces: a hit with k mismatches has a piece with at most k // p. So every
word that close to a piece goes into one table, and each word of the text is looked up once.
It is all NumPy, so that a short run does not wait for compiled code to load.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from seqpat.core import DNA, Array
from seqpat.patterns.positions import meanings
from seqpat.patterns.shapes import Shapes
from seqpat.patterns.text import runs

_PACKED = 16  # bases in a 32-bit word
_MOST_WORDS = 2e7
_PER_SYMBOL, _PER_WORD, _PER_CANDIDATE, _PER_SLOT = 3, 60, 25, 1  # nanoseconds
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
    shifts = runs(np.zeros_like(counts), counts) * width
    return _Pieces(np.repeat(chosen, counts), shifts, mismatches // np.repeat(counts, counts))


def _word_counts(shapes: Shapes, choices: Array, width: int, mismatches: int) -> Array:
    """How many words each shape would put in the table."""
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
    """The nanoseconds, word length and shapes of the best plan; any other shape costs `rival`."""
    choices, plans = np.bitwise_count(_bases(shapes.positions)), [(np.inf, 0, np.empty(0, int))]
    for width in range(4, 13):
        words = _word_counts(shapes, choices, width, mismatches)
        times = words * (_PER_WORD + _PER_CANDIDATE * size / 4**width)
        chosen = np.flatnonzero(times < rival)
        if len(chosen) and words[chosen].sum() <= _MOST_WORDS:
            fixed = _PER_SYMBOL * size + _PER_SLOT * 4**width
            plans.append((fixed + np.minimum(times, rival).sum(), width, chosen))
    return min(plans, key=lambda plan: plan[0])


def _neighbours(bases: Array, starts: Array, allowed: Array, width: int) -> tuple[Array, Array]:
    """Every word within reach of each piece, and its piece."""
    pieces, words = np.arange(len(starts)), np.zeros(len(starts), np.int64)
    spare = np.minimum(allowed, width).astype(np.int8)
    for step in range(width):
        wrong = (~bases[starts + step][pieces] >> np.arange(4, dtype=np.uint8)[:, None]) & 1
        left = (spare - wrong.view(np.int8)).ravel()
        kept = np.flatnonzero(left >= 0)
        base = kept // len(pieces)
        parents = kept - base * len(pieces)
        pieces, words, spare = pieces[parents], words[parents] | base << 2 * step, left[kept]
    return words, pieces


def _packed(codes: Array, start: int, count: int) -> Array:
    """The 16 bases from each of `count` places on, with A for those outside the text."""
    inside = codes[max(start, 0) : start + count + _PACKED].tobytes().translate(_BASE)
    words = np.frombuffer((bytes(max(-start, 0)) + inside).ljust(count + _PACKED, b"\0"), np.uint8)
    for held, kind in ((1, np.uint8), (2, np.uint8), (4, np.uint16), (8, np.uint32)):
        words = words[held:] * kind(4**held) | words[:-held]
    return words[:count]


@dataclass(frozen=True)
class Seeds:
    """Words in order, each with its piece, and for each piece 16 bases to check beside it."""

    mismatches: int
    present: Array
    slots: Array
    """For each word that is present, its number among those that are."""
    bounds: Array
    holders: Array
    pieces: _Pieces
    beside: Array
    """How far from a piece its 16 bases start."""
    expected: Array
    checked: Array
    """The low bit of each of those bases that the pattern leaves no choice in."""

    @classmethod
    def of(cls, shapes: Shapes, chosen: Array, width: int, mismatches: int) -> "Seeds":
        pieces, bases = _pieces(shapes, chosen, width, mismatches), _bases(shapes.positions)
        starts, lengths = shapes.starts[pieces.shapes], shapes.lengths[pieces.shapes]
        words, holders = _neighbours(bases, starts + pieces.shifts, pieces.allowed, width)
        entries = np.sort(words << 32 | holders)
        words, holders = entries >> 32, entries & 0xFFFFFFFF
        firsts = np.flatnonzero(np.diff(words, prepend=-1))
        present, slots = np.zeros(4**width, bool), np.zeros(4**width, np.int32)
        present[words], slots[words[firsts]] = True, np.arange(len(firsts))

        after = lengths - pieces.shifts - width >= pieces.shifts
        first = np.where(after, pieces.shifts + width, pieces.shifts - _PACKED)
        first = first.clip(0, np.maximum(lengths - _PACKED, 0))
        places = first[:, None] + np.arange(_PACKED)
        near = bases.take(starts[:, None] + places, mode="clip")
        sure = (np.bitwise_count(near) == 1) & (places < lengths[:, None])
        weights = 4 ** np.arange(_PACKED, dtype=np.uint32)
        expected, checked = (np.bitwise_count(near - 1) & 3) @ weights, sure @ weights
        table = present, slots, np.append(firsts, len(words)), holders
        return cls(mismatches, *table, pieces, first - pieces.shifts, expected, checked)

    @property
    def density(self) -> float:
        """The candidates that a random word brings."""
        return len(self.holders) / len(self.present)

    def __call__(self, codes: Array, span: range) -> tuple[Array, Array]:
        """The shapes and starts that a word in this span points to. A hit may come twice."""
        packed = _packed(codes, span.start - _PACKED, len(span) + 2 * _PACKED)
        words = packed[_PACKED:-_PACKED] & len(self.present) - 1
        places = np.flatnonzero(self.present.take(words))
        slots = self.slots.take(words.take(places)).astype(np.intp)
        firsts = self.bounds.take(slots)
        counts = self.bounds.take(slots + 1) - firsts
        places, pieces = np.repeat(places, counts), self.holders.take(runs(firsts, counts))
        differ = packed.take(places + _PACKED + self.beside.take(pieces)) ^ self.expected.take(
            pieces
        )
        wrong = np.bitwise_count((differ | differ >> 1) & self.checked.take(pieces))
        kept = np.flatnonzero(wrong <= self.mismatches)
        pieces = pieces[kept]
        return self.pieces.shapes[pieces], span.start + places[kept] - self.pieces.shifts[pieces]
