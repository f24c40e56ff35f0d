"""What a set holds, for people to read."""

import numpy as np

from seqpat.core.alphabet import DNA
from seqpat.core.previews import counted
from seqpat.core.sets import SequenceSet
from seqpat.core.tables import Table


def describe(sequences: SequenceSet) -> str:
    """One line on the whole set."""
    alphabet = sequences.alphabet
    size = counted(len(sequences.codes), alphabet.unit[:-1])
    kind = f" of {alphabet.name}"
    if alphabet.unit != "letters":
        kind = f", {np.count_nonzero(sequences.counts):,} different"
    return f"{counted(len(sequences), 'record')}, {size}{kind}"


def summarize(sequences: SequenceSet) -> Table:
    """A row for each record. GC is a share of the definite bases, and NaN unless there are any."""
    alphabet, codes, count = sequences.alphabet, sequences.codes, len(sequences)
    definite = sequences.definite_lengths
    gc = np.full(count, np.nan)
    if alphabet == DNA:
        strong = sequences.sums((codes == DNA.index["C"]) | (codes == DNA.index["G"]))
        np.divide(strong, definite, out=gc, where=definite > 0)
    return Table(
        {
            "name": sequences.name_array,
            "length": sequences.lengths,
            "alphabet": np.full(count, alphabet.name, object),
            "indefinite": sequences.lengths - definite,
            "gc": gc.round(4),
            "topology": np.where(sequences.circular, "circular", "linear"),
            "description": np.array(sequences.descriptions, object),
        }
    )
