"""Numbers as programs and the spreadsheets of any locale write them.

A cell such as 1,234 or 1.234 can be read two ways. The other cells of its column decide, and if
they do not, those of the other columns. What is still unclear is NaN, and `fault_of` says why.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from seqpat.core import Array

MISSING = frozenset(("", ".", "-", "na", "n/a", "#n/a", "nan", "null", "none"))
"""What a cell holds, in any letter case, where there is no value."""

_MINUS_SIGNS = "\u2212\u2013"
_SPACERS = " \xa0\u202f\u2009'\u2019"  # these part thousands, and never decimals
_SIGN = f"[-+{_MINUS_SIGNS}]?"
_DIGITS = re.compile(r"-?\d+(?:\.\d*)?")
_BEGINS_NUMBER = re.compile(rf"[-+{_MINUS_SIGNS}\d.]")


def _grouped(marks: str) -> str:
    """Digits in threes, or before the last three in twos, as in India."""
    return rf"[1-9]\d{{0,2}}(?:[{marks}]\d{{3}})+|[1-9]\d?(?:[{marks}]\d\d)+[{marks}]\d{{3}}"


def _number(decimal: str, thousands: str) -> str:
    whole = rf"\d+|{_grouped(thousands + _SPACERS)}"
    digits = rf"(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return rf"{_SIGN}(?:(?:{digits})(?:[eE]{_SIGN}\d+)?|(?i:inf|infinity))"


def _cells(pattern: str) -> re.Pattern[str]:
    """For whole cells, in a column that has one on each line."""
    return re.compile(f"^(?:{pattern})$", re.MULTILINE)


_WITH_POINT, _WITH_COMMA = _number(".", ","), _number(",", ".")
_WITH_EITHER = f"{_WITH_POINT}|{_WITH_COMMA}"
_THOUSANDS_OR_NOT = {mark: rf"{_SIGN}[1-9]\d{{0,2}}[{mark}]\d{{3}}" for mark in ".,"}
_WHOLE = re.compile(rf"(\d{{1,15}}|(?=.{{5,19}}$)(?:{_grouped('.,' + _SPACERS)}))(?:[.,]00?)?")
_PLAIN = {
    ".": str.maketrans(_MINUS_SIGNS, "--", "," + _SPACERS),
    ",": str.maketrans(_MINUS_SIGNS + ",", "--.", "." + _SPACERS),
}


class _Marks(NamedTuple):
    """What some cells show beyond doubt."""

    decimal_point: bool
    decimal_comma: bool
    thousands_point: bool


def _evidence(column: str) -> _Marks:
    def shows(this: str, other: str) -> bool:
        return _cells(f"(?!(?:{other})$){this}").search(column) is not None

    points, commas = "." in column, "," in column
    return _Marks(
        (points or commas) and shows(_WITH_POINT, _WITH_COMMA),
        (points or commas) and shows(_WITH_COMMA, _WITH_POINT),
        points and shows(rf"(?=.*\.){_WITH_COMMA}", _WITH_POINT),
    )


def _as_lines(cells: Iterable[str]) -> str:
    return "\0".join(cells).replace("\n", "?").replace("\0", "\n")


def _plain_numbers(cells: Sequence[str], column: str) -> Array | None:
    """The numbers, if all are as Python writes them. It would also take 1_2 for twelve."""
    try:
        return None if "_" in column else np.array(cells, float)
    except ValueError:
        return None


def _read(column: str, own: _Marks, table: _Marks, doubt_points: bool) -> Array:
    point, comma, _ = own if any(own) else table
    if own.decimal_comma or (comma and not point):
        # Programs write decimal points in any locale, so it takes proof to drop one.
        mark, number, points_unclear = ",", _WITH_COMMA, not table.thousands_point
    else:
        mark, number, points_unclear = ".", _WITH_POINT, comma or (doubt_points and not point)
    unclear = "." * points_unclear + "," * (point == comma)
    doubts = "".join(f"(?!{_THOUSANDS_OR_NOT[sign]}$)" for sign in unclear)
    sound = _cells(f"(?!{doubts}{number}$).*").sub("nan", column)
    return np.array(sound.translate(_PLAIN[mark]).split("\n"), float)


def to_columns(columns: Sequence[Sequence[str]], *, doubt_points: bool = False) -> list[Array]:
    """The numbers in the columns of one table, or NaN. With `doubt_points`, 1.234 needs proof.

    >>> [found.tolist() for found in to_columns([["1.200,25", "950"], ["1.300", "-1"]])]
    [[1200.25, 950.0], [1300.0, -1.0]]
    """
    texts = list(map(_as_lines, columns))
    plain = list(map(_plain_numbers, columns, texts))
    if not (doubt_points and columns) and all(values is not None for values in plain):
        return [values for values in plain if values is not None]
    shown = [
        _evidence(text) if values is None else _Marks(_has_decimals(text), False, False)
        for text, values in zip(texts, plain, strict=True)
    ]
    table = _Marks(*map(any, zip(*shown, strict=True)))
    return [
        _read(text, own, table, doubt_points)
        if values is None or ("." in text and not own.decimal_point)
        else values
        for text, values, own in zip(texts, plain, shown, strict=True)
    ]


def _has_decimals(plain_column: str) -> bool:
    """The same evidence, from a column of plain numbers in a fraction of the time."""
    sure = _cells(rf"(?!{_THOUSANDS_OR_NOT['.']}$).*\..*")
    return "." in plain_column and sure.search(plain_column) is not None


def to_numbers(cells: Sequence[str]) -> Array:
    """The numbers in a column that stands alone, or NaN."""
    return to_columns([cells])[0]


def to_number(cell: str) -> float:
    """The number in a cell that stands alone, or NaN."""
    return float(cell if _DIGITS.fullmatch(cell) else to_numbers([cell])[0])


def is_number(cell: str) -> bool:
    """Whether a cell is a number in some locale."""
    return re.fullmatch(_WITH_EITHER, cell) is not None


def is_numeric(cells: Iterable[str]) -> bool:
    """Whether a column is meant to be of numbers, so that any text in it is a slip."""
    return any(map(_BEGINS_NUMBER.match, cells))


def fault_of(cell: str) -> tuple[str, str]:
    """Why a cell gave no number, and the cure."""
    if re.fullmatch("|".join(_THOUSANDS_OR_NOT.values()), cell):
        readings = f"{re.sub('[.,]', '', cell)} or {cell.replace(',', '.')}"
        cure = "save the table with decimal points and no thousands separators"
        return f"is unclear: it may be {readings}", cure
    if is_number(cell):
        return "is not a plain number like the others of its column", "write them all one way"
    return "is not a plain number", "mend it"


def is_whole(cell: str) -> bool:
    """Whether a cell can be a position. One with an exponent has probably lost digits."""
    return _WHOLE.fullmatch(cell) is not None


def to_positions(cells: Sequence[str]) -> Array:
    """A column's whole numbers from zero up, or -1."""
    if all(map(str.isdecimal, cells)) and max(map(len, cells), default=0) <= 15:  # they fit a float
        return np.fromiter(map(int, cells), np.int64, len(cells))
    unclear = re.compile(_THOUSANDS_OR_NOT["."])
    has_proof = _evidence(_as_lines(cells)).thousands_point
    matches = (
        _WHOLE.fullmatch(c) if has_proof or not unclear.fullmatch(c) else None for c in cells
    )
    return np.array([int(re.sub(r"\D", "", m[1])) if m else -1 for m in matches], np.int64)
