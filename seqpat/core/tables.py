"""Results as NumPy columns. Coordinates are 0-based, half-open and on the forward strand."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self, overload

import numpy as np
from numpy.typing import ArrayLike

from seqpat.core.arrays import Array, frozen, ragged_indices
from seqpat.core.previews import as_html, as_text, counted
from seqpat.core.results import Result
from seqpat.errors import DataError


def _column(values: ArrayLike) -> Array:
    if isinstance(values, list | tuple) and values and isinstance(values[0], str):
        return frozen(np.array(values, object))  # a fixed width would follow the longest text
    return frozen(np.array(values, copy=None if _is_frozen(values) else True))


def _is_frozen(values: ArrayLike) -> bool:
    return isinstance(values, np.ndarray) and not values.flags.writeable


@dataclass(frozen=True, eq=False, repr=False)
class Table(Result):
    """Named columns of equal length. The further fields of a subclass stay with any of its rows."""

    columns: Mapping[str, Any]
    aside: Mapping[str, Any] = field(default_factory=dict)
    """Columns that some file formats need and a reader of the table does not, such as record
    numbers and lengths. They are indexed like the others and left out of a TSV."""

    formats: ClassVar[tuple[str, ...]] = ("tsv",)
    leading: ClassVar[tuple[str, ...]] = ()
    intervals: ClassVar[tuple[tuple[str, str], ...]] = ()

    def __post_init__(self) -> None:
        given = self.columns
        if missing := [key for key in self.leading if key not in given]:
            raise DataError(f"{type(self).__name__} need the columns {', '.join(missing)}")
        shown = {key: _column(given[key]) for key in dict.fromkeys([*self.leading, *given])}
        aside = {key: _column(values) for key, values in self.aside.items()}
        if len({len(values) for values in (*shown.values(), *aside.values())}) > 1:
            raise DataError("the columns of a table have one length")
        for start, end in self.intervals:
            for key in (start, end):
                shown[key] = frozen(shown[key].astype(np.int64, copy=False))
            if ((shown[start] < 0) | (shown[start] > shown[end])).any():
                raise DataError(f"every row needs 0 <= {start} <= {end}")
        vars(self).update(columns=shown, aside=aside)
        super().__post_init__()

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def __contains__(self, key: str) -> bool:
        return key in self.columns or key in self.aside

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """Each row as a dict, which is also how `pandas.DataFrame(table)` reads it."""
        rows = zip(*(values.tolist() for values in self.columns.values()), strict=True)
        return (dict(zip(self.columns, row, strict=True)) for row in rows)

    @property
    def caption(self) -> str:
        return f"{type(self).__name__} of {counted(len(self), 'row')}"

    def __repr__(self) -> str:
        return as_text(self.caption, self.columns)

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, Any]:
        return {"text/html": as_html(self.caption, self.columns)}

    @overload
    def __getitem__(self, key: str) -> Array: ...
    @overload
    def __getitem__(self, key: int) -> dict[str, Any]: ...
    @overload
    def __getitem__(self, key: slice | Array | list[int]) -> Self: ...
    def __getitem__(self, key: Any) -> Array | dict[str, Any] | Self:
        """A column by its name, a row by its position, or the rows that a slice or mask picks."""
        if isinstance(key, str):
            if key not in self:
                raise KeyError(f"no column is named {key!r}; there is {', '.join(self.columns)}")
            column: Array = self.columns[key] if key in self.columns else self.aside[key]
            return column
        if isinstance(key, int | np.integer):
            return next(iter(self[[int(key)]]))
        shown, aside = (
            {k: frozen(v[key]) for k, v in part.items()} for part in (self.columns, self.aside)
        )
        return replace(self, columns=shown, aside=aside)

    def get(self, key: str, default: object) -> Array:
        """A column, or else `default`: a value for all the rows, or one for each."""
        return self[key] if key in self else np.full(len(self), default)

    def with_columns(self, **columns: ArrayLike) -> Self:
        """A table with these columns added or replaced."""
        return replace(self, columns={**self.columns, **columns})

    def with_aside(self, **columns: ArrayLike) -> Self:
        return replace(self, aside={**self.aside, **columns})

    @classmethod
    def concatenate(cls, tables: Iterable[Self]) -> Self:
        """The rows of one or more tables that have the same columns."""
        first, *rest = parts = list(tables)
        if not rest:
            return first
        shown, aside = (
            {key: frozen(np.concatenate([part[key] for part in parts])) for key in keys}
            for keys in (first.columns, first.aside)
        )
        return replace(first, columns=shown, aside=aside)

    def to_pandas(self) -> Any:
        """The table as a pandas DataFrame, still 0-based and half-open."""
        import pandas

        return pandas.DataFrame(dict(self.columns))


def ranks_within(groups: Array) -> Array:
    """How many earlier rows have the same group."""
    order, ranks = groups.argsort(kind="stable"), np.empty(len(groups), int)
    ranks[order] = ragged_indices(np.unique(groups, return_counts=True)[1])[1]
    return ranks


def strand_column(reverse: Array) -> Array:
    """'-' where `reverse` is set and '+' elsewhere."""
    return np.array(["+", "-"])[reverse.astype(np.intp)]


@dataclass(frozen=True, eq=False, repr=False)
class Regions(Table):
    """Intervals on sequences: pattern hits, repeats, segments, annotations.

    An interval across the origin of a circular sequence ends past the sequence's length.
    """

    formats: ClassVar[tuple[str, ...]] = ("tsv", "bed", "bedgraph", "gff3")
    leading = ("name", "start", "end")
    intervals: ClassVar[tuple[tuple[str, str], ...]] = (("start", "end"),)


@dataclass(frozen=True, eq=False, repr=False)
class Matches(Table):
    """Pairs of intervals: dot runs, dispersed repeats, alignments, search hits."""

    formats: ClassVar[tuple[str, ...]] = ("tsv", "paf", "bedpe")
    figure = "dotplot"
    leading = ("a_name", "a_start", "a_end", "b_name", "b_start", "b_end", "strand", "score")
    intervals = (("a_start", "a_end"), ("b_start", "b_end"))

    def swapped(self) -> "Matches":
        """With the columns of A and of B exchanged. A CIGAR is left as it is."""
        other = {"a_": "b_", "b_": "a_"}
        shown, aside = (
            {other.get(key[:2], key[:2]) + key[2:]: values for key, values in part.items()}
            for part in (self.columns, self.aside)
        )
        return Matches(shown, aside)
