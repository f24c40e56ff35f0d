"""Rows of cells as text, and the TSV that spreadsheets open."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from seqpat.core import Array, Table

_ROWS = 1 << 16  # formatted at a time, so that a large table is never whole as text
_VALUES = 1 << 18  # of a matrix, likewise
_NEEDS_QUOTES = re.compile(r'^ *"|[\t\n\r]')
_SIGN_OR_NUMBER = r"[-+](?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)?\s*\Z"
_FORMULA = re.compile(rf"['\s\0-\x1f]*(?!{_SIGN_OR_NUMBER})[-+=@\uff0d\uff0b\uff1d\uff20]")
"""Also behind apostrophes, so that text which only looks guarded is guarded, and comes back."""


def is_formula(text: str) -> bool:
    """Whether a spreadsheet would evaluate the text, or it has the look of a guarded cell."""
    return _FORMULA.match(text) is not None


def quoted(text: str) -> str:
    """Quoted as spreadsheets and pandas expect, where it would otherwise break the row."""
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def guarded(text: str) -> str:
    """Text as a cell of TSV. An apostrophe keeps a spreadsheet from evaluating it.

    >>> print(*map(guarded, ["=1+1", "-v", "-", "-1.5", "'tis", "'=1"]))
    '=1+1 '-v - -1.5 'tis ''=1
    """
    if text[:1].isalnum() and text.isprintable():  # nearly all, and quicker told than by patterns
        return text
    return quoted("'" + text if _FORMULA.match(text) else text)


def unguarded(cell: str) -> str:
    """The text of a cell that is already out of its quotes."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def format_rows(
    columns: Iterable[Array | str], escape: Callable[[str], str] = guarded, joint: str = "\t"
) -> Iterator[str]:
    """Lines of cells. A string stands for itself in every row."""
    fields = list(columns)
    arrays = [field for field in fields if not isinstance(field, str)]
    cells = [
        f.replace("%", "%%") if isinstance(f, str) else "%.10g" if f.dtype.kind == "f" else "%s"
        for f in fields
    ]
    line = joint.join(cells) + "\n"
    for start in range(0, len(arrays[0]), _ROWS):
        values = [array[start : start + _ROWS].tolist() for array in arrays]
        for k, array in enumerate(arrays):
            if array.dtype.kind in "OU":
                safe = {text: escape(str(text)) for text in set(values[k])}
                if any(text != escaped for text, escaped in safe.items()):
                    values[k] = list(map(safe.__getitem__, values[k]))
        yield line * len(values[0]) % tuple(chain.from_iterable(zip(*values, strict=True)))


def shown_columns(table: Table) -> list[Array]:
    """The columns as people read them, with positions counted from 1."""
    starts = {start for start, _ in table.intervals}
    return [values + 1 if key in starts else values for key, values in table.columns.items()]


def format_tsv(table: Table, *, header: bool = True) -> Iterator[str]:
    if header:
        yield "\t".join(map(guarded, table.columns)) + "\n"
    yield from format_rows(shown_columns(table))


def matrix_lines(labels: list[str], matrix: Array, joint: str, form: str) -> Iterator[str]:
    """Distances repeat a great deal, so each distinct one of a block is formatted once."""
    step = max(1, _VALUES // max(1, matrix.shape[1]))
    for top in range(0, len(matrix), step):
        block = matrix[top : top + step]
        values, which = np.unique(block, return_inverse=True)
        cells = np.array([form % value for value in values.tolist()], object)
        rows = zip(
            labels[top : top + step], cells[which.reshape(block.shape)].tolist(), strict=True
        )
        yield "".join(f"{label}{joint}{joint.join(row)}\n" for label, row in rows)


@dataclass(frozen=True)
class NamedMatrix:
    """Numbers under names that may repeat, as a table's may not. It yields its TSV."""

    values: Array
    rows: Sequence[str]
    columns: Sequence[str]

    def __iter__(self) -> Iterator[str]:
        yield "\t".join(["name", *map(guarded, self.columns)]) + "\n"
        yield from matrix_lines(list(map(guarded, self.rows)), self.values, "\t", "%.10g")


@dataclass(frozen=True)
class SparseTable:
    """One that yields its own TSV, and is filled in only for a workbook."""

    lines: Iterator[str]
    width: int
    filled: Callable[[], Table]

    def __iter__(self) -> Iterator[str]:
        return self.lines
