"""A table of distances that is a NumPy array and also knows the names of its records."""

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice
from typing import Any, Self

import numpy as np

from seqpat.core import Array, Content, Result
from seqpat.core.previews import as_text
from seqpat.errors import DataError
from seqpat.io.findings import format_phylip
from seqpat.io.tsv import NamedMatrix

_COLUMNS_SHOWN = 6  # about as many as fit a terminal's line


def _plain(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_plain, value))
    return np.asarray(value) if isinstance(value, DistanceMatrix) else value


def _as_plain(name: str) -> Callable[..., Any]:
    """A method of arrays after which the names would no longer hold."""
    return lambda self, *args, **keywords: getattr(np.asarray(self), name)(*args, **keywords)


class DistanceMatrix(Result, np.ndarray[Any, np.dtype[np.float64]]):  # type: ignore[misc]
    """An array of distances, free to change, with a name for each row and column.

    The names follow a choice of rows and columns, `.T`, copies and pickles. Whatever else is
    computed from it is a plain array or number.

    >>> matrix = DistanceMatrix(np.array([[0.0, 2.0], [2.0, 0.0]]), "xy", "xy")
    >>> matrix[::-1].rows, matrix.max(axis=0)
    (('y', 'x'), array([2., 2.]))
    """

    rows: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    label = "distance"
    """What the numbers are."""

    formats = ("tsv", "phylip")
    figure = "heatmap"

    def __new__(
        cls, values: Array, rows: Iterable[str], columns: Iterable[str], label: str = "distance"
    ) -> Self:
        matrix = np.asarray(values).view(cls)
        matrix.rows, matrix.columns, matrix.label = tuple(rows), tuple(columns), label
        if not matrix._named:
            raise DataError("a distance matrix has one name for each row, and one for each column")
        return matrix

    @property
    def _named(self) -> bool:
        """False of a bare view, which NumPy makes without asking."""
        return bool(self.shape == (len(self.rows), len(self.columns)))

    def _like(self, values: Array) -> Any:
        return type(self)(values, self.rows, self.columns, self.label) if self._named else values

    def __getitem__(self, key: Any) -> Any:
        values = np.asarray(self)[key]
        if values.ndim != 2 or not self._named:
            return values
        # The same key picks from each cell's row and column, which must make a grid again.
        i, j = (np.broadcast_to(k, self.shape)[key] for k in np.indices(self.shape, sparse=True))
        if not values.size or np.ptp(i, axis=1).any() or np.ptp(j, axis=0).any():
            return values
        rows, columns = (self.rows[k] for k in i[:, 0]), (self.columns[k] for k in j[0])
        return type(self)(values, rows, columns, self.label)

    def __iter__(self) -> Iterator[Any]:
        return iter(np.asarray(self))

    @property
    def T(self) -> Any:  # noqa: N802
        values = np.asarray(self).T
        return type(self)(values, self.columns, self.rows, self.label) if self._named else values

    def copy(self, order: Any = "C") -> Any:
        return self._like(np.asarray(self).copy(order))

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> Any:
        return self.copy()

    def __reduce_ex__(self, protocol: Any) -> Any:
        if not self._named:
            return np.asarray(self).__reduce_ex__(protocol)
        return type(self), (np.asarray(self), self.rows, self.columns, self.label)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar or not array.ndim else array

    def __array_function__(self, function: Any, types: Any, args: Any, keywords: Any) -> Any:
        plain = {key: _plain(value) for key, value in keywords.items()}
        return super().__array_function__(function, types, _plain(tuple(args)), plain)

    def __str__(self) -> str:
        return str(np.asarray(self))

    def __repr__(self) -> str:
        if not self._named:
            return repr(np.asarray(self))
        shown = {"": np.array(self.rows, object)}
        for name, values in islice(zip(self.columns, self.T, strict=True), _COLUMNS_SHOWN):
            while name in shown:  # records may share a name
                name += " "
            shown[name] = values
        if len(self.columns) > _COLUMNS_SHOWN:
            shown["…"] = np.full(len(self), "…")
        size = f"{len(self.rows):,} x {len(self.columns):,}"
        return as_text(f"DistanceMatrix of {size}: {self.label}", shown)

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, Any]:
        return super()._repr_mimebundle_() if self._named and self.size else {}

    def to_pandas(self) -> Any:
        """The distances as a pandas DataFrame, with the names on both axes."""
        import pandas

        return pandas.DataFrame(np.asarray(self), list(self.rows), list(self.columns))

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        if not self._named:
            raise DataError("this view of a distance matrix has no names; write the matrix itself")
        if "phylip" in formats:
            if self.rows != self.columns:
                raise DataError("PHYLIP holds one set against itself; write .tsv")
            yield "phylip", format_phylip(np.asarray(self), self.rows)
        if "tsv" in formats:
            yield "tsv", NamedMatrix(np.asarray(self), self.rows, self.columns)


for _name in (
    *("argmax", "argmin", "argpartition", "argsort", "astype", "diagonal", "dot", "flatten"),
    *("ravel", "repeat", "reshape", "round", "squeeze", "swapaxes", "take", "trace", "transpose"),
):
    setattr(DistanceMatrix, _name, _as_plain(_name))
