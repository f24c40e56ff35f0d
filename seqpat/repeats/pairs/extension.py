"""From the runs of a self dot plot to aligned pairs.

Runs are the anchors that the alignment engine chains and follows. On the reverse strand B is the
whole buffer's reverse complement, so there too both coordinates rise along a chain.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seqpat.alignment.chaining import Chains, chain_anchors
from seqpat.alignment.extension import Extension, follow_chains
from seqpat.core import Array, Scoring, SequenceSet
from seqpat.core.arrays import offsets_of
from seqpat.repeats.pairs.rows import MAX_INDEL, ROW

_IN_ARRAYS = 20_000  # symbols between two anchors of a chain
_WORN = 5  # windows in a row that may fail to match within one pair
_REACH = 32  # windows between two anchors, and beyond the last: further on it would have had more
_ROUNDING = 1e-9  # so that exactly the least identity passes


@dataclass(frozen=True, eq=False)
class SelfAlignment:
    """One triangle of a set against itself, or against its reverse complement."""

    a: SequenceSet
    arrays: Array
    """The start and the end, in turn, of each stretch in which no run was sought."""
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
        a, b, lengths = a + self.window // 2, b + self.window // 2, lengths - self.window + 1
        apart = self._apart(a, b)
        anchors = np.column_stack([a, b, np.minimum(lengths, apart) if self.reverse else lengths])
        anchors = anchors[apart >= (1 if self.reverse else self.min_length)]
        anchors = anchors[np.lexsort((anchors[:, 1], anchors[:, 0]))]
        return np.asarray(anchors[np.diff(anchors, axis=0, prepend=-1).any(axis=1)])

    def _max_gaps(self, positions: Array) -> Array:
        """How far back anchors may join a chain. Arrays in between do not count."""
        edges, usual = np.hstack([0, self.arrays, len(self.a.codes)]), _REACH * self.window
        outside = offsets_of(np.diff(edges) * (np.arange(1, len(edges)) % 2))
        back = np.interp(np.interp(positions, edges, outside) - usual, outside, edges)
        return np.asarray(np.minimum(positions - back, usual + _IN_ARRAYS), np.int64)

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

    def _bounds(self, chains: Chains) -> Array:
        """How far each chain may grow: within its records, and not as far as its other copy."""
        starts, ends, reach = chains.starts, chains.ends, _REACH * self.window
        back, on = (np.minimum(self._apart(*tips.T), reach)[:, None] for tips in (starts, ends))
        in_a, in_b = self.a.records_at(starts[:, 0]), self.b.records_at(starts[:, 1])
        lows = np.column_stack([self.a.offsets[in_a], self.b.offsets[in_b]])
        highs = np.column_stack([self.a.offsets[in_a + 1], self.b.offsets[in_b + 1]])
        lows = np.maximum(lows, starts - (reach if self.reverse else back))
        return np.stack([lows, np.minimum(highs, ends + on)], -1).reshape(-1, 4)

    def _aligned(self, chains: Chains) -> Chains:
        """The alignments along chains, each whole across long indels and short worn stretches."""
        drop = self.scoring.gap_open + self.scoring.gap_extend * MAX_INDEL
        found, owners = follow_chains(
            self.a.codes, self.b.codes, chains, self._bounds(chains), Extension(self.scoring, drop)
        )
        in_a, in_b = (found.starts[1:] - found.ends[:-1]).T
        goes_on = (np.diff(owners) == 0) & (np.minimum(in_a, in_b) <= _WORN * self.window)
        offsets = np.delete(found.offsets, np.flatnonzero(goes_on) + 1)
        return Chains(found.anchors, offsets, np.zeros(len(offsets) - 1))

    def _laps(self, starts: Array) -> Array:
        """On an unrolled circle a copy is at most one lap, and two arms do not meet behind."""
        in_a, in_b = self.a.records_at(starts[:, 0]), self.b.records_at(starts[:, 1])
        laps = self.a.parent_lengths[in_a], self.b.parent_lengths[in_b]
        arms = self.reverse & (in_a + in_b == len(self.a) - 1)
        return np.column_stack([(len(self.a.codes) - starts.sum(axis=1) - laps[0]) * arms, *laps])

    def pairs(self, chains: Chains) -> Array:
        """Rows of start and end in a and in b, identical columns, and all columns."""
        from seqpat.repeats.pairs._extension import read_pairs

        found = self._aligned(chains)
        sizes, laps = (found.ends - found.starts).sum(axis=1), self._laps(found.starts)
        job = self.a.codes, self.b.codes, found.anchors, found.offsets, laps, self.a.alphabet.known
        kinds = np.empty(sizes.max(initial=0), np.uint8)
        out = np.empty((sizes.sum() // self.min_length + 1, len(ROW)), np.int64)
        count = read_pairs(*job, self.min_length, self.min_identity - _ROUNDING, kinds, out)
        return out[:count].copy()
