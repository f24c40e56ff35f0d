"""What is kept of a batch of the database once it has been searched."""

from itertools import starmap

import numpy as np

from seqpat.alignment import Aligned
from seqpat.core import Array, SequenceSet
from seqpat.core.arrays import offsets_of
from seqpat.core.intervals import line_columns, matches_on
from seqpat.core.spelling import joined_spans
from seqpat.searching.copies import Found

_KEPT_WHOLE = 100_000  # symbols


def excerpts(
    targets: SequenceSet, records: Array, aligned: Aligned
) -> tuple[SequenceSet, Array, Array]:
    """The records that hits are on, and for each hit which of them it is and where that starts.

    Of a long line, only a sub-region for each hit is copied.
    """
    lengths = targets.lengths[records]
    whole = (lengths <= _KEPT_WHOLE) | targets.circular[records]
    spans = np.where(whole, (0 * lengths, lengths), (aligned.b_start, aligned.b_end))
    kept, places = np.unique(np.column_stack([records, *spans]), axis=0, return_inverse=True)
    records, starts, ends = kept.T
    cuts = list(starmap(slice, (kept[:, 1:] + targets.offsets[records, None]).tolist()))
    parts = SequenceSet(
        joined_spans(targets.codes, cuts),
        offsets_of(ends - starts),
        targets.alphabet,
        tuple(targets.name_array[records]),
        descriptions=tuple(map(targets.descriptions.__getitem__, records.tolist())),
        circular=targets.circular[records],
        starts=targets.starts[records] + starts,
        parent_lengths=targets.parent_lengths[records],
        spelling=targets.spelling and targets.spelling.picked(cuts),
    )
    return parts, places.ravel(), spans[0]


def text_columns(queries: SequenceSet, targets: SequenceSet, found: Found) -> dict[str, Array]:
    """For hits in a stream that was read from a file: their lines, and the record's text."""
    if targets.traces is None or targets.alphabet.unit == "letters":
        return {}
    rows, aligned = found
    in_a = rows["a"], aligned.a_start, aligned.a_end
    in_b = rows["b"], aligned.b_start, aligned.b_end
    table = matches_on(queries, in_a, targets, in_b, strand=rows["reverse"], score=aligned.score)
    firsts = targets.offsets[rows["b"]]
    spans = zip((firsts + aligned.b_start).tolist(), (firsts + aligned.b_end).tolist(), strict=True)
    texts = [targets.alphabet.decode(targets.codes[start:end]) for start, end in spans]
    lines = line_columns(queries, table, "a_") | line_columns(targets, table, "b_")
    return lines | {"match": np.array(texts, object)}
