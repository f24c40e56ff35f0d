"""Files of distances: PHYLIP's matrices, square tables, and tables with a row for each pair."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from seqpat.compute import require_memory
from seqpat.core import Array, SequenceSet
from seqpat.errors import DataError
from seqpat.io import files
from seqpat.io.features import table_header
from seqpat.io.files import PathLike
from seqpat.io.numbers import to_numbers
from seqpat.io.reader import FORMAT_WINDOW, parse_sequences, parse_texts, read, streams
from seqpat.io.selectors import split_selector
from seqpat.io.sequence_tables import is_sequence_table
from seqpat.io.sheets import cut_row, find_header, parse_sheet

PAIR_COLUMNS = "a_name", "b_name"

_PHYLIP = re.compile(r"\A(?:[^>\n]*\n){0,3}?[ \t]*(\d{1,9})[ \t,;]*\n(?=\s*\S)")
"""The number of rows on a line of its own, perhaps under a title."""
_STRICT_NAME = 10  # characters, which may hold spaces and touch the first distance
_LAYOUTS: tuple[Callable[[int, int], slice], ...] = (
    lambda row, count: slice(0, count),
    lambda row, count: slice(0, row),
    lambda row, count: slice(0, row + 1),
    lambda row, count: slice(row + 1, count),
)
"""The columns that a row lists: all, or a triangle's."""


class Square(NamedTuple):
    """A value for each two names; NaN if there is none."""

    values: Array
    names: tuple[str, ...]
    label: str = "distance"


def _unknown(count: int) -> Array:
    require_memory(8 * count**2, f"a matrix of {count:,} x {count:,}", "take fewer records")
    return np.full((count, count), np.nan)


def square_of(values: Array, rows: Sequence[str], columns: Sequence[str]) -> Square:
    """With the columns in the order of the rows."""
    if not len(rows):
        raise DataError("the distance matrix is empty", "check the step that made it")
    down, across = ([name.casefold() for name in side] for side in (rows, columns))
    if tuple(rows) != tuple(columns) and set(rows) == set(columns):
        down, across = list(rows), list(columns)
    if down != across:
        places = {name: k for k, name in enumerate(across)}
        if len(places) < len(across) or sorted(down) != sorted(across):
            odd = set(down).symmetric_difference(across)
            name = next((n for n in (*columns, *rows) if n.casefold() in odd), None)
            fault = "some repeat" if name is None else f"{name!r} is on one only"
            problem = f"a distance matrix has the same names on both sides, but {fault}"
            raise DataError(problem, "'seqpat distance' makes one from records or features")
        values = values[:, [places[name] for name in down]]
    return Square(values, tuple(rows))


def square_of_pairs(columns: Mapping[str, Array]) -> Square:
    """From a row for each pair, with its `distance` or else its `identity`."""
    key = "distance" if "distance" in columns else "identity"
    if not {*PAIR_COLUMNS, key} <= set(columns):
        raise DataError("a list of pairs has the columns a_name, b_name, and distance or identity")
    places: dict[str, int] = {}
    pairs = zip(*(map(str, columns[side]) for side in PAIR_COLUMNS), strict=True)
    ends = [[places.setdefault(name, len(places)) for name in pair] for pair in pairs]
    (a, b), names = np.array(ends, np.int64).reshape(-1, 2).T, list(places)
    values, listed = _unknown(len(names)), np.eye(len(names), dtype=bool)
    listed[a, b] = listed[b, a] = True
    if not listed.all():
        pair = " and ".join(repr(names[k]) for k in divmod(int(listed.argmin()), len(names)))
        cure = "compare with `all_pairs`" if key == "identity" else "give the whole matrix"
        raise DataError(f"a tree needs every pair, and {pair} have no row", cure)
    values[a, b] = given = np.asarray(columns[key], float)
    if not np.array_equal(values[a, b], given, equal_nan=True):
        raise DataError("a pair has several rows that differ", "give each record its own name")
    np.fill_diagonal(values, 0 if key == "distance" else 100 if (given > 1).any() else 1)
    return square_of(values, names, names)._replace(label=key)


def _numbers(text: str) -> Array:
    """None at all, if any word is no number."""
    if text.strip():
        with suppress(ValueError):
            return np.loadtxt([text], ndmin=1, comments=None)
        if not np.isnan(found := to_numbers(text.split())).any():
            return found
    return np.empty(0)


def _phylip_row(line: str, rest: Iterator[tuple[int, str]], size: int, strict: bool) -> Any:
    """The name and the distances, which may go on in further lines; None if they do not fit."""
    cut = (line[:_STRICT_NAME], line[_STRICT_NAME:]) if strict else (*line.split(None, 1), "")
    parts = [_numbers(cut[1])]
    if cut[1].strip() and not len(parts[0]):
        return None
    while (wanted := size - sum(map(len, parts))) > 0:
        parts.append(_numbers(next(rest, (0, ""))[1]))
        if not len(parts[-1]):
            return None
    return None if wanted else (cut[0].strip(), np.concatenate(parts))


def _parse_phylip(text: str, count: int, skipped: int) -> Square:
    """In the first layout that all rows fit, with names of any length or else of ten characters."""
    lines = [
        (k, line) for k, line in enumerate(text.split("\n"), 1) if k > skipped and line.strip()
    ]
    if not 0 < count <= len(lines):
        raise DataError(f"it begins as a PHYLIP matrix of {count:,} rows, and has {len(lines):,}")
    values, reached = _unknown(count), 0
    for strict, layout in product((False, True), _LAYOUTS):
        names: list[str] = []
        for number, line in (rest := iter(lines)):
            reached, row = max(reached, number), len(names)
            span = layout(row, count)
            found = row < count and _phylip_row(line, rest, span.stop - span.start, strict)
            if not found:
                break
            values[row] = np.nan
            values[row, span] = found[1]
            if values[row, row] > 0:
                break
            names.append(found[0])
        else:
            if len(names) == count:
                return Square(values, tuple(names))
    problem = f"the rows do not make a PHYLIP matrix of {count:,}, square or triangular"
    raise DataError(problem, "check that it is whole, with 0 on the diagonal", line=reached)


def _parse_square(text: str, header: list[str]) -> Square:
    lines = text.rstrip("\n").split("\n")
    columns = cut_row(lines[0], "\t")[1:]
    if len(columns) == len(lines) - 1 and all(line.count("\t") == len(columns) for line in lines):
        with suppress(ValueError):  # a sheet holds each cell as a string, in ten times the room
            values = np.loadtxt(lines[1:], None, None, "\t", usecols=range(1, len(lines)), ndmin=2)
            rows = [cut_row(line.partition("\t")[0], "\t")[0] for line in lines[1:]]
            return square_of(values, rows, columns)
    require_memory(10 * len(text), "reading it", "save it as plain TSV")
    sheet = parse_sheet(text, header)
    names = sheet.index("name") if sheet.keys.count("name") == 1 and sheet.keys[0] else 0
    titled = [k for k, title in enumerate(sheet.header) if title and k != names]
    rows, columns = sheet.column(names), [sheet.header[k] for k in titled]
    if len(rows) != len(columns):
        return square_of(np.empty(0), rows, columns)
    return square_of(np.array(sheet.numbers(*titled, missing=True)).T, rows, columns)


def parse_distances(text: str) -> Square | None:
    """None if the text is no table of numbers."""
    if find_header(text, PAIR_COLUMNS):
        sheet = parse_sheet(text, PAIR_COLUMNS)
        keys = [key for key in ("distance", "identity") if key in sheet.keys]
        numbers = dict(zip(keys, sheet.numbers(*keys, missing=True), strict=True))
        return square_of_pairs({key: sheet.text(key) for key in PAIR_COLUMNS} | numbers)
    if start := _PHYLIP.match(text[:FORMAT_WINDOW]):
        return _parse_phylip(text, int(start[1]), start[0].count("\n"))
    if (header := table_header(text)) is None or is_sequence_table(text):
        return None
    return _parse_square(text, header)


def load(path: PathLike, **reading: Any) -> Square | SequenceSet:
    """Distances or sequences, whichever the file holds. `read`'s options mean sequences."""
    if any(reading.values()) or split_selector(path)[1] is not None:
        return read(path, **reading)
    with files.naming(path):
        head, name = next(rest := files.texts(path)), files.stem(path)
        if streams(head):
            return replace(parse_texts(head, rest, path, None), source=name)
        text = files.joined(head, rest, path)
        return parse_distances(text) or replace(parse_sequences(text, name, None), source=name)
