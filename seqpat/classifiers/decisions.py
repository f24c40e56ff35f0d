"""Priors and losses, as users give them, in the order of the classes."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from seqpat.core import Array
from seqpat.errors import DataError, OptionError
from seqpat.io import files
from seqpat.io.labels import some
from seqpat.io.numbers import to_number
from seqpat.io.sheets import parse_sheet


def _ordered(values: Any, labels: Array, option: str) -> list[Any]:
    if not isinstance(values, Mapping):
        if len(values) != len(labels):
            raise OptionError(f"{option} needs a value for each of the {len(labels):,} classes")
        return list(values)
    given, names = {str(key): value for key, value in values.items()}, list(map(str, labels))
    if stray := [key for key in given if key not in names]:
        raise OptionError(f"{option} names {stray[0]!r}, but the classes are {some(names)}")
    if lacking := [name for name in names if name not in given]:
        raise OptionError(f"{option} lacks {some(lacking)}; give every class")
    return [given[name] for name in names]


def as_priors(priors: Any, labels: Array) -> Array:
    """From `uniform`, `a=0.9,b=0.1`, a mapping or a list. Any positive scale will do."""
    if isinstance(priors, str):
        pairs = (pair.rpartition("=") for pair in priors.split(","))
        named = {label.strip(): to_number(value.strip()) for label, _, value in pairs}
        if "" in named and priors.lower() != "uniform":
            raise OptionError(f"`priors` is uniform, or like a=0.9,b=0.1; not {priors!r}")
        priors = np.ones(len(labels)) if "" in named else named
    values = np.array(_ordered(priors, labels, "`priors`"), float)
    if not (np.isfinite(values).all() and values.min() >= 0 and values.any()):
        raise OptionError("`priors` are numbers, zero or more, and not all zero")
    return np.asarray(values / values.sum())


def _read_loss(path: files.PathLike, labels: Array) -> dict[str, list[float]]:
    with files.naming(path):
        sheet = parse_sheet(files.read_text(path), map(str, labels))
        found: dict[str, list[float]] = {}
        cells = zip(*(sheet.column(str(label)) for label in labels), strict=True)
        for line, (label, *_), row in zip(sheet.lines, sheet.rows, cells, strict=True):
            if label in found or np.isnan(values := list(map(to_number, row))).any():
                raise DataError(f"line {line}: give each true class one row, all of numbers")
            found[label] = values
        return found


def as_loss(loss: Any, labels: Array) -> Array:
    """The cost of each answer (a column) for each true class (a row).

    It comes from a table's file, a mapping of mappings, or a matrix.
    """
    rows = _read_loss(loss, labels) if isinstance(loss, str | os.PathLike) else loss
    rows = [_ordered(row, labels, "`loss`") for row in _ordered(rows, labels, "`loss`")]
    if not np.isfinite(matrix := np.array(rows, float)).all():
        raise OptionError("`loss` holds finite numbers")
    return matrix
