"""Results as NumPy columns. Coordinates are 0-based, half-open and on the forward strand."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, Self, overload

import numpy as np
from numpy.typing import ArrayLike

from seqpat.core.alphabet import Array, frozen
from seqpat.errors import DataError

if TYPE_CHECKING:
    from seqpat.core.sets import SequenceSet


def _column(values: ArrayLike) -> Array:
    if isinstance(values, list | tuple) and values and isinstance(values[0], str):
        return frozen(np.array(values, object))  # a fixed width would follow the longest text
    return frozen(np.array(values, copy=None if _is_frozen(values) else True))


def _is_frozen(values: ArrayLike) -> bool:
    return isinstance(values, np.ndarray) and not values.flags.writeable


class Table:
    """Named columns of equal length.

    `aside` holds columns that some file formats need and a reader of the table does not, such
    as record numbers and lengths. They are indexed like the others and left out of a TSV.
    """

    leading: ClassVar[tuple[str, ...]] = ()
    intervals: ClassVar[tuple[tuple[str, str], ...]] = ()

    def __init__(
        self, columns: Mapping[str, ArrayLike], aside: Mapping[str, ArrayLike] | None = None
    ) -> None:
        if missing := [key for key in self.leading if key not in columns]:
            raise DataError(f"{type(self).__name__} need the columns {', '.join(missing)}")
        shown = {key: _column(columns[key]) for key in dict.fromkeys([*self.leading, *columns])}
        for start, end in self.intervals:
            for key in (start, end):
                shown[key] = frozen(shown[key].astype(np.int64, copy=False))
        self.columns: Mapping[str, Array] = MappingProxyType(shown)
        self.aside: Mapping[str, Array] = MappingProxyType(
            {key: _column(values) for key, values in (aside or {}).items()}
        )
        if len({len(values) for values in (*shown.values(), *self.aside.values())}) > 1:
            raise DataError("the columns of a table have one length")
        for start, end in self.intervals:
            if ((shown[start] < 0) | (shown[start] > shown[end])).any():
                raise DataError(f"every row needs 0 <= {start} <= {end}")

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def __contains__(self, key: str) -> bool:
        return key in self.columns or key in self.aside

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self):,} rows: {' '.join(self.columns)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self.columns), dict(self.aside))

    @overload
    def __getitem__(self, key: str) -> Array: ...
    @overload
    def __getitem__(self, key: slice | Array) -> Self: ...
    def __getitem__(self, key: str | slice | Array) -> Array | Self:
        """A column by its name, or the rows that a slice, a mask or an index array picks."""
        if isinstance(key, str):
            return self.columns[key] if key in self.columns else self.aside[key]
        shown, aside = (
            {k: frozen(v[key]) for k, v in part.items()} for part in (self.columns, self.aside)
        )
        return type(self)(shown, aside)

    def get(self, key: str, default: object) -> Array:
        """A column, or else `default`: a value for all the rows, or one for each."""
        return self[key] if key in self else np.full(len(self), default)

    def with_columns(self, **columns: ArrayLike) -> Self:
        """A table with these columns added or replaced."""
        return type(self)({**self.columns, **columns}, self.aside)

    def with_aside(self, **columns: ArrayLike) -> Self:
        return type(self)(self.columns, {**self.aside, **columns})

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
        return cls(shown, aside)

    def to_pandas(self) -> Any:
        """The table as a pandas DataFrame, still 0-based and half-open."""
        import pandas

        return pandas.DataFrame(dict(self.columns))


def strand_column(reverse: Array) -> Array:
    """'-' where `reverse` is set and '+' elsewhere."""
    return np.array(["+", "-"])[reverse.astype(np.intp)]


def _placed(
    prefix: str, sequences: "SequenceSet", records: Array, starts: Array, ends: Array
) -> tuple[dict[str, ArrayLike], dict[str, ArrayLike]]:
    origin = sequences.starts[records]
    shown = {"name": sequences.name_array[records], "start": origin + starts, "end": origin + ends}
    aside = {"record": np.array(records), "parent_length": sequences.parent_lengths[records]}
    return (
        {prefix + key: frozen(values) for key, values in shown.items()},
        {prefix + key: frozen(values) for key, values in aside.items()},
    )


class Regions(Table):
    """Intervals on sequences: pattern hits, repeats, segments, annotations.

    An interval across the origin of a circular sequence ends past the sequence's length.
    """

    leading = ("name", "start", "end")
    intervals = (("start", "end"),)

    @classmethod
    def on(
        cls, sequences: "SequenceSet", where: tuple[Array, Array, Array], **columns: ArrayLike
    ) -> Self:
        """Rows from `(records, starts, ends)`, counted from each record's own first symbol."""
        shown, aside = _placed("", sequences, *where)
        return cls(shown | columns, aside)


class Matches(Table):
    """Pairs of intervals: dot runs, dispersed repeats, alignments, search hits."""

    leading = ("a_name", "a_start", "a_end", "b_name", "b_start", "b_end", "strand", "score")
    intervals = (("a_start", "a_end"), ("b_start", "b_end"))

    @classmethod
    def on(
        cls,
        a: "SequenceSet",
        in_a: tuple[Array, Array, Array],
        b: "SequenceSet",
        in_b: tuple[Array, Array, Array],
        **columns: ArrayLike,
    ) -> Self:
        """Rows from `(records, starts, ends)` on each side, as for `Regions.on`."""
        a_shown, a_aside = _placed("a_", a, *in_a)
        b_shown, b_aside = _placed("b_", b, *in_b)
        return cls(a_shown | b_shown | columns, a_aside | b_aside)
