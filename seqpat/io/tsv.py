"""Rows of cells as text, and the TSV that spreadsheets open."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from seqpat.core import Array, Table

_ROWS = 1 << 16  # formatted at a time, so that a large table is never whole as text
_NEEDS_QUOTES = re.compile(r'^"|[\t\n\r]')


def quoted(text: str) -> str:
    """Quoted as spreadsheets and pandas expect, where it would otherwise break the row."""
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def format_rows(
    columns: Iterable[Array | str], escape: Callable[[str], str] = quoted, joint: str = "\t"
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


def format_tsv(table: Table, *, header: bool = True) -> Iterator[str]:
    if header:
        yield "\t".join(map(quoted, table.columns)) + "\n"
    starts = {start for start, _ in table.intervals}
    yield from format_rows(v + 1 if key in starts else v for key, v in table.columns.items())
