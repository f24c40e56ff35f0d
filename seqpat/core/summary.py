"""What a set holds, in one line."""

import numpy as np

from seqpat.core.previews import counted
from seqpat.core.sets import SequenceSet


def describe(sequences: SequenceSet) -> str:
    """As in `2 records, 300 letters of dna`."""
    alphabet = sequences.alphabet
    size = counted(len(sequences.codes), alphabet.unit[:-1])
    kind = f" of {alphabet.name}"
    if alphabet.unit != "letters":
        kind = f", {np.count_nonzero(sequences.counts):,} different"
    return f"{counted(len(sequences), 'record')}, {size}{kind}"
