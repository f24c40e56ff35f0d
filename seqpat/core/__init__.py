"""The values that everything else passes around. They depend on NumPy alone."""

from seqpat.core.alignments import MultipleAlignment
from seqpat.core.alphabet import BITS, CHAIN4, CHAIN8, DNA, PROTEIN, Alphabet, Strand
from seqpat.core.arrays import Array
from seqpat.core.conversion import SequenceLike, gather
from seqpat.core.features import Features
from seqpat.core.motifs import Motif
from seqpat.core.results import Content, Result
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
    "Content",
    "Features",
    "Matches",
    "Motif",
    "MultipleAlignment",
    "Regions",
    "Result",
    "Scoring",
    "Sequence",
    "SequenceLike",
    "SequenceSet",
    "Strand",
    "Table",
    "gather",
]
