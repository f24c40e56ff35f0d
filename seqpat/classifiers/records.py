"""What classifiers learn from: sequences, or rows of numbers."""

from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from seqpat.core import Alphabet, Array, Features, SequenceSet
from seqpat.core.encoding import share_alphabet
from seqpat.errors import DataError
from seqpat.io import as_sets

Records: TypeAlias = SequenceSet | Features


def table_of(values: Array, names: tuple[str, ...] | None = None) -> Features:
    """Bare numbers as a table, with numbered columns."""
    rows, columns = (tuple(map(str, range(1, n + 1))) for n in values.shape)
    return Features(names or rows, columns, values)


def holds_numbers(value: Any) -> bool:
    """Whether an input is a table: a 2-D array, a data frame, or lists of numbers."""
    if (
        isinstance(value, list | tuple)
        and value
        and isinstance(value[0], list | tuple | np.ndarray)
    ):
        return np.asarray(value[0]).dtype.kind in "biuf" and len(set(map(len, value))) == 1
    return isinstance(value, Features) or len(getattr(value, "shape", ())) == 2


def as_records(value: Any, alphabet: Alphabet | str | None = None) -> Records:
    """An input as records. With an alphabet, lists of numbers are streams and no table."""
    if isinstance(value, Features):
        return replace(value, notes={}) if value.notes else value
    if alphabet is not None or not holds_numbers(value):
        return as_sets(value, alphabet=alphabet, many=True)[0]
    try:
        table = table_of(np.asarray(value.toarray() if hasattr(value, "toarray") else value, float))
    except (TypeError, ValueError) as error:
        raise DataError(f"a table holds numbers only: {error}") from None
    return replace(table, columns=tuple(map(str, getattr(value, "columns", table.columns))))


def like(queries: Any, training: Records) -> Records:
    """New records under the columns or the alphabet of the training set."""
    if isinstance(training, Features):
        table = as_records(queries)
        if not isinstance(table, Features):
            raise DataError("the training data is a table, but the queries are sequences")
        if isinstance(queries, Features) or hasattr(queries, "columns"):
            return table.like(training)
        if len(table.columns) != len(training.columns):
            counts = f"{len(table.columns)} columns, and the training data {len(training.columns)}"
            raise DataError(f"the queries have {counts}")
        return replace(table, columns=training.columns)
    if isinstance(queries, Features):
        raise DataError("the training data is sequences, but the queries are a table")
    if training.alphabet.unit == "letters":
        return as_sets(queries, alphabet=training.alphabet, many=True)[0]
    from seqpat.hmm.inputs import as_set

    return as_set(as_sets(queries, many=True)[0], training.alphabet)


def together(
    queries: Any, training: Any, alphabet: Alphabet | str | None = None
) -> tuple[Records, Records]:
    """Both inputs of one call. Sequences share an alphabet, so that a new symbol is a surprise."""
    known = as_records(training, alphabet)
    if isinstance(known, Features) or isinstance(queries, Features):
        return like(queries, known), known
    first, second = share_alphabet([as_sets(queries, alphabet=alphabet, many=True)[0], known])
    return first, second


def common_length(*sets: Records) -> int:
    """The one length that all these sequences have, or else 0."""
    lengths = np.concatenate([s.lengths if isinstance(s, SequenceSet) else [0] for s in sets])
    return int(lengths[0]) if (lengths == lengths[0]).all() else 0


def duplicates(records: Records) -> Array:
    """A number for each record, shared by those that are the same on either strand."""
    if isinstance(records, Features):
        keys = [row.tobytes() for row in records.values + 0.0]
    else:
        keys = records.content_keys(both_strands=bool(records.alphabet.complement))
    numbers: dict[bytes, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)


def fragments(records: SequenceSet, rows: Array, length: int, seed: int) -> SequenceSet:
    """A random stretch of each of these records."""
    spare = np.maximum(records.lengths[rows] - length, 0)
    starts = records.offsets[rows] + np.random.default_rng(seed).integers(spare + 1)
    sizes = records.lengths[rows] - spare
    codes = np.concatenate([records.codes[a : a + n] for a, n in zip(starts, sizes, strict=True)])
    offsets = np.append(0, sizes.cumsum())
    return SequenceSet(codes, offsets, records.alphabet, tuple(records.name_array[rows]))


def pieces(records: SequenceSet, count: int) -> SequenceSet:
    """Each record cut into this many, in order."""
    cuts = records.offsets[:-1, None] + records.lengths[:, None] * np.arange(count) // count
    names = tuple(records.name_array.repeat(count))
    return SequenceSet(records.codes, np.append(cuts, len(records.codes)), records.alphabet, names)
