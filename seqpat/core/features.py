"""Records as rows of numbers."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from collections.abc import Sequence as Rows
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from seqpat.core.arrays import Array, frozen
from seqpat.core.previews import as_html, as_text, counted
from seqpat.core.results import Content, Result
from seqpat.core.tables import Table
from seqpat.errors import DataError


@dataclass(frozen=True, eq=False, repr=False)
class Features(Result):
    """Named rows of finite numbers. NumPy and scikit-learn take it as the array of `values`."""

    names: tuple[str, ...]
    columns: tuple[str, ...]
    values: Array
    notes: Mapping[str, Rows[str]] = field(default_factory=dict)
    """The columns that are not features, such as `label`, as text."""

    formats = ("tsv",)
    figure = "features"

    def __post_init__(self) -> None:
        values = frozen(np.array(self.values, float))
        vars(self).update(names=tuple(self.names), columns=tuple(self.columns), values=values)
        if values.shape != (len(self.names), len(self.columns)):
            raise DataError("features have a row for each name and a value for each column")
        if len(set(self.columns) | {"name"}) <= len(self.columns):
            raise DataError("the columns of a feature table have distinct names")
        if len(odd := np.argwhere(~np.isfinite(values))):
            row, column = self.names[odd[0, 0]], self.columns[odd[0, 1]]
            raise DataError(f"record {row!r} has no finite {column!r}; fill it in")
        vars(self)["notes"] = {key: tuple(cells) for key, cells in self.notes.items()}
        super().__post_init__()

    def __len__(self) -> int:
        return len(self.names)

    def __iter__(self) -> Iterator[Array]:
        return iter(self.values)

    def __getitem__(self, rows: slice | Array | list[int]) -> Self:
        """The rows that a slice, a mask or an index array picks."""
        return self.select(np.arange(len(self))[rows].tolist())

    @property
    def caption(self) -> str:
        size = counted(len(self), "record"), counted(len(self.columns), "column")
        return f"{type(self).__name__} of {' and '.join(size)}"

    def __repr__(self) -> str:
        return as_text(self.caption, self.table().columns)

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, Any]:
        return {"text/html": as_html(self.caption, self.table().columns)}

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.values, dtype, copy=copy)

    def select(self, records: Iterable[int]) -> Self:
        """The rows at these positions, in this order."""
        rows = list(records)
        notes = {key: [cells[k] for k in rows] for key, cells in self.notes.items()}
        names = tuple(self.names[k] for k in rows)
        return replace(self, names=names, values=self.values[rows], notes=notes)

    def like(self, other: "Features") -> "Features":
        """These rows under the columns of another table, matched by name."""
        if self.columns == other.columns:
            return self
        # What counts the rows of this table may be a feature in the other.
        own: dict[str, Any] = {k: v for k, v in self.notes.items() if all(map(str.isdecimal, v))}
        own |= dict(zip(self.columns, self.values.T, strict=True))
        own = {key.casefold(): values for key, values in own.items()} | own
        found = [own.get(key, own.get(key.casefold())) for key in other.columns]
        for key, values in zip(other.columns, found, strict=True):
            if values is None:
                raise DataError(f"one table has no column of numbers {key!r}, as the other has")
        return replace(self, columns=other.columns, values=np.array(found, float).T.copy())

    def table(self) -> Table:
        """For writing: `name`, then the columns."""
        columns = dict(zip(self.columns, self.values.T, strict=True))
        return Table({"name": np.array(self.names, object), **columns})

    def to_pandas(self) -> Any:
        """The values as a pandas DataFrame, indexed by name."""
        return self.table().to_pandas().set_index("name")

    def _with_notes(self) -> Table:
        notes = {key: np.array(cells, object) for key, cells in self.notes.items()}
        return self.table().with_columns(**notes)

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        return self._with_notes().contents(formats)
