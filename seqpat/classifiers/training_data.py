"""Labelled records to learn from: read from files, matched with queries, and cut for trials."""

import os
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from seqpat.compute import log, split_by_cost, tracked
from seqpat.core import DNA, PROTEIN, Alphabet, Array, Features, SequenceSet
from seqpat.core.arrays import offsets_of
from seqpat.core.encoding import share_alphabet
from seqpat.core.foreign import LABEL_COLUMNS
from seqpat.errors import DataError, OptionError
from seqpat.io import Records, as_records, as_sets
from seqpat.io.features import read_records
from seqpat.io.files import PathLike, stem
from seqpat.io.inputs import LabelsLike, RecordsLike, labelled
from seqpat.io.labels import labels_of, some
from seqpat.io.selectors import split_selector
from seqpat.io.streams import Symbols
from seqpat.kmers.circles import seamless

# The most in one batch of queries, which keeps each of its tables to some tens of megabytes.
_BATCH_RECORDS, _BATCH_SYMBOLS, _BATCH_CELLS = 1 << 14, 1 << 23, 1 << 22
# A class of under so many records, so long, is better held out piece by piece.
_FEW_RECORDS, _LONG_RECORD = 3, 1000


def _like(table: Features, training: Features) -> Features:
    wanted = {key.casefold() for key in training.columns}
    if spare := [key for key in table.columns if key.casefold() not in wanted]:
        log.info("also left out, as the training data lacks them: %s", some(spare, len(spare)))
    return table.like(training)


def _joined(parts: list[Records]) -> Records:
    if len(parts) == 1:
        return parts[0]
    if not (tables := [part for part in parts if isinstance(part, Features)]):
        sets = [part for part in parts if isinstance(part, SequenceSet)]
        return SequenceSet.concatenate(share_alphabet(sets))
    if len(tables) < len(parts):
        raise DataError("some files are tables of features and some are not", "give files alike")
    values = np.vstack([_like(table, tables[0]).values for table in tables])
    return Features(tuple(n for table in tables for n in table.names), tables[0].columns, values)


def _has_own_labels(records: Records) -> bool:
    if isinstance(records, Features):
        return any(key.casefold() in LABEL_COLUMNS for key in records.notes)
    return all("label=" in text for text in records.descriptions)


def read_labelled(
    path: PathLike,
    /,
    *more: PathLike,
    labels: PathLike | None = None,
    label_column: str | None = None,
    label_field: str | None = None,
    label_pattern: str | None = None,
    alphabet: Alphabet | str | None = None,
    symbols: Symbols | None = None,
    per_line: bool = False,
    column: str | None = None,
    group_by: str | None = None,
    levels: int | None = None,
    rename: bool = False,
    language: str | None = None,
) -> tuple[Records, Array]:
    """The sequences or the rows of features in these files, and the label of each.

    Several files with no other source of labels are a class each, named after the file.
    docs/classify.md explains the options for labels, and the rest are those of `seqpat.read`.
    """

    def read(file: PathLike) -> Records:
        return read_records(
            file, aside=[label_column], alphabet=alphabet, symbols=symbols, per_line=per_line,
            column=column, group_by=group_by, levels=levels, rename=rename, language=language,
        )  # fmt: skip

    def labels_in(part: Records) -> Array:
        return labels_of(
            part, labels, column=label_column, field=label_field, pattern=label_pattern
        )

    paths = path, *more
    parts = list(map(read, paths))
    records = _joined(parts)
    if labels or not more:
        return records, labels_in(records)
    if label_column or label_field or label_pattern or all(map(_has_own_labels, parts)):
        return records, np.concatenate(list(map(labels_in, parts)))
    classes = [selector or stem(file) for file, selector in map(split_selector, paths)]
    if len(set(classes)) < len(classes):
        raise OptionError("each file is a class, named after it, but two have the same name")
    return records, np.array(classes, object).repeat(list(map(len, parts)))


def _without_notes(records: Records) -> Records:
    """Every selection of rows would copy them."""
    if isinstance(records, Features) and records.notes:
        return replace(records, notes={})
    return records


def as_training_data(
    records: RecordsLike, labels: LabelsLike, alphabet: Alphabet | str | None
) -> tuple[Records, Array]:
    """The records that have a label, and those labels."""
    return labelled(_without_notes(as_records(records, alphabet, integer_rows=True)), labels)


def as_queries(queries: RecordsLike, training: Records) -> Records:
    """New records under the columns or the alphabet of the training set."""
    if isinstance(training, Features):
        table = as_records(queries, integer_rows=True)
        if not isinstance(table, Features):
            raise DataError("the training data is a table, but the queries are sequences")
        if isinstance(queries, Features | os.PathLike) or hasattr(queries, "columns"):
            return _without_notes(_like(table, training))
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
    queries: RecordsLike, training: RecordsLike, alphabet: Alphabet | str | None
) -> tuple[Records, Records]:
    """Both inputs of one call. Sequences share an alphabet, so that a new symbol is a surprise."""
    known = as_records(training, alphabet, integer_rows=True)
    if isinstance(queries, os.PathLike):
        queries = as_records(queries, alphabet, integer_rows=True)
    if isinstance(known, Features) or isinstance(queries, Features):
        return as_queries(queries, known), known
    first, second = share_alphabet([as_sets(queries, alphabet=alphabet, many=True)[0], known])
    return first, second


def batches(queries: Records, width: int = 1) -> Iterator[Records]:
    """Runs of queries whose tables, of `width` columns, take little memory."""
    if not len(queries):
        raise DataError("there are no queries")
    costs = np.full(len(queries), max(1 / _BATCH_RECORDS, width / _BATCH_CELLS))
    if isinstance(queries, SequenceSet):
        costs += queries.lengths / _BATCH_SYMBOLS
    runs, rows = split_by_cost(costs, 1), range(len(queries))
    if len(runs) == 1:
        return iter([queries])
    return (queries.select(rows[run]) for run in tracked(runs, len(runs), "predicting"))


def positions_differ(queries: Records, records: Records) -> bool:
    """By length, or as circles begin anywhere. They are then compared only if it was asked for."""
    if not (isinstance(queries, SequenceSet) and isinstance(records, SequenceSet)):
        return False
    has_circles = records.alphabet in (DNA, PROTEIN) and queries.circular.any()
    return bool(has_circles) or not common_length(queries, records)


def common_length(*sets: Records) -> int:
    """The one length that all these sequences have, or else 0."""
    lengths = np.concatenate([s.lengths if isinstance(s, SequenceSet) else [0] for s in sets])
    return int(lengths[0]) if (lengths == lengths[0]).all() else 0


def fragments(records: SequenceSet, rows: Array, length: int, seed: int) -> SequenceSet:
    """A random stretch of each of these records."""
    records, spare = seamless(records), np.maximum(records.lengths[rows] - length, 0)
    starts = records.offsets[rows] + np.random.default_rng(seed).integers(spare + 1)
    sizes = records.lengths[rows] - spare
    codes = np.concatenate([records.codes[a : a + n] for a, n in zip(starts, sizes, strict=True)])
    return SequenceSet(codes, offsets_of(sizes), records.alphabet, tuple(records.name_array[rows]))


def pieces(records: SequenceSet, count: int) -> SequenceSet:
    """Each record cut into this many, in order."""
    records = seamless(records)
    cuts = records.offsets[:-1, None] + records.lengths[:, None] * np.arange(count) // count
    names = tuple(records.name_array.repeat(count))
    return SequenceSet(records.codes, np.append(cuts, len(records.codes)), records.alphabet, names)


def needs_cutting(records: Records, classes: Array) -> bool:
    """Whether classes are a few long records each, which have to be cut to be held out."""
    few = len(records) < _FEW_RECORDS * len(np.unique(classes))
    return few and isinstance(records, SequenceSet) and np.median(records.lengths) >= _LONG_RECORD
