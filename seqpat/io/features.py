"""Tables of numbers with a row for each record, and telling them from sequences."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, cast

import numpy as np

from seqpat.compute import log
from seqpat.core import Alphabet, Array, Features, SequenceSet, foreign
from seqpat.errors import DataError
from seqpat.io import files
from seqpat.io.fasta import HEADER
from seqpat.io.files import PathLike
from seqpat.io.genbank import ENTRY
from seqpat.io.labels import some
from seqpat.io.numbers import is_number, is_numeric, to_numbers
from seqpat.io.reader import parse_sequences, read, split_selector
from seqpat.io.sequence_tables import is_sequence_table
from seqpat.io.sheets import (
    DELIMITERS,
    cut_row,
    find_delimiter,
    find_header,
    parse_sheet,
    top_lines,
)
from seqpat.io.streams import Symbols

_NAMING = (*foreign.NAME_COLUMNS, "")  # R and pandas give the names no title
_NEVER_FEATURES = (*_NAMING, *foreign.LABEL_COLUMNS, "cluster")
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)
_COLUMNS_NAMED = 20  # in a notice; a table of k-mers has thousands


def _holds_numbers(row: list[str]) -> bool:
    return len(row) > 1 and any(map(is_number, row))


def _header(text: str) -> list[str] | None:
    """Names that pick out the header, if the text is a table with numbers in it."""
    head = "\n".join(top := top_lines(text))
    if HEADER.search(head) or ENTRY.search(head) or head.lstrip().startswith(("@", "##gff")):
        return None
    if find_header(head, ["name"]) is not None:
        return ["name"]
    lines = [line for line in top if line.strip(" \t,;")]
    if not (delimiter := find_delimiter(lines[-1:], _holds_numbers, DELIMITERS)):
        return None
    # A title fills fewer cells than a row of data, and a header at most one fewer.
    rows = [cut_row(line, delimiter) for line in lines]
    least = max(2, sum(map(bool, rows[-1])) - 1)
    return next((row for row in rows if sum(map(bool, row)) >= least), None)


def _report_columns(table: Features) -> Features:
    left_out = f"; left out: {some(table.notes, len(table.notes))}" if table.notes else ""
    log.info("columns of features: %s%s", some(table.columns, _COLUMNS_NAMED), left_out)
    return table


def parse_features(text: str, aside: Iterable[str | None] = ()) -> Features:
    """`aside` names columns that are no features, whatever they hold."""
    if (header := _header(text)) is None:
        raise DataError("it is not a table with a header and columns of numbers")
    if any(map(is_number, header)):
        raise DataError("its first row holds numbers", "add a header with a column 'name'")
    sheet = parse_sheet(text, header)
    if not sheet.rows:
        raise DataError("it has a header and no rows", "check the step that made it")
    if len(sheet.rows) > 1 and _TOTAL.fullmatch(sheet.rows[-1][0]):
        log.warning("line %d is a total, not a record, and is left out", sheet.lines[-1])
        sheet = sheet.select(slice(-1))
    keys = sheet.keys
    namings = (keys.index(key) for key in _NAMING if key in keys)
    naming = next((k for k in namings if any(row[k] for row in sheet.rows)), None)
    reserved = {*_NEVER_FEATURES, *(key.casefold() for key in aside if key)}
    numeric, notes = dict[str, int](), dict[str, list[str]]()
    for k, title in enumerate(sheet.header):
        if title and (title in numeric or title in notes):
            raise DataError(f"two columns are named {title!r}", "rename one")
        if keys[k] not in reserved and is_numeric(row[k] for row in sheet.rows):
            numeric[title] = k
        elif k != naming and any(cells := sheet.column(k)):
            notes[title] = cells
    if not numeric:
        raise DataError("it is a table with no column of numbers", "see `column` for symbols")
    values = np.column_stack(sheet.numbers(*numeric.values()))
    names = map(str, range(1, len(values) + 1)) if naming is None else sheet.column(naming)
    return _report_columns(Features(tuple(names), tuple(numeric), values, notes))


def features_of_frame(frame: Any) -> Features | None:
    """A DataFrame's columns, taken as those of a file are; None if none is of numbers."""
    numeric, notes = dict[str, Array](), dict[str, list[str]]()
    for key, column in frame.items():
        if (title := str(key)) in numeric or title in notes:
            raise DataError(f"two columns are named {title!r}", "rename one")
        is_feature = title.casefold() not in _NEVER_FEATURES
        if is_feature and column.dtype.kind in "biuf":
            numeric[title] = column.to_numpy(float, na_value=np.nan)
            continue
        cells = list(map(str, column.astype(object).where(column.notna(), "")))
        if is_feature and column.dtype.kind == "O" and is_numeric(cells):
            numeric[title] = to_numbers(cells)
        elif title.casefold() not in _NAMING:
            notes[title] = cells
    if not numeric:
        return None
    values = np.column_stack(list(numeric.values()))
    table = Features(tuple(foreign.row_names(frame)), tuple(numeric), values, notes)
    return _report_columns(table) if notes else table


def read_features(path: PathLike, *, aside: Iterable[str | None] = ()) -> Features:
    """A CSV or TSV table. Rows are named by its column `name` or `id`, or else numbered.

    Columns of text, those in `aside`, and `label`, `class`, `cluster` and `target` go to `notes`.
    """
    with files.naming(path):
        return parse_features(files.read_text(path), aside)


def read_records(
    path: PathLike,
    *,
    aside: Iterable[str | None] = (),
    alphabet: Alphabet | str | None = None,
    symbols: str | None = None,
    column: str | None = None,
    group_by: str | None = None,
    per_line: bool = False,
) -> SequenceSet | Features:
    """Sequences or a feature table, whichever the file holds. `read`'s options mean sequences."""
    if alphabet or symbols or column or group_by or per_line or split_selector(path)[1] is not None:
        return read(
            path,
            alphabet=alphabet,
            symbols=cast("Symbols | None", symbols),  # `read` checks it
            column=column,
            group_by=group_by,
            per_line=per_line,
        )
    with files.naming(path):
        text, name = files.read_text(path), files.stem(path)
        if _header(text) is not None and not is_sequence_table(text):
            return parse_features(text, aside)
        return replace(parse_sequences(text, name, None), source=name)
