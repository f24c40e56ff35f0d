"""Distances that are given: as a matrix, as a list of pairs, or as a matrix of identities."""

import os
from hashlib import sha256
from typing import Any

import numpy as np

from seqpat.compute import log
from seqpat.core import Array, Table, foreign
from seqpat.core.foreign import is_a
from seqpat.core.previews import counted
from seqpat.distance import DistanceMatrix
from seqpat.errors import DataError
from seqpat.io.distances import PAIR_COLUMNS, Square, load, square_of, square_of_pairs
from seqpat.multialign.trees.joining import Triangle

_BLOCK = 256  # rows and columns that the cache holds with their mirror image
_ROUNDING = 1e-4  # of the largest distance: what printing a matrix may do to its symmetry


def _numbers(value: Any) -> Array:
    try:
        return np.asarray(value, float)
    except (TypeError, ValueError) as error:
        raise DataError(f"a distance matrix holds numbers only: {error}") from None


def _of_frame(frame: Any) -> Square | None:
    if set(PAIR_COLUMNS) <= set(frame.columns):
        return square_of_pairs({key: frame[key].to_numpy() for key in frame.columns})
    numbers = frame.select_dtypes("number")
    if numbers.shape[1] < len(frame):
        return None
    rows, columns = foreign.row_names(frame), list(map(str, numbers.columns))
    if list(frame.index) == list(range(len(frame))) and set(rows) != set(columns):
        rows = list(map(str, frame.iloc[:, 0])) if frame.shape[1] > len(columns) else columns
    return square_of(_numbers(numbers), rows, columns)


def _of_rows(rows: Any) -> Square | None:
    """Whole numbers are streams of symbols, unless they are symmetric with a diagonal of 0."""
    is_grid = isinstance(rows, np.ndarray) or all(
        isinstance(row, list | tuple | np.ndarray) and len(row) == len(rows) for row in rows
    )
    if not is_grid or (values := np.asarray(rows)).ndim != 2 or values.dtype.kind not in "fiu":
        return None
    if values.dtype.kind != "f" and (
        values.diagonal().any() or not np.array_equal(values, values.T)
    ):
        return None
    return square_of(_numbers(values), *([str(k + 1) for k in range(n)] for n in values.shape))


def square_or_else(value: Any, **reading: Any) -> Any:
    """A `Square` if the value or its file holds distances, and otherwise what it does hold."""
    found = None
    if isinstance(value, Square):
        found = value
    elif isinstance(value, os.PathLike):
        return load(value, **reading)
    elif isinstance(value, DistanceMatrix) and value.rows:
        found = square_of(np.asarray(value), value.rows, value.columns)._replace(label=value.label)
    elif isinstance(value, Table):
        found = square_of_pairs(value.columns)
    elif is_a(value, "pandas", "DataFrame"):
        found = _of_frame(value)
    elif isinstance(value, np.ndarray | list | tuple) and reading.get("alphabet") is None:
        found = _of_rows(value)
    return value if found is None else found


def _is_symmetric(values: Array) -> bool:
    spans = [slice(k, k + _BLOCK) for k in range(0, len(values), _BLOCK)]
    return all(
        np.array_equal(values[a, b], values[b, a].T) for k, a in enumerate(spans) for b in spans[k:]
    )


def symmetric(square: Square) -> Array:
    """A triangle stands for both. Distances that differ by direction are averaged."""
    values, names = square.values, square.names
    if np.fmin.reduce(values, None) < 0 or np.fmax.reduce(values, None) == np.inf:
        i, j = np.argwhere((values < 0) | np.isinf(values))[0]
        raise DataError(f"{names[i]!r} and {names[j]!r} are {values[i, j]:g} apart", "mend it")
    if _is_symmetric(values):
        return values
    low, high = np.fmin(values, values.T), np.fmax(values, values.T)
    if not (np.triu(values, 1).any() and np.tril(values, -1).any()):
        return np.asarray(high)
    if (high - low > _ROUNDING * np.fmax.reduce(high, None)).any():
        log.warning("the matrix is not symmetric, so each pair gets the mean of its two values")
    return np.asarray((low + high) / 2)


def identity_scale(values: Array) -> float:
    """1 or 100 for a matrix of identities, by its diagonal; 0 for one of distances."""
    diagonal, most = np.nan_to_num(values.diagonal()), np.fmax.reduce(values, None, initial=0)
    if most in (1, 100) and (diagonal == most).all():
        return float(most)
    if diagonal.max() > _ROUNDING * most:
        raise DataError("a distance matrix has 0 on its diagonal, and one of identities 1 or 100")
    return 0


def triangle_of(values: Array, names: tuple[str, ...]) -> tuple[Triangle, Array]:
    """Also which row each leaf is: the most complete first, then by distances, then by name."""
    keys, digests = [], []
    for k, name in enumerate(names):
        row = values[k] + 0.0
        row[k] = 0
        unknown = np.isnan(row)
        row[unknown] = np.inf
        keys.append((np.count_nonzero(unknown), int(row.view(np.uint64).sum()), name))
        digests.append(sha256(row.data).digest() if np.count_nonzero(row == 0) > 1 else k)
    order = np.array(sorted(range(len(keys)), key=keys.__getitem__))
    triangle = Triangle.zeros((digests[k] for k in order), values.nbytes)
    distinct, missing = order[triangle.firsts], {}
    for leaf, k in enumerate(distinct.tolist()):
        row = values[k].take(distinct[:leaf], out=triangle.row(leaf), mode="clip")
        if keys[k][0] and (count := np.count_nonzero(np.isnan(row))):
            missing[leaf] = int(count)
    triangle.estimate_missing(list(missing))
    if missing:
        total = counted(sum(missing.values()), "missing distance")
        log.warning("%s estimated from the others", total)
    return triangle, order
