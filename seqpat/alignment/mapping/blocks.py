"""Alignments of two genomes as ungapped segments, and what can be read off them.

They lie on two axes. That of A is its buffer. That of B is its buffer and then the reverse
complement of it, as `SequenceSet.with_other_strands` would make it, so both coordinates rise along
every block. The second half is never built.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from seqpat.alignment.chaining import Chains
from seqpat.core import DNA, Array, Matches, SequenceSet
from seqpat.core.arrays import frozen, offsets_of, ragged_indices
from seqpat.core.intervals import matches_on, on_records
from seqpat.core.tables import strand_column

LONG_GAP = 50
"""From this length on a gap is a structural difference, and does not count against identity."""

_COMPLEMENT = frozen(np.resize(DNA.complement_codes, 64))  # fills the widest register


@dataclass(frozen=True, eq=False)
class Blocks:
    """Gapped alignments of A, the reference, with B."""

    a: SequenceSet
    b: SequenceSet
    chains: Chains
    """Each block's segments."""
    primary: Array
    """Whether each block is one of those that share no base of A or of B."""

    def __len__(self) -> int:
        return len(self.chains)

    @cached_property
    def reverse(self) -> Array:
        return np.asarray(self.chains.starts[:, 1] >= len(self.b.codes))

    @cached_property
    def in_a(self) -> tuple[Array, Array]:
        """The starts and ends in A's buffer."""
        return self.chains.starts[:, 0], self.chains.ends[:, 0]

    @cached_property
    def in_b(self) -> tuple[Array, Array]:
        """The starts and ends in B's buffer, on its forward strand."""
        spans = self.chains.starts[:, 1], self.chains.ends[:, 1]
        starts, ends = np.where(self.reverse, 2 * len(self.b.codes) - np.array(spans[::-1]), spans)
        return starts, ends

    @cached_property
    def a_records(self) -> Array:
        return self.a.records_at(self.in_a[0])

    @cached_property
    def b_records(self) -> Array:
        return self.b.records_at(self.in_b[0])

    @property
    def groups(self) -> Array:
        """A number for each block's pair of records and its strand."""
        return np.asarray(2 * (self.a_records * len(self.b) + self.b_records) + self.reverse)

    @property
    def _sources(self) -> tuple[Array, Array, Array, Array]:
        return self.a.codes, self.b.codes, _COMPLEMENT, frozen(self.chains.anchors)

    @cached_property
    def _differences(self) -> list[Array]:
        """Each block's pairs that are not identical, and those of them that have an N."""
        from seqpat.alignment.mapping._columns import count_differences

        counts = np.empty((len(self.chains.anchors), 2), np.int64)
        count_differences(*self._sources, counts)
        return list(map(self.chains.sums, counts.T))

    @property
    def identical(self) -> Array:
        return np.asarray(self.chains.pairs - self._differences[0])

    @property
    def mismatches(self) -> Array:
        """An N is neither identical to a base nor different from it."""
        return np.asarray(self._differences[0] - self._differences[1])

    @cached_property
    def short_gaps(self) -> Array:
        """The columns of the gap before each segment; none if it is long, or holds an N."""
        (i, j, _), (in_a, in_b) = self.chains.anchors.T, self.chains.skipped().T
        j = np.where(j > len(self.b.codes), 2 * len(self.b.codes) - j + in_b, j)
        unknown = self.a.unknown_in(i - in_a, i) + self.b.unknown_in(j - in_b, j)
        return np.asarray((in_a + in_b) * (np.maximum(in_a, in_b) < LONG_GAP) * (unknown == 0))

    @cached_property
    def columns(self) -> Array:
        """Those that count for identity."""
        return np.asarray(self.identical + self.mismatches + self.chains.sums(self.short_gaps))

    @property
    def identity(self) -> Array:
        return np.asarray(self.identical / np.maximum(self.columns, 1))

    def paths(self) -> tuple[Array, Array]:
        """The runs of all blocks, and their offsets. They go along A's forward strand."""
        from seqpat.alignment.mapping._columns import spell

        chains = self.chains
        most = 2 * (chains.pairs - self.identical).sum() + 3 * len(chains.anchors)
        runs, offsets = np.empty(most, np.int64), np.zeros(len(self) + 1, np.int64)
        spell(*self._sources, frozen(chains.offsets), runs, offsets[1:])
        return runs[: offsets[-1]], offsets

    def left_aligned(self) -> Self:
        """With each gap as early in A as it can be."""
        from seqpat.alignment.mapping._columns import left_align

        segments, offsets = self.chains.anchors.copy(), self.chains.offsets.copy()
        left_align(*self._sources[:3], segments, offsets)
        return replace(self, chains=Chains(segments[: offsets[-1]], offsets, self.chains.scores))

    def b_codes(self, starts: Array, ends: Array) -> Array:
        """The codes of these stretches of B's axis, end to end."""
        rows, places = ragged_indices(ends - starts)
        places += starts[rows]
        codes = self.b.codes[np.minimum(places, 2 * len(self.b.codes) - 1 - places)]
        return np.asarray(np.where(places < len(self.b.codes), codes, _COMPLEMENT[codes]))

    def select(self, rows: Array) -> Self:
        """The blocks that numbers or a mask pick."""
        rows = np.arange(len(self))[rows]
        return replace(self, chains=self.chains.select(rows), primary=self.primary[rows])

    def crossing(self, across: tuple[int, int], up: tuple[int, int]) -> tuple[Array, Array, Array]:
        """The blocks that pass through a box of the two buffers, and their pairs that lie in it.

        Those are from a start to an end, which count on through all the blocks.
        """
        (a_starts, a_ends), (b_starts, b_ends) = self.in_a, self.in_b
        near = (a_starts < across[1]) & (a_ends > across[0]) & (b_starts < up[1]) & (b_ends > up[0])
        rows, turn = np.flatnonzero(near), 2 * len(self.b.codes)
        in_a = [self.chains.pairs_until(rows, 0, np.array(edge)) for edge in across]
        in_b = [
            self.chains.pairs_until(rows, 1, np.where(self.reverse[rows], turn - other, edge))
            for edge, other in (up, up[::-1])
        ]
        starts, ends = np.maximum(in_a[0], in_b[0]), np.minimum(in_a[1], in_b[1])
        return rows[ends > starts], starts[ends > starts], ends[ends > starts]

    def within(self, across: tuple[int, int], up: tuple[int, int]) -> Self:
        """Their parts that lie in a box of the two buffers."""
        rows, starts, ends = self.crossing(across, up)
        return replace(self, chains=self.chains.cut(starts, ends), primary=self.primary[rows])

    def split(self, gap: int = LONG_GAP) -> Self:
        """Cut at each gap of at least this length."""
        return self.cut_at(
            self.chains.pairs_before[:-1][np.maximum(*self.chains.skipped().T) >= gap]
        )

    def in_parts(self, pairs: int) -> Self:
        """Each cut into equal parts of at most about so many pairs, as to show local identity."""
        sizes, firsts = self.chains.pairs, self.chains.pairs_before[self.chains.offsets]
        counts = -(-sizes // pairs)
        rows, places = ragged_indices(counts)
        return self.cut_at(firsts[rows] + sizes[rows] * places // counts[rows])

    def cut_at(self, pairs: Array) -> Self:
        """Cut before each of these pairs of bases, which count on through all the blocks."""
        borders = offsets_of(self.chains.pairs)
        edges = np.sort(np.append(borders, pairs))
        starts = edges[:-1][np.diff(edges) > 0]
        parts = self.chains.cut(starts, np.append(starts, borders[-1])[1:])
        primary = self.primary[borders.searchsorted(starts, "right") - 1]
        return replace(self, chains=parts, primary=primary)

    @cached_property
    def matches(self) -> Matches:
        """A row for each block, without its path."""
        return matches_on(
            *(self.a, on_records(self.a, *self.in_a), self.b, on_records(self.b, *self.in_b)),
            strand=strand_column(self.reverse),
            score=self.chains.scores.round().astype(np.int64),
            identity=self.identity.round(6),
        ).with_aside(identical=self.identical, columns=self.columns)
