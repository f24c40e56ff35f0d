"""Coding DNA as its translation, and an alignment of that as one of codons.

A record's phase is the place of its first base within a codon. A codon that lacks a base is an X.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from seqpat.compute import log
from seqpat.core import DNA, PROTEIN, Array, MultipleAlignment, SequenceSet
from seqpat.core.arrays import frozen, offsets_of
from seqpat.core.translation import STOP, amino_acids
from seqpat.errors import DataError
from seqpat.io.labels import some

_TELLING = 2  # internal stops; one may be a mutation or selenocysteine, and says nothing of a frame


@dataclass(frozen=True, eq=False)
class Translation:
    """Records of DNA, read in these phases."""

    dna: SequenceSet
    phases: Array
    genetic_code: int

    @cached_property
    def _offsets(self) -> Array:
        lengths = self.dna.lengths
        return offsets_of((lengths + self.phases + 2) // 3 * (lengths > 0))

    @cached_property
    def _places(self) -> Array:
        """Where each base lies among the whole codons of all the records."""
        shifts = 3 * self._offsets[:-1] + self.phases - self.dna.offsets[:-1]
        return np.asarray(np.arange(len(self.dna.codes)) + shifts.repeat(self.dna.lengths))

    @cached_property
    def proteins(self) -> SequenceSet:
        bases = np.full(3 * self._offsets[-1], DNA.index["-"], np.uint8)
        bases[self._places] = self.dna.codes
        codes = amino_acids(self.genetic_code)[tuple(bases.reshape(-1, 3).T)]
        return SequenceSet(frozen(codes), self._offsets, PROTEIN, self.dna.names)

    @cached_property
    def stops(self) -> Array:
        """How many each record has before its last whole codon."""
        found = np.flatnonzero(self.proteins.codes == STOP)
        rows = self.proteins.records_at(found)
        last = self._offsets[:-1] + (self.dna.lengths + self.phases) // 3 - 1
        return np.bincount(rows[found < last[rows]], minlength=len(self.dna))

    def closed_up(self, columns: Array) -> Array:
        """The columns of the amino acids, with each partial codon beside its neighbour."""
        columns, rows = columns.copy(), np.diff(self._offsets) > 2
        firsts = self._offsets[:-1][rows & (self.phases > 0)]
        lasts = self._offsets[1:][rows & ((self.dna.lengths + self.phases) % 3 > 0)] - 1
        columns[firsts], columns[lasts] = columns[firsts + 1] - 1, columns[lasts - 1] + 1
        return columns

    def of_bases(self, columns: Array) -> Array:
        """The column of each base, from that of each amino acid."""
        codons, within = np.divmod(self._places, 3)
        return frozen((3 * columns[codons] + within).astype(np.int32))

    def of_amino_acids(self, columns: Array) -> Array:
        """The column of each amino acid, from that of each base."""
        found = np.empty(self._offsets[-1], np.int32)
        found[self._places // 3] = columns // 3
        return frozen(found)


def _readings(dna: SequenceSet, genetic_code: int) -> tuple[Array, Array]:
    """The likeliest phase of each record and its stops: 0, unless only another is free of them."""
    stops = np.array([Translation(dna, np.full(len(dna), p), genetic_code).stops for p in range(3)])
    phases = np.where((stops[0] >= _TELLING) & ((stops == 0).sum(axis=0) == 1), stops.argmin(0), 0)
    return phases, stops[phases, np.arange(len(dna))]


def coding_strands(dna: SequenceSet, strands: Array, genetic_code: int, *, fixed: bool) -> Array:
    """Which records to flip: by `strands`, and by their stop codons where that leaves a choice.

    A family runs the way in which it can be read, whatever its majority, unless that is `fixed`.
    """
    given = dna.reverse_complement(strands < 0)
    forward = _readings(given, genetic_code)[1]
    if not forward.any():
        return np.asarray(strands < 0)
    backward = _readings(given.reverse_complement(), genetic_code)[1]
    better, family = (forward >= _TELLING) & (backward == 0), strands != 0
    better[family] = not fixed and 2 * better[family].sum() > family.sum()
    return np.asarray((strands < 0) ^ better)


def translated(dna: SequenceSet, genetic_code: int) -> Translation:
    """With notices of what does not look like a whole gene."""
    found = Translation(dna, np.zeros(len(dna), np.int64), genetic_code)
    if found.stops.any():
        found = replace(found, phases=_readings(dna, genetic_code)[0])
    for flags, what, remark in (
        (found.phases, "read from their second or third base", "only that frame is open"),
        (found.stops, "with stop codons inside", "check `genetic_code` and their frames"),
        (dna.lengths % 3, "whose length is no multiple of three", "they keep a partial codon"),
    ):
        if len(names := dna.name_array[flags > 0]):
            log.warning("records %s (%s): %s; %s", what, f"{len(names):,}", some(names), remark)
    return found


def translated_rows(found: MultipleAlignment, genetic_code: int) -> tuple[SequenceSet, Array]:
    """The proteins of an alignment of codons, and their columns."""
    dna = found.sequences
    phases = np.append(found.columns, 0)[dna.offsets[:-1]] % 3
    translation = Translation(dna, phases, genetic_code)
    columns = translation.of_amino_acids(found.columns)
    if len(odd := np.flatnonzero(translation.of_bases(columns) != found.columns)):
        raise DataError(
            "a gap of the alignment splits a codon",
            "align it with `codons=True` first, or leave that out",
            record=dna.names[dna.records_at(odd[:1])[0]],
        )
    return translation.proteins, columns
