"""The lines of a stream's file that results lie on."""

import numpy as np

from seqpat.core.arrays import Array
from seqpat.core.intervals import in_buffer
from seqpat.core.sets import SequenceSet
from seqpat.core.tables import Table


def line_numbers(sequences: SequenceSet) -> Array | None:
    """The line of the file that each symbol of the buffer is on, if the set was a stream."""
    if (lines := sequences.lines) is None:
        return None
    spans = zip(sequences.names, sequences.starts.tolist(), sequences.lengths.tolist(), strict=True)
    return np.concatenate([lines[name][start : start + length] for name, start, length in spans])


def line_columns(sequences: SequenceSet, table: Table, *sides: str) -> dict[str, Array]:
    """The first and the last line of each row's intervals; nothing unless the set was a stream."""
    columns: dict[str, Array] = {}
    if (lines := line_numbers(sequences)) is not None:
        for side in sides or ("",):
            starts, ends = in_buffer(sequences, table, side)
            columns |= {f"{side}first_line": lines[starts], f"{side}last_line": lines[ends - 1]}
    return columns
