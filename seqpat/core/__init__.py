"""The values that everything else passes around. They depend on NumPy alone."""

from seqpat.core.alphabet import BITS, CHAIN4, CHAIN8, DNA, PROTEIN, Alphabet, Array, Strand
from seqpat.core.inputs import SequenceLike, gather, sequence, sequences
from seqpat.core.scoring import Scoring
from seqpat.core.sets import Sequence, SequenceSet
from seqpat.core.tables import Matches, Regions, Table

__all__ = [
    "BITS",
    "CHAIN4",
    "CHAIN8",
    "DNA",
    "PROTEIN",
    "Alphabet",
    "Array",
    "Matches",
    "Regions",
    "Scoring",
    "Sequence",
    "SequenceLike",
    "SequenceSet",
    "Strand",
    "Table",
    "gather",
    "sequence",
    "sequences",
]
