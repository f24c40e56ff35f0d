"""Tables of numbers with a row for each record, and telling them from sequences."""

import csv
import re
from collections.abc import Iterable, Mapping
from collections.abc import Sequence as Rows
from dataclasses import replace
from typing import Any

import numpy as np

from seqpat.compute import log
from seqpat.core import Array, Features, SequenceSet
from seqpat.errors import DataError
from seqpat.io import files
from seqpat.io.fasta import HEADER
from seqpat.io.files import PathLike
from seqpat.io.genbank import ENTRY
from seqpat.io.numbers import to_number, to_numbers
from seqpat.io.reader import parse_sequences, read, split_selector
from seqpat.io.sheets import Sheet, find_header, parse_sheet

_NAMING = ("name", "id", "")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)
_NEVER_FEATURES = ("label", "class", "cluster", "target")


def _header(text: str) -> list[str] | None:
    """Names that pick out the header, if the text is a table with numbers in it."""
    head = text[: 1 << 20]
    if HEADER.search(head) or ENTRY.search(head) or head.lstrip().startswith(("@", "##gff")):
        return None
    if find_header(head, ["name"]) is not None:
        return ["name"]
    lines = [line for line in head.split("\n", 60)[:60] if line.strip(" \t,;")]
    for delimiter in "\t;,":
        rows = list(csv.reader(lines, delimiter=delimiter))
        if rows and len(rows[-1]) > 1 and not np.isnan(list(map(to_number, rows[-1]))).all():
            width = len(list(filter(None, rows[-1])))
            wide = (row for row in rows if len(list(filter(None, row))) >= max(2, width - 1))
            return next(wide, None)
    return None


def _numbers(cells: Rows[str], key: str, sheet: Sheet) -> Array | None:
    """A column's numbers, or None if it is mostly text."""
    if (good := np.isfinite(values := to_numbers(cells))).all():
        return values
    if not any(cell[:1] in "0123456789+-." for cell in cells if cell):
        return None
    row = int(good.argmin())
    raise DataError(
        f"line {sheet.lines[row]}: {cells[row]!r} under {key!r} is not a plain number; "
        "mend it, or remove the row or the column"
    )


def _require_one_mark(columns: Mapping[str, Rows[str]], sheet: Sheet) -> None:
    """Beside a column of decimal commas, 2.000 may well be two thousand."""
    joined = ("".join(cells) for cells in columns.values())
    if any("," in text and "." not in text for text in joined):
        for key, cells in columns.items():
            for line, cell in zip(sheet.lines, cells, strict=True):
                if _THOUSANDS.fullmatch(cell):
                    problem = f"{cell!r} under {key!r} is unclear beside decimal commas"
                    raise DataError(f"line {line}: {problem}; write no thousands separators")


def parse_features(text: str, aside: Iterable[str | None] = ()) -> Features:
    """`aside` names columns that are no features, whatever they hold."""
    if (header := _header(text)) is None:
        raise DataError("it is not a table with a header and columns of numbers")
    if not np.isnan(list(map(to_number, header))).all():
        raise DataError("its first row holds numbers; add a header with a column 'name'")
    sheet = parse_sheet(text, header)
    if not sheet.rows:
        raise DataError("it has a header and no rows; check the step that made it")
    if len(sheet.rows) > 1 and _TOTAL.fullmatch(sheet.rows[-1][0]):
        log.warning("line %d is a total, not a record, and is left out", sheet.lines[-1])
        sheet = Sheet(sheet.header, sheet.rows[:-1], sheet.lines[:-1])
    keys = [cell.lstrip("#").strip().casefold() for cell in sheet.header]
    columns = list(zip(*sheet.rows, strict=True))
    naming = next((keys.index(k) for k in _NAMING if k in keys and any(columns[keys.index(k)])), -1)
    reserved = {*_NAMING, *_NEVER_FEATURES, *(key.casefold() for key in aside if key)}
    numeric, notes = {}, {}
    for k, (title, cells) in enumerate(zip(sheet.header, columns, strict=False)):
        if title and (title in numeric or title in notes):
            raise DataError(f"two columns are named {title!r}; rename one")
        if keys[k] not in reserved and (values := _numbers(cells, title, sheet)) is not None:
            numeric[title] = values
        elif k != naming and any(cells):
            notes[title] = cells
    if not numeric:
        raise DataError("it is a table with no column of numbers; see `column` for symbols")
    _require_one_mark({key: columns[sheet.header.index(key)] for key in numeric}, sheet)
    names = columns[naming] if naming >= 0 else tuple(map(str, range(1, len(sheet.rows) + 1)))
    return Features(names, tuple(numeric), np.column_stack(list(numeric.values())), notes)


def read_features(path: PathLike, *, aside: Iterable[str | None] = ()) -> Features:
    """A CSV or TSV table. Rows are named by its column `name` or `id`, or else numbered.

    Columns of text, those in `aside`, and `label`, `class`, `cluster` and `target` go to `notes`.
    """
    with files.naming(path):
        return parse_features(files.read_text(path), aside)


def read_records(
    path: PathLike, *, aside: Iterable[str | None] = (), **reading: Any
) -> SequenceSet | Features:
    """Sequences or a feature table, whichever the file holds. `reading` is as for `read`."""
    if any(reading.values()) or split_selector(path)[1] is not None:
        return read(path, **reading)
    with files.naming(path):
        text, name = files.read_text(path), files.stem(path)
        if _header(text) is not None:
            return parse_features(text, aside)
        return replace(parse_sequences(text, name, None), source=name)
