"""A table of words that is mostly zeros, which is reduced, clustered and written as it is."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np

from seqpat.compute import require_memory
from seqpat.core import Array, Content, Features, Result
from seqpat.core.arrays import frozen
from seqpat.errors import LimitError
from seqpat.io.tsv import SparseTable, guarded

_MOST_WRITTEN = 1 << 32  # cells: over 8 GB of zeros and tabs, which no program would read back
_BYTES_PER_CELL = 16  # the array, and the copy that nearly any use of it makes


def _entries(matrix: Any) -> Iterator[tuple[Array, Array]]:
    """The columns that are not zero in each row, and their values."""
    for start, end in pairwise(matrix.indptr.tolist()):
        yield matrix.indices[start:end], matrix.data[start:end]


def row_keys(rows: Any) -> list[bytes]:
    """For each row of a NumPy or a sparse array, a value that only its copies share."""
    if isinstance(rows, np.ndarray):
        return [row.tobytes() for row in rows + 0.0]  # which leaves no negative zero
    return [columns.tobytes() + values.tobytes() for columns, values in _entries(rows)]


def held(table: Features) -> Any:
    """The values as the table holds them: a NumPy or a sparse array."""
    return table.matrix if isinstance(table, SparseFeatures) else table.values


def _filled(table: "SparseFeatures") -> Array:
    need = _BYTES_PER_CELL * len(table) * len(table.columns)
    require_memory(need, table.caption, "reduce it with `pca`, or take its `.matrix`")
    return frozen(table.matrix.toarray())


@dataclass(frozen=True, eq=False, repr=False)
class SparseFeatures(Features):
    """Features whose `values` are filled in only when they are asked for."""

    values: Array = field(init=False, default=cached_property(_filled))  # type: ignore[arg-type]
    matrix: Any = field(kw_only=True)
    """SciPy's CSR array, with sorted indices."""

    def __post_init__(self) -> None:
        vars(self)["notes"] = {key: tuple(cells) for key, cells in self.notes.items()}
        Result.__post_init__(self)

    def __repr__(self) -> str:
        return self.caption

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, Any]:
        return {}

    def select(self, records: Iterable[int]) -> Self:
        rows = list(records)
        bare = Features(self.names, (), np.empty((len(self), 0)), self.notes).select(rows)
        return replace(self, names=bare.names, notes=bare.notes, matrix=self.matrix[rows])

    def like(self, other: Features) -> Features:
        return Features(self.names, self.columns, self.values, self.notes).like(other)

    def _lines(self) -> Iterator[str]:
        if len(self) * len(self.columns) > _MOST_WRITTEN:
            size = f"{len(self):,} records by {len(self.columns):,} words"
            raise LimitError(f"a table of {size} is too large to write", "reduce it with `pca`")
        yield "\t".join(map(guarded, ["name", *self.columns, *self.notes])) + "\n"
        for k, (columns, values) in enumerate(_entries(self.matrix)):
            *gaps, last = (np.diff(columns, prepend=-1, append=len(self.columns)) - 1).tolist()
            cells = zip(gaps, values.tolist(), strict=True)
            numbers = "".join("\t0" * gap + f"\t{value:.10g}" for gap, value in cells)
            notes = "".join("\t" + guarded(texts[k]) for texts in self.notes.values())
            yield guarded(self.names[k]) + numbers + "\t0" * last + notes + "\n"

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        width = 1 + len(self.columns) + len(self.notes)
        return ((form, SparseTable(self._lines(), width, self._with_notes)) for form in formats)
