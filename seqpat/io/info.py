"""`info`: what a set holds, record by record."""

import numpy as np

from seqpat.compute import public_call
from seqpat.core import DNA, Alphabet, SequenceLike, Table
from seqpat.io.inputs import as_sets


@public_call
def info(
    sequences: SequenceLike, *, alphabet: Alphabet | str | None = None, threads: int | None = None
) -> Table:
    """A row for each record. GC is a share of the definite bases, and NaN unless there are any.

    >>> info({"x": "GGCA", "y": "NNAT"})["gc"].tolist()
    [0.75, 0.0]
    """
    (records,) = as_sets(sequences, alphabet=alphabet, many=True, any_size=True)
    definite, gc = records.definite_lengths, np.full(len(records), np.nan)
    if records.alphabet == DNA:
        strong = records.count(lambda codes: (codes == DNA.index["C"]) | (codes == DNA.index["G"]))
        np.divide(strong, definite, out=gc, where=definite > 0)
    return Table(
        {
            "name": records.name_array,
            "length": records.lengths,
            "alphabet": np.full(len(records), records.alphabet.name, object),
            "indefinite": records.lengths - definite,
            "gc": gc.round(4),
            "topology": np.where(records.circular, "circular", "linear"),
            "description": np.array(records.descriptions, object),
        }
    )
