"""The first rows of a table, as text for a terminal and as HTML for a notebook."""

from collections.abc import Mapping
from itertools import islice

from seqpat.core.arrays import Array

_ROWS, _COLUMNS, _CELL = 10, 16, 30  # rows, columns and characters that are taken in at a glance


def counted(count: int, noun: str) -> str:
    """`1 record`, `1,400 records`."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def printable(text: str) -> str:
    """A user's text with nothing in it that a terminal would obey."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def shorten(text: str, length: int) -> str:
    """One line of at most this length. Names often differ only at the end, so both ends stay."""
    if len(text) > length:
        tail = (length - 1) // 3
        text = f"{text[: length - 1 - tail]}…{text[len(text) - tail :]}"
    return printable(text)


def _grid(columns: Mapping[str, Array]) -> list[list[str]]:
    """The title and the first cells of each of the first columns."""
    return [
        [
            shorten(f"{cell:.6g}" if isinstance(cell, float) else str(cell), _CELL)
            for cell in (key, *values[:_ROWS].tolist(), *"…" * (len(values) > _ROWS))
        ]
        for key, values in islice(columns.items(), _COLUMNS)
    ]


def _captioned(caption: str, columns: Mapping[str, Array]) -> str:
    hidden = len(columns) - _COLUMNS
    return f"{caption} ({counted(hidden, 'column')} not shown)" if hidden > 0 else caption


def as_text(caption: str, columns: Mapping[str, Array]) -> str:
    aligned = []
    for cells, values in zip(_grid(columns), columns.values(), strict=False):
        pad, width = str.ljust if values.dtype.kind in "OU" else str.rjust, max(map(len, cells))
        aligned.append([pad(cell, width) for cell in cells])
    rows = ("  ".join(row).rstrip() for row in zip(*aligned, strict=True))
    return "\n".join([_captioned(caption, columns), *rows])


def as_html(caption: str, columns: Mapping[str, Array]) -> str:
    from html import escape  # its table of entities is slow to load

    rows = (
        "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row)
        for k, row in enumerate(zip(*_grid(columns), strict=True))
        for tag in ["td" if k else "th"]
    )
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    # The classes keep a notebook from reading a name between two dollar signs as mathematics.
    title = escape(_captioned(caption, columns))
    return f'<p>{title}</p><table class="tex2jax_ignore mathjax_ignore">{body}</table>'
