"""DNA as its reading frames, and alignments on those as results in bases.

>>> from seqpat import sequences
>>> frames = Frames.of(sequences(["ATGGCATAAC"]))
>>> list(map(str, frames.proteins))
['MA*', 'WHN', 'GI', 'VMP', 'LCH', 'YA']
>>> [int(value) for value in frames.place(4, 1, 3)]  # record, start, end, reverse
[0, 0, 6, 1]
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from seqpat.alignment import Alignments
from seqpat.alignment.codons import Codons
from seqpat.core import Array, SequenceSet
from seqpat.core.circles import unrolled
from seqpat.core.translation import amino_acids, translations

LONGEST_PROTEIN = 50_000


@dataclass(frozen=True, eq=False)
class Frames:
    """Three lines of protein for each strand of each record, named as it is. A stop is `*`."""

    proteins: SequenceSet
    records: Array
    """For each frame, the record of DNA."""
    origins: Array
    """The coordinate in that record's parent at which its first codon begins."""
    reverse: Array
    parent_lengths: Array
    circular: Array
    lengths: Array
    """The record's bases over three: the frame's length for statistics, with no lap repeated."""

    @classmethod
    def of(
        cls,
        dna: SequenceSet,
        strands: tuple[bool, ...] = (False, True),
        genetic_code: int = 1,
        reach: int = LONGEST_PROTEIN,
    ) -> Self:
        """`strands` are as `Alphabet.strands` gives them.

        A circle is read on past its origin, so that a hit of up to `reach` amino acids is whole.
        """
        return cls.through(amino_acids(genetic_code), dna, strands, reach)

    @classmethod
    def through(
        cls, table: Array, dna: SequenceSet, strands: tuple[bool, ...], reach: int = LONGEST_PROTEIN
    ) -> Self:
        """With any table of a code for each triple of bases."""
        lines, ways = unrolled(dna, 3 * reach), len(strands)
        records = np.arange(len(dna)).repeat(3 * ways)
        reverse = np.tile(np.repeat(strands, 3), len(dna))
        shifts, sizes = np.arange(len(records)) % 3, lines.lengths[records]
        origins, counts = np.where(reverse, sizes - shifts, shifts), (sizes - shifts).clip(0) // 3
        return cls(
            translations(lines, records, origins, counts, reverse, table),
            records,
            dna.starts[records] + origins,
            reverse,
            dna.parent_lengths[records],
            dna.circular[records],
            dna.lengths[records] // 3,
        )

    def codons(self, frames: ArrayLike, side: str = "b", first: int = 0) -> Codons:
        """For a row on each of these frames. `first` is the number of the DNA's first record."""
        k = np.asarray(frames)
        return Codons(
            side, first + self.records[k], self.origins[k], self.reverse[k], self.parent_lengths[k]
        )

    def place(
        self, frames: ArrayLike, starts: ArrayLike, ends: ArrayLike
    ) -> tuple[Array, Array, Array, Array]:
        """Spans of frames as the record, the start and end in its parent, and whether reversed."""
        codons = self.codons(frames)
        return codons.record, *codons.span(np.asarray(starts), np.asarray(ends)), codons.reverse

    def in_bases(self, found: Alignments, side: str, first: int = 0) -> Alignments:
        """Alignments whose side `a` or `b` is `proteins`, as results that count that in bases.

        What a circle's repeated beginning showed twice is given once. `extra` is left as it is.
        """
        frames, partners = (found.a_records, found.b_records)[:: 1 if side == "a" else -1]
        spans = (getattr(found.aligned, f"{side}_{edge}") for edge in ("start", "end"))
        echoes = self._echoes(frames, partners, found.aligned.score, *spans)
        return replace(found, codons=self.codons(frames, side, first))[~echoes]

    def _echoes(
        self, frames: Array, partners: Array, scores: Array, starts: Array, ends: Array
    ) -> Array:
        """Whether most of each row lies under a better one of its kind, a lap away."""
        codons, echoes = self.codons(frames), np.zeros(len(frames), bool)
        lows, highs = np.sort([codons.at(starts), codons.at(ends)], axis=0)
        kinds = np.column_stack([partners, codons.record, codons.reverse])
        for k in np.flatnonzero(self.circular[frames] & (highs > codons.length)).tolist():
            low, high = lows[k] - codons.length[k], highs[k] - codons.length[k]
            shared = np.minimum(highs, high) - np.maximum(lows, low)
            twins = (kinds == kinds[k]).all(axis=1)
            twins &= 2 * shared > np.minimum(highs - lows, high - low)
            twins[k] = False
            echoes[k if (scores[twins] >= scores[k]).any() else twins] = True
        return echoes
