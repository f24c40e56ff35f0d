"""From the runs of a self dot plot to aligned pairs.

Runs are chained across indels. The alignment engine then finds how far each chain goes on at
its ends, and aligns what lies between its anchors. On the reverse strand B is the whole buffer's
reverse complement, so there too both coordinates rise along a chain.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seqpat.alignment import align_ranges
from seqpat.alignment.chaining import Chains, chain_anchors
from seqpat.core import Array, Scoring, SequenceSet
from seqpat.repeats.pairs.rows import MAX_INDEL, ROW

_MAX_GAP = 5  # windows between two anchors, which a worn stretch of a copy may take
_LONGEST_ARRAY = 20_000  # between two anchors: aligning it takes a tenth of a second
_STRIDE, _STRIDES = 64, 12
"""An end grows by short alignments, as most stop at once; further on it would have had anchors."""
_ROUNDING = 1e-9  # so that exactly the least identity passes


@dataclass(frozen=True, eq=False)
class SelfAlignment:
    """One triangle of a set against itself, or against its reverse complement."""

    a: SequenceSet
    arrays: Array
    """The starts and the ends of the stretches in which no run was sought."""
    reverse: bool
    scoring: Scoring
    window: int
    min_length: int
    min_identity: float

    @cached_property
    def b(self) -> SequenceSet:
        if not self.reverse:
            return self.a
        codes, alphabet = self.a.alphabet.reverse_complement(self.a.codes), self.a.alphabet
        offsets, laps = len(codes) - self.a.offsets[::-1], self.a.parent_lengths[::-1]
        return SequenceSet(codes, offsets, alphabet, self.a.names[::-1], parent_lengths=laps)

    def _apart(self, a: Array, b: Array) -> Array:
        """How far these cells lie from the line on which a stretch meets itself."""
        return np.asarray((len(self.a.codes) - a - b) // 2 if self.reverse else b - a)

    def _anchors(self, runs: Array) -> Array:
        """Each run once, from the centre of its first window to that of its last."""
        (a, b, lengths), size = runs.T, len(self.a.codes)
        if self.reverse:
            flip = a + b + lengths > size
            a, b = np.where(flip, size - lengths - b, a), np.where(flip, size - lengths - a, b)
        else:
            a, b = np.minimum(a, b), np.maximum(a, b)
        a, b, lengths = a + self.window // 2, b + self.window // 2, lengths - self.window
        apart = self._apart(a, b)
        anchors = np.column_stack([a, b, np.minimum(lengths, apart) if self.reverse else lengths])
        anchors = anchors[apart >= (1 if self.reverse else self.min_length)]
        anchors = anchors[np.lexsort((anchors[:, 1], anchors[:, 0]))]
        return np.asarray(anchors[np.diff(anchors, axis=0, prepend=-1).any(axis=1)])

    def _max_gaps(self, positions: Array) -> Array:
        """How far back anchors may join a chain. An array in between does not count."""
        usual, (starts, ends) = _MAX_GAP * self.window, self.arrays
        if not len(starts):
            return np.full(len(positions), usual)
        last = np.searchsorted(ends, positions, side="right") - 1
        across = positions - starts[last] + usual
        beside = (last >= 0) & (positions - ends[last] <= usual) & (across <= _LONGEST_ARRAY)
        return np.where(beside, across, usual)

    def chains(self, runs: Array) -> Chains:
        """The chains of runs `(a, b, length)`, each within one pair of records."""
        anchors = self._anchors(runs)
        a, b, _ = anchors.T
        max_gap = self._max_gaps(a)
        if not self.reverse:  # or a chain would step from one copy of an array to the next
            max_gap = np.minimum(max_gap, self._apart(a, b) // 2)
        records = self.a.records_at(a) * len(self.b) + self.b.records_at(b)
        costs = {"max_indel": MAX_INDEL, "opening": 0, "weights": anchors[:, 2] + self.window}
        return chain_anchors(anchors, max_gap=max_gap, groups=records, **costs)  # type: ignore[arg-type]

    def _limits(self, points: Array, step: int) -> tuple[Array, Array]:
        """How far back and on each point may move: within its records, and off its own copy."""
        in_a, in_b = self.a.records_at(points[:, 0]), self.b.records_at(points[:, 1])
        lows = np.column_stack([self.a.offsets[in_a], self.b.offsets[in_b]])
        highs = np.column_stack([self.a.offsets[in_a + 1], self.b.offsets[in_b + 1]])
        room = self._apart(*points.T)[:, None] - self.window // 2 * (not self.reverse)
        if step > 0:
            return lows, np.minimum(highs, points + room)
        return lows if self.reverse else np.maximum(lows, points - room), highs

    def _extended(self, points: Array, step: int) -> Array:
        """Chain ends `(a, b)` moved outward, a stride at a time, while local alignments go on."""
        lows, highs = self._limits(points, step)
        points, rows = points.copy(), np.arange(len(points))
        context, stride = self.window // 2, min(_STRIDE, 2 * self.window + 8)
        before, after = (context, stride)[::step]
        codes = self.a.codes, self.b.codes
        for _ in range(_STRIDES):
            here = points[rows]
            starts = np.maximum(here - before, lows[rows])
            ends = np.minimum(here + after, highs[rows])
            ranges = np.stack([starts, ends], -1).reshape(-1, 4)
            found = align_ranges(*codes, ranges, self.scoring, mode="local", paths=False, threads=1)
            spans = (found.a_start, found.b_start), (found.a_end, found.b_end)
            inner, outer = (step * (starts + np.column_stack(s) - here) for s in spans[::step])
            goes_on = (inner.max(axis=1) <= context // 2) & (outer.min(axis=1) > 0)
            gained = outer * goes_on[:, None]
            points[rows] += step * gained
            if not len(rows := rows[gained.max(axis=1) > stride - context]):
                break
        return points

    def _bounds(self, starts: Array) -> Array:
        """On an unrolled circle a copy is at most one lap, and two arms do not meet behind."""
        in_a, in_b = self.a.records_at(starts[:, 0]), self.b.records_at(starts[:, 1])
        laps = self.a.parent_lengths[in_a], self.b.parent_lengths[in_b]
        arms = self.reverse & (in_a + in_b == len(self.a) - 1)
        return np.column_stack([(len(self.a.codes) - starts.sum(axis=1) - laps[0]) * arms, *laps])

    def pairs(self, chains: Chains) -> Array:
        """Rows of start and end in a and in b, identical columns, and all columns."""
        from seqpat.repeats.pairs._extension import read_chains

        chains = chains.extended(self._extended(chains.starts, -1), self._extended(chains.ends, 1))
        codes, sizes = (self.a.codes, self.b.codes), (chains.ends - chains.starts).sum(axis=1)
        gaps = align_ranges(*codes, chains.gaps(), self.scoring, threads=1)
        paths = (
            chains.anchors,
            chains.offsets,
            gaps.runs,
            gaps.run_offsets,
            self._bounds(chains.starts),
        )
        known, identity = self.a.alphabet.known, self.min_identity - _ROUNDING
        kinds = np.empty(sizes.max(), np.uint8)
        out = np.empty((sizes.sum() // self.min_length + 1, len(ROW)), np.int64)
        count = read_chains(*codes, *paths, known, self.min_length, identity, kinds, out)
        return out[:count].copy()
