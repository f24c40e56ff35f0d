"""Whether a table's column holds measurements or codes, and reading it as either."""

import re

import numpy as np

from seqpat.compute import log
from seqpat.core import Alphabet, Array, SequenceSet
from seqpat.core.encoding import from_tokens, share_alphabet
from seqpat.core.levels import (
    MOST_LEVELS,
    USUAL_LEVELS,
    are_levels,
    from_measurements,
    look_like_codes,
)
from seqpat.core.traces import Trace
from seqpat.errors import DataError, OptionError
from seqpat.io.columns import names_codes, summary_rows
from seqpat.io.files import notice
from seqpat.io.numbers import MISSING, is_amount
from seqpat.io.sheets import Sheet, parse_sheet
from seqpat.io.times import time_columns

_SAMPLE = 500  # cells that show whether a column is of numbers
_NUMBERS = 0.9  # their least share; the other cells are then slips
_DIGIT = re.compile(r"\d")
_AS_SYMBOLS = "`levels=0` keeps each cell as a symbol"


def _measured(sheet: Sheet, column: str, cells: list[str], *, stated: bool) -> Array | None:
    """The column's values, with NaN where one is missing, unless it is of symbols."""
    sample = [c for c in cells[:: 1 + len(cells) // _SAMPLE] if c.casefold() not in MISSING]
    numbers = list(filter(is_amount, sample))
    if not stated:
        are_whole = all(map(str.isdecimal, numbers))
        is_padded = are_whole and any(cell[0] == "0" and cell[1:] for cell in numbers)
        if len(numbers) <= _NUMBERS * len(sample) or is_padded or all(map(str.isalpha, numbers)):
            return None
        if are_whole and names_codes(column):
            return None
    try:
        (values,) = sheet.numbers(column, missing=True)
    except DataError as error:
        if not stated and are_whole and look_like_codes(np.array(numbers, float)):
            return None
        error.cure = f"{error.cure}, or pass `levels=0` to keep each cell as a symbol"
        raise
    if not (known := np.isfinite(values)).any():
        raise DataError(f"{column!r} holds no numbers", "leave out `levels`")
    if not stated and look_like_codes(values[known]):
        log.info("the numbers of %r look like codes; `levels=12` takes them as measured", column)
        return None
    return np.where(known, values, np.nan)


def _rows_by_key(sheet: Sheet, group_by: str) -> dict[str, list[int] | slice]:
    keys = sheet.column(group_by)
    if "" in keys:
        raise DataError(f"{group_by!r} is empty", "fill it in", line=sheet.lines[keys.index("")])
    groups: dict[str, list[int]] = {}
    for row, key in enumerate(keys):
        groups.setdefault(key, []).append(row)
    return dict(groups)


def _times(sheet: Sheet, rows: list[int] | slice, taken: list[int]) -> Array | None:
    """Those of the whole table, in the column that these rows show to hold them."""
    header = ["" if k in taken else title for k, title in enumerate(sheet.header)]
    places = [k for k in time_columns(header, sheet.select(rows).rows) if k not in taken]
    if not places:
        return None
    columns = list(map(sheet.column, places))
    stamps = list(map(" ".join, zip(*columns, strict=True))) if places[1:] else columns[0]
    return np.array(stamps, object)


def _without_trimmings(sheet: Sheet, taken: list[int]) -> Sheet:
    """Less its totals, and a row of units under the header."""
    extra = set() if 0 in taken else set(summary_rows(sheet.column(0)))
    first, *rest = ([row[k] for k in (0, taken[0])] for row in sheet.rows[:4])
    are_numbers = rest and all(is_amount(cell) and _DIGIT.search(when) for when, cell in rest)
    if are_numbers and taken[0] and not _DIGIT.search(first[0]) and not is_amount(first[1]):
        extra.add(0)
    if not extra:
        return sheet
    lines = ", ".join(str(sheet.lines[k]) for k in sorted(extra)[:5]) + ", ..." * (len(extra) > 5)
    notice("rows of totals or units are left out, by line: %s", lines)
    return sheet.select([k for k in range(len(sheet.rows)) if k not in extra])


def parse_column(
    text: str,
    name: str,
    column: str,
    group_by: str | None,
    levels: int | None,
    alphabet: Alphabet | str | None,
) -> SequenceSet:
    """A column's cells in order, as one sequence or one for each key. Empty cells are unknown."""
    if levels and not 2 <= levels <= MOST_LEVELS:
        raise OptionError(f"`levels` is from 2 to {MOST_LEVELS}, or 0 for none")
    sheet = parse_sheet(text, titles := list(filter(None, (column, group_by))))
    if not sheet.rows:
        raise DataError("it is empty", "check the step that made it")
    sheet = _without_trimmings(sheet, taken := list(map(sheet.index, titles)))
    groups = _rows_by_key(sheet, group_by) if group_by else {name: slice(None)}
    cells, values = sheet.column(column), None
    has_levels = isinstance(alphabet, Alphabet) and are_levels(alphabet)
    is_stated = bool(levels) or (has_levels and ".." not in cells[0])
    if is_stated or (levels is None and alphabet is None):
        values = _measured(sheet, column, cells, stated=is_stated)
    times = _times(sheet, next(iter(groups.values())), taken)
    whole = np.array(sheet.lines, np.uint32), times, values
    traces = {
        key: Trace(*(None if part is None else part[rows] for part in whole))  # type: ignore[arg-type]
        for key, rows in groups.items()
    }
    if values is None:
        every = np.array(cells, object)
        tokens = [every[rows].tolist() for rows in groups.values()]
        return from_tokens(tokens, list(groups), "values", alphabet, traces=traces)
    found = from_measurements(traces, levels or USUAL_LEVELS, column)
    if alphabet is not None:
        return share_alphabet([found], alphabet)[0]
    span = f"{np.nanmin(values):.6g} to {np.nanmax(values):.6g}"
    cut = f"%r holds measurements from {span}, cut into {found.alphabet.known} ordered levels"
    log.info(cut + f" ({_AS_SYMBOLS})" * (levels is None), column)
    return found
