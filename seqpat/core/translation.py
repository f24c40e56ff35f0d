"""DNA to protein, under NCBI's genetic codes."""

from functools import cache
from itertools import product
from typing import Any

import numpy as np

from seqpat.core.alphabet import DNA, PROTEIN
from seqpat.core.arrays import Array, frozen, offsets_of
from seqpat.core.sets import SequenceSet
from seqpat.core.spelling import PIECE
from seqpat.errors import OptionError

STOP = PROTEIN.index["*"]


def codon_table(genetic_code: int) -> Any:
    """Biopython's table of this number."""
    from Bio.Data.CodonTable import unambiguous_dna_by_id as tables

    if genetic_code not in tables:
        raise OptionError(f"`genetic_code` is one of NCBI's: {', '.join(map(str, tables))}")
    return tables[genetic_code]


@cache
def amino_acids(genetic_code: int) -> Array:
    """The protein code for each triple of DNA codes; X unless all its readings agree."""
    meaning = codon_table(genetic_code).forward_table
    bases = [DNA.ambiguity.get(s, s) if s != DNA.unknown else "ACGT" for s in DNA.symbols[:-1]]
    table = np.full((len(DNA),) * 3, PROTEIN.index["X"], np.uint8)
    for triple in product(range(len(bases)), repeat=3):
        codons = product(*(bases[code] for code in triple))
        if len(found := {meaning.get("".join(codon), "*") for codon in codons}) == 1:
            table[triple] = PROTEIN.index[found.pop()]
    return frozen(table)


def at_each_base(codes: Array, table: Array, reverse: bool = False) -> Array:
    """What a table of triples says of the three bases from each place on, read on either strand."""
    if reverse:
        table = table[np.ix_(*[DNA.complement_codes] * 3)].T
    flat, found = table.ravel(), np.empty(max(len(codes) - 2, 0), table.dtype)
    for start in range(0, len(found), PIECE):
        bases = codes[start : start + PIECE + 2].astype(np.uint16)
        triples = (bases[:-2] * len(DNA) + bases[1:-1]) * len(DNA) + bases[2:]
        found[start : start + PIECE] = flat.take(triples)
    return found


def translations(
    dna: SequenceSet, records: Array, origins: Array, counts: Array, reverse: Array, table: Array
) -> SequenceSet:
    """So many codons of each of these records, read up from an origin or, in reverse, down from it.

    >>> from seqpat import sequences
    >>> rows = np.array([[0, 0], [0, 9], [3, 2], [False, True]])
    >>> list(map(str, translations(sequences(["ATGGCATAA"]), *rows, amino_acids(1))))
    ['MA*', 'LC']
    """
    lows, offsets = dna.offsets[records] + origins - 3 * counts * reverse, offsets_of(counts)
    codes, rows = np.empty(offsets[-1], np.uint8), np.column_stack([offsets[:-1], lows, counts])
    for way in np.unique(reverse).tolist():
        strand = at_each_base(dna.codes, table, way)
        for at, low, count in rows[reverse == way].tolist():
            codes[at : at + count] = strand[low : low + 3 * count : 3][:: -1 if way else 1]
        del strand  # as large as a chromosome
    descriptions = tuple(map(dna.descriptions.__getitem__, records.tolist()))
    names = tuple(dna.name_array[records])
    return SequenceSet(frozen(codes), offsets, PROTEIN, names, descriptions=descriptions)
