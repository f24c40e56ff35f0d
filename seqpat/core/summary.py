"""What a set holds, for people to read."""

import numpy as np

from seqpat.core.alphabet import DNA, Array
from seqpat.core.sets import SequenceSet
from seqpat.core.tables import Table


def counted(count: int, noun: str) -> str:
    """`1 record`, `1,400 records`."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def describe(sequences: SequenceSet) -> str:
    """One line on the whole set."""
    alphabet = sequences.alphabet
    size = counted(len(sequences.codes), alphabet.unit[:-1])
    kind = f" of {alphabet.name}"
    if alphabet.unit != "letters":
        kind = f", {np.count_nonzero(sequences.counts):,} different"
    return f"{counted(len(sequences), 'record')}, {size}{kind}"


def count_by_record(sequences: SequenceSet, flags: Array) -> Array:
    """How many of each record's positions are flagged."""
    counts, filled = np.zeros(len(sequences), np.int64), sequences.lengths > 0
    if filled.any():
        counts[filled] = np.add.reduceat(flags, sequences.offsets[:-1][filled], dtype=np.uint32)
    return counts


def summarize(sequences: SequenceSet) -> Table:
    """A row for each record. GC is a share of the definite bases, and NaN unless there are any."""
    alphabet, codes, count = sequences.alphabet, sequences.codes, len(sequences)
    definite = count_by_record(sequences, codes < alphabet.definite)
    gc = np.full(count, np.nan)
    if alphabet == DNA:
        strong = count_by_record(sequences, (codes == DNA.index["C"]) | (codes == DNA.index["G"]))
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
