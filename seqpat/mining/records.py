"""What the mining commands ask of their input, be it sequences or a table of features."""

import math
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from seqpat.core import Alphabet, Array, Features, SequenceLike, SequenceSet
from seqpat.errors import DataError
from seqpat.io import as_sets
from seqpat.io.labels import match_labels

Records: TypeAlias = SequenceSet | Features
RecordsLike: TypeAlias = SequenceLike | Features | Array
Labels: TypeAlias = Mapping[str, str] | Iterable[object]
"""By name, or one for each record."""


def as_sequences(value: SequenceLike, alphabet: Alphabet | str | None, many: bool) -> SequenceSet:
    """A set with at least one definite symbol. `many` is as for `gather`."""
    (records,) = as_sets(value, alphabet=alphabet, many=many)
    if not records.counts[: records.alphabet.definite].any():
        raise DataError("there is nothing to mine: every symbol is unknown, or there are none")
    return records


def as_records(value: RecordsLike, alphabet: Alphabet | str | None = None) -> Records:
    """Sequences, or features if it is a table or a matrix of floats."""
    if isinstance(value, np.ndarray) and value.ndim == 2 and value.dtype.kind == "f":
        rows, columns = ([str(k + 1) for k in range(count)] for count in value.shape)
        value = Features(tuple(rows), tuple(f"x{k}" for k in columns), value)
    found = (
        value if isinstance(value, Features) else as_sets(value, alphabet=alphabet, many=True)[0]
    )
    if not len(found):
        raise DataError("there are no records; check the step that made them")
    return found


def as_labels(labels: Labels, records: Records) -> Array:
    """A string for each record, which is empty if it has no label."""
    if isinstance(labels, Mapping):
        return match_labels(records.names, {key: str(label) for key, label in labels.items()})
    found = np.array([str(label) for label in labels], object)
    if len(found) != len(records):
        raise DataError(f"there are {len(records):,} records and {len(found):,} labels")
    return found


def variety(records: SequenceSet) -> float:
    """How many equally common symbols would be as hard to guess; at least 2."""
    counts = records.counts[: records.alphabet.definite]
    shares = counts[counts > 0] / counts.sum()
    return max(2.0, math.exp(-(shares * np.log(shares)).sum()))


def collision_of(records: SequenceSet) -> float:
    """The chance that two symbols are the same, were `variety` of them equally common."""
    return 1 / variety(records)


def content_order(records: Records) -> tuple[Array, Array]:
    """An order that shuffling the input does not change, and which records in it are no repeats.

    The longest come first; then content decides, and then the name.
    """
    if isinstance(records, Features):
        sizes, rows = [0] * len(records), [row.tobytes() for row in records.values]
    else:
        sizes, rows = (-records.lengths).tolist(), records.content_keys()
    keys = list(zip(sizes, rows, records.names, strict=True))
    order = sorted(range(len(keys)), key=keys.__getitem__)
    new = [True, *(rows[i] != rows[j] for i, j in pairwise(order))]
    return np.array(order, np.int64), np.array(new[: len(order)], bool)
