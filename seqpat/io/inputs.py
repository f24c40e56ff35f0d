"""Whatever a caller passes, as the values that the library works on. Every public call starts here.

A `Path` is read, and a `str` is always the sequence itself.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from io import IOBase
from typing import Any, TypeAlias

import numpy as np

from seqpat.core import (
    Alphabet,
    Array,
    Features,
    Sequence,
    SequenceLike,
    SequenceSet,
    foreign,
    gather,
)
from seqpat.core.conversion import as_set
from seqpat.core.encoding import share_alphabet
from seqpat.core.foreign import LABEL_COLUMNS, is_a
from seqpat.errors import DataError, LimitError
from seqpat.io.reader import read

Records: TypeAlias = SequenceSet | Features
"""What is mined and learned from: sequences, or rows of numbers."""
RecordsLike: TypeAlias = SequenceLike | Features | Array
LabelsLike: TypeAlias = Mapping[Any, Any] | Iterable[Any] | os.PathLike[str]
"""By name, one for each record, or a file of labels."""

_NUMBER = int | float | np.number | np.bool_
_MOST_SYMBOLS = (1 << 32) - 1  # most methods keep positions and counts in 32 bits


def _loaded(value: Any, alphabet: Alphabet | str | None) -> Any:
    """The value, with the sequences of a file in place of each path."""
    if isinstance(value, os.PathLike):
        return read(value, alphabet=alphabet)
    if isinstance(value, IOBase):
        raise DataError("an open file is not a sequence", "pass its Path, or seqpat.read() of it")
    if isinstance(value, Iterator):
        value = list(value)
    if isinstance(value, Mapping) and _holds_paths(value.values()):
        return {key: _loaded(item, alphabet) for key, item in value.items()}
    if isinstance(value, list | tuple) and _holds_paths(value):
        return [_loaded(item, alphabet) for item in value]
    return value


def _holds_paths(items: Iterable[Any]) -> bool:
    return any(issubclass(kind, os.PathLike) for kind in set(map(type, items)))


def _within_reach(found: SequenceSet) -> SequenceSet:
    if len(found.codes) > _MOST_SYMBOLS:
        size = f"{found.source or 'an input'} has {len(found.codes):,} symbols"
        cure = "take a part of it, as FILE:NAME"
        raise LimitError(f"{size}, and this method takes up to {_MOST_SYMBOLS:,}", cure)
    return found


def as_sets(
    *inputs: SequenceLike,
    alphabet: Alphabet | str | None = None,
    many: bool = False,
    any_size: bool = False,
) -> list[SequenceSet]:
    """As `gather`, and reading any paths. `any_size` is for methods with 64-bit positions."""
    sets = gather(*(_loaded(value, alphabet) for value in inputs), alphabet=alphabet, many=many)
    return sets if any_size else list(map(_within_reach, sets))


def as_own_set(value: SequenceLike, name: str, alphabet: Alphabet | str | None) -> SequenceSet:
    """One input of many records, for a call whose inputs need not share an alphabet."""
    return _within_reach(as_set(_loaded(value, alphabet), name, alphabet, many=True))


def sequences(values: SequenceLike, *, alphabet: Alphabet | str | None = None) -> SequenceSet:
    """A set from a list of strings, token lists or records, or from a dict of them by name.

    >>> sequences({"x": "ACGT", "y": "GATTACA"}).lengths.tolist()
    [4, 7]
    """
    found = as_set(_loaded(values, alphabet), "sequence", alphabet, many=True)
    return share_alphabet([found], alphabet)[0]


def sequence(
    value: SequenceLike,
    *,
    name: str | None = None,
    alphabet: Alphabet | str | None = None,
    circular: bool | None = None,
) -> Sequence:
    """One sequence from text, bytes, a list of tokens or a Biopython record.

    >>> sequence("GATTACA", name="x")
    Sequence('x', dna, length 7)
    """
    (found,) = share_alphabet([as_set(_loaded(value, alphabet), "sequence", alphabet)], alphabet)
    if len(found) != 1:
        raise DataError(f"one sequence is needed, not {len(found)}", "pick it by position or name")
    record = found[0]
    circular = record.circular if circular is None else circular
    return replace(record, name=record.name if name is None else name, circular=circular)


def _is_matrix(value: Any) -> bool:
    """Whether an input is rows of numbers, all of one length."""
    if isinstance(value, list | tuple):
        if not (value and all(isinstance(row, list | tuple | np.ndarray) for row in value)):
            return False
        return len(set(map(len, value))) == 1 and all(isinstance(x, _NUMBER) for x in value[0])
    is_text = isinstance(value, np.ndarray) and value.dtype.kind in "SU"
    return len(getattr(value, "shape", ())) == 2 and not is_text


def _is_whole(matrix: Any) -> bool:
    return np.asarray(matrix).dtype.kind in "biu"


def numbered_features(values: Array, names: tuple[str, ...] | None = None) -> Features:
    """Bare numbers as a table, with rows 1, 2, ... unless they have names, and columns x1, ..."""
    rows, columns = (tuple(map(str, range(1, count + 1))) for count in values.shape)
    return Features(names or rows, tuple(f"x{k}" for k in columns), values)


def _from_matrix(value: Any) -> Features:
    try:
        values = np.asarray(value.toarray() if hasattr(value, "toarray") else value, float)
    except (TypeError, ValueError) as error:
        raise DataError(f"a table holds numbers only: {error}") from None
    return numbered_features(values)


def as_records(
    value: RecordsLike, alphabet: Alphabet | str | None = None, *, integer_rows: bool = False
) -> Records:
    """At least one record: features if the input is a table of numbers, and otherwise sequences.

    Bare rows of whole numbers are streams of symbols, unless `integer_rows` takes them for a table,
    as scikit-learn would. With an alphabet, all rows of numbers are streams.
    """
    found: Records | None = None
    if isinstance(value, Features):
        found = value
    elif isinstance(value, os.PathLike):
        from seqpat.io.features import read_records

        found = read_records(value, alphabet=alphabet)
    elif is_a(value, "pandas", "DataFrame"):
        if alphabet is None:
            from seqpat.io.features import features_of_frame

            found = features_of_frame(value)
    elif alphabet is None and _is_matrix(value) and (integer_rows or not _is_whole(value)):
        found = _from_matrix(value)
    if found is None:
        (found,) = as_sets(value, alphabet=alphabet, many=True)
    if not len(found):
        raise DataError("there are no records", "check the step that made them")
    return _within_reach(found) if isinstance(found, SequenceSet) else found


def _labels_of_pandas(table: Any, records: Records) -> Mapping[str, Any] | Array:
    """By name if the rows are named like the records, and otherwise in their order.

    An index of numbers is no names: it is what is left of the rows' places in a larger table.
    """
    column = table
    if table.ndim == 2:
        column = table.iloc[:, 0] if table.shape[1] == 1 else foreign.titled(table, LABEL_COLUMNS)
    if column is None:
        raise DataError("the DataFrame has no column 'label'", "pass one of its columns")
    labels: Array = column.to_numpy()
    if labels.dtype.kind == "O":
        labels = np.where(column.isna(), "", labels)
    names = foreign.row_names(table)
    is_named = table.index.dtype.kind == "O" or names != list(map(str, table.index))
    if not is_named or names == list(records.names) or set(names).isdisjoint(records.names):
        return labels
    if len(set(names)) < len(names):
        raise DataError("several labels have one name", "keep one for each record")
    return dict(zip(names, labels.tolist(), strict=True))


def as_labels(labels: LabelsLike, records: Records) -> Array:
    """A label for each record, of the caller's own type. `has_label` tells which are missing."""
    if isinstance(labels, str | os.PathLike):
        from seqpat.io.labels import labels_of

        return labels_of(records, labels)
    if is_a(labels, "pandas", "Series", "DataFrame"):
        labels = _labels_of_pandas(labels, records)
    if isinstance(labels, Mapping):
        from seqpat.io.labels import match_labels

        return match_labels(records.names, {str(key): label for key, label in labels.items()})
    given = labels if isinstance(labels, np.ndarray) else list(labels)
    found = np.asarray(given)
    if found.shape != (len(records),):
        raise DataError(f"there are {len(records):,} records and {found.size:,} labels")
    if found.dtype.kind == "U" and found is not given:  # NumPy spells a NaN among strings out
        found[~has_label(np.array(given, object))] = ""
    return found


def has_label(labels: Array) -> Array:
    """Which labels are there: not empty, None or NaN."""
    if labels.dtype.kind in "biuf":
        return np.asarray(~np.isnan(labels))
    return np.array([label not in ("", None) and label == label for label in labels.tolist()], bool)


def as_text_labels(labels: LabelsLike, records: Records) -> Array:
    """A string for each record, which is empty if it has no label."""
    found = as_labels(labels, records)
    return np.where(has_label(found), np.array(list(map(str, found.tolist())), object), "")


def labelled(records: Records, labels: LabelsLike) -> tuple[Records, Array]:
    """The records that have a label, and those labels."""
    found = as_labels(labels, records)
    if not len(kept := np.flatnonzero(has_label(found))):
        raise DataError("no training record has a label")
    return (records, found) if len(kept) == len(found) else (records.select(kept), found[kept])
